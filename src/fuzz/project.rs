//! Fuzzes patches, settings and source code.

use std::sync::Arc;

use super::{assert_helps, cases, corrupted, corruptions};
use crate::analysis::answer::ask;
use crate::analysis::question::Question;
use crate::model::suite::{Recording, Suite};
use crate::report::explain::Explainer;
use crate::store::generated::check;
use crate::workspace::Settings;
use crate::workspace::edits::{FileChange, PatchedProject, read_patch};

const SETTINGS: &str = "command = [\"pytest\", \"-q\"]\nsource = [\"src\"]\nstrategy = \"timed\"\nphi1 = 0.25\n\
    always = [\"tests/test_{a,b}*.py\"]\nignore = [\"docs/**\"]\nfix_pattern = \"(?i)\\\\bfix\"\nsweep = 20\n";

fn checkout() -> Suite {
    crate::open("demo-data/checkout.json").unwrap().suite
}

/// How many tests the changes select.
fn selected(suite: &Suite, changes: &[FileChange]) -> usize {
    let edits = crate::workspace::edits::find(
        suite,
        &Settings::default(),
        crate::runner::of(&suite.recording),
        None,
        changes,
    );
    let answer = ask(suite, &Question::default().only_what_is_needed().with_edits(Some(Arc::new(edits))));
    Explainer::new(suite, &answer).selection_page();
    answer.selected().len()
}

impl PatchedProject for Recording {
    fn versions(&self, path: &str) -> (String, Vec<String>) {
        (path.into(), self.source(path).map(String::from).into_iter().collect())
    }

    fn submodule_patch(&self, _: &str, _: &[&str]) -> Option<Vec<u8>> {
        None
    }
}

#[test]
fn a_corrupted_patch_is_refused_or_selects() {
    let (suite, valid) = (checkout(), std::fs::read("demo-data/checkout-edit.diff").unwrap());
    check(cases(300), corruptions(), |corruptions, hard| {
        let outcome = read_patch("corrupted", &corrupted(valid.clone(), &corruptions)[..], &suite.recording);
        hard.note("refused", outcome.is_err());
        match outcome {
            Ok(changes) => hard.note("tests selected", selected(&suite, &changes) > 0),
            Err(error) => assert_helps(&error.to_string(), "corrupted"),
        }
    });
}

#[test]
fn corrupted_settings_are_refused_or_read() {
    let folder = tempfile::tempdir().unwrap();
    check(cases(500), corruptions(), |corruptions, hard| {
        std::fs::write(folder.path().join("whytest.toml"), corrupted(SETTINGS.into(), &corruptions)).unwrap();
        let outcome = Settings::load(folder.path());
        hard.note("read", outcome.is_ok());
        if let Err(error) = outcome {
            assert_helps(&format!("{error:#}"), "whytest.toml");
        }
    });
}

#[test]
fn corrupted_code_is_compared_and_each_mutation_of_it_fits() {
    let suite = checkout();
    for path in ["shop/order.py", "tests/test_coupons.py"] {
        let valid = suite.recording.source(path).unwrap();
        check(cases(150), corruptions(), |corruptions, hard| {
            let source = String::from_utf8_lossy(&corrupted(valid.into(), &corruptions)).into_owned();
            let language = crate::language::of(&suite.recording);
            language.bodies(&source);
            language.definitions(&source);
            for mutation in language.mutations(&source).into_iter().flat_map(|(_, mutations)| mutations) {
                assert!(mutation.applied_to(&source).is_some(), "{mutation:?}");
            }
            let change = FileChange {
                path: path.into(),
                texts: Some([Some(valid.into()), Some(source)]),
                ..FileChange::default()
            };
            hard.note("tests selected", selected(&suite, &[change]) > 0);
        });
    }
}

#[test]
fn corrupted_java_is_compared() {
    for name in ["main/java/bank/Tier", "main/java/bank/Caches", "test/java/bank/FixturesTest"] {
        let path = format!("tests/data/bank/core/src/{name}.java");
        let valid = std::fs::read_to_string(&path).unwrap();
        let dataset = serde_json::json!({
            "version": 1, "methods": [], "tests": [{"id": "a"}], "files": [{"id": path, "source": valid}]
        });
        let suite = crate::read("java.json", dataset.to_string().as_bytes()).unwrap().suite;
        check(cases(60), corruptions(), |corruptions, hard| {
            let source = String::from_utf8_lossy(&corrupted(valid.clone().into(), &corruptions)).into_owned();
            let language = crate::language::of(&suite.recording);
            language.bodies(&source);
            language.definitions(&source);
            let texts = Some([Some(valid.clone()), Some(source)]);
            let change = FileChange { path: path.clone(), texts, ..FileChange::default() };
            hard.note("tests selected", selected(&suite, &[change]) > 0);
        });
    }
}
