//! The lines that one activity has reached in each method.

use rustc_hash::FxHashSet;

use crate::util::ids::MethodId;

/// In the place of a line: the method was entered.
pub(super) const ENTERED: u32 = 0;
/// In the place of a line: what ran of the method is not known.
pub(super) const ANYWHERE: u32 = u32::MAX;

/// What ran of one method.
#[derive(Clone)]
pub(super) struct Passage {
    pub method: MethodId,
    /// In an import, the line of the module's statement that led to the method. Otherwise 0.
    pub step: u32,
    /// Sorted. Empty if they are not known.
    pub lines: Box<[u32]>,
}

#[derive(Default)]
pub(super) struct Reached {
    /// Each is a method, a step and a line. `settle` turns them into passages, which take less room.
    recent: FxHashSet<(MethodId, u32, u32)>,
    passages: Vec<Passage>,
}

impl Reached {
    pub fn note(&mut self, method: MethodId, step: u32, line: u32) {
        self.recent.insert((method, step, line));
    }

    pub fn absorb(&mut self, other: Self) {
        self.recent.extend(other.recent);
        self.passages.extend(other.passages);
    }

    pub fn settle(&mut self) -> &[Passage] {
        let mut recent = Vec::from_iter(std::mem::take(&mut self.recent));
        recent.sort_unstable();
        for own in recent.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (method, step, last) = own[own.len() - 1];
            let lines = own.iter().map(|entry| entry.2).filter(|&line| line != ENTERED && last != ANYWHERE);
            self.passages.push(Passage { method, step, lines: lines.collect() });
        }
        &self.passages
    }

    /// Also gives a passage with no lines for each of `runs` that has none.
    pub fn complete(&mut self, runs: impl IntoIterator<Item = MethodId>) -> &[Passage] {
        let known = FxHashSet::from_iter(self.settle().iter().map(|passage| passage.method));
        let unknown = runs.into_iter().filter(|method| !known.contains(method));
        self.passages.extend(unknown.map(|method| Passage { method, step: 0, lines: Box::default() }));
        &self.passages
    }

    /// `other` must be complete.
    pub fn copy_to_step(&mut self, other: &Self, step: u32) {
        self.passages.extend(other.passages.iter().map(|passage| Passage { step, ..passage.clone() }));
    }
}
