//! Line diffs, for showing an edit and for following a line across versions. What counts as changed is
//! decided by syntax, not here.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::suite::Mutation;

const CONTEXT: usize = 3;
/// After this long, the search for the smallest diff stops and gives a coarser one.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Kept,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DiffLine {
    pub sign: Sign,
    /// Its number on each side, or that of the line before it where it is missing.
    pub old: u32,
    pub new: u32,
    pub text: String,
}

pub(crate) type Numbered<'a> = Vec<(u32, &'a str)>;

pub(crate) fn numbered(text: &str, is_wanted: impl Fn(u32) -> bool) -> Numbered<'_> {
    (1..).zip(text.lines()).filter(|(number, _)| is_wanted(*number)).collect()
}

fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_TIMEOUT))
}

/// The lines that differ, with a few around them.
pub(crate) fn between(old: &Numbered<'_>, new: &Numbered<'_>) -> Vec<DiffLine> {
    let [before, after] = [old, new].map(|side| Vec::from_iter(side.iter().map(|line| line.1.trim_end())));
    let previous = |side: &Numbered<'_>, index: usize| index.checked_sub(1).map_or(0, |index| side[index].0);
    let mut lines = Vec::new();
    for operation in similar::group_diff_ops(operations(&before, &after), CONTEXT).concat() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let line = |sign, old, new, text: &str| DiffLine { sign, old, new, text: text.to_owned() };
        if tag == DiffTag::Equal {
            lines.extend(
                old_range.zip(new_range).map(|(a, b)| line(Sign::Kept, old[a].0, new[b].0, after[b])),
            );
        } else {
            lines.extend(
                old_range
                    .clone()
                    .map(|a| line(Sign::Removed, old[a].0, previous(new, new_range.start), before[a])),
            );
            lines.extend(
                new_range.map(|b| line(Sign::Added, previous(old, old_range.end), new[b].0, after[b])),
            );
        }
    }
    lines
}

pub(crate) fn whole(old: &str, new: &str) -> Vec<DiffLine> {
    between(&numbered(old, |_| true), &numbered(new, |_| true))
}

/// `method` has the number of its first line, and its lines.
pub(crate) fn mutation_diff(mutation: &Mutation, method: (u32, Vec<&str>)) -> Vec<DiffLine> {
    let all = (method.0..=u32::MAX).zip(method.1);
    let end = mutation.line.saturating_add(mutation.before.lines().count() as u32);
    let [old, new] = [&mutation.before, &mutation.after].map(|text| {
        let (above, below) =
            (all.clone().filter(|line| line.0 < mutation.line), all.clone().filter(|line| line.0 >= end));
        above.chain((mutation.line..=u32::MAX).zip(text.lines())).chain(below).collect()
    });
    between(&old, &new)
}

pub(crate) fn touched_lines(diff: &[DiffLine]) -> BTreeSet<u32> {
    let is_code = |line: &&DiffLine| !line.text.trim().is_empty() && !line.text.trim_start().starts_with('#');
    let hunks = diff.chunk_by(|above, below| above.sign != Sign::Kept && below.sign != Sign::Kept);
    let lines = hunks.filter(|hunk| hunk[0].sign != Sign::Kept).flat_map(|hunk| {
        let code = hunk.iter().filter(is_code);
        let is_insertion = code.clone().all(|line| line.sign == Sign::Added);
        code.map(move |line| line.old + u32::from(is_insertion))
    });
    lines.collect()
}

/// The places of the lines that two texts share, indentation aside. A line that replaces one other counts.
pub(crate) fn same_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let [old, new] = [old, new].map(|side| Vec::from_iter(side.iter().map(|line| line.trim())));
    let ranges =
        operations(&old, &new).into_iter().map(|operation| (operation.old_range(), operation.new_range()));
    ranges.filter(|(old, new)| old.len() == new.len()).flat_map(|(old, new)| old.zip(new)).collect()
}
