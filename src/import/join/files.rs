//! Joins the paths of source files. One tool gives a whole path, and another only its end.

use std::collections::BTreeMap;

use super::{Joined, Match, MatchMode, Matcher, by_namespace};
use crate::import::names::{is_absolute, tidy_path};
use crate::import::reports::Reports;

/// Folders that ids do not repeat, each with its last slash.
pub(super) struct Roots(Vec<String>);

impl Roots {
    pub fn strip<'a>(&self, path: &'a str) -> &'a str {
        self.0.iter().find_map(|root| path.strip_prefix(root)).filter(|rest| !rest.is_empty()).unwrap_or(path)
    }
}

/// Returns the joined files, the path of each, and the folders that were cut from their ids.
pub(super) fn join(reports: &Reports) -> (Joined, Vec<String>, Roots) {
    let mut files = Joined::new(reports.files.iter().map(|file| file.1.clone()).collect());
    let mut matcher = Matcher::default();
    // What stands before a relative path in the absolute one of the same file.
    let mut votes: BTreeMap<String, usize> = BTreeMap::new();
    for (form, group) in by_namespace(reports, reports.files.iter().map(|file| file.0).enumerate()) {
        for (members, found) in files.look_up(&matcher, form, &group, MatchMode::Path) {
            let known = if let Match::One(entry) = found { Some(entry) } else { None };
            let entry = files.link_to_entry(&mut matcher, &members, known, MatchMode::Path);
            let root =
                files.names[members[0]].strip_suffix(&files.ids[entry]).filter(|root| is_absolute(root));
            if let Some(root) = root {
                *votes.entry(root.into()).or_default() += 1;
            }
            if let Match::Ambiguous(candidates) = found {
                files.ambiguities.push((members[0], candidates));
            }
        }
    }
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    let here = here.map(|here| tidy_path(&here.to_string_lossy()) + "/");
    let mut roots = Roots(
        votes.into_iter().max_by_key(|vote| vote.1).map(|vote| vote.0).into_iter().chain(here).collect(),
    );
    let paths: Vec<String> = files.ids.iter().map(|path| roots.strip(path).to_owned()).collect();
    roots.0.extend(shared_folder(&paths));
    files.ids = files.ids.iter().map(|path| roots.strip(path).to_owned()).collect();
    (files, paths, roots)
}

/// The folder that holds all the files, if all their paths are absolute.
fn shared_folder(paths: &[String]) -> Option<String> {
    let first = paths.first().filter(|path| is_absolute(path))?;
    let folders = first.rmatch_indices('/').filter(|&(at, _)| at > 0).map(|(at, _)| &first[..=at]);
    folders.into_iter().find(|folder| paths.iter().all(|path| path.starts_with(folder))).map(str::to_owned)
}
