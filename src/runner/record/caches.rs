//! Finds memoized functions, and the work that went into their stored results.
//!
//! A memoized function does its work for the first test only, but later tests that get the stored result
//! depend on that work too. A function counts as memoized if the recorder has seen it fill a cache, or if its
//! first call does something that no later call does. For example, if only the first `settings()` calls
//! `parse()`, every test that calls `settings()` depends on `parse()`.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::Note;
use super::fills::{Fill, Users};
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

/// Something that a method's first call did directly.
struct FirstEffect {
    effect: Effect,
    line: u32,
    /// All that it led to. `None` once a later call has shown that it is not cached.
    set: Option<SetIndex>,
}

/// What the calls of one method have shown so far.
#[derive(Default)]
struct CallHistory {
    /// The activity in which the method was first called.
    first_activity: Option<usize>,
    /// Whether another activity has called it too.
    is_shared: bool,
    /// Emptied once later calls have shown that none of them is cached.
    first_call_effects: Vec<FirstEffect>,
    /// The lines of each of its fills, with the set of what those have led to in the open activities.
    fills: Vec<(Lines, SetIndex)>,
    /// What has gone into the fills that the recorder has confirmed, and who may get that.
    stored: FxHashSet<Effect>,
    users: BTreeSet<Users>,
    /// If the method is declared as memoized, the set of all that its calls have led to.
    declared_set: Option<SetIndex>,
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
    pub users: BTreeSet<Users>,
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
    /// The method and the set of each fill, by its probe.
    fills: FxHashMap<u32, (MethodId, SetIndex)>,
    /// The work that has gone into objects which may not last, by the recorder's number for it.
    set_aside: FxHashMap<u32, (MethodId, Users, Vec<Effect>)>,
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

    pub fn declare_memoized(&mut self, method: MethodId) {
        if self.history(method).declared_set.is_none() {
            self.history(method).declared_set = Some(self.new_set());
        }
    }

    /// `first_probe` is that of the fill's file.
    pub fn declare_fill(&mut self, fill: &Fill, first_probe: u32) {
        let probe = first_probe + fill.node;
        let set = self.fills.get(&probe).map(|&(_, set)| set).unwrap_or_else(|| self.new_set());
        self.fills.insert(probe, (fill.method, set));
        self.history(fill.method).fills.push((fill.lines, set));
    }

    /// Keeps what a fill has led to in the open activities. With a `number`, that waits for `confirm`.
    pub fn filled(&mut self, probe: u32, users: Users, number: Option<u32>) {
        let Some(&(method, set)) = self.fills.get(&probe) else { return };
        let effects = Vec::from_iter(self.dependency_sets[set].iter().copied());
        match number {
            Some(number) => _ = self.set_aside.insert(number, (method, users, effects)),
            None => self.store(method, users, effects),
        }
    }

    pub fn confirm(&mut self, number: u32) {
        if let Some((method, users, effects)) = self.set_aside.remove(&number) {
            self.store(method, users, effects);
        }
    }

    fn store(&mut self, method: MethodId, users: Users, effects: Vec<Effect>) {
        let history = self.history(method);
        history.stored.extend(effects);
        history.users.insert(users);
    }

    /// Call this when no activity is open. The recorder has then named all fills that count.
    pub fn drop_pending(&mut self) {
        for &(_, set) in self.fills.values() {
            self.dependency_sets[set].clear();
        }
    }

    pub fn exempt(&mut self, method: MethodId) {
        self.history(method).is_exempt = true;
    }

    /// Notes a call, and opens the sets that its effects go into until `leave`. A generator that `is_resumed` was
    /// called by other code, and so is no sign that this caller has a cache.
    pub fn enter(
        &mut self,
        method: MethodId,
        is_resumed: bool,
        caller: Option<(MethodId, CallState)>,
        activity: usize,
        open: &mut Vec<OpenSet>,
    ) -> CallState {
        let outer_sets = open.len();
        let history = self.history(method);
        let is_first_call = history.first_activity.is_none() && !history.is_exempt;
        history.is_shared |= *history.first_activity.get_or_insert(activity) != activity;
        let declared_set = history.declared_set;
        self.recent_sets.extend(declared_set);
        let effect = Effect::Run(method, 0);
        let has_started_it = |&(caller, _): &(MethodId, CallState)| {
            self.histories[caller].first_call_effects.iter().any(|known| known.effect == effect)
        };
        if let Some(set) =
            self.note_direct_effect(effect, caller.filter(|caller| !is_resumed || has_started_it(caller)))
        {
            open.push(OpenSet { set, is_of_first_call: true });
        }
        if let Some(set) = declared_set {
            let declared = OpenSet { set, is_of_first_call: false };
            if !open.contains(&declared) {
                open.push(declared);
            }
        }
        for set in Self::fills_running(&self.histories, caller) {
            let filling = OpenSet { set, is_of_first_call: false };
            if !open.contains(&filling) {
                open.push(filling);
            }
        }
        for &(_, set) in &self.histories[method].fills {
            self.dependency_sets[set].insert(Effect::Run(method, activity));
            self.recent_sets.insert(set);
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
        let set = self.add_to_callback(number, Effect::Run(method, activity));
        open.push(OpenSet { set, is_of_first_call: false });
    }

    pub fn note_for_callback(&mut self, number: u32, note: Note) {
        let effect = self.effect_of(note);
        self.add_to_callback(number, effect);
    }

    fn add_to_callback(&mut self, number: u32, effect: Effect) -> SetIndex {
        let set = self.callbacks.get(&number).copied().unwrap_or_else(|| self.new_set());
        self.dependency_sets[set].insert(effect);
        self.callbacks.insert(number, set);
        self.recent_sets.insert(set);
        set
    }

    /// Lets go of a callback, or of work that was set aside.
    pub fn forget(&mut self, number: u32) {
        self.set_aside.remove(&number);
        if let Some(set) = self.callbacks.remove(&number) {
            self.dependency_sets[set] = FxHashSet::default();
        }
    }

    /// What a callback ran, and what was noted meanwhile.
    pub fn callback(&self, number: u32) -> (Vec<(MethodId, usize)>, Vec<Note>) {
        self.contents(self.callbacks.get(&number).into_iter().flat_map(|&set| &self.dependency_sets[set]))
    }

    fn contents<'a>(&self, effects: impl Iterator<Item = &'a Effect>) -> (Vec<(MethodId, usize)>, Vec<Note>) {
        let (mut runs, mut notes) = (Vec::new(), Vec::new());
        for effect in effects {
            match *effect {
                Effect::Run(method, activity) => runs.push((method, activity)),
                Effect::Note(number) => notes.push(self.notes[number as usize].clone()),
            }
        }
        (runs, notes)
    }

    /// The sets of the fills on whose lines the caller may be.
    fn fills_running(
        histories: &[CallHistory],
        caller: Option<(MethodId, CallState)>,
    ) -> impl Iterator<Item = SetIndex> {
        let (fills, line) =
            caller.map_or((&[][..], 0), |(method, call)| (&histories[method.index()].fills[..], call.line));
        fills
            .iter()
            .filter(move |((first, last), _)| line == 0 || (*first..=*last).contains(&line))
            .map(|&(_, set)| set)
    }

    pub fn leave(call: CallState, open: &mut Vec<OpenSet>) {
        open.truncate(call.outer_sets);
    }

    pub fn note(&mut self, note: Note, caller: Option<(MethodId, CallState)>, open: &[OpenSet]) {
        let effect = self.effect_of(note);
        let direct_set = self.note_direct_effect(effect, caller);
        for set in direct_set.into_iter().chain(Self::fills_running(&self.histories, caller)) {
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
        let histories = methods.iter().filter_map(|method| self.histories.get(method.index()));
        for set in histories
            .flat_map(|history| history.fills.iter().map(|&(_, set)| set).chain(history.declared_set))
        {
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
    /// that it is not cached, so its set is dropped. So does one that calls something new from the same line.
    fn note_direct_effect(
        &mut self,
        effect: Effect,
        caller: Option<(MethodId, CallState)>,
    ) -> Option<SetIndex> {
        let (caller, call) = caller?;
        let effects = &mut self.histories[caller].first_call_effects;
        let place = effects.iter().position(|known| known.effect == effect);
        if !call.is_first_call {
            let is_call = |effect| matches!(effect, Effect::Run(..));
            let is_new_call = place.is_none() && call.line != 0 && is_call(effect);
            for known in effects.iter_mut() {
                let is_replaced = is_new_call && known.line == call.line && is_call(known.effect);
                if let Some(set) = known.set.take_if(|_| known.effect == effect || is_replaced) {
                    self.dependency_sets[set] = FxHashSet::default();
                }
            }
            if effects.iter().all(|known| known.set.is_none()) {
                effects.clear();
            }
            return None;
        }
        if let Some(place) = place {
            return effects[place].set;
        }
        let set = self.new_set();
        self.histories[caller].first_call_effects.push(FirstEffect {
            effect,
            line: call.line,
            set: Some(set),
        });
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

    pub fn finish(mut self) -> Vec<CachedWork> {
        // A process that died has left these undecided.
        for number in Vec::from_iter(self.set_aside.keys().copied()) {
            self.confirm(number);
        }
        let mut found = Vec::new();
        for (index, history) in self.histories.iter().enumerate() {
            let first_call_effects = if history.is_shared { &history.first_call_effects[..] } else { &[] };
            let sets = first_call_effects.iter().filter_map(|known| known.set).chain(history.declared_set);
            let mut unconfirmed = sets.flat_map(|set| &self.dependency_sets[set]).peekable();
            let mut users = history.users.clone();
            if unconfirmed.clone().any(|effect| !history.stored.contains(effect)) {
                users.insert(Users::Callers);
            }
            if unconfirmed.peek().is_some() || !history.stored.is_empty() {
                let (runs, notes) = self.contents(unconfirmed.chain(&history.stored));
                found.push(CachedWork { method: MethodId::new(index), runs, notes, users });
            }
        }
        found
    }
}
