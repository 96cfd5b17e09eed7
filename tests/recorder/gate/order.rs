//! State between tests, order, skips, and verdicts on a whole run.

use super::Gate;

const APP: &str = "CONF = {'rate': 1}
class Shop:
    rate = 1
def sale():
    Shop.rate = 1
def total():
    return 10 * Shop.rate * CONF['rate']
def label():
    return 'pen'
";
const READER: &str = "import app\ndef test_total():\n    assert app.total() == 10\n";

#[test]
#[ignore = "needs Python and pytest"]
fn a_test_that_leaves_state_changed_brings_its_readers() {
    let project =
        |first: &str| Gate::recorded(&[("app.py", APP), ("test_a.py", first), ("test_b.py", READER)]);
    project("import app\ndef test_sale():\n    app.sale()\n")
        .edit("app.py", "Shop.rate = 1", "Shop.rate = 2")
        .catches("sale");
    project("")
        .write("test_a.py", "from app import CONF as c\ndef test_new():\n    c.update(rate=2)\n")
        .catches("test_new");
    project("import app\napp.CONF['rate'] = 1.0\ndef test_a():\n    pass\n")
        .edit("test_a.py", "1.0", "2")
        .catches("reads CONF in app.py:7");
    // No name shows what the call to a library does, and the reader does not import the writer.
    let writer = "import app, rates\napp.CONF['rate'] = rates.RATE\ndef test_a():\n    pass\n";
    let rates = "import sys\nRATE = 1.0\nsys.setswitchinterval(RATE)\n";
    Gate::recorded(&[("app.py", APP), ("rates.py", rates), ("test_a.py", writer), ("test_b.py", READER)])
        .edit("rates.py", "RATE = 1.0", "RATE = sys.getrecursionlimit()")
        .catches("CONF of app.py");

    let context = "import contextvars\nUSER = contextvars.ContextVar('user', default=None)\n\
        class Proxy:\n    def __init__(self, variable):\n        self.get = variable.get\ncurrent = Proxy(USER)\n";
    let reader = "from app import current as who\ndef test_nobody():\n    assert who.get() is None\n";
    Gate::recorded(&[("app.py", context), ("test_b.py", reader)])
        .write("test_a.py", "import app\ndef test_new():\n    app.USER.set('ann')\n")
        .catches("test_new");

    let gate = project("import os\ndef test_a():\n    pass\n");
    gate.write("test_b.py", "import os\ndef test_unset():\n    assert 'SHOP_MODE' not in os.environ\n")
        .shell("$W run");
    gate.edit("test_a.py", "pass", "os.environ['SHOP_MODE'] = 'a'").catches("test_a");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_reader_brings_its_writer() {
    let writer = "import app\ndef test_sale():\n    app.CONF['rate'] = 2\n";
    let gate = Gate::recorded(&[
        ("app.py", APP),
        ("test_a.py", writer),
        ("test_b.py", &READER.replace("== 10", "> 0")),
    ]);
    gate.edit("test_b.py", "> 0", "== 10").catches("changes the shared CONF of app.py");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_failure_that_comes_from_order_is_no_failure_and_no_fault() {
    // The first test leaves its state where whytest cannot see it.
    let tests = "import app, sys
def test_prepares():
    vars(sys)['ready'] = True
def test_needs():
    assert vars(sys).get('ready') and app.label() == 'pen'
";
    let gate = Gate::new(&[("app.py", APP), ("test_a.py", tests)]);
    gate.shell("$W run -- $T --junitxml=../report.xml");
    let verdict = gate.edit("app.py", "'pen'", "'p' + 'en'").agrees_with("");
    assert!(verdict.is_green && verdict.notes.contains("test_needs depends on order"), "{}", verdict.notes);
    assert!(!gate.shell("$W export").contains("history"));

    let selection = gate.edit("app.py", "'p' + 'en'", "'pe' + 'n'").shell("$W select");
    assert!(selection.contains("which depends on order"), "{selection}");
    assert!(!gate.agrees_with("").notes.contains("note:"));
}

#[test]
#[ignore = "needs Python and pytest"]
fn checking_a_real_failure_leaves_the_report_alone() {
    let idle = "def test_idle():\n    open(__import__('os').environ['TMPDIR'] + '/count', 'a').write('+')\n";
    let mut gate =
        Gate::new(&[("app.py", APP), ("test_b.py", &format!("{READER}{idle}")), ("../tmp/count", "")]);
    gate.set("TMPDIR=$PWD/../tmp").shell("$W run -- $T --junitxml=../report.xml");
    let verdict = gate.edit("app.py", "10 *", "11 *").run("");
    let report = gate.shell("cat ../report.xml");
    assert!(!verdict.is_green && verdict.notes.contains("Checking that"), "{}", verdict.notes);
    assert!(report.contains("test_total") && !report.contains("test_idle"), "{report}");
    // pytest opens the temporary folder for writing too, and nothing in that is put back.
    assert_eq!(gate.shell("cat ../tmp/count"), "++");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_flaky_failure_is_no_past_fault() {
    let test =
        "import app, os\ndef test_flaky():\n    assert app.label() and not os.getenv('WHYTEST_BAD_LUCK')\n";
    let gate = Gate::recorded(&[("app.py", APP), ("test_a.py", test)]);
    gate.edit("app.py", "'pen'", "'ink'").shell("! WHYTEST_BAD_LUCK=1 $W run");
    assert!(gate.shell("$W export").contains("history"));
    assert!(gate.run("").is_green && !gate.shell("$W export").contains("history"));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_skip_is_no_pass() {
    // The recorder passes over variables of this name, so this one stands for a service.
    let test = "import app, os, pytest
def test_live():
    if os.getenv('WHYTEST_DOWN'): pytest.skip()
    assert app.label() == 'pen'
";
    let gate = Gate::recorded(&[("app.py", APP), ("test_a.py", test)]);
    gate.edit("app.py", "'pen'", "'ink'").shell("WHYTEST_DOWN=1 $W run");
    gate.catches("had to run last time, and was skipped");
}

#[test]
#[ignore = "needs Python, pytest and pytest-cov"]
fn a_coverage_threshold_has_the_verdict_of_a_full_run() {
    let settings = "[pytest]\npythonpath = .\naddopts = --cov=. --cov-fail-under=100\n";
    let test = "import app\ndef test_label():\n    assert app.label()\n";
    let gate = Gate::recorded(&[
        ("pytest.ini", settings),
        ("app.py", "def label():\n    return 'pen'\n"),
        ("test_a.py", test),
    ]);
    assert!(gate.edit("app.py", "'pen'", "'ink'").agrees_with("").is_green);
    gate.edit("app.py", "def label", "def unused():\n    return 1\ndef label");
    assert!(gate.shell("$W select").contains("verdict of pytest-cov"));
    assert!(!gate.agrees_with("").is_green && !gate.run("").is_green);

    gate.shell("rm -r .whytest; ! $W run -- $T");
    assert!(!gate.run("").is_green);
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_generators_locals_are_its_own() {
    let app = "def rows(n):\n    yield n\n";
    let test = "import app, inspect\ndef test_it():\n    rows = app.rows(1)\n    next(rows)\n    assert inspect.getgeneratorlocals(rows) == {'n': 1}\n";
    Gate::recorded(&[("app.py", app), ("test_a.py", test)]).runs_nothing("");
}
