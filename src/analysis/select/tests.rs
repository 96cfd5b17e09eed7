use serde_json::json;

use super::join;
use crate::model::edit::{Edit, EditKind, EditReason, Relation, Target};
use crate::model::names::TestName;
use crate::model::suite::{Suite, WorkKind};

fn suite() -> Suite {
    let method = |id: &str| json!({"id": id, "file": TestName::of(id).file});
    let recording = json!({
        "version": 1,
        "methods": [method("shop/tax.py::rate"), method("shop/cart.py::total"), method("tool.py::main")],
        "setups": [
            {"id": "import shop/tax.py", "reads": ["data/rates.csv"]},
            {"id": "import shop/cart.py", "inherits": ["import shop/tax.py"]},
            {"id": "fixture db", "runs": ["shop/tax.py::rate"], "libraries": ["sqlite"]},
        ],
        "tests": [
            {"id": "a/test_x.py::test_rate", "trace": [0, -1], "inherits": ["import shop/tax.py"]},
            {"id": "a/test_x.py::Cart::test_total[1]", "trace": [1, -1], "inherits": ["import shop/cart.py"]},
            {"id": "b/a/test_x.py::Cart::test_total", "inherits": ["fixture db"], "reads": ["data/"]},
            {"id": "ab/test_y.py::test_main", "trace": [2, -1], "spawns": ["make"]},
        ],
    });
    crate::store::read("shop", recording.to_string().as_bytes()).unwrap().suite
}

#[test]
fn each_target_selects_the_tests_that_depend_on_it() {
    let suite = suite();
    let rate = Target::Method(suite.find_method("rate").unwrap());
    let library = |name: &str, is_loaded| Target::Library { provides: [name.to_owned()].into(), is_loaded };
    for (target, expected) in [
        (rate.clone(), vec![0, 2]),
        (Target::AmongImporters("shop/tax.py".into(), vec![rate]), vec![0]),
        (Target::Module("shop/tax.py".into()), vec![0, 1]),
        (Target::ModuleCode("shop/cart.py".into()), vec![1]),
        (Target::Module("tool.py".into()), vec![3]),
        (Target::File("data/rates.csv".into()), vec![0, 1]),
        (Target::File("data/".into()), vec![2]),
        (Target::Subtree("data".into()), vec![0, 1, 2]),
        (Target::Subtree("shop".into()), vec![0, 1]),
        (library("sqlite", true), vec![2]),
        (library("make", false), vec![3]),
        (library("unknown", true), vec![0, 1, 2, 3]),
        (Target::Test("a/test_x.py::Cart".into()), vec![1]),
        (Target::TestsNamed("test_total".into()), vec![1, 2]),
        (Target::tests_beside("a/conftest.py"), vec![0, 1]),
        (Target::tests_beside("conftest.py"), vec![0, 1, 2, 3]),
    ] {
        let edits = join(&suite, vec![Edit::new(EditKind::Module, "x").with_target(target.clone())]);
        assert_eq!(Vec::from_iter(edits.tests[0].ones()), expected, "{target:?}");
    }
}

#[test]
fn a_reason_names_the_listed_edit_and_the_shared_work_on_the_way() {
    let suite = suite();
    let data = |path: &str| Edit::new(EditKind::Data, path).with_target(Target::File(path.into()));
    let edits = join(&suite, vec![data("README.md"), data("data/rates.csv")]);
    assert_eq!(Vec::from_iter(edits.list.iter().map(|edit| &edit.place)), ["data/rates.csv"]);
    let via = suite.recording.find_work(WorkKind::Import, "shop/tax.py");
    assert_eq!(edits.reasons[1], [EditReason { edit: 0, relation: Relation::Reads, via }]);
}

#[test]
fn a_removed_file_takes_only_its_own_tests_with_it() {
    let edit =
        Edit { removed_tests: vec!["a/test_x.py".into()], ..Edit::new(EditKind::DeletedFile, "a/test_x.py") };
    assert_eq!(Vec::from_iter(join(&suite(), vec![edit]).gone.iter().map(|test| test.0)), [0, 1]);
}
