//! Work that a function does once and keeps, on which its later callers rely without running it.
//!
//! A function keeps work if its source or the recorder says so, or if it does something on its
//! first call that it never does again.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::Note;
use crate::language::syntax::Lines;
use crate::util::ids::{Id, MethodId};

/// A method that ran, or a note by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Deed {
    Run(MethodId),
    Note(u32),
}

#[derive(Default)]
struct History {
    /// The activity in which it was first called.
    first_activity: Option<usize>,
    is_shared: bool,
    /// What its first call did directly, and no later one has, each with the pile of all that this led to.
    firsts: Vec<(Deed, usize)>,
    /// The pile of all that it has ever led to, if it is known to keep that.
    kept: Option<usize>,
    /// If it keeps only what these lines lead to.
    filling: Option<Lines>,
    /// A test function is never called on another test's behalf.
    is_exempt: bool,
}

/// What a frame has to do with the piles.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    is_first: bool,
    /// How many piles were open before it.
    outer: usize,
    /// Of the statement that it is in, or 0 if that is not known.
    pub line: u32,
}

impl Visit {
    /// For a frame that is a part of this one.
    pub fn continued(self, open: &Open) -> Self {
        Self { outer: open.len(), ..self }
    }
}

/// The piles that one thread is adding to, each with whether it belongs to a first call.
pub(super) type Open = Vec<(usize, bool)>;

#[derive(Default)]
pub(super) struct CacheTracker {
    histories: Vec<History>,
    piles: Vec<FxHashSet<Deed>>,
    notes: FxHashMap<Note, u32>,
    /// The piles that have been opened since an activity last began or ended.
    recent: FxHashSet<usize>,
}

impl CacheTracker {
    fn history(&mut self, method: MethodId) -> &mut History {
        if self.histories.len() <= method.index() {
            self.histories.resize_with(method.index() + 1, History::default);
        }
        &mut self.histories[method]
    }

    fn new_pile(&mut self) -> usize {
        self.piles.push(FxHashSet::default());
        self.piles.len() - 1
    }

    pub fn declare_memoized_function(&mut self, method: MethodId, filling: Option<Lines>) {
        self.history(method).filling = filling;
        if self.history(method).kept.is_none() {
            self.history(method).kept = Some(self.new_pile());
        }
    }

    pub fn exempt(&mut self, method: MethodId) {
        self.history(method).is_exempt = true;
    }

    pub fn enter(
        &mut self,
        method: MethodId,
        caller: Option<(MethodId, Visit)>,
        activity: usize,
        open: &mut Open,
    ) -> Visit {
        let (outer, history) = (open.len(), self.history(method));
        let is_first = history.first_activity.is_none() && !history.is_exempt;
        history.is_shared |= *history.first_activity.get_or_insert(activity) != activity;
        let (kept, own) = (history.kept, history.kept.filter(|_| history.filling.is_none()));
        self.recent.extend(kept);
        open.extend(self.direct(Deed::Run(method), caller).map(|pile| (pile, true)));
        for pile in [self.being_filled(caller), own].into_iter().flatten() {
            if !open.contains(&(pile, false)) {
                open.push((pile, false));
            }
        }
        self.add(Deed::Run(method), open);
        Visit { is_first, outer, line: 0 }
    }

    fn being_filled(&self, caller: Option<(MethodId, Visit)>) -> Option<usize> {
        let (history, line) = caller.map(|(caller, visit)| (&self.histories[caller], visit.line))?;
        history.kept.filter(|_| {
            history.filling.is_some_and(|(first, last)| line == 0 || (first..=last).contains(&line))
        })
    }

    pub fn leave(visit: Visit, open: &mut Open) {
        open.truncate(visit.outer);
    }

    pub fn note(&mut self, note: Note, caller: Option<(MethodId, Visit)>, open: &Open) {
        let deed = self.numbered(note);
        let own = [self.direct(deed, caller), self.being_filled(caller)];
        own.into_iter().flatten().for_each(|pile| _ = self.piles[pile].insert(deed));
        self.add(deed, open);
    }

    /// For what is learned only after the calls that did it have ended.
    pub fn late_note(&mut self, note: Note) {
        let deed = self.numbered(note);
        self.recent.iter().for_each(|&pile| _ = self.piles[pile].insert(deed));
    }

    /// Where calls were left out, any of these methods may have helped to fill the cache of any other.
    pub fn assume_all(&mut self, methods: &[MethodId]) {
        for pile in methods.iter().filter_map(|method| self.histories.get(method.index())?.kept) {
            self.piles[pile].extend(methods.iter().copied().map(Deed::Run));
        }
    }

    pub fn next_activity(&mut self) {
        self.recent.clear();
    }

    fn numbered(&mut self, note: Note) -> Deed {
        let next = self.notes.len() as u32;
        Deed::Note(*self.notes.entry(note).or_insert(next))
    }

    /// The pile for a deed of a first call. A later call shows that the deed is not done only once.
    fn direct(&mut self, deed: Deed, caller: Option<(MethodId, Visit)>) -> Option<usize> {
        let (caller, visit) = caller?;
        let firsts = &mut self.histories[caller].firsts;
        let known = firsts.iter().position(|first| first.0 == deed);
        match (visit.is_first, known) {
            (true, Some(place)) => Some(firsts[place].1),
            (true, None) => {
                firsts.push((deed, self.piles.len()));
                self.recent.insert(self.piles.len());
                Some(self.new_pile())
            }
            (false, place) => {
                self.piles[firsts.swap_remove(place?).1] = FxHashSet::default();
                None
            }
        }
    }

    fn add(&mut self, deed: Deed, open: &Open) {
        for &(pile, is_first_call) in open.iter().rev() {
            // A first call has the same piles around it all along, and they have had what it has.
            if !self.piles[pile].insert(deed) && is_first_call {
                return;
            }
        }
    }

    /// Each method that keeps work, with the methods and the notes of that work.
    pub fn finish(self) -> impl Iterator<Item = (MethodId, Vec<MethodId>, Vec<Note>)> {
        let notes: BTreeMap<_, _> = self.notes.into_iter().map(|(note, number)| (number, note)).collect();
        self.histories.into_iter().enumerate().filter_map(move |(index, history)| {
            let firsts = history.firsts.iter().filter(|_| history.is_shared).map(|first| first.1);
            let (mut runs, mut noted) = (Vec::new(), Vec::new());
            for deed in firsts.chain(history.kept).flat_map(|pile| &self.piles[pile]) {
                match deed {
                    Deed::Run(method) => runs.push(*method),
                    Deed::Note(number) => noted.push(notes[number].clone()),
                }
            }
            (!runs.is_empty() || !noted.is_empty()).then_some((MethodId::new(index), runs, noted))
        })
    }
}
