//! Sorts trace events by thread and time in bounded memory, by merging sorted batches from a temporary file.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use crate::import::spool::{Spool, no_room};
use crate::store::Problem;

const BATCH: usize = if cfg!(test) { 7 } else { 1 << 18 };
/// Records of one batch that are read back at once.
const READ_AHEAD: u64 = if cfg!(test) { 3 } else { 1 << 10 };
const SIZE: usize = 33;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// A `B` event: a call starts.
    Begin,
    /// An `E` event: a call ends.
    End,
    /// An `X` event: one whole call, with its duration.
    Complete,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub thread: u32,
    pub frame: u32,
    pub time: f64,
    pub length: f64,
    pub phase: Phase,
    /// The record's position in the input, negated to reverse the order among equals.
    pub tie_break: i64,
}

impl Ord for Record {
    /// Of two that start together, the longer holds the other.
    fn cmp(&self, other: &Self) -> Ordering {
        let by_time = self.thread.cmp(&other.thread).then(self.time.total_cmp(&other.time));
        by_time
            .then((self.phase == Phase::Complete).cmp(&(other.phase == Phase::Complete)))
            .then(other.length.total_cmp(&self.length))
            .then(self.tie_break.cmp(&other.tie_break))
    }
}

impl PartialOrd for Record {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Record {}

impl Record {
    fn packed(self) -> [u8; SIZE] {
        let ids = u64::from(self.thread) << 32 | u64::from(self.frame);
        let words =
            [ids, self.time.to_bits(), self.length.to_bits(), self.tie_break as u64].map(u64::to_le_bytes);
        let mut bytes = [self.phase as u8; SIZE];
        bytes[1..].copy_from_slice(words.as_flattened());
        bytes
    }

    fn unpacked(bytes: [u8; SIZE]) -> Self {
        let word = |index: usize| u64::from_le_bytes(bytes[1..].as_chunks().0[index]);
        Self {
            thread: (word(0) >> 32) as u32,
            frame: word(0) as u32,
            time: f64::from_bits(word(1)),
            length: f64::from_bits(word(2)),
            tie_break: word(3) as i64,
            phase: [Phase::Begin, Phase::End, Phase::Complete][usize::from(bytes[0])],
        }
    }
}

#[derive(Default)]
pub(super) struct Sorter {
    batch: Vec<Record>,
    spool: Spool<SIZE>,
    batches: Vec<Range<u64>>,
    count: i64,
}

impl Sorter {
    /// Among equals, records keep the order in which they come, or its reverse.
    pub fn push(&mut self, record: Record, is_reversed: bool) -> Result<(), Problem> {
        self.count += 1;
        self.batch.push(Record { tie_break: if is_reversed { -self.count } else { self.count }, ..record });
        if self.batch.len() == BATCH { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> Result<(), Problem> {
        let start = self.spool.len();
        self.batch.sort_unstable();
        for record in self.batch.drain(..) {
            self.spool.push(record.packed())?;
        }
        self.batches.push(start..self.spool.len());
        Ok(())
    }

    /// Nothing may be pushed after this.
    pub fn for_each(&mut self, mut visit: impl FnMut(Record) -> Result<(), Problem>) -> Result<(), Problem> {
        self.spill()?;
        let mut batches: Vec<_> = self.batches.iter().map(|rest| (rest.clone(), VecDeque::new())).collect();
        let mut next = |batch: usize| -> Result<_, Problem> {
            let (rest, at_hand) = &mut batches[batch];
            if at_hand.is_empty() {
                let end = rest.end.min(rest.start + READ_AHEAD);
                for record in
                    self.spool.read(std::mem::replace(&mut rest.start, end)..end).map_err(no_room)?
                {
                    at_hand.push_back(Record::unpacked(record.map_err(no_room)?));
                }
            }
            Ok(at_hand.pop_front().map(|record| Reverse((record, batch))))
        };
        let mut firsts = BinaryHeap::new();
        for batch in 0..self.batches.len() {
            firsts.extend(next(batch)?);
        }
        while let Some(Reverse((record, batch))) = firsts.pop() {
            visit(record)?;
            firsts.extend(next(batch)?);
        }
        Ok(())
    }
}
