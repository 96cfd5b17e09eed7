//! A recorded run is the run that it would have been.

use crate::Project;

const CODE: &str = r#"
"""Doc."""
from __future__ import annotations
import sys
def names(a, b=2):
    """
    >>> names(1)
    ['a', 'b']
    """
    return sorted(locals())
def generated(a):
    yield sorted(locals())
def divide(a, b):
    total = [
        a / n for n in (1, b) if a and n is not None]
    return total
def deepest():
    try:
        return deepest() + 1
    except RecursionError:
        return 0
def steps():
    try:
        yield 1
    finally:
        divide(1, 0)
async def later(x):
    return await x.missing()
def empty():
    """Nothing."""
"#;

const TESTS: &str = r#"
import asyncio, builtins, gc, importlib, os, sys, threading, unittest, warnings, pytest, m
def test_namespaces():
    print(m.names(1), next(m.generated(1)), sorted(vars(m)), m.__doc__, m.empty.__doc__, len(vars(builtins)))
    print(type(m.__loader__), threading.active_count(), sys.gettrace(), sys.getprofile(), gc.isenabled())
    print(sys.path, sys.dont_write_bytecode)
    assert {m.names.__code__: 1} and m.empty() and m.names(1) == []
def test_traceback(): m.divide(1, 0)
def test_generator(): list(m.steps())
def test_coroutine(): asyncio.run(m.later(1))
def test_bad_syntax(): import bad
def test_bad_import(): importlib.import_module("raises")
def test_warning(): warnings.warn("here", stacklevel=1)
def test_depth(): assert 0 < m.deepest() < sys.getrecursionlimit()
def test_no_child():
    with pytest.raises(ChildProcessError): os.wait()
def test_nested(): import nested; nested.f()
class TestOld(unittest.TestCase):
    def test_it(self): self.assertEqual(m.names(1), [])
"#;

/// Without addresses and times.
fn steady(output: &str) -> Vec<String> {
    let words =
        |line: &str| line.split(' ').filter(|word| !word.contains("0x")).collect::<Vec<_>>().join(" ");
    output.lines().filter(|line| !line.contains(" passed")).map(words).collect()
}

#[test]
#[ignore = "needs Python with pytest"]
fn output_and_tracebacks_are_those_of_a_plain_run() {
    let loops: String = (1..=20).map(|depth| format!("{}for _ in [1]:\n", " ".repeat(depth))).collect();
    let project = Project::new(&[
        ("m.py", CODE),
        ("test_m.py", TESTS),
        ("bad.py", "def f(:\n"),
        ("raises.py", "import m\nm.divide(1, 0)\n"),
        ("nested.py", &format!("def f():\n{loops}{}return 1\n", " ".repeat(21))),
    ]);
    for options in
        ["-l --doctest-modules m.py test_m.py", "--tb=native -k 'not bad_syntax'", "--tb=short -W error"]
    {
        let [recorded, plain] =
            ["$W record --", ""].map(|prefix| project.shell(&format!("{prefix} $T {options}")));
        assert_eq!((recorded.status.code(), plain.status.code()), (Some(1), Some(1)));
        let [recorded, plain] =
            [recorded, plain].map(|output| steady(&String::from_utf8_lossy(&output.stdout)));
        let difference = recorded.iter().zip(&plain).find(|(a, b)| a != b);
        assert!(plain.len() > 80 && recorded == plain, "{options}: {difference:#?}");
    }
    assert_eq!(project.selects("deepest"), "test_depth");
    assert_eq!(project.selects("nested.py::f"), "test_nested");
}

#[test]
#[ignore = "needs Python with pytest"]
fn coverage_reports_what_it_would_have() {
    let project = crate::flows::project();
    project.write("m.py", CODE);
    project.write("test_m.py", TESTS);
    let report = |prefix: &str| {
        project
            .shell(&format!("{prefix} $T --cov=flows --cov=m --cov-branch --cov-report=json -k 'not depth'"));
        serde_json::from_str::<serde_json::Value>(&project.text("cat coverage.json")).unwrap()["files"].take()
    };
    let (recorded, plain) = (report("$W record --"), report(""));
    for file in ["flows.py", "m.py"] {
        for key in ["missing_lines", "missing_branches", "executed_branches", "summary"] {
            assert!(!plain[file][key].is_null());
            assert_eq!(recorded[file][key], plain[file][key], "{key} of {file}");
        }
    }
}

#[test]
#[ignore = "needs Python with pytest"]
fn nothing_is_left_that_a_plain_run_or_git_would_see() {
    let project = crate::flows::project();
    project.write(".gitignore", "__pycache__\n");
    project.text("git init -q . && git add -A && $W record -- $T && $T");
    assert_eq!(
        project.text(
            "git ls-files --others --exclude-standard; grep -rl 'whytest events' --include='*.pyc' . || true"
        ),
        ""
    );
    let export = project.text("$W export");
    assert!(!export.contains(project.path().to_str().unwrap()) && !export.contains("\"/"));
}

#[test]
#[ignore = "needs Python with pytest"]
fn another_sitecustomize_still_runs_and_an_edit_is_never_stale() {
    let project = Project::new(&[
        ("site/sitecustomize.py", "MARK = 1"),
        ("m.py", "def f(): return 1"),
        ("test_m.py", "import m, sitecustomize\ndef test_it(): assert m.f() == sitecustomize.MARK"),
    ]);
    project.text("PYTHONPATH=site $W record -- $T");
    project.write("m.py", "def f(): return 2");
    project.fails("PYTHONPATH=site $W record -- $T", 1, "1 failed");
}

#[test]
#[ignore = "needs Python and pytest"]
fn mocks_of_the_file_system_neither_see_nor_mislead_the_recorder() {
    let tests = r#"
import importlib, pytest
from unittest import mock
def test_open():
    with mock.patch("builtins.open", mock.mock_open(read_data=b"x = 1")) as fake:
        import late
    assert late.f() == 1 and not fake.called
@pytest.mark.parametrize("name", ["stat", "lstat", "getpid", "makedirs", "path.exists", "path.abspath"])
def test_os(name):
    with mock.patch(f"os.{name}", return_value="odd") as fake:
        importlib.import_module(f"{name[-5:]}_folder.m")
    assert not fake.called
"#;
    let project = Project::new(&[("test_a.py", tests), ("late.py", "def f(): return 1")]);
    for folder in ["stat", "lstat", "etpid", "edirs", "xists", "spath"] {
        project.write(&format!("{folder}_folder/m.py"), "");
    }
    project.record("");
    assert_eq!(project.selects("f"), "test_open");
}
