//! A test that an edit makes fail is always selected, and one that has nothing to do with it is not.
//!
//! Each edit is made to `tests/data/shop`. The failures come from a full, plain run.

use std::collections::BTreeSet;

use crate::{Project, last_part};

/// A file, a text in it, and what replaces that. With no text, the file is new or, with no replacement either, deleted.
type Edit = (&'static str, &'static str, &'static str);

fn recorded_shop(arguments: &str) -> Project {
    let project = Project::new(&[]);
    project.text(&format!(
        "cp -r {}/tests/data/shop/. . && $W record -- $T {arguments}",
        env!("CARGO_MANIFEST_DIR")
    ));
    project
}

/// Each is a copy at another path.
fn edited(shop: &Project, edits: &[Edit]) -> Project {
    let project = Project::new(&[]);
    project.text(&format!("cp -r {}/. .", shop.path().display()));
    for &(path, old, new) in edits {
        match (old, new) {
            ("", "") => std::fs::remove_file(project.path().join(path)).unwrap(),
            ("", _) => project.write(path, new),
            _ => project.edit(path, old, new),
        }
    }
    project
}

fn function_of(test: &str) -> &str {
    test.split('[').next().unwrap()
}

/// Each edit comes with a test that it must not select, and with words from a reason.
#[track_caller]
fn check(arguments: &str, cases: &[(Edit, &str, &str)]) {
    let shop = recorded_shop(arguments);
    for &(edit, bystander, reason) in cases {
        let project = edited(&shop, &[edit]);
        let selection = project.json("$W select --format json");
        let full =
            String::from_utf8(project.shell("$T -q --tb=no -rfE --continue-on-collection-errors").stdout)
                .unwrap();
        let failures =
            full.lines().filter_map(|line| line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")));
        let failures = BTreeSet::from_iter(failures.map(|line| line.split(" - ").next().unwrap()));
        assert!(!failures.is_empty(), "{edit:?} breaks nothing:\n{full}");

        let listed = project.text("$W select --format ids");
        let (code, ran) = project.run("-- $T --continue-on-collection-errors");
        // The error of a session's teardown falls to whichever test is the last.
        let is_teardown = edit.1 == "\"closed\"";
        for failure in if is_teardown { ["tests/test_fixtures.py::test_db_second"].into() } else { failures }
        {
            // With no reason, only the run can find out that an import fails.
            let is_listed = (reason.is_empty() && !listed.is_empty())
                || listed.lines().any(|id| id.starts_with(failure) || failure.starts_with(id));
            let has_failed = ran.split(' ').any(|test| test == format!("{}!", last_part(failure)));
            assert!(
                is_listed && has_failed && code == 1,
                "{edit:?}: {failure} is not in {listed} or in {ran}"
            );
        }
        assert!(ran.split(' ').all(|test| function_of(test) != bystander), "{edit:?} runs {ran}");
        assert!(selection["reasons"].to_string().contains(reason), "{edit:?}: {:#}", selection["reasons"]);
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn code_that_runs_once() {
    check(
        "",
        &[
            (("shop/limits.py", "5", "4"), "test_order", "reads MOST in cart.py:5, edited at limits.py:1"),
            (("shop/model.py", "= 1", "= 2"), "test_fits", "reads Order in test_once.py:9"),
            (
                ("shop/table.py", ": 1}", ": 2}"),
                "test_ten",
                "reads TABLE in test_once.py:13, which is made from",
            ),
            (
                ("shop/table.py", "factor = 2", "factor = 3"),
                "test_table",
                "may notice that shop/table.py::scaled changed",
            ),
            (("shop/money.py", "100", "10"), "test_order", "Money.__init__"),
            (("shop/money.py", "\"open\"", "None"), "test_count_first", "the fixture tests::db"),
            (
                ("shop/money.py", "\"closed\"", "None"),
                "test_count_first",
                "which reaches the edit in shop/money.py::disconnect",
            ),
            (("shop/money.py", "7", "0"), "test_db_first", "::count, which reaches"),
            (("shop/money.py", "8", "0"), "test_count_first", "setUpClass"),
        ],
    );
}

#[test]
#[ignore = "needs Python and pytest"]
fn results_that_are_kept() {
    check(
        "",
        &[
            (("shop/caches.py", "+ zone", "- zone"), "test_weight", "what rate keeps"),
            (("shop/caches.py", "return 10", "return 1"), "test_weight", "what rate keeps"),
            (("shop/caches.py", "len(item)", "0"), "test_rate", "what weight keeps"),
            (("shop/caches.py", "\"kg\"", "\"lb\""), "test_rate", "what settings keeps"),
            (("shop/caches.py", "return 3", "return 4"), "test_rate", "what Catalogue.size keeps"),
            (("data/greeting.txt", "Hello", "Bye"), "test_rate", "which reads data/greeting.txt"),
            (
                ("shop/plugin.py", "\"plugin\"", "None"),
                "test_rate",
                "reads shop/plugin.py by a computed name",
            ),
        ],
    );
}

#[test]
#[ignore = "needs Python and pytest"]
fn shape() {
    // From Python 3.14, an import evaluates no annotation, so only a default can raise.
    let is_lazy = Project::new(&[]).text("$PY -c 'import sys; print(sys.version_info >= (3, 14))'");
    let raising_signature = if is_lazy.trim() == "True" {
        "def spare(a='A' | None): pass\n\n\ndef fits"
    } else {
        "def spare(a: 'A' | None): pass\n\n\ndef fits"
    };
    check(
        "",
        &[
            (
                ("shop/circle.py", "True\n", "True\n\n    def sides(self):\n        return 1\n"),
                "test_polygon",
                "made from Circle.sides, added at circle.py:7",
            ),
            (("shop/circle.py", "shapes.Shape", "shapes.Polygon"), "test_polygon", "reads Circle"),
            (
                ("shop/shapes.py", "def sides(self):\n        return 3", "pass"),
                "test_circle",
                "calls shop/shapes.py::Polygon.sides",
            ),
            (("shop/cart.py", "rate=2", "rate=3"), "test_fits", "calls shop/cart.py::tax"),
            (("shop/cart.py", "rate=2", "rate=RATE"), "test_order", "the signature of"),
            (("shop/table.py", "@scaled\n", ""), "test_table", "calls shop/table.py::ten"),
            (
                ("shop/table.py", "def build", "TABLE = build()\n\n\ndef build"),
                "test_fits",
                "imports shop/table.py",
            ),
            (
                ("shop/caches.py", "def base", "def len(item):\n    return 0\n\n\ndef base"),
                "test_rate",
                "reads len in caches.py",
            ),
            (
                ("shop/cart.py", "def fits", "def spare():\n    nonlocal q\n\n\ndef fits"),
                "test_order",
                "syntax error on line 5",
            ),
            (("shop/cart.py", "def fits", raising_signature), "test_order", ""),
            (("shop/limits.py", "", ""), "test_order", "imports shop/limits.py, which was deleted"),
            (("shop/cart.py", "price + 1", "price +"), "test_order", "has a syntax error"),
            (
                ("shop/cart.py", "    return price + 1", "    price\n      return price + 1"),
                "test_order",
                "on line 18",
            ),
        ],
    );
}

#[test]
#[ignore = "needs Python and pytest"]
fn other_inputs() {
    let hook = "import pytest\n\n\ndef pytest_runtest_call():\n    raise ValueError\n";
    check(
        "",
        &[
            (("data/prices.json", "3", "4"), "test_rate", "reads data/prices.json, which changed"),
            (("pytest.ini", "= ignore", "= error::UserWarning"), "", "is configured by pytest.ini"),
            (
                ("tests/deep/conftest.py", "north", "south"),
                "test_fits",
                "calls tests/deep/conftest.py::region",
            ),
            (("tests/deep/conftest.py", "(autouse=True)", ""), "test_fits", "imports tests/deep/conftest.py"),
            (("tests/deep/conftest.py", "import pytest\n", hook), "test_fits", "pytest_runtest_call is new"),
            (("conftest.py", "", hook), "", "lies below conftest.py, which is new"),
            (("tests/test_cart.py", "== 6", "== 7"), "test_fits", "calls tests/test_cart.py::test_tax"),
            (("tests/test_cart.py", "@pytest.mark.skip\n", ""), "test_fits", "was edited"),
            (
                ("tests/test_cart.py", "def test_tax", "def test_new():\n    assert 0\n\n\ndef test_tax"),
                "test_tax",
                "is new",
            ),
            (("tests/test_cart.py", "[1, 2]", "[1, 2, None]"), "test_tax", "was edited"),
            (("shop/cart.py", "    4\n", "    5\n"), "test_fits", "is a doctest"),
            (
                ("shop/cart.py", "def fits(count):\n", "def fits(count):\n    '>>> fits(1)'\n"),
                "test_neighbour",
                "is new",
            ),
            (("tests/more/test_more.py", "", "def test_more():\n    assert 0\n"), "test_fits", "is new"),
        ],
    );
}

#[test]
#[ignore = "needs Python, pytest and pytest-cov"]
fn where_code_runs() {
    check(
        "--cov=shop",
        &[
            (("shop/jobs.py", "return 1", "return 0"), "test_code", "a child process of"),
            (("shop/jobs.py", "return 2", "return 0"), "test_module", "a child process of"),
            (("shop/jobs.py", "return 3", "return 0"), "test_thread", "a child process of"),
            (("shop/jobs.py", "return 4", "return 0"), "test_pool", "calls shop/jobs.py::in_thread"),
            (("shop/jobs.py", "return 5", "return 0"), "test_pool", "calls shop/jobs.py::in_coroutine"),
            (("shop/jobs.py", "return 6", "return 0"), "test_pool", "calls shop/jobs.py::after_recursion"),
        ],
    );
}

#[test]
#[ignore = "needs Python and pytest"]
fn not_too_much() {
    let (shop, neighbour) = (recorded_shop(""), "def neighbour(price):\n    return price + 1\n");
    let cases: &[(&[Edit], &str)] = &[
        (&[], ""),
        (
            &[(
                "shop/cart.py",
                "return count <= MOST",
                "# At most.\n\n    return (\n        count<=MOST\n    )",
            )],
            "",
        ),
        (
            &[
                ("shop/table.py", "{\"a\": 1}", "{'a': 1,}"),
                ("pytest.ini", "[pytest]", "# Ours.\n[pytest]\n"),
            ],
            "",
        ),
        (
            &[
                ("shop/cart.py", neighbour, ""),
                ("shop/cart.py", "def fits", "def neighbour(price):\n    return price + 1\ndef fits"),
            ],
            "",
        ),
        (
            &[
                ("README.md", "shop", "store"),
                ("pyproject.toml", "", "[tool.ruff]\n"),
                ("shop/spare.py", "", "X = 1\n"),
            ],
            "",
        ),
        (
            &[(
                "shop/cart.py",
                "def fits",
                "def spare(count: int = 1) -> list[int]:\n    return []\n\n\ndef fits",
            )],
            "",
        ),
        (&[("shop/limits.py", "5", "4"), ("shop/limits.py", "4", "5")], ""),
        (&[("tests/test_cart.py", "def test_tax():\n    assert cart.tax(3) == 6\n", "")], ""),
        (&[("shop/cart.py", "    >>> tax(2)", "    Doubles.\n\n    >>> tax(2)")], "shop.cart.tax"),
        (
            &[
                ("shop/cart.py", "def fits", "# One.\n# Two.\n# Three.\n# Four.\ndef fits"),
                ("shop/cart.py", "count <= MOST", "MOST >= count"),
            ],
            "test_fits",
        ),
    ];
    for (edits, expected) in cases {
        let project = edited(&shop, edits);
        assert_eq!(project.selection(""), *expected, "{edits:?}");
        assert_eq!(project.run(""), (0, (*expected).into()), "{edits:?}");
    }
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_library_selects_the_tests_that_use_it_and_python_selects_all() {
    let project = Project::new(&[
        ("app/m.py", "def f():\n    import outer\n    return outer.X\ndef g(): return 1"),
        ("app/test_a.py", "import m\ndef test_f(): assert m.f() == 1\ndef test_g(): m.g()"),
        ("libs/outer.py", "from inner import X"),
        ("libs/outer-1.0.dist-info/METADATA", "Version: 1.0\nRequires-Dist: in_ner (>=1)\n"),
        ("libs/inner/__init__.py", "X = 1"),
        ("libs/in_ner-1.0.dist-info/RECORD", "inner/__init__.py,,\n"),
        ("libs/spare-1.0.dist-info/RECORD", "spare.py,,\n"),
    ]);
    let enter = "export PYTHONPATH=$PWD/libs; cd app;";
    project
        .text(&format!("{enter} $W run -- $T; mv ../libs/spare-1.0.dist-info ../libs/spare-2.0.dist-info"));
    assert_eq!(project.text(&format!("{enter} $W select --format ids")), "");
    project.edit("libs/inner/__init__.py", "1", "2");
    project.text("mv libs/in_ner-1.0.dist-info libs/in_ner-2.0.dist-info");
    let reasons = &project.json(&format!("{enter} $W select --format json"))["reasons"];
    assert_eq!(
        reasons.to_string(),
        r#"{"test_a.py::test_f":[{"kind":"environment","text":"uses in-ner, which went from 1.0 to 2.0"}]}"#
    );
    // Behind an unknown wrapper, only the runner can tell.
    let wrapped = project.shell(&format!("{enter} XDG_CACHE_HOME=$PWD/.none $W run -- env $T"));
    assert!(String::from_utf8_lossy(&wrapped.stdout).contains("Ran 1 test, 1 failed; skipped 1"));

    project.text(r#"cd app; $W export | sed 's/"runtime":"[^"]*"/"runtime":"cpython 3.9.0"/' > old.json"#);
    let selection = project.json(&format!("{enter} $W select -d old.json --format json"));
    assert!(
        selection["everything"] == true
            && selection.to_string().contains("uses Python, which went from cpython 3.9.0")
    );
}

#[test]
#[ignore = "needs Python, pytest and Jinja"]
fn a_template_that_its_engine_keeps_selects_all_that_use_the_engine() {
    let pages = "import jinja2\nPAGES = jinja2.Environment(loader=jinja2.FileSystemLoader('pages'))";
    let tests = "from m import PAGES\ndef test_a(): PAGES.get_template('a').render()\ndef test_b(): PAGES.get_template('b').render()";
    let heir = "{% extends 'base' %}";
    let project = Project::new(&[
        ("m.py", pages),
        ("test_a.py", tests),
        ("test_c.py", "def test_c(): pass"),
        ("pages/a", heir),
        ("pages/b", heir),
        ("pages/base", "{{ 1 }}"),
    ]);
    project.record("");
    project.edit("pages/base", "1", "1 / 0");
    assert_eq!(project.run("--keep-order"), (1, "test_a! test_b!".into()));
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_shared_fixture_relies_on_one_that_it_asks_for_by_name() {
    let tests = "
import pytest, m
@pytest.fixture(scope='session')
def a(): return m.load()
@pytest.fixture(scope='session')
def b(request): return request.getfixturevalue('a')
def test_a(a): pass
def test_first(b): pass
def test_second(b): pass";
    let project = Project::new(&[("m.py", "def load(): return 1"), ("test_a.py", tests)]);
    project.record("");
    assert_eq!(project.selects("load"), "test_a test_first test_second");
}

#[test]
#[ignore = "needs Python and pytest"]
fn a_signature_selects_the_tests_that_mock_it() {
    let tests = "import m\nfrom unittest import mock\ndef test_a(): m.f(mock.create_autospec(m.A)())\ndef test_b(): pass";
    let project =
        Project::new(&[("m.py", "class A:\n def g(s, x): pass\ndef f(a): a.g(1)"), ("test_a.py", tests)]);
    project.record("");
    project.edit("m.py", "s, x", "s, x, y");
    assert_eq!(project.run(""), (1, "test_a!".into()));
}
