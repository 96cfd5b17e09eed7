//! `whytest seed`, and what later runs do to faults and history.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Export, Project, last_part};

const CODE: &str = "def double(x):\n    return x * 2\n\n\ndef small(x):\n    return x < 5\n\n\ndef unused():\n    return 1\n";
const TESTS: &str = "from m import *\ndef test_three(): assert double(3) == 6\ndef test_zero(): assert double(0) == 0\ndef test_small(): assert small(1)\n";

/// For each seeded line: the tests that detect it. A hang has a `!` after them.
fn matrix(export: &Export) -> Vec<String> {
    let row = |fault: &Value| {
        let tests: Vec<_> = fault["detected_by"]
            .as_array()
            .unwrap()
            .iter()
            .map(|id| last_part(id.as_str().unwrap()))
            .collect();
        let hangs = if fault["hangs"].is_null() { "" } else { "!" };
        format!("{} | {}{hangs}", fault["mutation"]["after"].as_str().unwrap().trim(), tests.join(" "))
    };
    Vec::from_iter(BTreeSet::from_iter(export.list("faults").iter().map(row)))
}

impl Project {
    #[track_caller]
    fn seed(&self, flags: &str) -> Vec<String> {
        self.text(&format!("$W seed {flags}"));
        matrix(&self.export())
    }
}

#[test]
#[ignore = "needs Python with pytest"]
fn every_detector_is_found_and_no_file_is_touched() {
    let project = Project::new(&[("m.py", CODE), ("test_m.py", TESTS)]);
    project.record("-x -n 2 --cov --junitxml=junit.xml");
    let listing = "find . -name .whytest -prune -o -type f -exec cksum {} + | sort";
    let before = project.text(listing);
    let expected = [
        "return None | test_small",
        "return None | test_three test_zero",
        "return x * 3 | test_three",
        "return x / 2 | test_three",
        "return x < 6 | ",
        "return x <= 5 | ",
        "return x >= 5 | test_small",
    ];
    let few = project.seed("--count 2 --seed 7");
    assert!(few.len() == 2 && few.iter().all(|row| expected.contains(&row.as_str())), "{few:?}");
    assert!(project.text("$W seed --seed 7").contains("Tried 5 faults"));
    assert_eq!(matrix(&project.export()), expected);
    assert_eq!(project.text(listing), before);
    assert_eq!(project.seed("--fresh --count 2 --seed 7"), few);
    assert_eq!(project.seed("--fresh -c double"), expected[1..4]);
    project.fails("$W seed -c unused", 2, "no test runs");
    project.edit("m.py", "x < 5", "x < 4");
    project.fails("$W seed", 2, "whytest run");
}

#[test]
#[ignore = "needs Python with pytest"]
fn an_editable_install_is_led_to_the_copy_in_child_processes_too() {
    let finder = "import importlib.util as u, os, sys\nclass F:\n    def find_spec(name, path, target=None):\n        return u.spec_from_file_location(name, os.environ['HIDDEN']) if name == 'n' else None\nsys.meta_path.append(F)\n";
    let tests = "import subprocess, sys, m, n\ndef test_path(): assert m.f()\ndef test_finder(): assert n.f()\ndef test_child(): subprocess.run([sys.executable, '-c', 'import m, n; assert m.f() and n.f()'], check=True, cwd='/')\n";
    let code = "def f():\n    return True\n";
    let project = Project::new(&[
        ("src/m.py", code),
        ("lib/n.py", code),
        ("tests/test_m.py", tests),
        ("site/sitecustomize.py", finder),
    ]);
    project.text(r#"export PYTHONPATH="$PWD/site:$PWD/src" HIDDEN="$PWD/lib/n.py"; $W record -- $T "$PWD/tests" && $W seed -c m.py::f -c n.py::f"#);
    assert_eq!(
        matrix(&project.export()),
        ["return False | test_finder test_child", "return False | test_path test_child"]
    );
}

#[test]
#[ignore = "needs Python with pytest"]
fn hangs_crashes_and_broken_imports_detect_and_the_other_tests_still_run() {
    let code = "def stops():\n    return True\ndef wakes():\n    return True\ndef lives():\n    return True\ndef loads():\n    return True\ndef starts():\n    return True\ndef case():\n    return True\n";
    let tests = "import os, time, pytest, m
def test_loop():
    while not m.stops(): pass
@pytest.mark.xfail
def test_known():
    test_loop()
    assert False
def test_sleep(): m.wakes() or time.sleep(1000)
def test_crash(): m.lives() or os.abort()
def test_calm(): m.stops(), m.wakes(), m.lives()
def test_last(): assert m.stops() and m.wakes() and m.lives()
";
    let project = Project::new(&[
        ("m.py", code),
        ("test_a.py", tests),
        ("test_b.py", "import m\nassert m.loads()\ndef test_import(): pass\n"),
        (
            "test_c.py",
            "import m, pytest\n@pytest.mark.parametrize('x', [m.case(), 1])\ndef test_case(x): assert x\n",
        ),
        ("conftest.py", "import m\nassert m.starts()\n"),
    ]);
    project.record("");
    let all = "test_loop test_known test_sleep test_crash test_calm test_last test_import test_case[True] test_case[1]";
    let expected = [
        "test_case[True]",
        "test_crash test_last",
        "test_import",
        all,
        "test_loop test_last!",
        "test_sleep test_last!",
    ];
    assert_eq!(project.seed(""), expected.map(|tests| format!("return False | {tests}")));
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_test_that_would_fail_anyway_detects_nothing() {
    let tests = "import os, m
seen = []
def test_first(): seen.append(m.g())
def test_second(): assert seen and m.f() in (True, False)
def test_git(): assert m.f() and os.path.exists('.git')
def test_files():
    assert not os.path.exists('left')
    if not m.f() or not m.g(): open('left', 'w').close()
";
    let code = "def f():\n    return True\ndef g():\n    return True\n";
    let project = Project::new(&[("m.py", code), ("test_m.py", tests), (".git/HEAD", "")]);
    project.record("");
    assert!(project.text("$W seed --jobs 1").contains("test_git failed on a copy"));
    assert_eq!(
        (matrix(&project.export()), project.export().list("faults").len()),
        (vec!["return False | ".to_owned()], 2)
    );
}

#[test]
#[ignore = "needs Python with pytest"]
fn an_interrupted_run_keeps_its_faults_and_leaves_nothing_behind() {
    // The fourth process to come here interrupts whytest, and waits.
    let stop = "import os, time
def test_stop():
    double(1), small(1)
    if notes := os.environ.get('NOTES'):
        open(notes, 'a').write(f'{os.getpid()}\\n')
        if len(open(notes).readlines()) == 4:
            os.kill(int(os.environ['SEEDER']), 2)
            time.sleep(1000)
";
    let project = Project::new(&[("m.py", CODE), ("test_m.py", &format!("{TESTS}{stop}"))]);
    project.record("");
    let output =
        project.shell(r#"mkdir .tmp; TMPDIR="$PWD/.tmp" NOTES="$PWD/.notes" SEEDER=$$ exec $W seed -j 1"#);
    assert_eq!(output.status.code(), Some(130), "{output:?}");
    project.text("rmdir .tmp && ! kill -0 $(tail -1 .notes)");
    let kept = project.export().list("faults").len();
    assert!((1..7).contains(&kept) && project.text("$W seed").contains(&format!("after {kept} from before")));
    assert_eq!(matrix(&project.export()), project.seed("--fresh"));
}

#[test]
#[ignore = "needs Python with pytest"]
fn an_edit_drops_its_methods_faults_and_a_new_test_is_tried_on_survivors() {
    let project = Project::new(&[("m.py", CODE), ("test_m.py", TESTS)]);
    project.record("");
    let seeded = project.seed("-c small");
    project.seed("-c double");
    project.edit("m.py", "x * 2", "(\n        x + x\n    )");
    project.text("$W run");
    assert_eq!(matrix(&project.export()), seeded);
    assert_eq!(project.record("").entry("faults", "small~1")["mutation"]["line"], 8);
    project.write("test_n.py", "from m import *\ndef test_five(): assert not small(5)\n");
    project.text("$W run");
    assert!(project.seed("-c small").contains(&"return x <= 5 | test_five".to_owned()));
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_failure_counts_once_against_the_changed_methods_that_its_test_ran() {
    let project = Project::new(&[("m.py", CODE), ("test_m.py", TESTS)]);
    project.record("");
    project.seed("-c small");
    let counts =
        |names: [&str; 2]| names.map(|name| project.export().entry("methods", name)["past_faults"].as_u64());
    project.edit("m.py", "x * 2", "x + 2");
    project.edit("m.py", "x < 5", "5 > x");
    project.fails("$W run", 1, "counts as a past fault of double.");
    project.fails("$W run", 1, "");
    project.edit("m.py", "x + 2", "x + 3");
    project.fails("$W run", 1, "");
    assert_eq!(counts(["double", "::small"]), [Some(1), None]);
    assert!(project.text("$W why test_zero").contains("test_three failed"));
    project.edit("m.py", "x + 3", "x * 2");
    project.text("$W run && sed -i.old s/double/twice/ m.py test_m.py && $W run && $W seed -c small");
    // A seeded fault that is tried by hand is being scored.
    project.edit("m.py", "5 > x", "5 <= x");
    project.fails("$W run", 1, "");
    assert_eq!(counts(["twice", "::small"]), [Some(1), None]);
    // That has dropped it, so a second try counts until it is seeded again.
    for (old, new, code) in [("5 <= x", "5 > x", 0), ("5 > x", "5 <= x", 1), ("5 <= x", "5 > x", 0)] {
        project.edit("m.py", old, new);
        project.fails("$W run", code, "");
    }
    assert_eq!(counts(["twice", "::small"]), [Some(1), Some(1)]);
    project.seed("-c small");
    assert_eq!(counts(["twice", "::small"]), [Some(1), None]);
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_linked_source_is_copied_and_a_method_with_no_passing_test_is_left_out() {
    let tests = "import m\ndef test_double(): assert m.double(3) == 6\ndef test_red(): assert m.small(9)\n";
    let project = Project::new(&[("outside/m.py", CODE), ("inside/test_m.py", tests)]);
    let said =
        project.text("cd inside; ln -s ../outside/m.py .; $W record -- $T; $W seed && cat ../outside/m.py");
    assert!(
        said.contains("Tests detect 3 of 3.") && said.contains("Left out 4 faults") && said.ends_with(CODE),
        "{said}"
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Python with pytest"]
fn a_process_that_a_fault_sets_loose_is_ended() {
    let tests = "import os, subprocess, m\ndef test_f():\n    if not m.f():\n        print(subprocess.Popen(['sleep', '1000'], start_new_session=True).pid, file=open(os.environ['NOTES'], 'w'))\n";
    let project = Project::new(&[("m.py", "def f():\n    return True\n"), ("test_m.py", tests)]);
    project.record("");
    project.text(r#"NOTES="$PWD/.notes" $W seed && test -s .notes && ! kill $(cat .notes)"#);
}
