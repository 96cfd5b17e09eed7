//! Odd folders, files and tests that must not keep a project from being recorded.

use crate::Project;

const FILES: [(&str, &str); 4] = [
    ("app/pkg/__init__.py", ""),
    ("app/pkg/m.py", "def one():\n    return 1\ndef two():\n    return 2\n"),
    ("app/conftest.py", ""),
    (
        "app/test_m.py",
        "from pkg import m\ndef test_one(): assert m.one() == 1\ndef test_two(): assert m.two() == 2\n",
    ),
];

/// After `start`, records in the working directory, and returns the end of a run after an edit to `two`.
fn run_after_an_edit(project: &Project, start: &str, arguments: &str) -> String {
    let script = format!(
        "{start} && $W run -- $T {arguments} && sed -i 's/return 2/return 1 + 2/' pkg/m.py && ! $W run"
    );
    project.text(&script).lines().last().unwrap().split(", which").next().unwrap().to_owned()
}

#[test]
#[ignore = "needs Python and pytest"]
fn an_odd_temporary_folder_a_latin_1_root_and_a_named_pipe_are_no_trouble() {
    let long = "long".repeat(30);
    for start in [
        format!("mkdir {long}; export TMPDIR=$PWD/{long}; cd app"),
        "mkdir a:b; export TMPDIR=$PWD/a:b; cd app".into(),
        "cd app; mkdir tmp; export TMPDIR=$PWD/tmp".into(),
        "mv app a:b; cd a:b".into(),
        "mv app $(printf 'caf\\351'); cd caf*".into(),
        "cd app; mkfifo pipe.py pkg/pipe.py test_pipe.py".into(),
    ] {
        assert_eq!(
            run_after_an_edit(&Project::new(&FILES), &start, "-q"),
            "Ran 1 test, 1 failed; skipped 1",
            "{start}"
        );
    }
    Project::new(&FILES).fails("cd app; TMPDIR=/no/such $W run -- $T", 2, "/no/such is not there");
}

#[test]
#[ignore = "needs Python and pytest"]
fn files_in_a_latin_1_folder_are_followed_like_others() {
    let reader = "import os, helper\ndef test_read(): assert open(os.path.dirname(__file__) + '/data').read() == '1'\ndef test_help(): assert helper.f()";
    let project = Project::new(&[
        ("x/test_x.py", reader),
        ("x/data", "1"),
        ("x/helper.py", "def f():\n    return 1\n"),
    ]);
    // pytest cannot write such an id to its cache.
    project.text("mv x $(printf 'caf\\351'); $W run -- $T -q -p no:cacheprovider");
    assert_eq!(project.selection(""), "");
    project.text("cd caf*; echo 2 > data");
    assert_eq!(project.run(""), (1, "test_read!".into()));
    project.text(
        "cd caf*; printf 1 > data; sed -i s/1/None/ helper.py; echo 'def test_new(): pass' > test_y.py",
    );
    assert_eq!(project.run("--keep-order"), (1, "test_read test_help! test_new".into()));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_test_or_its_child_may_close_every_descriptor() {
    let closer = "
import os, subprocess, sys
def test_closes(): os.closerange(3, 4096)
def test_again(): os.closerange(3, 4096), open(os.devnull)
def test_child(): subprocess.run([sys.executable, '-c', 'import os; from pkg import m; os.closerange(3, 4096); m.two()'])
";
    let project = Project::new(&FILES);
    project.write("app/test_a.py", closer);
    let end = run_after_an_edit(&project, "cd app", "-q -s -p no:faulthandler -p no:logging");
    assert_eq!(end, "Ran 2 tests, 1 failed; skipped 3");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_module_is_not_taken_for_python_s_own_by_the_start_of_its_name() {
    let project = Project::new(&[
        ("tokenizer.py", "import os\ndef languages(): return os.listdir('words')"),
        ("test_a.py", "import tokenizer\ndef test_a(): assert tokenizer.languages() == ['en']"),
        ("words/en", ""),
    ]);
    project.record("");
    project.write("words/de", "");
    assert_eq!(project.selection(""), "test_a");
}
