//! What a table's columns and rows are taken for, and that the rest is named.

use super::tables::detections;
use super::{coverage, suite, try_import};
use crate::model::suite::Suite;

fn times(suite: &Suite) -> Vec<String> {
    suite.tests.iter().map(|test| format!("{} {}", test.id, test.time.unwrap().as_secs_f64())).collect()
}

/// With its warnings and notes.
fn read(table: &str) -> (Suite, String) {
    let imported = try_import(&[("a.csv", table)]).unwrap();
    let messages = [imported.dataset.warnings, imported.summary.unwrap().notes].concat();
    (imported.dataset.suite, messages.join("\n"))
}

#[test]
fn a_class_or_a_file_tells_namesakes_apart() {
    let of = |table| suite(&[("a.csv", table)]);
    assert_eq!(times(&of("test,Class,package,seconds\nt,A,p,1\nt,B,p,2\n")), ["p.A.t 1", "p.B.t 2"]);
    assert_eq!(times(&of("file,test,seconds\na.py,t,1\nb.py,t,2\n")), ["a.py::t 1", "b.py::t 2"]);
    assert_eq!(detections(&of("suite,test,fault\na,t,F1\nb,t,F2\n")), ["F1: a.t", "F2: b.t"]);
    assert_eq!(detections(&of("module,test,F1,F2\na,t,x,\nb,t,,x\n")), ["F1: a.t", "F2: b.t"]);
    assert_eq!(coverage(&of("class,method,t1,t2\nA,f,x,\nB,f,,x\n")), ["t1: A.f", "t2: B.f"]);
    assert_eq!(coverage(&of("test,class,method\nt1,A,f\nt1,B,f\n")), ["t1: A.f B.f"]);
    assert_eq!(
        coverage(&of("class,test,class,method\nATest,t,A,f\nBTest,t,B,f\n")),
        ["ATest.t: A.f", "BTest.t: B.f"]
    );
}

#[test]
fn a_time_has_the_unit_that_its_table_names() {
    for table in [
        "test,Time (h)\nt,0.025\n",
        "test,duration_ms\nt,90000\n",
        "test,runTime [µs]\nt,\"90,000,000\"\n",
        "test,test_time\nt,90\n",
        "test,t (min)\nt,1.5\n",
        "test;min\nt;1,5\n",
        "test,time\nt,1m30s\n",
        "test,seconds\nt,1.5 min\n",
        "test,elapsed\nt,0:01:30\n",
        "test,time,unit\nt,1.5,min\n",
        "Times in minutes\ntest,time\nt,1.5\n",
        ",t\ndu1,1\ndu2,0\nminutes,1.5\n",
    ] {
        assert_eq!(times(&read(table).0), ["t 90"], "{table}");
    }
    assert!(read("test,time\nt,90\n").1.contains("\"time\" names no unit"));
}

#[test]
fn a_total_is_left_out_and_a_method_of_that_name_is_not() {
    for total in
        ["Total,6", "TOTAL:,9", "sum,6", "Grand total,6", "Average,2", "mean,2", "Yhteensä,6", "合计,6"]
    {
        let (suite, messages) = read(&format!("method,past faults\nadd,1\ntotal,0\nmax,5\n{total}\n"));
        assert!(suite.methods.iter().map(|method| &method.id).eq(["add", "max", "total"]), "{total}");
        assert!(messages.contains("left out as totals: row 5"), "{messages}");
    }
    assert_eq!(
        coverage(&read("test\\method,add,total,max\nt1,1,1,0\nt2,0,0,1\n").0),
        ["t1: add total", "t2: max"]
    );
}

#[test]
fn what_is_not_understood_is_named_and_is_no_coverage() {
    for (table, name) in [
        ("test,du1,du2,flaky\nt1,1,0,1\nt2,0,1,0\n", "column \"flaky\""),
        ("test,du1,du2,lines\nt1,1,0,30\nt2,0,1,12\n", "column \"lines\""),
        ("test,du1,du2,Sum\nt1,1,0,1\nt2,0,1,1\n", "column \"Sum\""),
        ("test,chain,owner\nt1,du1,ann\nt2,du2,bob\n", "column \"owner\""),
        ("test,chain,status\nt1,du1,pass\nt2,du2,fail\n", "column \"status\""),
        ("test,chain\nt1,du1\ntest,chain\nt2,du2\n", "row 3"),
        ("test,du1,du2\nt1,1,0\nt2,0,1\nWeight,3,2\n", "row 4 (\"Weight\")"),
        ("test,du1,du2\nt1,1,0\nt2,0,1\n1 means covered\n", "row 4"),
    ] {
        let (suite, messages) = read(table);
        assert_eq!(coverage(&suite), ["t1: du1", "t2: du2"], "{table}");
        assert!(messages.contains(name), "{table}: {messages}");
    }
    let (suite, messages) = read("test,seconds,flaky,slow\nt1,1,0,1\nt2,2,1,0\n");
    assert!(
        suite.chains.is_empty() && messages.contains("column \"flaky\" and column \"slow\""),
        "{messages}"
    );
}

#[test]
fn one_sheet_may_hold_coverage_faults_and_times() {
    for table in [
        "test,du1,du2,bug1,seconds\nt1,1,1,x,3\nt2,0,1,,2\n",
        ",t1,t2\ndu1,1,0\ndu2,1,1\nbug1,x,\nseconds,3,2\n",
        "test,covers,detects,seconds\nt1,du1 du2,bug1,3\nt2,du2,,2\n",
    ] {
        let suite = read(table).0;
        let all = [coverage(&suite), detections(&suite), times(&suite)].concat();
        assert_eq!(all, ["t1: du1 du2", "t2: du2", "bug1: t1", "t1 3", "t2 2"], "{table}");
    }
}
