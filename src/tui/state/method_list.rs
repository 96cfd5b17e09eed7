//! The rows of the method list: all methods by file, or the matches of a search.

use rustc_hash::FxHashMap;

use crate::model::suite::Suite;
use crate::util::ids::{Id, MethodId};

/// The least width for the names of test code, which do not otherwise widen the list.
const TEST_NAME: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum MethodRow {
    /// An index into `files`.
    File(usize),
    Method(MethodId),
    /// Folds and unfolds the files that hold only test code.
    TestCode,
}

pub(in crate::tui) struct MethodList {
    /// In order of first appearance. Methods that name no file come under the empty name.
    pub files: Vec<(String, Vec<MethodId>)>,
    pub rows: Vec<MethodRow>,
    pub widest_name: usize,
    pub is_folded: bool,
    /// The files from here on hold only test code.
    first_test_file: usize,
}

impl MethodList {
    pub fn new(suite: &Suite) -> Self {
        let (mut files, mut places) = (Vec::new(), FxHashMap::default());
        for id in suite.all_methods() {
            let method = &suite.methods[id];
            let file = method
                .file
                .as_deref()
                .or(crate::model::names::split_file(&method.id).map(|parts| parts.0))
                .unwrap_or("");
            let place = *places.entry(file).or_insert_with(|| {
                files.push((file.to_owned(), Vec::new()));
                files.len() - 1
            });
            files[place].1.push(id);
        }
        let is_test_file = |(_, methods): &(String, Vec<MethodId>)| {
            methods.iter().all(|&method| suite.methods[method].is_test_code)
        };
        files.sort_by_cached_key(is_test_file);
        let first_test_file = files.partition_point(|file| !is_test_file(file));
        let names = files[..first_test_file].iter().flat_map(|(file, methods)| {
            methods.iter().map(|&method| suite.method_name(method)).chain([file.as_str()])
        });
        let widest_name = names.map(unicode_width::UnicodeWidthStr::width).max().unwrap_or(0);
        let widest_name =
            if first_test_file < files.len() { widest_name.max(TEST_NAME) } else { widest_name };
        let mut list = Self { files, rows: Vec::new(), widest_name, is_folded: true, first_test_file };
        list.show_all();
        list
    }

    pub fn has_files(&self) -> bool {
        self.files.iter().any(|(name, _)| !name.is_empty())
    }

    pub fn show_all(&mut self) {
        let has_files = self.has_files();
        self.rows.clear();
        for (index, (_, methods)) in self.files.iter().enumerate() {
            if index == self.first_test_file {
                self.rows.push(MethodRow::TestCode);
                if self.is_folded {
                    break;
                }
            }
            if has_files {
                self.rows.push(MethodRow::File(index));
            }
            self.rows.extend(methods.iter().copied().map(MethodRow::Method));
        }
    }

    pub fn fold_test_code(&mut self, is_folded: bool) {
        self.is_folded = is_folded;
        self.show_all();
    }

    pub fn show_only(&mut self, matches: &[usize]) {
        self.rows = matches.iter().map(|&index| MethodRow::Method(MethodId::new(index))).collect();
    }

    pub fn methods_of(&self, row: MethodRow) -> Vec<MethodId> {
        match row {
            MethodRow::File(index) => self.files[index].1.clone(),
            MethodRow::Method(method) => vec![method],
            MethodRow::TestCode => Vec::new(),
        }
    }

    pub fn place(&self, row: MethodRow) -> Option<usize> {
        self.rows.iter().position(|&other| other == row)
    }
}
