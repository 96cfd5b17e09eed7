use std::collections::BTreeSet;

use super::{coverage, refusal, suite, try_import};
use crate::model::suite::{Suite, Unit};

pub(super) fn detections(suite: &Suite) -> Vec<String> {
    let tests = |fault: &crate::model::suite::Fault| {
        fault.detected_by.iter().map(|&test| suite.test_id(test)).collect::<Vec<_>>().join(" ")
    };
    let mut faults: Vec<_> =
        suite.faults.iter().map(|fault| format!("{}: {}", fault.id, tests(fault))).collect();
    faults.sort();
    faults
}

/// The ways in which a spreadsheet, or a person, saves one table.
fn saves(table: &str) -> Vec<Vec<u8>> {
    let each_row = |change: &dyn Fn(usize, Vec<&str>) -> String| -> String {
        table.lines().enumerate().map(|(row, line)| change(row, line.split(',').collect()) + "\n").collect()
    };
    let texts = [
        table.to_owned(),
        format!("\u{feff}{}", table.replace('\n', "\r\n")),
        table.replace('\n', "\r"),
        table.replace(',', ";"),
        format!("sep=;\n{}", table.replace(',', ";")),
        table.replace(',', "\t"),
        table.replace(',', ", "),
        table.replace('\n', ",\n,,,\n\n"),
        format!("Exercise 3,,\nAuthor,\"Year 2, group B\"\n\n{table}"),
        format!("{table}Total,2\n"),
        table.replace(",1", ",1.0").replace(",0", ",0.00E+00"),
        each_row(&|_, cells| format!("\"{}\"", cells.join("\",\""))),
        each_row(&|_, cells| cells.into_iter().rev().collect::<Vec<_>>().join(",")),
        each_row(&|row, cells| format!("{},{}", cells.join(","), if row == 0 { "Notes" } else { "checked" })),
    ];
    let utf16 =
        format!("\u{feff}{}", table.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[track_caller]
fn assert_every_save(table: &str, tell: impl Fn(&Suite) -> Vec<String>, expected: &[&str]) {
    for saved in saves(table) {
        let imported = try_import(&[("runs.txt", b"A r\nB r\n".to_vec()), ("sheet.csv", saved.clone())]);
        let shown = String::from_utf8_lossy(&saved);
        assert_eq!(
            imported.map(|imported| tell(&imported.dataset.suite)).unwrap_or_else(|error| vec![error]),
            expected,
            "{shown}"
        );
    }
}

#[test]
fn coverage_survives_every_way_of_saving() {
    for table in [
        "test,du1,du2,du3\nt1,1,0,1\nt2,0,1,0\n",
        ",du1,du2,du3\nt1,x,,×\nt2,,X,\n",
        "Chain,t1,t2\ndu1,TRUE,FALSE\ndu2,FALSE,TRUE\ndu3,TRUE,FALSE\n",
        "Test ID,DU Chain\nt1,du1\nt2,du2\nt1,du3\n",
        "test,chain,covered\nt1,du1,1\nt1,du2,0\nt2,du2,1\nt1,du3,1\n",
    ] {
        let sorted = |suite: &Suite| BTreeSet::from_iter(coverage(suite)).into_iter().collect();
        assert_every_save(table, sorted, &["t1: du1 du3", "t2: du2"]);
    }
}

#[test]
fn faults_survive_every_way_of_saving() {
    for table in [
        "test,F1,F2\nt1,1,0\nt2,1,1\n",
        ",t1,t2\nF1,x,x\nF2,,x\n",
        "fault,test\nF1,t1\nF1,T2\nF2,t2\n",
        "Mutant,Killed by\nF1,t1 t2\nF2,t2\n",
    ] {
        assert_every_save(table, detections, &["F1: t1 t2", "F2: t2"]);
    }
}

#[test]
fn past_faults_survive_every_way_of_saving() {
    let history = |suite: &Suite| {
        suite.methods.iter().map(|method| format!("{} {}", method.id, method.past_faults)).collect()
    };
    for table in ["method,past_faults\nA,1\nB,7\n", "Function,Faults\nA,1\nB,7\n"] {
        assert_every_save(table, history, &["A 1", "B 7"]);
    }
}

#[test]
fn bookkeeping_is_no_data() {
    for table in [
        "F1,F2\nt1,1,0\nt2,1,1\n",
        "No.,Test,F1,F2,No. of faults\n1,t1,1,0,1\n2,t2,1,1,2\n,Total faults,2,1,3\n,Average,1,0.5,\n",
        "Fault,Severity,t1,t2\nF1,3,x,x\nF2,1,,x\n",
        "Test,Fault\nt1,F1\nt1,none\nt2,\"F1, F2\"\n",
    ] {
        let suite = suite(&[("a.csv", table)]);
        assert_eq!(
            (suite.tests.len(), detections(&suite)),
            (2, ["F1: t1 t2", "F2: t2"].map(String::from).into()),
            "{table}"
        );
    }
}

#[test]
fn a_matrix_is_of_what_its_corner_name_or_title_says() {
    let rows = ",a,b\nt1,1,0\nt2,0,1\n";
    let of = |name, text: &str| {
        Some(suite(&[(name, text)])).map(|suite| (suite.unit, suite.faults.len())).unwrap()
    };
    assert_eq!(of("sheet.csv", rows), (Unit::DuChain, 0));
    assert_eq!(of("kill-matrix.csv", rows).1, 2);
    assert_eq!(of("sheet.csv", &format!("Faults found\n{rows}")).1, 2);
    assert_eq!(of("faults.csv", &format!("test\\branch{rows}")), (Unit::Branch, 0));
}

#[test]
fn what_is_ambiguous_is_refused_at_its_cell() {
    let cases = [
        ("test,du1,du2\nt1,1,0\nt2,1,0\nt3,0,maybe\n", "row 4, column C: \"maybe\" is no mark"),
        ("test,du1,du2\nt1,1,0\nt1,0,1\n", "row 3, column A: \"t1\" comes twice"),
        ("fault,test\nF1,t[a,b]\n", "row 2, column C: this cell has no header"),
        ("fault,test\n#REF!,t1\n", "row 2, column A: #REF! is a spreadsheet's error"),
        ("Test,F1,F2\nT1,1,?\nT2,1,0\nT3,0,1\n", "row 2, column C: \"?\" is no mark"),
        ("Test,F1,F2\nT1,1,o\nT2,1,o\n", "row 2, column C: \"o\" is no mark"),
        ("Test,M1,F1\nT1,1,0\n", "row 1, column A: the labels are of two kinds"),
        ("test,F1,F2\nt1,✓,X\nt2,X,✓\n", "row 2, column C: there are two kinds of mark"),
        ("test,F1,F2\nt1,1,x\nt2,x,1\n", "row 2, column C: there are two kinds of mark"),
        ("test,F1,F2\nt1,1,2\nt2,2,1\n", "there are two kinds of mark"),
        ("test,fault,detected\nt1,F1,✓\nt2,F1,✗\n", "row 3, column C: \"✗\" is no mark"),
        ("test,du1,du2\nt1,pass,fail\n", "row 2, column B: \"pass\" is a test's outcome"),
        ("test,Fehler1,Fehler2\nt1,x,\nt2,,x\n", "row 1, column A: nothing says whether"),
        ("test,flaky,slow\nt1,1,0\nt2,0,1\n", "row 1, column A: nothing says whether"),
        ("test,time\nt1,1:30\n", "row 2, column B: \"1:30\" is ambiguous"),
        ("test,time\nt1,20 ms\nt2,3\n", "row 3, column B: \"3\" has no unit"),
        ("test,time\n,ms\nt1,3\n", "row 2, column B: this row has no name"),
        ("Klasse,test,seconds\nA,t,1\nB,t,2\n", "row 3, column C: \"t\" has another time"),
        ("class,test,seconds\nA,one,1\n,two,2\n", "row 3, column A: this cell is empty"),
        ("class,test,method\nA,adds,f\nB,adds,f\n", "row 1, column A: \"class\" may be that of the test"),
        ("method,fan in\nA,\"1,000\"\n", "row 2, column B: \"1,000\" is ambiguous"),
        ("test,chain\nt1,du1\n,du2\n", "row 3, column A: this cell is empty"),
        ("GROUP,CLASS,LINE_MISSED,LINE_COVERED\np,A,0,12\np,B,3,1\n", "row 1: no header row"),
        ("F1,t1\nF2,t2\n", "row 1: no header row"),
        ("1\t0\t1\n0\t1\t1\n", "line 1: this looks like a matrix of 0 and 1 with no header"),
    ];
    for (text, start) in cases {
        let message = refusal("a.csv", text);
        assert!(message.starts_with(&format!("a.csv: {start}")), "{message}");
    }
}

#[test]
fn rows_are_tests_and_a_fault_of_an_unknown_one_is_left_out() {
    let files = [("a-function.txt", "3 1 3 \n\n2 10\n"), ("faults.csv", "fault,test\n1,3\n1,9\n2,9\n")];
    let dataset = try_import(&files).unwrap().dataset;
    assert_eq!(
        (dataset.suite.unit, coverage(&dataset.suite)),
        (Unit::Method, ["1: 1 3", "2: ", "3: 10 2"].map(String::from).into())
    );
    assert_eq!(detections(&dataset.suite), ["1: 3"]);
    assert!(
        dataset.warnings[0].ends_with("left out: \"9\".")
            && dataset.warnings[1].ends_with("left out: \"2\".")
    );
    assert!(
        try_import(&[files[0], ("b-line.txt", "1 2\n3\n")]).err().unwrap().contains("one program's files")
    );
}
