//! Work that is done once, or elsewhere, is kept apart from a test's trace and still counts for it.

use serde_json::json;

use crate::Project;

const SHOP: &str = "
def plain(): pass
def at_import(): pass
def at_collection(): return [1]
def opened(): pass
def closed(): pass
def for_class(): pass
def in_child(): pass
def in_fork(n): return n
def served(): pass
def documented():
    '''
    >>> documented()
    '''
";

#[test]
#[ignore = "needs Python with pytest"]
fn imports_collection_and_shared_fixtures_count_for_all_their_tests() {
    let conftest = "
import pytest, shop
@pytest.fixture(scope='session')
def db():
    shop.opened()
    yield
    shop.closed()
def pytest_generate_tests(metafunc):
    if 'case' in metafunc.fixturenames: metafunc.parametrize('case', shop.at_collection())
";
    let first = "
import unittest, shop
def test_db_1(db): shop.plain()
def test_db_2(request): request.getfixturevalue('db')
def test_lazy_1(): import limits
def test_lazy_2(): from limits import MOST
class TestOld(unittest.TestCase):
    @classmethod
    def setUpClass(cls): shop.for_class()
    def test_old_1(self): pass
    def test_old_2(self): pass
";
    let project = Project::new(&[
        ("shop.py", SHOP),
        ("limits.py", "import shop\nMOST = shop.at_import()"),
        ("conftest.py", conftest),
        ("test_a.py", first),
        ("test_b.py", "import limits, freezegun\ndef test_constant(): assert not limits.MOST"),
        ("test_c.py", "def test_case(case): pass\ndef test_last(): pass"),
    ]);
    for arguments in [
        "--doctest-modules test_a.py test_b.py test_c.py shop.py",
        "-n 2 --doctest-modules test_a.py test_b.py test_c.py shop.py",
    ] {
        let export = project.record(arguments);
        assert_eq!(export.trace("test_db_1"), ["plain", "r"]);
        assert!(export.trace("test_last").is_empty() && export.trace("test_old_1").is_empty());
        assert!(
            export.entry("setups", "import test_b.py")["libraries"]
                .as_array()
                .unwrap()
                .contains(&json!("freezegun"))
        );
        assert_eq!([project.selects("opened"), project.selects("closed")], ["test_db_1 test_db_2"; 2]);
        assert_eq!(project.selects("for_class"), "test_old_1 test_old_2");
        assert_eq!(project.selects("at_import"), "test_constant test_lazy_1 test_lazy_2");
        assert_eq!(project.selects("at_collection"), "test_case[1] test_last");
        assert_eq!(project.selects("documented"), "shop.documented");
        assert_eq!(project.selects("conftest.py::db"), "test_db_1 test_db_2");
    }
    assert!(project.text("$W select -c opened").contains("relies on the fixture db, which runs opened"));
    assert!(project.record("test_a.py").trace("test_lazy_1").is_empty());
    assert_eq!(project.selects("at_import"), "test_lazy_1 test_lazy_2");
}

#[test]
#[ignore = "needs Python with pytest"]
fn child_processes_and_files_count_for_their_tests() {
    let tests = "
import glob, multiprocessing, pathlib, subprocess, sys, pytest, shop
def run(*words, **options): subprocess.run([sys.executable, *words], check=True, **options)
def test_command(): run('-c', 'import shop; shop.in_child(); open(\"data/b.txt\")')
def test_module(): run('-m', 'tool')
def test_script(): run('tool.py')
@pytest.mark.parametrize('how', ['fork', 'spawn'])
def test_pool(how):
    with multiprocessing.get_context(how).Pool(1) as pool: pool.map(shop.in_fork, [1])
def test_reads(tmp_path):
    pathlib.Path('data/a.txt').read_text(), glob.glob('data/*'), subprocess.run(['true'])
    (tmp_path / 'own').write_text(''), (tmp_path / 'own').read_text()
def test_nested_pytest(tmp_path):
    (tmp_path / 'test_in.py').write_text('def test_inner(): pass')
    run('-m', 'pytest', cwd=tmp_path)
    pytest.main([str(tmp_path)])
SERVER = []
def test_starts():
    SERVER.append(subprocess.Popen([sys.executable, '-c', 'import shop; print(flush=True); input(); shop.served()'], stdin=-1, stdout=-1))
    SERVER[0].stdout.readline()
def test_uses(): SERVER[0].communicate(b'\\n')
def test_after(): shop.plain()
";
    let project = Project::new(&[
        ("shop.py", SHOP),
        ("tool.py", "import shop\nshop.in_child()"),
        ("data/a.txt", "a"),
        ("data/b.txt", "b"),
        ("test_a.py", tests),
    ]);
    let export = project.record("");
    assert_eq!(export.list("tests").len(), 10);
    assert_eq!(project.selects("in_child"), "test_command test_module test_script");
    assert_eq!(project.selects("in_fork"), "test_pool[fork] test_pool[spawn]");
    assert_eq!(project.selects("served"), "test_starts test_uses");
    let reads = export.entry("tests", "test_reads");
    assert_eq!([&reads["reads"], &reads["spawns"]], [&json!(["data/", "data/a.txt"]), &json!(["true"])]);
    assert_eq!(export.entry("setups", "::test_command")["reads"], json!(["data/b.txt"]));
    assert_ne!(export.entry("files", "a.txt")["digest"], export.entry("files", "b.txt")["digest"]);
    assert_eq!(export.entry("files", "shop.py")["source"], SHOP);
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_test_with_a_gap_in_its_trace_is_always_selected() {
    let tests = "
import os, subprocess, sys, shop
def test_isolated(): subprocess.run([sys.executable, '-I', '-c', 'pass'])
def test_bare(): subprocess.run([sys.executable, '-c', 'pass'], env={})
def test_crash(): os._exit(1)
def test_plain(): shop.plain()
def test_other(): shop.opened()
";
    let project = Project::new(&[("shop.py", SHOP), ("test_a.py", tests)]);
    project.fails("$W record -- $T -n 1", 1, "3 tests will always be selected");
    assert_eq!(project.selects("plain"), "test_bare test_crash test_isolated test_plain");
    project.fails("$W record -- $T", 2, "ended before its last test");
    assert_eq!(project.export().list("tests").len(), 5);
}

#[test]
#[ignore = "needs Python with pytest"]
fn shards_merge_into_the_whole_unless_their_sources_differ() {
    let project = crate::flows::project();
    let whole = project.record("");
    project.text("$W record -o one -- $T -k branches && $W record -o two -- $T -k 'not branches' && $W merge one two -o .whytest");
    let merged = project.export();
    assert_eq!(
        (merged.list("methods"), merged.list("chains")),
        (whole.list("methods"), whole.list("chains"))
    );
    for test in whole.list("tests").iter().map(|test| test["id"].as_str().unwrap()) {
        assert_eq!(
            (merged.chains(test), merged.trace(test).len()),
            (whole.chains(test), whole.trace(test).len())
        );
    }
    project.fails(
        "echo 'X = 1' >> flows.py; $W record -o two -- $T; $W merge one two -o both",
        2,
        "\"flows.py\" differs",
    );
}

#[test]
#[ignore = "needs Python with pytest"]
fn a_call_in_an_annotation_counts_for_every_test_that_reads_it() {
    let code = "from typing import Annotated\ndef limit(): return 5\ndef f(a: Annotated[int, limit()]): pass";
    let tests = "
import sys, m
def limit_of_f(): return m.f.__annotations__['a'].__metadata__
def test_first(): assert limit_of_f() == (5,)
def test_second(): assert m.f.__annotations__['a'].__metadata__ == (5,)
def test_text():
    if sys.version_info >= (3, 14):
        import annotationlib
        assert annotationlib.get_annotations(m.f, format=annotationlib.Format.STRING) == {'a': 'Annotated[int, limit()]'}
";
    let project = Project::new(&[("m.py", code), ("test_a.py", tests)]);
    project.record("");
    assert_eq!(project.selects("m.py::limit"), "test_first test_second test_text");
}
