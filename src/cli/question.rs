//! From flags, `whytest.toml` and the working tree to a question about one suite.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::flags::QuestionArgs;
use crate::analysis::question::{Change, Question};
use crate::analysis::rank::Strategy;
use crate::model::suite::Suite;
use crate::runner::recall;
use crate::store::Demo;
use crate::util::text::quoted;
use crate::workspace::edits::{self, Base, FileChange, PatchedProject};
use crate::workspace::origin::Origin;
use crate::workspace::{Settings, files};

struct PatchTarget<'a> {
    suite: &'a Suite,
    root: &'a Path,
}

impl PatchedProject for PatchTarget<'_> {
    fn versions(&self, mut path: &str) -> (String, Vec<String>) {
        let Self { suite, root } = self;
        if !files::at(root, path).exists() {
            // A patch starts at the top of its repository, which may lie above the project.
            let below = root
                .ancestors()
                .filter_map(|top| Path::new(path).strip_prefix(root.strip_prefix(top).ok()?).ok());
            path = below.filter_map(Path::to_str).last().unwrap_or(path);
        }
        let recorded = suite.recording.source(path).map(str::to_owned);
        (path.to_owned(), recorded.into_iter().chain(files::text(&files::at(root, path))).collect())
    }

    fn submodule_patch(&self, path: &str, commits: &[&str]) -> Option<Vec<u8>> {
        edits::submodule_patch(self.root, path, commits)
    }
}

impl QuestionArgs {
    /// Combines the flags before the command with `later` ones, which add to lists and replace settings.
    pub fn then(mut self, later: Self) -> Self {
        self.changed.extend(later.changed);
        self.pin.extend(later.pin);
        self.yours.extend(later.yours);
        self.exclude.extend(later.exclude);
        self.past_faults.extend(later.past_faults);
        self.fan_in.extend(later.fan_in);
        Self {
            since: later.since.or(self.since),
            diff: later.diff.or(self.diff),
            with_edits: self.with_edits || later.with_edits,
            select: later.select.or(self.select),
            scope: later.scope.or(self.scope),
            strategy: later.strategy.or(self.strategy),
            phi1: later.phi1.or(self.phi1),
            rescale: self.rescale || later.rescale,
            reset: self.reset || later.reset,
            seed: later.seed.or(self.seed),
            faults: later.faults.or(self.faults),
            ..self
        }
    }

    /// An earlier recording takes the place of `suite` if the working tree has gone back to it.
    pub fn question(&self, suite: &mut Suite, origin: &Origin) -> Result<Question> {
        let root = origin.root(suite);
        let settings = root.as_deref().map(Settings::load).transpose()?.unwrap_or_default();
        let uses_tree =
            self.with_edits || (self.changed.is_empty() && self.since.is_none() && self.diff.is_none());
        let project = match (&root, origin) {
            (Some(root), Origin::File(store)) if uses_tree => Some(recall::read_project(store, root, suite)?),
            _ => None,
        };
        let named = self.named_changes(suite, root.as_deref().unwrap_or(Path::new(".")))?;
        let edits = (project.is_some() || named.is_some()).then(|| {
            let tree = project.as_ref().map(|project| &project.tree);
            let mut found = edits::find(
                suite,
                &settings,
                crate::runner::of(&suite.recording),
                tree,
                &named.unwrap_or_default(),
            );
            let patch = self.diff.as_ref().map(|path| ("--diff", path.display().to_string()));
            let file = found.named_files().next().map(|path| ("-c", path.to_owned()));
            found.named_by = self.since.clone().map(|reference| ("--since", reference)).or(patch).or(file);
            Arc::new(found)
        });
        let mut question = settings.question().with_edits(edits);
        self.apply(suite, &mut question)?;
        Ok(question)
    }

    /// The files that `--since`, `--diff` and `-c` name, if any does.
    pub fn named_changes(&self, suite: &Suite, root: &Path) -> Result<Option<Vec<FileChange>>> {
        let mut changes = self.changes_of_git_or_patch(suite, root)?;
        for name in &self.changed {
            let found = suite.find_changed(name);
            if found.as_ref().is_err_and(|error| !error.is_ambiguous) && Path::new(name).is_file() {
                bail!(
                    "no test is known to run, import or read {}.\n  For a new file, leave out -c.",
                    quoted(name)
                );
            }
            if let Some(path) = found?.file {
                changes.get_or_insert_default().push(FileChange::whole_file(path));
            }
        }
        Ok(changes)
    }

    fn changes_of_git_or_patch(&self, suite: &Suite, root: &Path) -> Result<Option<Vec<FileChange>>> {
        let versions = &PatchTarget { suite, root };
        match (&self.since, &self.diff) {
            (Some(reference), _) => {
                let commit = match Base::find(root, reference)? {
                    Base::MergeBase(commit) => commit,
                    Base::Unrelated(commit) => {
                        super::print_diagnostic(
                            "warning",
                            &format!(
                                "git cannot tell where this branch left {0}, so every difference from {0} counts.\n  In a shallow clone, fetch more history.",
                                quoted(reference)
                            ),
                        );
                        commit
                    }
                };
                edits::since(root, &commit).map(Some)
            }
            (_, Some(path)) if path == Path::new("-") => {
                edits::read_patch("standard input", io::stdin().lock(), versions).map(Some)
            }
            (_, Some(path))
                if let Ok(Origin::Demo(Demo { name, example: Some(example), .. })) = Origin::named(path) =>
            {
                edits::read_patch(name, example.patch.as_bytes(), versions).map(Some)
            }
            (_, Some(path)) => {
                let name = path.to_string_lossy();
                let file = std::fs::File::open(path)
                    .map_err(|error| anyhow!("--diff {} cannot be read: {error}", quoted(&name)))?;
                edits::read_patch(&name, file, versions).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Adds to the question's lists, and replaces the settings that are given.
    pub fn apply(&self, suite: &Suite, question: &mut Question) -> Result<()> {
        for name in &self.changed {
            question.changes.extend(suite.find_changed(name)?.methods.into_iter().map(Change::Method));
        }
        question.own_order = super::own_order::named(suite, &self.yours)?;
        for (names, tests) in [(&self.pin, &mut question.pins), (&self.exclude, &mut question.exclusions)] {
            for name in names {
                tests.push(suite.find_test(name)?);
            }
        }
        for (edits, values) in
            [(&self.past_faults, &mut question.past_faults), (&self.fan_in, &mut question.fan_in)]
        {
            for (name, value) in edits {
                values.insert(suite.find_method(name)?, *value);
            }
        }
        question.select = self.select.unwrap_or(question.select);
        question.scope = self.scope.unwrap_or(question.scope);
        question.faults = self.faults.unwrap_or(question.faults);
        let ordering = &mut question.ordering;
        let sets_priority = self.phi1.is_some()
            || self.rescale
            || self.reset
            || !self.past_faults.is_empty()
            || !self.fan_in.is_empty();
        if sets_priority && ordering.strategy == Strategy::Timed {
            ordering.strategy = Strategy::Dynamic;
        }
        ordering.strategy = self.strategy.unwrap_or(ordering.strategy);
        ordering.phi1 = self.phi1.unwrap_or(ordering.phi1);
        ordering.seed = self.seed.unwrap_or(ordering.seed);
        ordering.rescale |= self.rescale;
        ordering.reset |= self.reset;
        Ok(())
    }
}
