//! The tests that a change of the runtime or of a library calls for.

use std::collections::BTreeSet;

use super::finder::Finder;
use super::{Edit, Kind, Link};
use crate::workspace::Environment;

impl Finder<'_> {
    pub fn environment(&mut self, now: &Environment) {
        let (runtime, then) = (self.provenance.runtime.clone(), self.provenance.packages.clone());
        if runtime != now.runtime {
            let detail = Some(format!("went from {runtime} to {}", now.runtime));
            self.begin(Edit { detail, ..Edit::new(Kind::Runtime, self.rules.name()) });
            return self.mark_tests(Link::Uses, |_, _| true);
        }
        for name in BTreeSet::from_iter(then.keys().chain(now.libraries.keys())) {
            let detail = match (then.get(name), now.libraries.get(name).map(|library| &library.version)) {
                (Some(old), Some(new)) if old != new => format!("went from {old} to {new}"),
                (None, Some(new)) => format!("is new, at {new}"),
                (Some(_), None) => "was removed".to_owned(),
                _ => continue,
            };
            self.begin(Edit { detail: Some(detail), ..Edit::new(Kind::Library, name) });
            self.rules.library(self, name, now);
            self.drop_if_idle();
        }
    }
}
