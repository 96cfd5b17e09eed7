//! The rows of the method list: all methods by file, or the matches of a search.

use rustc_hash::FxHashMap;

use crate::ids::{Id, MethodId};
use crate::suite::Suite;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum MethodRow {
    /// An index into `files`.
    File(usize),
    Method(MethodId),
}

pub(in crate::tui) struct MethodList {
    /// In order of first appearance. Methods that name no file come under the empty name.
    pub files: Vec<(String, Vec<MethodId>)>,
    pub rows: Vec<MethodRow>,
    pub widest_name: usize,
}

impl MethodList {
    pub fn new(suite: &Suite) -> Self {
        let (mut files, mut places) = (Vec::new(), FxHashMap::default());
        for id in suite.all_methods() {
            let method = &suite.methods[id];
            let file =
                method.file.as_deref().or(method.id.split_once("::").map(|parts| parts.0)).unwrap_or("");
            let place = *places.entry(file).or_insert_with(|| {
                files.push((file.to_owned(), Vec::new()));
                files.len() - 1
            });
            files[place].1.push(id);
        }
        let names = suite.all_methods().map(|method| suite.method_name(method)).chain(places.into_keys());
        let widest_name = names.map(unicode_width::UnicodeWidthStr::width).max().unwrap_or(0);
        let mut list = Self { files, rows: Vec::new(), widest_name };
        list.show_all();
        list
    }

    pub fn has_files(&self) -> bool {
        self.files.iter().any(|(name, _)| !name.is_empty())
    }

    pub fn show_all(&mut self) {
        let has_files = self.has_files();
        let groups = self.files.iter().enumerate().map(|(index, (_, methods))| {
            has_files
                .then_some(MethodRow::File(index))
                .into_iter()
                .chain(methods.iter().copied().map(MethodRow::Method))
        });
        self.rows = groups.flatten().collect();
    }

    pub fn show_only(&mut self, matches: &[usize]) {
        self.rows = matches.iter().map(|&index| MethodRow::Method(MethodId::new(index))).collect();
    }

    pub fn methods_of(&self, row: MethodRow) -> Vec<MethodId> {
        match row {
            MethodRow::File(index) => self.files[index].1.clone(),
            MethodRow::Method(method) => vec![method],
        }
    }

    pub fn place(&self, row: MethodRow) -> Option<usize> {
        self.rows.iter().position(|&other| other == row)
    }
}
