//! Files that are saved while the tests run, and files that are reached through links.

use crate::Project;

/// The first and the last test run a line of shell, as a user might at that moment. The recorder sees nothing of it,
/// and passes over variables of such a name.
fn meddler(variable: &str) -> String {
    format!("import os\ndef test_{}(): os.system('eval \"$WHYTEST_{variable}\"')", variable.to_lowercase())
}

fn project(more: &[(&str, &str)]) -> Project {
    let (first, last) = (meddler("FIRST"), meddler("LAST"));
    let files = [
        ("pytest.ini", "[pytest]\npythonpath = .\ntestpaths = tests"),
        ("shop/add.py", "def add(a, b):\n    return a + b\n"),
        ("data/rate", "10\n"),
        ("tests/test_0.py", &first),
        ("tests/test_add.py", "from shop.add import add\ndef test_add(): assert add(2, 3) == 5"),
        ("tests/test_list.py", "import os\ndef test_list(): assert os.listdir('data') == ['rate']"),
        ("tests/test_rate.py", "def test_rate(): assert open('data/rate').read() == '10\\n'"),
        ("tests/test_y.py", &last),
    ];
    Project::new(&[&files, more].concat())
}

impl Project {
    /// The next run must fail the same tests as a full one, and there must be some.
    #[track_caller]
    fn assert_next_run_finds_all_failures(&self, case: &str) {
        let (_, ran) = self.run("--keep-order");
        let found = Vec::from_iter(ran.split(' ').filter_map(|test| test.strip_suffix('!')));
        let full = self.shell("find . -name '*.pyc' -delete; $T -q -p no:cacheprovider");
        let full = String::from_utf8(full.stdout).unwrap();
        let failed = full.lines().filter_map(|line| line.strip_prefix("FAILED ")?.split(' ').next());
        let failed = Vec::from_iter(failed.map(crate::last_part));
        assert!(!failed.is_empty(), "{case}: {full}");
        assert_eq!(found, failed, "{case}");
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn no_save_during_a_run_is_taken_as_tested() {
    let child =
        "import subprocess, sys\ndef test_child(): subprocess.run([sys.executable, '-c', 'import shop.add'])";
    let database = "import sqlite3\ndef test_db():\n    db = sqlite3.connect('db')\n    assert db.execute('pragma user_version').fetchone() == (0,)\n    db.close()";
    // What is done before the run, during its first test, during its last, and after it.
    let cases = [
        ["", "", "echo 11 > data/rate", ""],
        ["", "", "rm data/rate", ""],
        ["", "", "touch data/new", ""],
        ["", "", "sed -i s/+/-/ shop/add.py", ""],
        [
            "",
            "",
            "$PY -c \"import sqlite3; sqlite3.connect(\\\"new\\\").execute(\\\"pragma user_version = 1\\\")\"; cp new db",
            "",
        ],
        ["echo 11 > data/rate", "echo 10 > data/rate", "echo 11 > data/rate", ""],
        ["echo 11 > data/rate", "echo 10 > data/rate", "", "echo 11 > data/rate"],
        ["touch data/new", "mv data/new .", "mv new data", ""],
        [
            "cp -r data good; echo 11 > data/rate",
            "mv data bad; mv good data",
            "mv data good; mv bad data",
            "",
        ],
        [
            "mv data good; cp -r good bad; echo 11 > bad/rate; ln -s bad data",
            "ln -sfn good data",
            "ln -sfn bad data",
            "",
        ],
    ];
    for start in ["$W record -- $T", "$W run --select all --keep-order"] {
        for [before, first, last, after] in cases {
            let project = project(&[("tests/test_z.py", child), ("tests/test_db.py", database), ("db", "")]);
            if start.contains("run") {
                project.record("");
            }
            project
                .text(&format!("{before}\nWHYTEST_FIRST='{first}' WHYTEST_LAST='{last}' {start}\n{after}"));
            project.assert_next_run_finds_all_failures(&format!("{start}: {before}; {first}; {last}"));
        }
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn tests_and_settings_that_are_away_while_the_runner_starts_are_not_forgotten() {
    for (file, old, new) in [
        ("tests/test_add.py", "== 5", "== 6"),
        ("pytest.ini", "[pytest]", "[pytest]\nxfail_strict = true"),
        ("tests/conftest.py", "'default'", "'error'"),
    ] {
        for is_recorded in [false, true] {
            let project = project(&[
                ("tests/test_warn.py", "import warnings, shop.add\ndef test_warn(): warnings.warn('old')"),
                ("tests/test_xfail.py", "import pytest\n@pytest.mark.xfail\ndef test_xfail(): pass"),
                (
                    "tests/conftest.py",
                    "import pytest, warnings\n@pytest.fixture(autouse=True)\ndef strict(): warnings.simplefilter('default')",
                ),
                ("run.sh", "eval \"$AWAY\"; $T; status=$?; eval \"$BACK\"; exit $status"),
                ("tox.ini", "[pytest]\npythonpath = ."),
            ]);
            if is_recorded {
                project.text("$W run -- sh run.sh");
            }
            project.edit(file, old, new);
            project.text(&format!("AWAY='mv {file} away' BACK='mv away {file}' $W run -- sh run.sh"));
            project.assert_next_run_finds_all_failures(file);
        }
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_test_that_was_skipped_is_selected_for_what_was_saved_meanwhile() {
    let project = project(&[("tests/test_other.py", "import os\ndef test_other(): os.listdir('data')")]);
    project.record("");
    project.text(
        "WHYTEST_FIRST='touch data/new; echo 11 > data/rate' $W run --keep-order --pin test_first --pin test_other",
    );
    project.assert_next_run_finds_all_failures("skipped");
}

#[test]
#[ignore = "needs Python and pytest"]
fn what_the_tests_write_themselves_or_never_read_selects_nothing() {
    let writer = "
import os, pathlib, shutil, sqlite3, subprocess
def test_writes():
    os.makedirs('out/deep'), pathlib.Path('out/deep/a').write_text('a'), pathlib.Path('log').write_text('a')
    os.listdir('.'), os.listdir('out/deep'), open('out/deep/a').read(), open('log').read()
    shutil.rmtree('out'), pathlib.Path('log').write_text('b')
    sqlite3.connect('db').execute('pragma user_version = 2')
def test_generates(): subprocess.run('echo 1 >made', shell=True), open('made').read()
";
    let project = project(&[("tests/test_a.py", writer), ("notes.md", ""), ("made", "")]);
    for start in ["$W record -- $T", "$W run --select all"] {
        project
            .text(&format!("WHYTEST_LAST='echo more >> notes.md; echo \"# more\" >> shop/add.py' {start}"));
        assert_eq!(project.selection(""), "", "{start}");
    }
    project.text("WHYTEST_LAST='touch data/rate' $W run --select all --keep-order");
    assert!(project.text("$W select").contains("data/rate changed while the tests ran"));
    assert_eq!([project.run("").1, project.run("").1], ["test_rate", ""]);
}

#[test]
#[ignore = "needs Python and pytest"]
fn links_count_like_other_files_and_folders() {
    let resolves =
        "import pathlib\ndef test_real(): assert pathlib.Path('data/rate').resolve().read_text() == '10\\n'";
    let cases = [
        ["mv shop $OUT; ln -s $OUT/shop shop", "sed -i s/+/-/ shop/add.py"],
        ["mv data $OUT; ln -s $OUT/data data", "echo 11 > data/rate"],
        ["mv data/rate $OUT; ln -s $OUT/rate data/rate", "echo 11 > data/rate"],
        ["mv tests $OUT; ln -s $OUT/tests tests", "echo 'def test_new(): assert 0' > tests/test_new.py"],
        ["mv shop v1; cp -r v1 v2; sed -i s/+/-/ v2/add.py; ln -s v1 shop", "ln -sfn v2 shop"],
        ["mv data v1; cp -r v1 v2; echo 11 > v2/rate; ln -s v1 data", "ln -sfn v2 data"],
        [
            "mv data $OUT/v1; cp -r $OUT/v1 $OUT/v2; echo 11 > $OUT/v2/rate; ln -s $OUT/v1 data",
            "ln -sfn $OUT/v2 data",
        ],
        ["mv data/rate v1; echo 11 > v2; ln -s ../v1 data/rate", "ln -sfn ../v2 data/rate"],
    ];
    for [before, edit] in cases {
        let (project, outside) = (project(&[("tests/test_real.py", resolves)]), tempfile::tempdir().unwrap());
        let outside = outside.path().display();
        project
            .text(&format!("OUT={outside}; {before}; ln -s .. up; ln -s nowhere broken; $W run -- $T tests"));
        assert_eq!(project.selection(""), "", "{before}");
        project.text(&format!("OUT={outside}; {edit}"));
        assert!(!project.selection("").contains("test_first"), "{before}");
        project.assert_next_run_finds_all_failures(before);
    }
}
