//! A project beside a small library, for changes that each break one class of tests.
//!
//! Each change is made alone, to ask what it selects. Then all are made at once, and one plain run tells what fails.

use std::collections::BTreeSet;

use super::{DATA, JDK, QUICK, junit, loose_with};
use crate::{COMMIT, Project};

const HEAD: &str = "package demo; import static org.junit.jupiter.api.Assertions.*; import java.io.*; \
    import java.nio.file.*; import java.util.*; import java.util.function.*; import org.junit.jupiter.api.*; \
    import shelf.Shelf.*;";

/// The class of tests that it breaks, a script that makes it, and words from the reason that whytest gives.
pub(super) type Change<'a> = (&'a str, &'a str, &'a str);

/// A class of tests in which `first` and `second` have the same body.
pub(super) fn twice(name: &str, body: &str) -> (String, String) {
    let tests = ["first", "second"].map(|test| format!("@Test void {test}() throws Exception {{ {body} }}"));
    (name.into(), format!("class {name} {{\n{}\n}}", tests.join("\n")))
}

pub(super) fn class(name: &str, source: &str) -> (String, String) {
    (name.into(), source.into())
}

/// The project lies in `app`, and the library is `shelf.jar` beside it. `setup` is a script that adds more.
pub(super) fn recorded(classes: &[(String, String)], setup: &str) -> Project {
    let idle =
        [class("Idle", "class Idle { static int one() { return 1; } }"), twice("IdleTest", "Idle.one();")];
    let sources =
        Vec::from_iter(classes.iter().chain(&idle).map(|(name, text)| (name, format!("{HEAD}\n{text}"))));
    let sources = Vec::from_iter(sources.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let project = loose_with(&sources, ":../shelf.jar:src/main/resources");
    let quick = QUICK.replace(' ', " -J");
    project.text(&format!(
        "mkdir .app && mv * .app && mv .app app && mkdir -p app/src/main/resources &&
        {JDK}javac -J{quick} -g -proc:none -d shelf -cp {} {DATA}/jvm/shelf/*.java && {JDK}jar -cf shelf.jar -C shelf . &&
        printf 'target\\nreports\\n.whytest\\n' > .gitignore && git init -q && cd app && {setup} &&
        $W record -- sh test && {COMMIT} && commit start",
        junit().display()
    ));
    project
}

/// Each is a class, `::` and a method.
fn without_files(ids: &str) -> BTreeSet<String> {
    ids.lines().map(|id| id.split_once(".java::").map_or(id, |parts| parts.1).into()).collect()
}

/// Returns what each change selects.
#[track_caller]
pub(super) fn check(project: &Project, changes: &[Change<'_>]) -> Vec<BTreeSet<String>> {
    let after = |script: &str, command: &str| {
        let output = project.text(&format!("cd app && {script} && {command}"));
        project.text("git checkout -q . && git clean -qfd && rm -rf app/target");
        output
    };
    assert_eq!(after("true", "$W select --format ids"), "");
    let all = Vec::from_iter(changes.iter().map(|change| change.1)).join(" && ");
    let report = after(&all, "{ sh test --reports-dir reports > /dev/null 2>&1; cat reports/*.xml; }");
    let failed = report
        .split("<testcase ")
        .skip(1)
        .filter(|case| case.contains("<failure") || case.contains("<error"));
    let failures = Vec::from_iter(failed.map(|case| {
        let values = Vec::from_iter(case.split('"').take(4));
        (values[3].trim_start_matches("demo."), values[1].trim_end_matches("()"))
    }));
    assert!(
        failures.iter().all(|failure| changes.iter().any(|change| change.0 == failure.0)),
        "{failures:?}"
    );
    let selections = changes.iter().map(|&(class, script, reason)| {
        let selected = without_files(&after(script, "$W select --format ids"));
        let own = Vec::from_iter(failures.iter().filter(|failure| failure.0 == class));
        assert!(!own.is_empty(), "`{script}` breaks nothing in {class}");
        for (_, test) in own {
            // The library's engine finds a test on the first line of a file.
            let id = if class.ends_with("Test") {
                format!("{class}::{test}")
            } else {
                format!("Sums::{class}::1")
            };
            assert!(selected.contains(&id), "`{script}` breaks {id}, and selects {selected:?}");
        }
        assert!(!selected.contains("IdleTest::first"), "`{script}` selects {selected:?}");
        let said = after(script, "$W select --format json");
        assert!(said.contains(reason), "`{script}`: {said}");
        selected
    });
    selections.collect()
}
