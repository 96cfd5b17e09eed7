//! Finds memoized functions, and the work that went into their stored results.
//!
//! A memoized function does its work for the first test only, but later tests that get the stored result
//! depend on that work too. A function counts as memoized if its source or the recorder says so, or if its
//! first call does something that no later call does. For example, if only the first `settings()` calls
//! `parse()`, every test that calls `settings()` depends on `parse()`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::Note;
use crate::language::syntax::Lines;
use crate::util::ids::{Id, MethodId};

/// One thing that a call did. A *dependency set* holds the effects on which one stored result depends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    /// A method ran in this activity.
    Run(MethodId, usize),
    /// A `Note`, such as the reading of a file, by its place in `CacheTracker::notes`.
    Note(u32),
}

/// A place in `CacheTracker::dependency_sets`.
type SetIndex = usize;

/// What the calls of one method have shown so far.
#[derive(Default)]
struct CallHistory {
    /// The activity in which the method was first called.
    first_activity: Option<usize>,
    /// Whether another activity has called it too.
    is_shared: bool,
    /// The direct effects of the first call that no later call has repeated, each with the set of all that it
    /// led to.
    first_call_effects: Vec<(Effect, SetIndex)>,
    /// If the method is declared as memoized, the set of all that its calls have led to.
    declared_set: Option<SetIndex>,
    /// The lines that fill the cache, if only those count for `declared_set`.
    filling_lines: Option<Lines>,
    /// Set for a test function, which is never called on another test's behalf.
    is_exempt: bool,
}

/// What the tracker needs to know of one call on the stack.
#[derive(Clone, Copy, Default)]
pub(super) struct CallState {
    is_first_call: bool,
    /// How many sets were open before the call began.
    outer_sets: usize,
    /// The line of the running statement, or 0 if that is not known.
    pub line: u32,
}

impl CallState {
    /// The state for a frame that counts as a part of this call, such as a lambda's.
    pub fn continued(self, open: &[OpenSet]) -> Self {
        Self { outer_sets: open.len(), ..self }
    }
}

/// A dependency set that a thread is filling now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct OpenSet {
    set: SetIndex,
    is_of_first_call: bool,
}

/// A method that stores a result, with what ran and what was noted to make it.
pub(super) struct CachedWork {
    pub method: MethodId,
    /// Each with the activity in which it ran.
    pub runs: Vec<(MethodId, usize)>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub(super) struct CacheTracker {
    /// Indexed by method.
    histories: Vec<CallHistory>,
    dependency_sets: Vec<FxHashSet<Effect>>,
    notes: Vec<Note>,
    note_numbers: FxHashMap<Note, u32>,
    /// The sets that have been opened since an activity last began or ended.
    recent_sets: FxHashSet<SetIndex>,
    /// For each call that a library has made to the project, by the recorder's number for it, all that it led to.
    callbacks: FxHashMap<u32, SetIndex>,
}

impl CacheTracker {
    fn history(&mut self, method: MethodId) -> &mut CallHistory {
        if self.histories.len() <= method.index() {
            self.histories.resize_with(method.index() + 1, CallHistory::default);
        }
        &mut self.histories[method]
    }

    fn new_set(&mut self) -> SetIndex {
        self.dependency_sets.push(FxHashSet::default());
        self.dependency_sets.len() - 1
    }

    pub fn declare_memoized(&mut self, method: MethodId, filling_lines: Option<Lines>) {
        self.history(method).filling_lines = filling_lines;
        if self.history(method).declared_set.is_none() {
            self.history(method).declared_set = Some(self.new_set());
        }
    }

    pub fn exempt(&mut self, method: MethodId) {
        self.history(method).is_exempt = true;
    }

    /// Notes a call, and opens the sets that its effects go into until `leave`.
    pub fn enter(
        &mut self,
        method: MethodId,
        caller: Option<(MethodId, CallState)>,
        activity: usize,
        open: &mut Vec<OpenSet>,
    ) -> CallState {
        let outer_sets = open.len();
        let history = self.history(method);
        let is_first_call = history.first_activity.is_none() && !history.is_exempt;
        history.is_shared |= *history.first_activity.get_or_insert(activity) != activity;
        let declared_set = history.declared_set;
        let whole_body_set = if history.filling_lines.is_none() { declared_set } else { None };
        self.recent_sets.extend(declared_set);
        if let Some(set) = self.note_direct_effect(Effect::Run(method, 0), caller) {
            open.push(OpenSet { set, is_of_first_call: true });
        }
        for set in [self.set_being_filled(caller), whole_body_set].into_iter().flatten() {
            let declared = OpenSet { set, is_of_first_call: false };
            if !open.contains(&declared) {
                open.push(declared);
            }
        }
        self.add_to_open_sets(Effect::Run(method, activity), open);
        CallState { is_first_call, outer_sets, line: 0 }
    }

    /// Gathers all that the call which has just begun leads to, in case the library that made it keeps the result.
    /// Calls with the same number are gathered together.
    pub fn begin_callback(
        &mut self,
        number: u32,
        method: MethodId,
        activity: usize,
        open: &mut Vec<OpenSet>,
    ) {
        let set = self.callbacks.get(&number).copied().unwrap_or_else(|| self.new_set());
        self.dependency_sets[set].insert(Effect::Run(method, activity));
        self.callbacks.insert(number, set);
        self.recent_sets.insert(set);
        open.push(OpenSet { set, is_of_first_call: false });
    }

    pub fn forget_callback(&mut self, number: u32) {
        if let Some(set) = self.callbacks.remove(&number) {
            self.dependency_sets[set] = FxHashSet::default();
        }
    }

    /// What a callback ran, and what was noted meanwhile.
    pub fn callback(&self, number: u32) -> (Vec<(MethodId, usize)>, Vec<Note>) {
        self.contents(self.callbacks.get(&number).copied())
    }

    fn contents(&self, sets: impl IntoIterator<Item = SetIndex>) -> (Vec<(MethodId, usize)>, Vec<Note>) {
        let (mut runs, mut notes) = (Vec::new(), Vec::new());
        for effect in sets.into_iter().flat_map(|set| &self.dependency_sets[set]) {
            match *effect {
                Effect::Run(method, activity) => runs.push((method, activity)),
                Effect::Note(number) => notes.push(self.notes[number as usize].clone()),
            }
        }
        (runs, notes)
    }

    /// The caller's declared set, if the caller may be on the lines that fill its cache.
    fn set_being_filled(&self, caller: Option<(MethodId, CallState)>) -> Option<SetIndex> {
        let (caller, call) = caller?;
        let history = &self.histories[caller];
        let (first, last) = history.filling_lines?;
        if call.line == 0 || (first..=last).contains(&call.line) { history.declared_set } else { None }
    }

    pub fn leave(call: CallState, open: &mut Vec<OpenSet>) {
        open.truncate(call.outer_sets);
    }

    pub fn note(&mut self, note: Note, caller: Option<(MethodId, CallState)>, open: &[OpenSet]) {
        let effect = self.effect_of(note);
        let caller_sets = [self.note_direct_effect(effect, caller), self.set_being_filled(caller)];
        for set in caller_sets.into_iter().flatten() {
            self.dependency_sets[set].insert(effect);
        }
        self.add_to_open_sets(effect, open);
    }

    /// Adds a note that arrives after the calls that caused it have ended. Any recent set may be its own.
    pub fn late_note(&mut self, note: Note) {
        let effect = self.effect_of(note);
        for &set in &self.recent_sets {
            self.dependency_sets[set].insert(effect);
        }
    }

    /// Assumes that each of these methods helped to fill the cache of every other, as a trace that leaves
    /// calls out cannot show which did.
    pub fn assume_all(&mut self, methods: &[MethodId], activity: usize) {
        for set in methods.iter().filter_map(|method| self.histories.get(method.index())?.declared_set) {
            self.dependency_sets[set].extend(methods.iter().map(|&method| Effect::Run(method, activity)));
        }
    }

    pub fn next_activity(&mut self) {
        self.recent_sets.clear();
    }

    fn effect_of(&mut self, note: Note) -> Effect {
        let number = self.note_numbers.entry(note).or_insert_with_key(|note| {
            self.notes.push(note.clone());
            self.notes.len() as u32 - 1
        });
        Effect::Note(*number)
    }

    /// In the caller's first call, returns the set for this effect. A later call that repeats the effect shows
    /// that it is not cached, so its set is dropped.
    fn note_direct_effect(
        &mut self,
        effect: Effect,
        caller: Option<(MethodId, CallState)>,
    ) -> Option<SetIndex> {
        let (caller, call) = caller?;
        let effects = &mut self.histories[caller].first_call_effects;
        let place = effects.iter().position(|&(known, _)| known == effect);
        if !call.is_first_call {
            let (_, set) = effects.swap_remove(place?);
            self.dependency_sets[set] = FxHashSet::default();
            return None;
        }
        if let Some(place) = place {
            let (_, set) = effects[place];
            return Some(set);
        }
        let set = self.new_set();
        self.histories[caller].first_call_effects.push((effect, set));
        self.recent_sets.insert(set);
        Some(set)
    }

    fn add_to_open_sets(&mut self, effect: Effect, open: &[OpenSet]) {
        for &OpenSet { set, is_of_first_call } in open.iter().rev() {
            // The sets around a first call stay the same while it runs. If its set has the effect, so do they.
            if !self.dependency_sets[set].insert(effect) && is_of_first_call {
                return;
            }
        }
    }

    pub fn finish(self) -> Vec<CachedWork> {
        let mut found = Vec::new();
        for (index, history) in self.histories.iter().enumerate() {
            let first_call_effects = if history.is_shared { &history.first_call_effects[..] } else { &[] };
            let (mut runs, notes) =
                self.contents(first_call_effects.iter().map(|&(_, set)| set).chain(history.declared_set));
            if !runs.is_empty() || !notes.is_empty() {
                // Its own lines, on which it makes those calls, are a part of the work.
                runs.extend(history.first_activity.map(|activity| (MethodId::new(index), activity)));
                found.push(CachedWork { method: MethodId::new(index), runs, notes });
            }
        }
        found
    }
}
