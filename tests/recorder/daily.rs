//! `whytest run`, again and again: what it runs, in what order, and what it leaves for next time.

use crate::Project;

const CODE: &str = "
def price(kind, count):
    if kind == 'tea':
        return count * 2
    return count * 3
def other():
    return 1
";
const TESTS: &str = "
import pytest, m
def test_tea(): assert m.price('tea', 1) == 2
@pytest.mark.slow
def test_cake(): assert m.price('cake', 1) == 3
def test_pie(): assert m.price('pie', 2) == 6
def test_other(): assert m.other()
";
/// Leaves a line for each start of the runner.
const CONFTEST: &str = "open('starts', 'a').write('.')";

fn recorded(more: &[(&str, &str)], arguments: &str) -> Project {
    let files = [
        ("m.py", CODE),
        ("test_a.py", TESTS),
        ("conftest.py", CONFTEST),
        ("pytest.ini", "[pytest]\nmarkers = slow"),
    ];
    let project = Project::new(&[&files, more].concat());
    project.text(&format!("$W run -- $T {arguments}"));
    project
}

fn sorted(ids: &str) -> String {
    let mut ids = Vec::from_iter(ids.split(' '));
    ids.sort_unstable();
    ids.join(" ")
}

#[test]
#[ignore = "needs Python and pytest"]
fn with_nothing_to_do_the_runner_is_not_started() {
    let project = recorded(&[], "");
    assert!(project.text("$W run").starts_with("Ran 0 tests; skipped 4, which saved "));
    project.text("$W run -- $T -q && $W run -- false");
    assert_eq!(project.text("cat starts"), ".");
    assert_eq!(project.json("$W rank --format json")["order"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs Python and pytest"]
fn new_and_failed_tests_go_first_and_stay_selected_until_they_pass() {
    let project = recorded(&[], "");
    project.edit("m.py", "count * 3", "3");
    assert_eq!(sorted(&project.run("").1), "test_cake test_pie!");
    assert_eq!(project.run(""), (1, "test_pie!".into()));
    project.edit("m.py", "return 3", "return 3 * count");
    project.edit("test_a.py", "def test_other", "def test_new(): pass\ndef test_other");
    assert!(project.selection("").starts_with("test_new test_pie "));
    let (code, ran) = project.run("");
    assert!(code == 0 && ran.starts_with("test_new test_pie ") && !ran.contains("other"), "{ran}");
    assert_eq!(project.selection(""), "");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_recording_that_is_kept_up_to_date_is_the_one_that_recording_anew_gives() {
    let project = recorded(&[("test_b.py", "import m\ndef test_b(): m.other()")], "");
    project.edit("m.py", "def price", "def spare(x):\n    return x\n\n\ndef price");
    project.edit("m.py", "    return count * 3", "    # The rest.\n    return count * 3");
    project.edit("m.py", "return 1", "return helper()\ndef helper():\n    one = 1\n    return one");
    project.edit(
        "test_a.py",
        "def test_pie(): assert m.price('pie', 2) == 6",
        "def test_bun(): m.price('bun', 0)",
    );
    assert_eq!(sorted(&project.run("").1), "test_b test_bun test_other");
    let updated = project.export();
    let anew = project.record("");
    for key in ["methods", "chains", "files"] {
        assert_eq!(updated.list(key), anew.list(key), "{key}");
    }
    let essence =
        |test: &serde_json::Value| ["id", "trace", "covers", "inherits"].map(|key| test[key].clone());
    assert_eq!(
        Vec::from_iter(updated.list("tests").iter().map(essence)),
        Vec::from_iter(anew.list("tests").iter().map(essence))
    );
}

#[test]
#[ignore = "needs Python and pytest"]
fn what_a_run_does_not_reach_stays_selected() {
    for (flags, ran, left) in [
        ("-- $T -k tea", "test_tea", "test_cake test_pie"),
        ("-- $T -m slow", "test_cake", "test_pie test_tea"),
        ("--strategy original --shard 1/3", "test_tea", "test_cake test_pie"),
        ("-- $T --setup-plan", "", "test_cake test_pie test_tea"),
        ("--budget 0s", "", "test_cake test_pie test_tea"),
    ] {
        let project = recorded(&[], "");
        project.edit("m.py", "kind == 'tea'", "'tea' == kind");
        assert_eq!(project.run(flags), (0, ran.into()), "{flags}");
        assert_eq!(sorted(&project.selection("")), left, "{flags}");
        assert_eq!(sorted(&project.run("").1), left, "{flags}");
    }
    let project = recorded(&[], "");
    project.edit("m.py", "kind == 'tea'", "kind");
    assert_eq!(project.run("--fail-fast --keep-order"), (1, "test_tea test_cake!".into()));
    assert_eq!(project.selection(""), "test_cake test_pie");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_test_that_the_usual_command_leaves_out_does_not_lead_the_ranking() {
    let project = recorded(&[], "-m 'not slow'");
    project.edit("m.py", "count * 2", "2 * count");
    assert_eq!(project.text("$W select --format ids"), "test_a.py::test_tea\ntest_a.py::test_cake\n");
    let said = project.text("$W select").replace('\n', " ");
    assert!(
        said.contains("command leaves out 1.") && said.contains("was left out by the last command"),
        "{said}"
    );
    assert!(said.contains("run 2 of 4 tests, "), "the totals lack their times: {said}");
}

#[test]
#[ignore = "needs Python and pytest"]
fn tests_that_the_recorded_command_leaves_out_run_under_another() {
    let project = recorded(&[("more/test_b.py", "def test_b(): pass")], "test_a.py -m 'not slow'");
    assert_eq!((project.run(""), project.text("cat starts")), ((0, "".into()), ".".into()));
    assert_eq!(sorted(&project.run("-- $T").1), "test_b test_cake");
    // A new test is not lost to a command that does not collect it.
    project.write("more/test_c.py", "def test_c(): pass");
    project.edit("test_a.py", "def test_other", "def test_new(): pass\ndef test_other");
    assert_eq!(project.run("-- $T more").1, "test_c");
    // Nothing has imported the edited file since, so its other tests are still owed.
    assert_eq!(sorted(&project.run("").1), "test_new test_other test_pie test_tea");
}

#[test]
#[ignore = "needs Python and pytest"]
fn an_interrupted_run_keeps_what_it_has_done() {
    let project = recorded(&[], "");
    project.edit("m.py", "    if kind", "    import os, time\n    if kind != 'tea' and os.path.exists('stop'): os.kill(os.getppid(), 2); time.sleep(30)\n    if kind");
    project.write("stop", "");
    assert_eq!(project.run("--keep-order"), (130, "test_tea".into()));
    project.text("rm stop");
    assert_eq!(project.run("--keep-order"), (0, "test_cake test_pie".into()));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_crash_or_a_file_that_cannot_be_imported_loses_nothing() {
    let project = recorded(&[], "");
    project.edit("m.py", "return 1", "return 1 +");
    assert_eq!(project.run(""), (1, "test_a.py!".into()));
    project.edit("m.py", "return 1 +", "import os; os._exit(3)");
    assert_eq!(project.run("--keep-order"), (1, "test_tea test_cake test_pie test_other!".into()));
    project.edit("conftest.py", "open", "opn");
    assert_eq!(project.run(""), (1, "".into()));
    project.edit("conftest.py", "opn", "open");
    project.edit("m.py", "import os; os._exit(3)", "return 1");
    assert_eq!(project.run(""), (0, "test_other".into()));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_file_that_is_saved_during_a_run_still_counts_as_edited() {
    let saves = "import os\ndef test_reads(): open('data').read(); os.system('test -f go && echo 2 > data')";
    let project = recorded(&[("data", "1"), ("test_b.py", saves)], "");
    project.text("touch go; echo 3 > data");
    assert_eq!([project.run("").1, project.selection("")], ["test_reads"; 2]);
}

#[test]
#[ignore = "needs Python and pytest"]
fn odd_and_changing_ids_are_no_trouble() {
    let odd = r#"
import os, pytest, m
@pytest.mark.parametrize("word", ["a b", "-k", "x::y", "'\"", "é\n", os.urandom(4).hex()])
def test_odd(word): m.other()
@pytest.mark.parametrize("n", range(3000))
def test_many(n): m.other()
"#;
    let project = recorded(&[("test_b.py", odd)], "");
    project.edit("m.py", "return 1", "return 2");
    assert!(project.text("$W run -- $T -q").contains("Ran 3,007 tests, none failed; skipped 3,"));
    assert_eq!(project.export().list("tests").len(), 3010);
    assert_eq!(project.selection(""), "");
}

#[test]
#[ignore = "needs Python and pytest"]
fn timed_starts_at_the_edited_line_and_a_shared_fixture_is_built_once() {
    let shared =
        "import pytest, m\n@pytest.fixture(scope='module')\ndef db(): open('builds', 'a').write('.')\n";
    let tests = |name| format!("{shared}def test_{name}1(db): m.other()\ndef test_{name}2(db): m.other()\n");
    let project = recorded(&[("test_b.py", &tests("b")), ("test_c.py", &tests("c"))], "");
    for (old, new, first) in
        [("count * 2", "2 * count", ["test_tea"; 2]), ("count * 3", "3 * count", ["test_cake", "test_pie"])]
    {
        project.edit("m.py", old, new);
        let ran = project.run("--strategy timed").1;
        assert!(first.iter().any(|test| ran.starts_with(test)), "{ran}");
    }
    project.edit("m.py", "return 1", "return 2");
    project.text("rm builds");
    assert_eq!(
        project.run("--pin test_c2 --pin test_b1 --pin test_c1").1,
        "test_c2 test_c1 test_b1 test_b2 test_other"
    );
    assert_eq!(project.text("cat builds"), "..");
}

#[test]
#[ignore = "needs Python, pytest and pytest-xdist"]
fn shards_run_each_test_once_and_merge() {
    let project = recorded(&[], "-n 2");
    project.edit("m.py", "count * 3", "3");
    project.write("test_b.py", "def test_b(): pass\ndef test_c(): pass");
    project.text("cp -r .whytest .one; cp -r .whytest .two");
    let listed = [1, 2].map(|shard| project.selection(&format!("--shard {shard}/2")));
    let ran = ["-d .one --shard 1/2", "-d .two --shard 2/2"].map(|flags| project.run(flags).1);
    assert_eq!(sorted(&ran.join(" ")), "test_b test_c test_cake test_pie!");
    assert_eq!(listed.map(|ids| sorted(&ids)), ran.map(|ids| sorted(&ids.replace('!', ""))));
    project.text("$W merge .one .two -o .whytest");
    assert_eq!(project.selection(""), "test_pie");
}

#[test]
#[ignore = "needs Python and pytest"]
fn an_audit_finds_what_selection_cannot_see_and_settings_cover_it() {
    // The recorder does not see what Python's own `posix` module looks for.
    let unseen = "import posix\ndef test_flag(): assert not posix.access('flag' + '.' + 'lock', 0)";
    let project = recorded(&[("test_b.py", unseen)], "");
    project.write("flag.lock", "");
    assert_eq!(project.run(""), (0, "".into()));
    project.fails(
        "cp -r .whytest .copy; $W run -d .copy --audit",
        1,
        "test_b.py::test_flag failed, and selection would have skipped it",
    );
    project.write("whytest.toml", "always = ['test_b.py']");
    assert_eq!(project.selection(""), "test_flag");
    project.write("whytest.toml", "triggers = ['*.lock']\nstrategy = 'original'");
    assert_eq!(project.selection(""), "test_tea test_cake test_pie test_other test_flag");
    project.edit("m.py", "return 1", "return 2");
    project.write("whytest.toml", "ignore = ['m.py']");
    assert_eq!(project.selection(""), "");
}

#[test]
#[ignore = "needs Python and pytest"]
fn watching_runs_once_for_each_save() {
    let project = recorded(&[], "");
    let script = r#"
wait_for() { for _ in $(seq 300); do [ "$(grep -c Watching .log)" = $1 ] && return; sleep 0.1; done; exit 1; }
$W run --watch > .log 2>&1 &
wait_for 1; echo 'def other(): return 0' >> m.py
wait_for 2; sleep 1; kill $!; wait $! && grep ^Ran .log | cut -d';' -f1"#;
    assert_eq!(project.text(script), "Ran 0 tests\nRan 1 test, 1 failed\n");
}

#[test]
#[ignore = "needs Python and pytest"]
fn two_runs_at_once_and_a_full_disk_leave_a_whole_recording() {
    let project = recorded(&[], "");
    project.edit("m.py", "return 1", "return 2");
    project.text("$W run & $W run; wait $!");
    assert_eq!(project.selection(""), "");
    project.edit("m.py", "return 2", "return 3");
    // The limit is set once the tests have run, and only on whytest.
    project.write(
        "conftest.py",
        "import os, resource\nresource.prlimit(os.getppid(), resource.RLIMIT_FSIZE, (100, 100))",
    );
    project.fails("trap '' XFSZ; $W run", 2, "stays as it was");
    project.write("conftest.py", CONFTEST);
    assert_eq!(project.selection(""), "test_other");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_failure_is_not_cleared_by_a_skip_or_by_running_again() {
    let flaky = "import os, pytest\ndef test_b():\n    if os.path.exists('away'): pytest.skip()\n    assert not os.path.exists('bad')";
    let project = recorded(&[("test_b.py", flaky)], "");
    project.text("touch bad; $W run --select all; touch away; $W run; rm away bad");
    assert_eq!(project.run(""), (0, "test_b".into()));
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1");
    assert_eq!([project.run("").0, project.run("").0], [1, 1]);
    project.write("conftest.py", "import pytest\ndef pytest_runtest_setup(): pytest.exit('no database')");
    assert_eq!([project.run("").0, project.run("").0], [1, 1]);
}

#[test]
#[ignore = "needs Python and pytest"]
fn tests_that_the_configuration_leaves_out_are_selected_only_by_a_command_that_wants_them() {
    let project = recorded(&[("pytest.ini", "[pytest]\nmarkers = slow\naddopts = -m 'not slow'")], "");
    assert_eq!(project.selection(""), "");
    assert_eq!(project.run("-- $T -m slow"), (0, "test_cake".into()));
}
