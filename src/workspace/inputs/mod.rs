//! The states of a recording's inputs on this machine, now. A recorder only names the inputs.

pub(crate) mod unread_files;
pub(crate) mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{FileIndex, files, machine_cache};
use crate::model::suite::{Input, InputKind, Suite};

/// An input that is unset or absent has no entry.
pub(crate) type States = BTreeMap<Input, String>;

/// All that a state is read from.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub root: &'a Path,
    pub file_index: &'a FileIndex,
    /// Empty if the command is not known, and then taken to be as recorded.
    pub command: &'a [String],
}

impl Surroundings<'_> {
    pub fn states(self, suite: &Suite) -> States {
        let asked =
            BTreeSet::from_iter(suite.all_dependencies().flat_map(|dependencies| &dependencies.inputs));
        let environment = variables::environment(self.command);
        let mut states = self.options(suite, &environment);
        for &input in &asked {
            let name = input.name.as_str();
            let state = match input.kind {
                InputKind::Variable => {
                    environment.get(name).map(|value| variables::state(name, value, self.root))
                }
                InputKind::Path => path_state(&files::at(self.root, name), self.root),
                InputKind::Program => machine_cache::locate(name, self.root).map(|_| "found".into()),
                _ => None,
            };
            states.extend(state.map(|state| (input.clone(), state)));
        }
        let has_programs = asked.contains(&Input::unseen_program());
        if has_programs || asked.contains(&Input::all_variables()) {
            for (name, value) in variables::mentioned(&environment, suite, self.root) {
                states
                    .insert(Input::new(InputKind::Variable, name), variables::state(name, value, self.root));
            }
        }
        if has_programs || asked.contains(&Input::native_code()) {
            for path in unread_files::find(suite, self.root, self.file_index, has_programs) {
                let digest = files::digest(&files::at(self.root, path));
                states.extend(digest.map(|digest| (Input::new(InputKind::File, path), digest)));
            }
        }
        states
    }

    fn options(self, suite: &Suite, environment: &BTreeMap<String, String>) -> States {
        if self.command.is_empty() {
            let mut recorded = suite.recording.provenance().inputs.clone();
            recorded.retain(|input, _| input.kind == InputKind::Option);
            return recorded;
        }
        let mut values: BTreeMap<String, String> = BTreeMap::new();
        for (name, value) in self.file_index.toolchain.options(self.command, environment) {
            *values.entry(name).or_default() += &format!("{value}\0");
        }
        let state = |(name, value): (String, String)| {
            let state = variables::state(&name, &value, self.root);
            (Input::new(InputKind::Option, name), state)
        };
        values.into_iter().map(state).collect()
    }
}

/// What kind of thing is at a path, and where it leads if it is a link.
fn path_state(path: &Path, root: &Path) -> Option<String> {
    let kind = match (path.is_dir(), path.exists()) {
        (true, _) => "folder",
        (_, true) => "file",
        _ => "nothing",
    };
    match path.read_link() {
        Ok(target) => Some(format!("link to {kind} {}", variables::state("", &files::escape(target), root))),
        Err(_) => path.exists().then(|| kind.into()),
    }
}
