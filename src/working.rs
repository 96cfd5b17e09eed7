//! A recording's project as it stands now, and the command that would test it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::change::{Edits, FileChange};
use crate::parallel::both;
use crate::project::{Settings, Survey, Tree, machine, syntax_errors};
use crate::suite::{Recording, Suite};

pub(crate) struct Working {
    pub root: PathBuf,
    pub settings: Settings,
    /// Empty if nothing names one.
    pub command: Vec<String>,
    /// Where the command runs.
    pub folder: PathBuf,
    pub survey: Survey,
    pub tree: Tree,
}

impl Working {
    /// A `typed` command runs where it was typed. It beats that of `whytest.toml`, which beats the recorded one.
    pub fn read(root: &Path, recording: &Recording, typed: &[String]) -> Result<Self> {
        let settings = Settings::load(root)?;
        let recorded =
            recording.provenance.as_ref().map(|provenance| machine::local_command(provenance, root));
        let (usual, is_guess) =
            settings.command.clone().map(|command| (command, false)).or(recorded).unwrap_or_default();
        let (command, folder) = match typed {
            [] => (usual.clone(), root.to_owned()),
            _ => (typed.to_vec(), std::env::current_dir()?),
        };
        let probe = || {
            let own = (!typed.is_empty()).then(|| machine::environment(typed, &folder, root)).flatten();
            own.or_else(|| (!is_guess).then(|| machine::environment(&usual, root, root))?)
        };
        let (environment, (mut tree, survey)) = both(probe, || {
            let survey = Survey::new(root, &settings);
            (Tree::read(root, recording, &survey), survey)
        });
        let mut edited = tree.edited_sources(recording);
        edited.retain(|&path| tree.files[path].source.is_some());
        if let Some((_, interpreter)) = environment.as_ref().filter(|_| !edited.is_empty()) {
            tree.syntax_errors = syntax_errors(interpreter, root, &edited).unwrap_or_default();
        }
        tree.environment = environment.map(|found| found.0);
        Ok(Self { root: root.to_owned(), settings, command, folder, survey, tree })
    }

    pub fn edits(&self, suite: &Suite, named: &[FileChange]) -> Edits {
        Edits::find(suite, &self.settings, Some(&self.tree), named)
    }
}
