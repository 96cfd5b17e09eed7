//! The tests that use an installed library.

use std::collections::BTreeSet;

use super::super::environment::{is_pytest_plugin, provides};
use super::Marker;
use crate::model::suite::Dependencies;
use crate::workspace::edits::Link;
use crate::workspace::{Environment, Library};

impl Marker<'_, '_> {
    pub fn library(&mut self, name: &str, now: &Environment) {
        let loaded = self.provenance.loaded.clone();
        let mut own = now.libraries.get(name).map_or_else(|| self.orphans(now), provides);
        own.insert(name.replace('-', "_"));
        let is_loaded = !own.is_disjoint(&loaded);
        // The library, and those that need it. What only an extra needs counts if it is in use.
        let (mut family, mut next) = (vec![name], 0);
        while let Some(&needed) = family.get(next) {
            let needs_it = |library: &Library| {
                library
                    .requires
                    .iter()
                    .any(|(other, is_extra)| other == needed && (!is_extra || (is_loaded && next == 0)))
            };
            let more = now
                .libraries
                .iter()
                .filter(|(name, library)| needs_it(library) && !family.contains(&name.as_str()));
            family.extend(Vec::from_iter(more.map(|(name, _)| name.as_str())));
            next += 1;
        }
        let libraries = family.iter().filter_map(|&name| now.libraries.get(name));
        let mut provided: BTreeSet<_> = libraries
            .flat_map(provides)
            .chain(own)
            .chain(family.iter().map(|name| name.replace('-', "_")))
            .collect();
        // pytest's extras are for its own tests.
        provided.retain(|module| !module.ends_with("pytest"));
        let is_plugin = now.libraries.get(name).is_some_and(is_pytest_plugin);
        let uses = |dependencies: &Dependencies| {
            dependencies.libraries.iter().chain(&dependencies.spawns).any(|used| provided.contains(used))
        };
        let is_pytest = name == "pytest"
            || now
                .libraries
                .get("pytest")
                .is_some_and(|pytest| pytest.requires.contains(&(name.into(), false)));
        self.mark_needing(Link::Uses, uses);
        // Who uses a loaded library is unknown if no import leads to it.
        if is_plugin || is_pytest || (is_loaded && !self.has_marked_any()) {
            self.mark_tests(Link::Uses, |_, _| true);
        }
    }

    /// The modules that tests used, and that no library provides any more.
    fn orphans(&self, now: &Environment) -> BTreeSet<String> {
        let provided: BTreeSet<_> = now.libraries.values().flat_map(provides).collect();

        let used = self.suite.all_dependencies().flat_map(|dependencies| &dependencies.libraries);
        used.filter(|module| self.provenance.loaded.contains(*module) && !provided.contains(*module))
            .cloned()
            .collect()
    }
}
