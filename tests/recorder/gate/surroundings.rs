//! Variables, options, paths, programs, files outside the project and files that are read unseen.

use super::Gate;

fn asserting(imports: &str, condition: &str) -> String {
    format!("import {imports}\ndef test_it():\n    assert {condition}\n")
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_variable_selects_its_readers_and_its_value_is_not_stored() {
    let mut gate = Gate::new(&[
        ("app.py", "import os\nCURRENCY = os.getenv('SHOP_CURRENCY', 'EUR')\nKEY = os.getenv('SHOP_KEY')\n"),
        ("test_a.py", "import app\ndef test_currency():\n    assert app.CURRENCY == 'EUR'\n"),
        (
            "test_b.py",
            &asserting("os", "'rate' not in {key.lower().removeprefix('shop_') for key in dict(os.environ)}"),
        ),
    ]);
    gate.set("SHOP_KEY=hunter2").shell("$W run -- $T");
    let job = "SHOP_KEY=other SHLVL=9 OLDPWD=/x TERM=vt100 CI=true GITHUB_RUN_ID=7 PATH=$PATH:/more UNRELATED=1 NO_COLOR=1";
    gate.set(job).runs_nothing("");
    gate.set("SHOP_CURRENCY=Doubloons").catches("reads the variable SHOP_CURRENCY");
    gate.set("SHOP_RATE=2").catches("SHOP_RATE");
    let export = gate.shell("$W export");
    assert!(!export.contains("hunter2") && !export.contains("Doubloons") && !export.contains("UNRELATED"));
}

#[test]
#[ignore = "needs Python and pytest"]
fn the_time_zone_and_the_options_select_all_and_filters_none() {
    let warns = "import time, warnings\ndef test_warns():\n    warnings.warn('old')\ndef test_zone():\n    assert time.timezone == 0\n";
    let mut gate = Gate::new(&[("test_a.py", warns)]);
    gate.set("TZ=UTC0").shell("$W run -- $T");
    gate.runs_nothing("-- $T -xq --tb=short -k warns --junitxml=../out.xml");
    assert!(!gate.agrees_with("-W error").is_green);
    assert!(gate.agrees_with("").is_green);
    assert!(!gate.set("PYTEST_ADDOPTS=-Werror").agrees_with("").is_green);
    assert!(gate.set("PYTEST_ADDOPTS=").agrees_with("").is_green);
    assert!(!gate.set("TZ=JST-9").agrees_with("").is_green);
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_filter_in_a_variable_forgets_no_test() {
    let mut gate = Gate::recorded(&[
        ("app.py", "def two():\n    return 2\n"),
        ("test_a.py", &asserting("app", "app.two() == 2")),
    ]);
    gate.edit("app.py", "2", "3");
    gate.set("PYTEST_ADDOPTS='-k bystander'").runs_nothing("");
    gate.set("PYTEST_ADDOPTS=").catches("left out");
}

#[test]
#[ignore = "needs Python and pytest"]
fn the_script_that_starts_pytest_counts() {
    let gate = Gate::new(&[
        ("check.sh", "$T -q\n"),
        ("test_a.py", "import warnings\ndef test_warns():\n    warnings.warn('old')\n"),
    ]);
    gate.shell("$W run -- sh check.sh");
    gate.runs_nothing("");
    assert_eq!(gate.edit("check.sh", "-q", "-W error").run("").failed, ["test_warns".to_owned()].into());
}

#[test]
#[ignore = "needs Python and pytest"]
fn what_a_test_has_looked_for_in_vain() {
    let looking = |imports, condition| Gate::recorded(&[("test_a.py", &asserting(imports, condition))]);
    looking("pathlib", "not pathlib.Path('.env').exists()")
        .write(".env", "")
        .catches("looks for .env, which is new");
    looking("importlib.util as u", "not u.find_spec('ex' + 'tra')").write("extra.py", "").catches("extra.py");
    let mut gate = Gate::new(&[("test_a.py", &asserting("shutil", "not shutil.which('pen-tool')"))]);
    gate.set("PATH=$PATH:$PWD/../bin").shell("$W run -- $T && mkdir ../bin && cp /bin/sh ../bin/pen-tool");
    gate.catches("looks for the program pen-tool");
}

#[test]
#[ignore = "needs Python and pytest"]
fn code_and_data_beside_the_project() {
    let gate = Gate::recorded(&[
        ("../core/core.py", "def price():\n    return 10\ndef label():\n    return 'pen'\n"),
        ("../core/rate.txt", "1"),
        (
            "test_a.py",
            "import sys\nsys.path.append('../core')\nimport core\ndef test_price():\n    assert core.price() == 10\n",
        ),
        ("test_b.py", &asserting("os", "open('../core/rate.txt').read() == '1'")),
    ]);
    gate.edit("../core/core.py", "'pen'", "'ink'").runs_nothing("");
    gate.edit("../core/core.py", "10", "11").catches("calls ../core/core.py::price");
    gate.write("../core/rate.txt", "2").catches("reads ../core/rate.txt");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_users_settings_count_and_their_libraries_do_not() {
    let test = "import os
def test_it():
    import tool
    assert open(os.path.expanduser('~/.shoprc')).read() == 'a'
";
    let mut gate = Gate::new(&[
        ("../home/.shoprc", "a"),
        ("../home/.local/site-packages/tool.py", ""),
        ("test_a.py", test),
    ]);
    gate.set("HOME=$(cd ../home; pwd -P)");
    gate.set("PYTHONPATH=$HOME/.local/site-packages").shell("$W run -- $T");
    assert!(!gate.shell("$W export").contains("~/.local"));
    gate.write("../home/.shoprc", "b").catches("reads ~/.shoprc");
}

#[test]
#[ignore = "needs Python, pytest and a C library"]
fn files_that_a_program_or_native_code_reads() {
    let native = "import ctypes\ndef test_native():\n    assert ctypes.CDLL(None).access(b'data/' + b'pens.xml', 0) == 0\n";
    let gate = Gate::recorded(&[
        ("show.sh", ". ./lib.sh; echo $N\n"),
        ("lib.sh", "N=10\n"),
        ("README.md", "Pens."),
        ("test_a.py", &asserting("subprocess", "subprocess.check_output(['sh', 'show.sh']) == b'10\\n'")),
    ]);
    gate.write("README.md", "Ink.").runs_nothing("");
    gate.write("lib.sh", "N=11\n").catches("may read lib.sh unseen");

    let gate = Gate::recorded(&[("data/pens.xml", ""), ("Dockerfile", ""), ("test_a.py", native)]);
    gate.write("Dockerfile", "FROM scratch").runs_nothing("");
    gate.shell("rm data/pens.xml");
    gate.catches("may read data/pens.xml unseen");

    let both = "import ctypes\nPATHS=[\n    dict(name = 'pens.xml')['name'],\n]\nFIRST = PATHS[0].encode()\n\
        def test_open():\n    open(PATHS[0]).close()\n\
        def test_native():\n    assert ctypes.CDLL(None).access(FIRST, 0) == 0\ndef test_other():\n    pass\n";
    let gate = Gate::recorded(&[("pens.xml", ""), ("test_a.py", both)]);
    gate.shell("rm pens.xml");
    assert!(!gate.shell("$W select --format ids").contains("test_other"));
    gate.catches("may read pens.xml unseen");
}

#[test]
#[ignore = "needs Python and pytest"]
fn new_tests_by_the_projects_own_patterns() {
    let settings = "[pytest]\npythonpath = .\npython_classes = *Tests\npython_functions = test_* *_works\nnorecursedirs = .*\n";
    let gate = Gate::recorded(&[("pytest.ini", settings), ("test_a.py", "def one_works():\n    pass\n")]);
    gate.write(
        "test_a.py",
        "def one_works():\n    pass\nclass CartTests:\n    def two_works(self):\n        assert 0\n",
    );
    gate.catches("CartTests::two_works");
    gate.write("build/test_b.py", "def test_built():\n    assert 0\n").catches("test_built");
    assert!(!gate.write("build/test_z.py", "def test_twin():\n    pass\n").agrees_with("").is_green);
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_result_is_trusted_for_max_age() {
    let gate = Gate::recorded(&[]);
    gate.write("whytest.toml", "max_age = '1 day'").runs_nothing("");
    gate.write("whytest.toml", "max_age = '1ms'");
    assert!(gate.shell("$W select").contains("max_age") && gate.run("").ran.contains("test_bystander"));
}
