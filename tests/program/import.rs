//! Real tools' reports. The expected figures are those of the programs' text and of the tools' own summaries.

use std::path::Path;

use serde_json::{Value, json};

use super::{run_in, text_in};

const REPORTS: &str = "tests/data/reports";

fn printed(arguments: &str) -> String {
    text_in(Path::new(REPORTS), arguments)
}

fn complaints(arguments: &str) -> (Option<i32>, String) {
    let output = run_in(Path::new(REPORTS), arguments);
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn dataset(files: &str) -> Value {
    serde_json::from_str(&printed(&format!("export {files}"))).unwrap()
}

/// One fact about each entry of a list, as text.
fn each(list: &Value, fact: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().unwrap().iter().map(fact).collect()
}

fn id(entry: &Value) -> String {
    entry["id"].as_str().unwrap().to_owned()
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

fn covered(dataset: &Value) -> Vec<String> {
    each(&dataset["tests"], |test| format!("{} {}", id(test), count(&test["covers"])))
}

fn own_methods(dataset: &Value) -> usize {
    dataset["methods"].as_array().unwrap().iter().filter(|method| method["test_code"] != true).count()
}

fn selected(files: &str, method: &str) -> Vec<String> {
    let mut tests: Vec<_> =
        printed(&format!("select {files} -c '{method}' --format ids")).lines().map(String::from).collect();
    tests.sort();
    tests
}

fn trace(dataset: &Value, test: usize) -> String {
    let word = |event: &Value| match event.as_i64().unwrap() {
        -1 => "r".into(),
        -2 => "x".into(),
        method => id(&dataset["methods"][method as usize]).rsplit("::").next().unwrap().to_owned(),
    };
    each(&dataset["tests"][test]["trace"], word).join(" ")
}

#[test]
fn five_python_tools_spell_ten_tests() {
    let python = dataset("python");
    assert_eq!((count(&python["tests"]), own_methods(&python), &python["unit"]), (10, 10, &json!("line")));
    assert_eq!(covered(&python)[1], "tests/test_shop.py::TestCart::test_checkout 18");
    assert_eq!(python["tests"][5]["covers"], json!(["shop/pricing.py:18", "shop/pricing.py:20"]));
    assert_eq!([&python["tests"][5]["outcome"], &python["tests"][9]["outcome"]], ["failed", "skipped"]);
    assert_eq!(
        trace(&python, 1),
        "TestCart.test_checkout Cart.checkout Cart.subtotal Cart.subtotal.cost r r discount r tax r shipping r r r"
    );
    assert_eq!(trace(&python, 4), "test_discount discount r r");
    assert_eq!(trace(&python, 7), "test_threads r x tax r x tax r");
    assert_eq!(count(&dataset("python/py-whole-run.json.gz")["tests"]), 8);
}

#[test]
fn every_lcov_agrees_and_coverage_tells_two_static_functions_apart() {
    let lines = [
        "test_gcd 4",
        "test_lcm 9",
        "test_lcm_negative 5",
        "test_mean 10",
        "test_mean_empty 5",
        "test_threads 9",
    ];
    for files in ["c/c-merged-lcov1.16.info", "c/c-merged-lcov2.0.info", "c/c-merged-lcov2.3.info", "c"] {
        let c = dataset(files);
        assert_eq!((covered(&c), count(&c["chains"])), (lines.map(String::from).into(), 23));
        assert_eq!(each(&c["methods"], id).iter().filter(|id| id.ends_with("check")).count(), 2);
        assert_eq!(selected(files, "stats.c::check"), ["test_mean", "test_mean_empty"]);
    }
    let (_, warning) = complaints("export c/c-merged-lcov2.0.info c/traces/test_lcm.json");
    assert_eq!(warning, "");
}

#[test]
fn java_takes_def_use_chains_and_still_knows_methods_without_any() {
    let java = dataset("java");
    let chains = ["maxMiddle 13", "clamp 4", "maxFirst 11", "maxOfTwo 3", "maxLast 13"];
    assert_eq!(covered(&java), chains.map(|test| format!("demo.StatsTest.{test}")));
    assert_eq!((count(&java["chains"]), own_methods(&java), count(&java["faults"])), (38, 6, 19));
    assert_eq!(
        java["faults"].as_array().unwrap().iter().map(|fault| count(&fault["detected_by"])).sum::<usize>(),
        13
    );
    assert_eq!(selected("java", "Stats.<init>()").len(), 4);
    assert_eq!(selected("java", "Stats$Range.clamp"), ["demo.StatsTest.clamp"]);
    assert!(complaints("select java -c Stats.max").1.contains("Stats.max(int, int)"));
    assert_eq!(selected("java/jacoco", "Stats.java:21"), ["demo.StatsTest.maxOfTwo"]);
    assert_eq!(complaints("export java").1, "");
    assert!(complaints("export java/stats-first-killer.xml").1.contains("only the first killer"));
}

#[test]
fn a_line_that_runs_as_its_file_loads_is_in_no_function() {
    let files = "js/discount_halves.info js/checkout_small.info";
    assert_eq!(covered(&dataset(files)), ["discount_halves 11", "checkout_small 21"]);
    assert_eq!(selected(files, "checkout"), ["checkout_small"]);
    let js = dataset("js");
    let doubled =
        js["faults"].as_array().unwrap().iter().find(|fault| id(fault).ends_with("total * 2")).unwrap();
    assert_eq!(
        (&doubled["method"], &doubled["detected_by"]),
        (&json!("src/cart.js::discount"), &json!(["discount halves", "checkout small"]))
    );
    assert_eq!((count(&js["tests"]), count(&js["faults"])), (7, 22));
    assert!(complaints("export js/bail.json.gz").1.contains("--disableBail"));
    assert_eq!(complaints("export js/nobail.json.gz").1, "");
}

#[test]
fn rust_is_demangled_and_junit_counts_each_test_once() {
    assert_eq!(selected("rust", "tiny::larger"), ["tiny::tests::floats", "tiny::tests::totals"]);
    let outcomes = |file| each(&dataset(file)["tests"], |test| test["outcome"].as_str().unwrap().into());
    assert_eq!(outcomes("other/pytest-outcomes.xml"), ["error", "failed", "xfailed", "passed", "passed"]);
    assert_eq!(outcomes("other/TEST-demo.FlakyTest.xml"), ["passed", "error", "passed", "skipped"]);
    for file in ["other/array-closed.json", "other/array-unclosed.json"] {
        assert_eq!(trace(&dataset(file), 0), "test_work work leaf r leaf r r r x work leaf r leaf r r");
    }
}

#[test]
fn an_unusable_report_names_its_remedy() {
    let cases = [
        ("other/database.coverage.gz", 2, "coverage json --show-contexts"),
        ("other/no-contexts.json python/pytest-shop.xml", 2, "--cov-context=test"),
        ("other/py-metadata-only.json", 2, "--include_files"),
        ("other/coveragepy-whole-run.info", 0, "--cov-context=test"),
        ("other/coveragepy-whole-run.info python", 0, "taken for a whole-run report"),
        ("other/no-contexts.json python", 0, "It is left out"),
    ];
    for (files, code, cure) in cases {
        let (status, message) = complaints(&format!("export {files}"));
        assert!(status == Some(code) && message.contains(cure), "{files}: {status:?} {message}");
    }
}

#[test]
fn an_import_sums_up_and_saves_what_reading_directly_gives() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["out.json", "store"] {
        let out = folder.path().join(name).display().to_string();
        let summary =
            printed(&format!("import java/jacoco java/stats-full-matrix.xml rust/nextest.xml -o {out}"));
        insta::assert_snapshot!("import", summary.replace(&out, "OUT").split("To explore").next().unwrap());
        assert_eq!(dataset(&out), dataset("-d java/jacoco -d java/stats-full-matrix.xml rust/nextest.xml"));
    }
}

#[test]
fn saved_traces_are_the_same_whether_or_not_they_were_compressed() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.json");
    for files in ["c", "python"] {
        printed(&format!("import {files} -o {}", out.display()));
        assert_eq!(std::fs::read_to_string(&out).unwrap(), printed(&format!("export {files}")));
    }
}

#[test]
fn a_dataset_takes_faults_and_a_failed_import_leaves_it_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, read) = (folder.path(), |name: &str| std::fs::read(folder.path().join(name)).unwrap());
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    write("runs.json", r#"[{"ph":"X","name":"f","ts":0,"dur":1}]"#);
    write("faults.csv", "fault,test,method\nF1,runs,f\n");
    write("cut.xml", "<testsuite>\n<testcase name='a'>");
    text_in(folder, "import runs.json -o out.json");
    for _ in 0..2 {
        text_in(folder, "import out.json faults.csv -o out.json");
    }
    let (saved, trace) = (read("out.json"), read("runs.json"));
    assert_eq!(
        serde_json::from_slice::<Value>(&saved).unwrap()["faults"],
        json!([{"id": "F1", "method": "f", "detected_by": ["runs"]}])
    );
    for (arguments, cause) in [
        (
            "import runs.json cut.xml -o out.json",
            "cut.xml: line 2, column 19: the file ends inside <testcase>",
        ),
        ("import out.json runs.json -o out.json", "cannot be added"),
        ("import runs.json -o runs.json", "is one of the reports"),
    ] {
        let output = run_in(folder, arguments);
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{arguments}"
        );
        assert_eq!((&read("out.json"), &read("runs.json")), (&saved, &trace));
    }
}

#[test]
fn tables_as_people_type_them_give_their_right_answers() {
    let table = |name: &str| dataset(&format!("../tables/{name}"));
    let fact = |name: &str, list: &str, key: &str| {
        each(&table(name)[list], |entry| entry[key].to_string().replace('"', "")).join(" ")
    };
    for (name, list, key, expected) in [
        ("test-class-column.csv", "tests", "id", "CartTest.testAdd OrderTest.testAdd"),
        ("method-class-column.csv", "methods", "id", "Cart.add Order.add"),
        ("nested-suites.xml", "tests", "outcome", "passed failed"),
        ("total-row.csv", "methods", "id", "Cart.add Cart.tax Cart.total"),
        ("minutes.csv", "tests", "seconds", "900.0 120.0"),
        ("numbered-traces.txt", "methods", "id", "A B C G"),
        ("tabbed-traces.txt", "methods", "id", "A B C G"),
        ("one-sheet.csv", "tests", "covers", "[du1,du2] [du2,du3] [du3,du4]"),
        ("one-sheet.csv", "tests", "seconds", "3.0 1.0 2.0"),
        ("one-sheet.csv", "faults", "detected_by", "[t1] [t3]"),
        ("lists.txt", "tests", "covers", "[du1,du2,du3] [du2,du4] [du5]"),
        ("markdown.md", "faults", "detected_by", "[t1] [t2] [t2]"),
        ("ten-faults.csv", "faults", "detected_by", "[A,B,C] [C] [C] [C] [A,B,C,D] [B,C] [B,C] [E] [E] [E]"),
    ] {
        assert_eq!(fact(name, list, key), expected, "{name}");
    }
    let paper = table("unspaced-trace.txt");
    assert_eq!(
        [0, 1, 2].map(|test| trace(&paper, test)),
        ["A C G r r B F I r H r r r r", "A C D r r r", "A C F H r r r r"]
    );
    for (name, cause, remedy) in [
        ("tick-and-cross.csv", "two kinds of mark", "Write 1 or x"),
        ("thousands.csv", "\"1,500\" is ambiguous", "Write 1500 or 1.5"),
        ("unknown-headers.csv", "for coverage or for faults", "test\\fault"),
    ] {
        let (status, message) = complaints(&format!("export ../tables/{name}"));
        assert!(status == Some(2) && message.contains(cause) && message.contains(remedy), "{message}");
    }
}

#[test]
fn a_folders_other_files_are_named_and_are_no_coverage() {
    let folder = tempfile::tempdir().unwrap();
    let strays = [
        ("seeds.txt", "17 4\n23 9\n"),
        ("flags.csv", ",a,b\nlinux,1,0\nmac,0,1\n"),
        ("results.txt", "t1: passed\nt2: failed\n"),
        (
            "README.md",
            "# Data\nSay, for example:\n\n| test | line |\n|---|---|\n| t9 | 4 |\n\nThat is all.\n",
        ),
    ];
    for (name, text) in [("a.csv", "test,chain\nt1,du1\nt2,du2\n")].iter().chain(&strays) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let output = run_in(folder.path(), "import . -o out.json");
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(strays.iter().all(|stray| said.contains(stray.0)), "{said}");
    let saved: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    assert_eq!(covered(&saved), ["t1 1", "t2 1"]);
}
