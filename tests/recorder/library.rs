//! The library on a recorded project.

use crate::Project;

#[test]
#[ignore = "needs Python and pytest"]
fn a_caller_gets_the_tests_and_reasons_that_select_gives() {
    let tests = "import m\ndef test_f(): m.f()\ndef test_g(): m.g()\ndef test_read(): open('data').close()\n";
    let project = Project::new(&[
        ("m.py", "def f():\n    return 1\ndef g():\n    return 2\n"),
        ("test_m.py", tests),
        ("data", ""),
    ]);
    assert!(
        whytest::open_project(project.path()).is_err_and(|error| error.to_string().contains("Record first"))
    );
    project.record("");
    project.edit("m.py", "return 1", "return 3");
    project.text("echo 1 > data; echo 'def test_new(): pass' >> test_m.py");

    let whytest::EditedProject { suite, question, .. } = whytest::open_project(project.path()).unwrap();
    let (answer, expected) = (whytest::ask(&suite, &question), project.json("$W select --format json"));
    assert_eq!((suite.all_tests().len(), suite.all_methods().len()), (3, 5));
    assert_eq!(whytest::new_tests(&answer), ["test_m.py::test_new"]);
    let mut kinds = Vec::new();
    for test in suite.all_tests() {
        for (place, reason) in whytest::reasons(&suite, &answer, test).into_iter().enumerate() {
            assert_eq!(expected["reasons"][suite.test_id(test)][place]["text"], reason.text);
            kinds.push(reason.kind);
        }
    }
    assert_eq!(kinds, ["calls", "reads"]);

    // `-c` takes a file too, for the tests that run its methods, import it or read it.
    assert_eq!(project.selects("m.py"), "test_f test_g test_read");
    assert_eq!(project.selects(&project.path().join("data").to_string_lossy()), "test_read");
    let strategy = |flags: &str| project.json(&format!("$W rank --format json {flags}"))["strategy"].clone();
    let flags = ["", "-c f", "--phi1 0.5", "--phi1 1 --strategy timed", "-d demo:toolz"];
    assert_eq!(flags.map(strategy), ["timed", "timed", "dynamic", "timed", "dynamic"]);
}
