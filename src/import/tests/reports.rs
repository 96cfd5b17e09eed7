//! GZoltar, Teamscale and JUnit, on reports that are made up after their specifications.

use super::{coverage, refusal, suite, try_import};
use crate::model::suite::{Outcome, Unit};

const MATRIX: (&str, &str) = ("txt/matrix.txt", "1 1 0 0 +\n1 0 1 1 -\n");
const SPECTRA: (&str, &str) = (
    "txt/spectra.csv",
    "name\nshop$Cart#Cart():3\nshop$Cart#add(int,java.lang.String):6\nshop$Cart#add(int,java.lang.String):7\nshop$Cart$Item#Cart$Item():12\n",
);
const TESTS: (&str, &str) = (
    "txt/tests.csv",
    "name,outcome,runtime,stacktrace\nshop.CartTest#adds[1,2],PASS,1500000,\nshop.CartTest#fails,FAIL,7,Error: \"a,PASS,b\n",
);

#[test]
fn gzoltar_joins_its_three_files_in_any_order() {
    let ranking = ("txt/ochiai.ranking.csv", "name;suspiciousness_value\nshop$Cart#Cart():3;0.7\n");
    for files in [[MATRIX, ranking, SPECTRA, TESTS], [TESTS, SPECTRA, MATRIX, ranking]] {
        let suite = suite(&files);
        assert_eq!(
            coverage(&suite),
            [
                "shop.CartTest.adds[1,2]: shop/Cart.java:3 shop/Cart.java:6",
                "shop.CartTest.fails: shop/Cart.java:12 shop/Cart.java:3 shop/Cart.java:7"
            ]
        );
        let methods =
            ["shop.Cart.<init>()", "shop.Cart.add(int, java.lang.String)", "shop.Cart$Item.<init>()"];
        assert!(suite.methods.iter().map(|method| &method.id).eq(methods));
        assert_eq!(
            (suite.tests[0].time.unwrap().as_micros(), suite.tests[1].outcome),
            (1500, Some(Outcome::Failed))
        );
    }
}

#[test]
fn gzoltar_with_one_probe_to_a_method_gives_methods() {
    let suite = suite(&[
        ("txt/matrix.txt", "1 0 +\n0 1 -\n"),
        ("txt/spectra.csv", "name\n$A#f():3\n$A#g():9\n"),
        TESTS,
    ]);
    assert_eq!(suite.unit, Unit::Method);
    assert_eq!(coverage(&suite), ["shop.CartTest.adds[1,2]: A.f()", "shop.CartTest.fails: A.g()"]);
}

#[test]
fn gzoltar_files_that_do_not_fit_are_refused() {
    for (matrix, cause) in [
        ("1 1 0 0 +\n", "matrix.txt has 1 row and 4 columns, but tests.csv has 2 tests"),
        ("1 1 0 0 +\n1 0 -\n", "line 2: this row has 2 columns"),
        ("1 1 0 0 +\n1 0 1", "does not end in + or -"),
        ("1 1 0 0 -\n1 0 1 1 +\n", "differ on whether"),
    ] {
        let message = try_import(&[(MATRIX.0, matrix), SPECTRA, TESTS]).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
    assert!(refusal(MATRIX.0, MATRIX.1).contains("without spectra.csv and tests.csv"));
}

#[test]
fn both_versions_of_teamscale_give_the_same_and_join_junit() {
    let test = r#""uniformPath": "shop/CartTest/adds()", "duration": 0.25, "result": "FAILURE""#;
    let idle = r#"{"uniformPath": "shop/CartTest/idle()"}"#;
    let first = format!(
        r#"{{"tests": [{{{test}, "paths": [{{"path": "shop", "files": [{{"fileName": "Cart.java", "coveredLines": "3-4,9"}}]}}]}}, {idle}]}}"#
    );
    let (files, tests) = (
        r#""files": [{"path": "shop/Tax.java"}, {"path": "shop/Cart.java", "coverableLines": "3-9"}]"#,
        format!(r#""tests": [{{{test}, "coverage": {{"1": "3-4,9"}}}}, {idle}]"#),
    );
    let junit = r#"<testsuite><testcase classname="shop.CartTest" name="idle"/></testsuite>"#;
    for report in [
        first,
        format!(r#"{{"version": 2, {files}, {tests}}}"#),
        format!(r#"{{{tests}, {files}, "version": 2}}"#),
    ] {
        let alone = suite(&[("a.json", &report)]);
        assert_eq!(
            coverage(&alone),
            [
                "shop/CartTest/adds(): shop/Cart.java:3 shop/Cart.java:4 shop/Cart.java:9",
                "shop/CartTest/idle(): "
            ]
        );
        assert_eq!(
            (alone.tests[0].time.unwrap().as_millis(), alone.tests[0].outcome),
            (250, Some(Outcome::Failed))
        );
        assert_eq!(suite(&[("a.json", &report), ("junit.xml", junit)]).tests.len(), 2);
    }
    assert!(
        refusal("a.json", &format!(r#"{{"version": 2, {tests}}}"#))
            .contains("names files[1], but the list has 0")
    );
    let unit =
        format!(r#"{{{files}, "executionUnits": [{{"uniformPath": "u", "coverage": {{"0": "2"}}}}]}}"#);
    let dataset = try_import(&[("a.json", unit)]).unwrap().dataset;
    assert!(
        coverage(&dataset.suite) == ["u: shop/Tax.java:2"] && dataset.warnings[0].contains("execution unit")
    );
    assert!(refusal("a.json", &format!(r#"{{"version": 3, {tests}}}"#)).contains("version 3"));
}

#[test]
fn a_suite_tells_junit_namesakes_apart_and_a_rerun_stays_one_test() {
    let report = |suite: &str, class: &str| {
        format!(r#"<testsuite name="{suite}"><testcase classname="{class}" name="t"/></testsuite>"#)
    };
    let ids = |one: &str, other: &str| coverage(&suite(&[("a.xml", one), ("b.xml", other)]));
    assert_eq!(ids(&report("a", ""), &report("b", "")), ["a::t: ", "b::t: "]);
    assert_eq!(ids(&report("a", ""), &report("a", "")), ["t: "]);
    assert_eq!(ids(&report("first try", "C"), &report("second try", "C")), ["C.t: "]);
    let browsers = format!("<testsuites>{}{}</testsuites>", report("gecko", "C"), report("webkit", "C"));
    assert_eq!(ids(&browsers, &browsers), ["gecko::C.t: ", "webkit::C.t: "]);
}
