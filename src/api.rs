//! The library's functions that cross several layers.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::answer::Answer;
use crate::analysis::question::Question;
use crate::model::suite::Suite;
use crate::report::explain::{Explainer, reason_kind};
use crate::runner::recall;
use crate::store::binary;
use crate::util::ids::TestId;
use crate::workspace::recording_file;

/// A recorded project, and what has been edited in it since its tests last ran.
#[derive(Debug)]
#[non_exhaustive]
pub struct EditedProject {
    /// The recording.
    pub suite: Suite,
    /// Given to [`crate::ask`], this selects what `whytest select` does. It has the settings of `whytest.toml`.
    pub question: Question,
    /// Whether the recording is that of an earlier run than the last, as after going back to a branch.
    pub has_earlier_results: bool,
}

/// A project that cannot be opened. Its text gives the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct ProjectError(anyhow::Error);

/// Opens the recording in a project's `.whytest/`, and compares it with the project's files and libraries.
/// To find the libraries, it starts the recorded command's Python or Java. It runs no test.
pub fn open_project(folder: impl AsRef<Path>) -> Result<EditedProject, ProjectError> {
    let open = || -> anyhow::Result<EditedProject> {
        let store = folder.as_ref().join(binary::FOLDER).join(binary::FILE);
        let mut suite = recording_file::open(&store)?;
        let project = recall::read_project(&store, &folder.as_ref().canonicalize()?, &mut suite)?;
        let edits = Arc::new(project.edits(&suite, &[]));
        Ok(EditedProject {
            question: project.settings.question().with_edits(Some(edits)).only_what_is_needed(),
            has_earlier_results: suite.recalled.is_some(),
            suite,
        })
    };
    open().map_err(ProjectError)
}

/// Why a test is selected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// One of the kinds that `whytest select --format json` gives, such as `calls` or `reads`.
    pub kind: &'static str,
    /// The words that follow "because it".
    pub text: String,
}

/// Why a test is selected. Empty if nothing selects it.
///
/// # Panics
/// If the answer or the test is of another suite.
pub fn reasons(suite: &Suite, answer: &Answer, test: TestId) -> Vec<Reason> {
    let explainer = Explainer::new(suite, answer).with_whole_ids();
    let reasons = answer.reasons(suite, test).into_iter();
    reasons
        .map(|reason| Reason { kind: reason_kind(reason), text: explainer.reason(reason).plain() })
        .collect()
}

/// The ids of the tests that the edits add. They must run too, but have no [`TestId`] until they have.
/// A file or a class stands for its tests where only the test runner can tell them.
pub fn new_tests(answer: &Answer) -> Vec<&str> {
    answer.question.edits.iter().flat_map(|edits| &edits.new_tests).map(String::as_str).collect()
}
