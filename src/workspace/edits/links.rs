//! The tests that a link calls for when it leads elsewhere.

use std::collections::BTreeMap;

use super::finder::{CHANGED_DURING_RUN, Finder};
use super::{Edit, Kind, Link, is_under};
use crate::model::suite::UNSETTLED;
use crate::util::ids::{Id, TestId};
use crate::workspace::Tree;

impl Finder<'_> {
    /// A place outside the project is known by its link's path, so comparing its files shows any change.
    /// One inside has its own path, and its files stay the same when the link leaves them.
    pub(super) fn links(&mut self, tree: &Tree) {
        let Some(old) = self.provenance.links.clone() else {
            return self.unrecorded_links(&tree.links);
        };
        for (link, target) in old.iter().filter(|(link, _)| !self.settings.ignore.matches(link)) {
            match tree.links.get(link) {
                _ if target == UNSETTLED => self.replaced(link, ".", CHANGED_DURING_RUN),
                Some(now) if now == target => {}
                _ if target == link => {}
                Some(now) => self.replaced(link, target, &format!("now leads to {now}")),
                None => self.replaced(link, target, "is no longer a link to the same place"),
            }
        }
        for (link, target) in tree.links.iter().filter(|(link, target)| link != target) {
            let is_test_file = |path: &String| is_under(path, target) && self.test_files.matches(path);
            if old.get(link) != Some(target) && tree.files.keys().chain(&tree.others).any(is_test_file) {
                self.edits.reshaped.insert(self.suite.recording.id_of_file(&self.suite.tests, link));
            }
        }
    }

    /// A store of format 1 says neither where links led, nor what tests read through them.
    fn unrecorded_links(&mut self, links: &BTreeMap<String, String>) {
        if let Some(link) = links.keys().next().filter(|_| self.suite.recording.provenance.is_some()) {
            self.replaced(link, ".", "is a link that the recording did not follow");
        }
    }

    /// `place` has changed so that any file at or below `folder` may be another. `.` stands for the whole project.
    pub(super) fn replaced(&mut self, place: &str, folder: &str, detail: &str) {
        self.begin(Edit { detail: Some(detail.into()), ..Edit::new(Kind::Data, place) });
        if folder == "." {
            return self.mark_tests(Link::Uses, |_, _| true);
        }
        let suite = self.suite;
        let sources = suite.recording.files.iter().map(|file| file.id.as_str()).chain(self.names.files());
        let inside: Vec<_> = sources.filter(|path| is_under(path, folder)).collect();
        for path in inside {
            for test in self.importers(path).ones() {
                self.mark(TestId::new(test), Link::Uses, None);
            }
        }
        self.mark_needing(Link::Uses, |dependencies| {
            dependencies.reads.iter().any(|read| is_under(read, folder))
        });
        self.drop_if_idle();
    }
}
