//! Random corruptions of a valid input: cuts, deletions, repeats and replacements.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Troublesome pieces of text, separated by spaces. The first is empty.
const PIECES: &[u8] = b" 0 -1 4294967295 4294967296 1e308 NaN null r x \" , \n \0 \xff \x1b[2J \xc3\xa9 \\ \
    < > [ ] { } ( ) &a; :: . / | _Z _R E test";

#[derive(Clone, Debug)]
pub(crate) enum Corruption {
    Cut,
    Delete(usize),
    Repeat(usize),
    Insert(&'static [u8]),
    /// In place of the next number or word.
    Replace(&'static [u8]),
    /// In place of the next number.
    Renumber(u32),
}

pub(crate) fn corruptions() -> impl Strategy<Value = Vec<(Index, Corruption)>> {
    let pieces: Vec<_> = PIECES.split(|&byte| byte == b' ').collect();
    let corruption = prop_oneof![
        1 => Just(Corruption::Cut),
        2 => (1..60_usize).prop_map(Corruption::Delete),
        2 => (1..200_usize).prop_map(Corruption::Repeat),
        3 => select(pieces.clone()).prop_map(Corruption::Insert),
        8 => select(pieces).prop_map(Corruption::Replace),
        4 => prop_oneof![0..40_u32, Just(u32::MAX)].prop_map(Corruption::Renumber),
    ];
    vec((any::<Index>(), corruption), 1..4)
}

pub(crate) fn corrupted(mut bytes: Vec<u8>, corruptions: &[(Index, Corruption)]) -> Vec<u8> {
    for (place, corruption) in corruptions {
        let at = place.index(bytes.len() + 1);
        let until = |length: usize| (at + length).min(bytes.len());
        let word = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_alphanumeric()).count();
        let (range, new) = match *corruption {
            Corruption::Cut => (at..bytes.len(), Vec::new()),
            Corruption::Delete(length) => (at..until(length), Vec::new()),
            Corruption::Repeat(length) => (at..at, bytes[at..until(length)].to_vec()),
            Corruption::Insert(piece) => (at..at, piece.to_vec()),
            Corruption::Replace(piece) => (
                word..word + bytes[word..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count(),
                piece.to_vec(),
            ),
            Corruption::Renumber(number) => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                (start..start + digits, number.to_string().into_bytes())
            }
        };
        bytes.splice(range, new);
    }
    bytes
}

/// Corruptions of little-endian numbers. One becomes another of them, or one near it, or any at all.
pub(crate) fn swaps() -> impl Strategy<Value = Vec<(Index, Index, u32)>> {
    let change = prop_oneof![6 => Just(0), 2 => Just(1), 2 => Just(u32::MAX), 1 => any::<u32>()];
    vec((any::<Index>(), any::<Index>(), change), 1..4)
}

pub(crate) fn swapped(mut bytes: Vec<u8>, swaps: &[(Index, Index, u32)]) -> Vec<u8> {
    let numbers = bytes.as_chunks_mut().0;
    let count = numbers.len();
    if count == 0 {
        return bytes;
    }
    for (to, from, change) in swaps {
        numbers[to.index(count)] =
            u32::from_le_bytes(numbers[from.index(count)]).wrapping_add(*change).to_le_bytes();
    }
    bytes
}
