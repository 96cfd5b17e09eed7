//! What a frame's name says: which method it is, whether it is a test, and whether it is the project's at all.

use crate::import::names::{demangled, is_named_like_a_test, is_test_file, own_name, tidy_path};
use crate::import::reports::{MethodRef, NameForm, Reports};
use crate::model::names::test_id;
use crate::store::Problem;

/// How the names of a compiled program's own machinery start.
const RUNTIME: &[&str] = &[
    "__monstartup",
    "__cxa_",
    "__gnu_cxx::",
    "__static_initialization",
    "_GLOBAL__sub_",
    "linux:",
    "operator new",
    "operator delete",
    "std::",
    "testing::",
];

/// The index of the frame that stands for every event without a name.
pub(super) const UNNAMED_FRAME: u32 = 0;

#[derive(Default)]
pub(super) struct Frame {
    /// None for a library's, whose calls are left out.
    pub method: Option<MethodRef>,
    /// The test that it is, if it is named like one.
    pub test: Option<String>,
    /// Whether any `B` event has this name.
    pub has_begin_event: bool,
    /// Whether it is the runner's frame around one test and its fixtures.
    pub is_test_wrapper: bool,
}

impl Frame {
    pub fn new(
        name: &str,
        place: Option<(&str, Option<u32>)>,
        is_python: bool,
        reports: &mut Reports,
    ) -> Result<Self, Problem> {
        let (name, place) = match located(name.trim()) {
            Some((name, path, line)) => (name, Some((path, Some(line)))),
            None => (name.trim(), place),
        };
        let path = place.map(|place| tidy_path(place.0));
        let is_foreign = match &path {
            Some(path) => is_installed(path) || (own_name(name).starts_with("pytest_") && is_test_file(path)),
            None => is_python || RUNTIME.iter().any(|start| name.starts_with(start)),
        };
        // A comprehension runs where it stands. A lambda or a generator may run later, so it counts as its maker.
        if is_foreign
            || name.is_empty()
            || matches!(own_name(name), "<module>" | "<listcomp>" | "<setcomp>" | "<dictcomp>")
        {
            let is_test_wrapper =
                name == "runtestprotocol" && path.is_some_and(|path| path.contains("/_pytest/"));
            return Ok(Self { is_test_wrapper, ..Self::default() });
        }
        let mut maker = name;
        while let Some(outer) =
            [".<lambda>", ".<genexpr>", ".<locals>"].iter().find_map(|inner| maker.strip_suffix(inner))
        {
            maker = outer;
        }
        let found = demangled(&maker.replace(".<locals>.", "."));
        let is_own_frame = maker == name && !found.is_closure;
        let file = path.as_deref().map(|path| reports.file(path)).transpose()?;
        let (known, method) = (reports.methods.len(), reports.method(NameForm::Frame, file, &found.name)?);
        let is_like_a_class = own_name(name).trim_start_matches('_').starts_with(char::is_uppercase);
        reports.methods[method].is_class_body |= method == known && is_python && is_like_a_class;
        if is_own_frame && let Some((_, Some(line))) = place {
            reports.methods[method].starts_by(line);
        }
        let test = match path {
            _ if !is_own_frame || name.contains("<locals>") || !is_named_like_a_test(&found.name) => None,
            Some(path) if path.ends_with(".py") => is_test_file(&path).then(|| test_id(&path, name)),
            _ => Some(googletest_name(&found.name).unwrap_or(found.name)),
        };
        Ok(Self { method: Some(method), test, ..Self::default() })
    }
}

/// viztracer's `Cart.add (/shop/cart.py:8)`.
fn located(name: &str) -> Option<(&str, &str, u32)> {
    let (name, place) = name.strip_suffix(')')?.split_once(" (")?;
    let (path, line) = place.rsplit_once(':')?;
    if path.is_empty() { None } else { Some((name, path, line.parse().ok()?)) }
}

fn is_installed(path: &str) -> bool {
    let folders = [
        "/site-packages/",
        "/dist-packages/",
        "/lib/python3",
        "/lib64/python3",
        "/lib/pypy",
        "/.cargo/registry/",
    ];
    let is_in_windows_python = path.contains("/Python3") && path.contains("/Lib/");
    path.starts_with('<')
        || path.ends_with("/bin/pytest")
        || is_in_windows_python
        || folders.iter().any(|folder| path.contains(folder))
}

/// `Suite_Name`, which matches the `Suite.Name` of its reports.
fn googletest_name(function: &str) -> Option<String> {
    function.split_once("_Test::TestBody").map(|parts| own_name(parts.0).to_owned())
}
