//! Grammars written to bytes and read back.

use whytest::{Grammar, GrammarError, Source, TestId};

use crate::generated::{check, traces};
use crate::stored_form::{CALL, EXIT, RETURN, RULE, encode, stored};
use crate::support::{assert_mentions, compress, expand};

const FORMAT_1: &[u8] = include_bytes!("../data/format-1.grammar");

fn read(bytes: &[u8]) -> Result<Grammar, GrammarError> {
    Grammar::read_from(bytes)
}

/// A grammar of one test, whose trace is `unit` 2^`doublings` times and then an exit.
fn doubled(unit: &[u32], doublings: u32) -> Vec<u8> {
    let mut bodies = vec![vec![RULE + 1, EXIT]];
    bodies.extend((2..=doublings + 1).map(|rule| vec![RULE + rule; 2]));
    bodies.push(unit.to_vec());
    encode(&bodies, &[((unit.len() as u64) << doublings) + 1])
}

#[test]
fn a_stored_grammar_reads_back_the_same() {
    check(300, traces(), |traces, _| {
        let grammar = compress(&traces);
        let copy = read(&stored(&grammar)).unwrap();
        assert_eq!(expand(&copy), traces);
        assert_eq!((copy.rule_count(), copy.symbol_count()), (grammar.rule_count(), grammar.symbol_count()));
    });
}

#[test]
fn format_1_opens_in_every_release() {
    let traces = [
        vec![0, 2, 5, -1, -1, 1, 4, 7, -1, 6, -1, -1, -1, -1, -2],
        vec![0, 2, 3, -1, -1, -1, -2],
        vec![0, 2, 4, 6, -1, -1, -1, -1, -2],
        vec![],
        vec![-2],
        vec![70_000, -2, 0, 2, -2],
    ];
    assert_eq!(expand(&read(FORMAT_1).unwrap()), traces);
}

#[test]
fn a_store_that_is_cut_short_is_damaged() {
    for length in 0..FORMAT_1.len() {
        assert!(matches!(read(&FORMAT_1[..length]), Err(GrammarError::Damaged(_))), "{length} bytes");
    }
}

#[test]
fn a_flipped_bit_never_gives_other_traces() {
    let traces = expand(&read(FORMAT_1).unwrap());
    let original = stored(&compress(&traces));
    for bit in 0..original.len() * 8 {
        let mut bytes = original.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        // A few bits of a zstd frame, such as its window size, do not change its content.
        assert!(read(&bytes).ok().is_none_or(|grammar| expand(&grammar) == traces), "bit {bit}");
    }
}

#[test]
fn only_a_later_format_asks_for_a_newer_release() {
    let with_format = |format: u8| read(&[b"WPDG", &[format][..], &FORMAT_1[5..]].concat()).unwrap_err();
    assert_mentions(&with_format(2).to_string(), &["format 2", "newer whytest"]);
    assert!(matches!(with_format(0), GrammarError::Damaged(_)));
}

#[test]
fn rules_that_make_no_traces_are_refused() {
    let cases = [
        (encode(&[], &[]), "no start rule"),
        (encode(&[vec![RULE + 1, EXIT]], &[1]), "a rule is missing"),
        (encode(&[vec![u32::MAX, EXIT]], &[1]), "a rule is missing"),
        (encode(&[vec![RULE + 1, EXIT], vec![CALL, RULE + 1]], &[3]), "holds itself"),
        (encode(&[vec![RULE, EXIT]], &[2]), "holds itself"),
        (encode(&[vec![RULE + 1, EXIT], vec![CALL]], &[2]), "fewer than two symbols"),
        (encode(&[vec![EXIT], vec![CALL, CALL]], &[1]), "never used"),
        (encode(&[vec![RETURN, EXIT]], &[2]), "no open call"),
        (encode(&[vec![CALL, EXIT, RETURN, EXIT]], &[4]), "no open call"),
        (encode(&[vec![RULE - 1, EXIT]], &[2]), "method number"),
        (encode(&[vec![CALL, EXIT]], &[3]), "do not add up"),
        (encode(&[vec![EXIT, EXIT]], &[2, 1, 2]), "do not add up"),
        (encode(&[vec![CALL, EXIT]], &[1, 2]), "without an exit"),
        (doubled(&[CALL, CALL], 30), "open at once"),
        (doubled(&[CALL, RETURN], 50), "events"),
    ];
    for (bytes, complaint) in cases {
        assert_mentions(&read(&bytes).unwrap_err().to_string(), &[complaint]);
    }
}

#[test]
fn traces_too_long_to_expand_are_read_and_spliced() {
    let grammar = read(&doubled(&[CALL, RETURN], 37)).unwrap();
    let twice = Grammar::splice(&[Source::new(&grammar)], &[(0, TestId(0)); 2]).unwrap();
    assert!(twice.events(TestId(1)).take(100).eq(grammar.events(TestId(0)).take(100)));
    assert!(twice.symbol_count() < 100);
    let past_the_limit = Grammar::splice(&[Source::new(&grammar)], &[(0, TestId(0)); 5]);
    assert!(matches!(past_the_limit, Err(GrammarError::TooManyEvents)));
}
