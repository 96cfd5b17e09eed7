use proptest::collection::vec;
use proptest::prelude::*;

use super::{refusal, suite};
use crate::grammar::Event;
use crate::model::suite::Suite;
use crate::store::generated;

/// `test: A r x`, for each test.
fn traces(suite: &Suite) -> Vec<String> {
    let word = |event| match event {
        Event::Call(method) => suite.method_name(method),
        Event::Return => "r",
        Event::Exit => "x",
    };
    let of = |test| {
        format!(
            "{}: {}",
            suite.test_id(test),
            suite.grammar.events(test).map(word).collect::<Vec<_>>().join(" ")
        )
    };
    suite.all_tests().map(of).collect()
}

/// A move above 0 calls that function, and 0 returns. Returns the run, and its events.
fn thread(tid: usize, moves: &[(u8, bool)]) -> (String, Vec<String>) {
    let (mut run, mut events, mut open) = (Vec::new(), Vec::new(), Vec::new());
    let returns = std::iter::repeat_n((0, false), moves.len() + 1);
    for (tick, (function, is_whole)) in
        [(1, true)].into_iter().chain(moves.iter().copied()).chain(returns).enumerate()
    {
        let time = (tid * 1000 + tick) as f64 + 0.25;
        if function > 0 {
            run.push(format!("f{function}"));
            open.push((function, is_whole, time));
        } else if let Some((function, is_whole, start)) = open.pop() {
            run.push("r".into());
            let event = |rest: String| format!(r#"{{"name":"f{function}","pid":1,"tid":{tid},{rest}}}"#);
            events.extend(if is_whole {
                vec![event(format!(r#""ph":"X","ts":{start},"dur":{}"#, time - start))]
            } else {
                vec![event(format!(r#""ph":"B","ts":{start}"#)), event(format!(r#""ph":"E","ts":{time}"#))]
            });
        }
    }
    (run.join(" ") + " x", events)
}

#[test]
fn events_in_any_order_nest_as_they_were_made() {
    let moves = vec((prop_oneof![Just(0), 1..4_u8], any::<bool>()), 0..30);
    let shuffled = vec(moves, 1..4).prop_flat_map(|threads| {
        let (runs, events): (Vec<_>, Vec<_>) =
            threads.iter().enumerate().map(|(tid, moves)| thread(tid, moves)).unzip();
        (Just(runs.join(" ")), Just(events.concat()).prop_shuffle())
    });
    generated::check(200, shuffled, |(runs, events), hard| {
        hard.note("several batches", events.len() > 20);
        assert_eq!(traces(&suite(&[("t.json", &format!("[{}]", events.join(",")))])), [format!("t: {runs}")]);
    });
}

#[test]
fn a_whole_run_is_cut_at_its_tests_with_their_fixtures_and_threads() {
    let calls = [
        ("Cart (/p/a.py:1)", 1, 0, 1),
        ("runtestprotocol (/v/site-packages/_pytest/runner.py:1)", 1, 10, 10),
        ("cart (/p/test_a.py:2)", 1, 11, 1),
        ("test_one (/p/test_a.py:5)", 1, 13, 5),
        ("dumps (/usr/lib/python3.12/json/__init__.py:1)", 1, 14, 3),
        ("encode (/p/a.py:7)", 1, 15, 1),
        ("test_two (/p/test_a.py:9)", 1, 30, 10),
        ("serve (/p/a.py:20)", 2, 5, 90),
        ("work (/p/a.py:30)", 2, 32, 2),
    ];
    let events = calls.map(|(name, tid, ts, dur)| {
        format!(r#"{{"name":"{name}","cat":"FEE","ph":"X","tid":{tid},"ts":{ts},"dur":{dur}}}"#)
    });
    let suite = suite(&[("all.json", &format!("[{},", events.join(",")))]);
    assert_eq!(
        traces(&suite),
        ["test_a.py::test_one: cart r test_one encode r r x", "test_a.py::test_two: test_two r x work r x"]
    );
    assert!(suite.find_method("Cart").is_err());
}

#[test]
fn a_line_of_text_is_a_run() {
    assert_eq!(
        traces(&suite(&[("a.txt", "# two\r\nA B r r x\r\n\r\nA\tC r")])),
        ["t1: A B r r x", "t2: A C r x"]
    );
    assert_eq!(
        traces(&suite(&[("a.txt", "A r\nB r x\n"), ("b.txt", "C r")])),
        ["a: A r x B r x", "b: C r x"]
    );
    assert_eq!(traces(&suite(&[("a.txt", "in: A r\nout: B r\nin: C r")])), ["in: A r x C r x", "out: B r x"]);
    assert!(refusal("a.txt", "A r\nB r r x").starts_with("a.txt: line 2, position 3: "));
}

#[test]
fn helpers_that_are_named_like_tests_do_not_cut_a_tests_own_file() {
    let file = |calls: &[(&str, u8, u8)]| {
        let events = calls
            .iter()
            .map(|(name, ts, dur)| format!(r#"{{"name":"{name}","ph":"X","ts":{ts},"dur":{dur}}},"#));
        format!("[{}", events.collect::<String>())
    };
    let leaves = file(&[("parse", 0, 1), ("test_bit", 2, 1), ("test_flag", 4, 1)]);
    let named = file(&[("test_setup", 0, 1), ("test_a", 2, 3), ("f", 3, 1)]);
    let expected = ["login: parse r test_bit r test_flag r x", "test_a: test_setup r test_a f r r x"];
    assert_eq!(traces(&suite(&[("login.json", &leaves), ("test_a.json", &named)])), expected);
}

#[test]
fn a_number_or_a_label_is_no_method() {
    for (one, other) in [
        ("1. ", "2. "),
        ("1)", "2)"),
        ("(1) ", "(2) "),
        ("[1] ", "[2] "),
        ("1 ", "2 "),
        ("1\t", "2\t"),
        ("#1 ", "#2 "),
        ("a) ", "b) "),
        ("- ", "- "),
        ("① ", "② "),
        ("t1 ", "t2 "),
        ("t1\t", "t2\t"),
        ("t1:", "t2:"),
        ("t1, ", "t2, "),
        ("t1 = ", "t2 = "),
        ("1. t1 -> ", "2. t2 -> "),
        ("t1:\n", "t2:\n"),
        ("My traces\n", ""),
    ] {
        let text = format!("{one}A B r r x\n{other}A r x\n");
        assert_eq!(traces(&suite(&[("a.txt", &text)])), ["t1: A B r r x", "t2: A r x"], "{text}");
    }
    assert_eq!(
        traces(&suite(&[("a.txt", "log in\tA r\nlog out\tB r")])),
        ["log in: A r x", "log out: B r x"]
    );
    assert_eq!(traces(&suite(&[("a.txt", "Test 1 A r\nTest 2 B r")])), ["Test 1: A r x", "Test 2: B r x"]);
    assert_eq!(traces(&suite(&[("a.txt", " in \t A r \nout\tB r")])), ["in: A r x", "out: B r x"]);
    assert!(refusal("a.txt", "A r x\tok\nB r x\tok").starts_with("a.txt: line 1: \"ok\" follows the last x"));
    // A first word that returns is a call, whatever it looks like.
    assert_eq!(traces(&suite(&[("a.txt", "t1 A r r\n1 2 r r")])), ["t1: t1 A r r x", "t2: 1 2 r r x"]);
}
