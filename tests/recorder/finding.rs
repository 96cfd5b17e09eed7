//! Which code is the project's, and what is said when there is nothing to record.

use crate::{Export, Project};

fn own_methods(export: &Export) -> Vec<&str> {
    let own = export.list("methods").iter().filter(|method| method["test_code"].is_null());
    own.map(|method| method["id"].as_str().unwrap()).collect()
}

fn project() -> Project {
    Project::new(&[
        ("src/shop/__init__.py", "def f():\n    def g(): pass\n    def g(): pass\n"),
        ("src/shop/unused.py", "\u{feff}class A:\r\n    def never(self): pass\r\n"),
        ("env/pyvenv.cfg", ""),
        ("env/lib/library.py", "def h(): pass"),
        ("tools/helper.py", "def k(): pass"),
        ("docs/conf.py", "def setup(): pass"),
        ("tests/test_a.py", "import shop, library, helper\ndef test_it(): shop.f(), library.h(), helper.k()"),
    ])
}

#[test]
#[ignore = "needs Python with pytest"]
fn the_project_is_what_the_tests_import_from_its_folder() {
    let project = project();
    let shop = ["f", "f.<locals>.g", "f.<locals>.g#2"].map(|name| format!("src/shop/__init__.py::{name}"));
    let shop = [&shop[..], &["src/shop/unused.py::A.never".into()]].concat();
    project.text("PYTHONPATH=src:env/lib:tools $W record -- sh -c '$T tests'");
    assert_eq!(own_methods(&project.export()), [&shop[..], &["tools/helper.py::k".into()]].concat());
    project.text("PYTHONPATH=src:env/lib:tools $W record --source src -- $T tests");
    assert_eq!(own_methods(&project.export()), shop);
    assert_eq!(project.text("cd src/shop && $W select -c f --format ids"), "tests/test_a.py::test_it\n");
}

#[test]
#[ignore = "needs Python with pytest"]
fn recording_nothing_is_an_error_that_says_why() {
    let project = project();
    let paths = "PYTHONPATH=src:env/lib:tools";
    project.fails("$W record -- no-such-program", 2, "cannot be started");
    project.fails("$W record -- $PY -c pass", 2, "started no pytest");
    project.fails("$W record -- $T tests", 2, "\"tests/test_a.py\" could not be collected");
    project.fails(&format!("{paths} $W record -- $T -k nothing tests"), 2, "no test ran");
    project.fails("$W record --source nowhere -- $T", 2, "is not there");
    project.fails(&format!("{paths} $W record --source docs -- $T tests"), 2, "nothing that --source names");
    project.fails(
        "cp -r src/shop tools/helper.py env/lib; PYTHONPATH=env/lib $W record -- $T tests",
        2,
        "\"shop\" from an installed copy",
    );
    assert!(!project.path().join(".whytest").exists());
}

#[test]
#[ignore = "needs Python with pytest"]
fn an_interrupted_run_keeps_the_earlier_recording() {
    let project = Project::new(&[("m.py", "def f(): pass"), ("test_a.py", "import m\ndef test_a(): m.f()")]);
    let before = project.record("").0;
    for stop in ["raise KeyboardInterrupt", "os.kill(os.getppid(), 15); time.sleep(60)"] {
        project.write("test_b.py", &format!("import os, time\ndef test_b(): {stop}"));
        project.fails("$W record -- $T", 2, "interrupted.\n  The earlier recording stays");
        assert_eq!(project.export().0, before);
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn the_pytest_script_records_as_the_module_does() {
    let project = Project::new(&[("m.py", "def f(): pass"), ("test_a.py", "import m\ndef test_a(): m.f()")]);
    project
        .text(r#"$W record -- "$($PY -c 'import sysconfig; print(sysconfig.get_path("scripts"))')/pytest""#);
    assert_eq!(project.selects("f"), "test_a");
}
