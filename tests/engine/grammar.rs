//! Building grammars, and splicing them.

use proptest::collection::vec;
use whytest::{Event, Grammar, GrammarBuilder, GrammarError, MethodId, Source, TestId};

use crate::generated::{EXIT, METHODS, RETURN, Trace, check, traces};
use crate::support::{compress, event, expand};

#[test]
fn a_grammar_expands_to_its_traces() {
    check(1000, traces(), |traces, hard| {
        let grammar = compress(&traces);
        assert_eq!(expand(&grammar), traces);
        hard.note("many rules", grammar.rule_count() > 20);
        hard.note("no test", traces.is_empty());
        hard.note("no trace", traces.contains(&vec![]));
        hard.note("an empty trace", traces.contains(&vec![EXIT]));
    });
}

#[test]
fn the_builder_adds_only_a_missing_last_exit() {
    let mut builder = GrammarBuilder::default();
    for trace in [&[0, RETURN][..], &[0, EXIT], &[]] {
        for &number in trace.iter() {
            builder.push(event(number)).unwrap();
        }
        builder.end_test();
    }
    builder.skip_test();
    builder.push(event(1)).unwrap();
    let expected = [vec![0, RETURN, EXIT], vec![0, EXIT], vec![EXIT], vec![], vec![1, EXIT]];
    assert_eq!(expand(&builder.finish().unwrap()), expected);
}

#[test]
fn a_refused_event_leaves_the_builder_as_it_was() {
    let mut builder = GrammarBuilder::default();
    builder.push(event(0)).unwrap();
    builder.end_test();
    assert!(matches!(builder.push(Event::Return), Err(GrammarError::UnmatchedReturn)));
    assert!(matches!(builder.push(event(1 << 24)), Err(GrammarError::UnknownMethod)));
    builder.push(event(1)).unwrap();
    assert_eq!(expand(&builder.finish().unwrap()), [[0, EXIT], [1, EXIT]]);
}

#[test]
fn calls_nest_up_to_the_limit() {
    let mut builder = GrammarBuilder::default();
    let taken = (0..5_000_000).take_while(|_| builder.push(event(0)).is_ok()).count();
    assert_eq!(taken, 1 << 22);
    assert!(matches!(builder.push(event(0)), Err(GrammarError::TooDeep)));
    assert!(builder.finish().unwrap().symbol_count() < 100);
}

#[test]
fn rules_nested_thousands_deep_need_no_deep_stack() {
    // Each trace is the one before and one call more, so each rule holds the one before.
    let traces: Vec<Trace> = (2..2000).map(|calls| (0..calls).chain([EXIT]).collect()).collect();
    let work = move || {
        let grammar = compress(&traces);
        let last = Grammar::splice(&[Source::new(&grammar)], &[(0, TestId(1997))]).unwrap();
        assert_eq!(expand(&last), traces[1997..]);
        assert_eq!(last.rule_count(), 1);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_splice_replaces_drops_reorders_merges_and_renumbers() {
    let stretches = vec((0..2_usize, 0..13_usize, 1..13_usize), 0..6);
    let inputs = ([traces(), traces()], vec(0..METHODS as u32, METHODS), stretches);
    check(1000, inputs, |(mut suites, numbers, stretches), hard| {
        let grammars = suites.each_ref().map(|traces| compress(traces));
        let methods: Vec<_> = numbers.iter().copied().map(MethodId).collect();
        let sources = [Source::new(&grammars[0]), Source::renumbered(&grammars[1], &methods)];
        for number in suites[1].iter_mut().flatten().filter(|number| **number >= 0) {
            *number = numbers[*number as usize] as i32;
        }
        let picks: Vec<(usize, usize)> = (stretches.iter())
            .flat_map(|&(source, first, count)| (first..first + count).map(move |test| (source, test)))
            .filter(|&(source, test)| test < suites[source].len())
            .collect();
        let tests: Vec<_> = picks.iter().map(|&(source, test)| (source, TestId(test as u32))).collect();
        let expected: Vec<_> = picks.iter().map(|&(source, test)| suites[source][test].clone()).collect();
        assert_eq!(expand(&Grammar::splice(&sources, &tests).unwrap()), expected);

        hard.note("a merge", picks.windows(2).any(|pair| pair[0].0 != pair[1].0));
        hard.note(
            "a reordering",
            picks.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 > pair[1].1),
        );
        hard.note("a test taken twice", (1..picks.len()).any(|at| picks[..at].contains(&picks[at])));
        hard.note("a dropped test", !picks.is_empty() && picks.len() < suites[0].len());
    });
}

#[test]
fn a_splice_refuses_numbers_that_its_sources_lack() {
    let grammar = compress(&[vec![0, 1, EXIT]]);
    for pick in [(1, TestId(0)), (0, TestId(1))] {
        assert!(matches!(Grammar::splice(&[Source::new(&grammar)], &[pick]), Err(GrammarError::UnknownTest)));
    }
    for methods in [&[MethodId(0)][..], &[MethodId(0), MethodId(u32::MAX)]] {
        let spliced = Grammar::splice(&[Source::renumbered(&grammar, methods)], &[(0, TestId(0))]);
        assert!(matches!(spliced, Err(GrammarError::UnknownMethod)));
    }
}
