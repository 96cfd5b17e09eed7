//! Follows one process's probes with a stack of its own, to get each test's trace and chains.
//!
//! A probe names its method, so a stack that has gone wrong, as under greenlets, rights itself.

use std::sync::Arc;

use anyhow::{Context, Result};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::activity::{Activities, Activity, Note, SESSION, import_of};
use super::catalogue::{Kind, Probe};
use super::flow::Access;
use super::lanes::{Frame, Lane, Seat};
use super::memory::{Memory, Visit};
use crate::grammar::{Event, Grammar, GrammarBuilder, Source};
use crate::ids::{ChainId, Id, MethodId, TestId};

/// Numbers from here up name one generator or coroutine; those below name a probe.
const FIRST_TICKET: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Replay {
    pub activities: Activities,
    pub memory: Memory,
    seat: Seat,
    other_seats: FxHashMap<u32, Seat>,
    /// The seat of each test that has ended.
    turns: Vec<u32>,
    is_tracing: bool,
    lane: Lane,
    lane_number: u32,
    other_lanes: FxHashMap<u32, Lane>,
    suspended: FxHashMap<u32, Frame>,
    spare: Vec<Vec<u32>>,
}

impl Replay {
    pub fn new() -> Self {
        let mut replay = Self::default();
        replay.activities.setup(SESSION);
        replay
    }

    /// Goes on at the seat of this thread.
    pub fn sit(&mut self, number: u32) {
        if number != self.seat.number {
            let next = self.other_seats.remove(&number).unwrap_or_else(|| Seat { number, ..Seat::default() });
            let left = std::mem::replace(&mut self.seat, next);
            self.other_seats.insert(left.number, left);
        }
        self.change_lane(number);
    }

    /// Tells whether any seat has one.
    pub fn sit_at_open_activity(&mut self) -> bool {
        let seats = self.other_seats.values().chain([&self.seat]);
        let busy = seats.filter(|seat| !seat.open.is_empty()).map(|seat| seat.number).min();
        busy.map(|number| self.sit(number)).is_some()
    }

    fn change_lane(&mut self, lane: u32) {
        if lane != self.lane_number {
            let left = std::mem::replace(&mut self.lane, self.other_lanes.remove(&lane).unwrap_or_default());
            self.other_lanes.extend(
                (!left.stack.is_empty() || !left.imports.is_empty()).then_some((self.lane_number, left)),
            );
            self.lane_number = lane;
        }
        self.update_tracing();
    }

    /// The traces of the tests, in the order in which those ended.
    pub fn grammar(&mut self) -> Result<Grammar> {
        let seats = self.other_seats.drain().map(|entry| entry.1).chain([std::mem::take(&mut self.seat)]);
        let seats = seats.filter(|seat| self.turns.contains(&seat.number));
        let (numbers, traces): (Vec<_>, Vec<_>) = seats.map(|seat| (seat.number, seat.traces)).unzip();
        let mut grammars = traces.into_iter().map(GrammarBuilder::finish).collect::<Result<Vec<_>, _>>()?;
        if grammars.len() == 1 {
            return Ok(grammars.remove(0));
        }
        let mut counts = vec![0; grammars.len()];
        let picks = self.turns.iter().filter_map(|turn| {
            let seat = numbers.iter().position(|number| number == turn)?;
            counts[seat] += 1;
            Some((seat, TestId::new(counts[seat] - 1)))
        });
        Ok(Grammar::splice(&Vec::from_iter(grammars.iter().map(Source::new)), &Vec::from_iter(picks))?)
    }

    pub fn current(&mut self) -> &mut Activity {
        let index = self.current_index();
        &mut self.activities.all[index]
    }

    pub fn current_index(&self) -> usize {
        // The session is the first.
        self.lane.imports.last().map(|import| import.0).or(self.seat.open.last().copied()).unwrap_or(0)
    }

    fn update_tracing(&mut self) {
        self.is_tracing = self.seat.test.is_some_and(|test| test.0 == self.current_index());
    }

    pub fn note(&mut self, note: Note) {
        self.memory.note(note.clone(), self.lane.caller(), &self.lane.piles);
        self.current().note(note);
    }

    pub fn begin(&mut self, name: &str) {
        self.memory.next_activity();
        let index = match name.strip_prefix("test ") {
            Some(id) if self.seat.test.is_none() => {
                self.seat.test.insert((self.activities.add(id), self.lane.stack.len())).0
            }
            _ => self.activities.setup(name),
        };
        self.seat.open.push(index);
        self.update_tracing();
    }

    /// The activity that ends, if any is open, and its chains if it is a test.
    pub fn end(&mut self) -> Result<Option<(usize, Option<Vec<ChainId>>)>> {
        let Some(index) = self.seat.open.pop() else { return Ok(None) };
        let (mut chains, activity) = (None, &self.activities.all[index]);
        if activity.is_abridged {
            let called = self.seat.called.ones().map(MethodId::new);
            self.memory.assume_all(&Vec::from_iter(called.chain(activity.runs.iter().copied())));
        }
        self.memory.next_activity();
        if let Some((_, depth)) = self.seat.test.take_if(|test| test.0 == index) {
            self.unwind_to(depth)?;
            self.seat.traces.end_test();
            self.lane.shown = 0;
            self.other_lanes.get_mut(&self.seat.number).into_iter().for_each(|lane| lane.shown = 0);
            self.turns.push(self.seat.number);
            chains = Some(self.seat.covered.ones().map(ChainId::new).collect());
            self.seat.covered.clear();
            self.seat.called.clear();
        }
        self.update_tracing();
        Ok(Some((index, chains)))
    }

    /// A batch from another thread is traced as calls from where the seat's own is.
    pub fn events(
        &mut self,
        probes: &[Arc<Probe>],
        lane: u32,
        events: impl Iterator<Item = u32>,
    ) -> Result<()> {
        self.change_lane(lane);
        for number in events {
            let has_just_entered = std::mem::take(&mut self.lane.has_just_entered);
            if number >= FIRST_TICKET {
                self.resume(number, has_just_entered)?;
            } else {
                self.probe(probes, number)?;
            }
        }
        if lane != self.seat.number {
            let shown = &self.lane.stack[..std::mem::take(&mut self.lane.shown)];
            shown
                .iter()
                .filter(|frame| !frame.is_silent)
                .try_for_each(|_| self.seat.traces.push(Event::Return))?;
        }
        Ok(())
    }

    /// A lambda or a comprehension has run. If its method has not, that is traced as a call.
    pub fn touch(&mut self, probe: &Probe) -> Result<()> {
        if !matches!(probe.kind, Kind::Touch | Kind::Chain) {
        } else if !self.is_tracing {
            self.current().runs.insert(probe.method);
        } else {
            if !self.seat.called.contains(probe.method.index()) {
                self.seat.called.grow_and_insert(probe.method.index());
                [Event::Call(probe.method), Event::Return]
                    .into_iter()
                    .try_for_each(|event| self.seat.traces.push(event))?;
            }
            access(&probe.accesses, &mut [], Some(&mut self.seat.covered));
        }
        Ok(())
    }

    fn probe(&mut self, probes: &[Arc<Probe>], number: u32) -> Result<()> {
        let probe = probes.get(number as usize).context("a probe is out of range")?;
        match probe.kind {
            Kind::Import => {
                let name = import_of(&probe.name);
                self.note(Note::Inherit(name.clone()));
                self.lane.imports.push((self.activities.setup(&name), self.lane.stack.len()));
                self.update_tracing();
                return Ok(());
            }
            Kind::Imported => {
                self.lane.imports.pop().map_or(Ok(()), |(_, depth)| self.unwind_to(depth))?;
                self.update_tracing();
                return Ok(());
            }
            Kind::Idle => return Ok(()),
            Kind::Touch | Kind::Chain => return self.touch(probe),
            Kind::Reach => {
                self.current().note(Note::Inherit(import_of(&probe.name)));
                return Ok(());
            }
            Kind::Lambda => self.enter(probe, None)?,
            Kind::Exit => {
                if self.raise(probe.method)? {
                    let frame = self.pop()?;
                    self.spare.extend(frame.map(|frame| frame.definitions));
                }
                return Ok(());
            }
            Kind::Enter => {
                let top = self.lane.stack.last();
                let parent = top
                    .filter(|top| top.awaiting.is_some_and(|site| probes[site as usize].name == probe.name));
                let parent = parent.and_then(|parent| parent.ticket);
                self.enter(probe, parent)?;
                self.lane.has_just_entered = true;
            }
            _ if self.raise(probe.method)? => self.show()?,
            _ => self.enter(probe, None)?,
        }
        let top = self.lane.stack.len() - 1;
        let frame = &mut self.lane.stack[top];
        frame.visit.line = if probe.kind == Kind::Branch { frame.visit.line } else { probe.line };
        frame.awaiting = (probe.kind == Kind::Await).then_some(number);
        let mut covered = self.is_tracing.then_some(&mut self.seat.covered);
        if matches!(probe.kind, Kind::Enter | Kind::Statement | Kind::Handler) {
            let ended = frame.statement.replace(number).filter(|_| probe.kind == Kind::Statement);
            let assignments = ended.map_or(&[][..], |ended| &probes[ended as usize].assignments);
            access(assignments, &mut frame.definitions, covered.as_deref_mut());
        }
        access(&probe.accesses, &mut frame.definitions, covered);
        if probe.kind == Kind::Yield {
            // Those that delegate to it are suspended with it.
            while self
                .suspend()?
                .is_some_and(|parent| self.lane.stack.last().is_some_and(|top| top.ticket == Some(parent)))
            {
            }
        }
        Ok(())
    }

    fn enter(&mut self, probe: &Probe, parent: Option<u32>) -> Result<()> {
        let mut definitions = self.spare.pop().unwrap_or_default();
        definitions.clear();
        definitions.resize(probe.variables as usize, 0);
        self.push(Frame {
            method: probe.method,
            definitions,
            statement: None,
            awaiting: None,
            ticket: None,
            parent,
            visit: Visit::default(),
            is_silent: probe.kind == Kind::Lambda
                && self.lane.stack.last().is_some_and(|top| top.method == probe.method),
        })
    }

    fn resume(&mut self, ticket: u32, has_just_entered: bool) -> Result<()> {
        if let Some(frame) = self.suspended.remove(&ticket) {
            let mut line = vec![frame];
            while let Some(parent) = line[line.len() - 1].parent
                && self.suspended.get(&parent).is_some_and(|frame| frame.awaiting.is_some())
            {
                line.extend(self.suspended.remove(&parent));
            }
            line.into_iter().rev().try_for_each(|frame| self.push(frame))?;
        } else if let Some(place) = self.lane.stack.iter().rposition(|frame| frame.ticket == Some(ticket)) {
            self.unwind_to(place + 1)?;
        } else if let Some(top) = self.lane.stack.last_mut().filter(|_| has_just_entered) {
            top.ticket = Some(ticket);
        }
        self.lane
            .stack
            .last_mut()
            .filter(|top| top.ticket == Some(ticket))
            .into_iter()
            .for_each(|top| top.awaiting = None);
        Ok(())
    }

    fn push(&mut self, mut frame: Frame) -> Result<()> {
        while self.lane.stack.last().is_some_and(|top| top.awaiting.is_some() && top.ticket != frame.parent) {
            self.suspend()?;
        }
        if !self.is_tracing {
            self.current().runs.insert(frame.method);
        }
        let activity = self.current_index();
        frame.visit = match self.lane.caller() {
            Some((_, outer)) if frame.is_silent => outer.continued(&self.lane.piles),
            caller => self.memory.enter(frame.method, caller, activity, &mut self.lane.piles),
        };
        self.lane.stack.push(frame);
        self.show()
    }

    /// Opens in the trace the frames that began outside it.
    fn show(&mut self) -> Result<()> {
        while self.is_tracing
            && let Some(frame) = self.lane.stack.get(self.lane.shown)
        {
            if !frame.is_silent {
                self.seat.traces.push(Event::Call(frame.method))?;
            }
            self.seat.called.grow_and_insert(frame.method.index());
            self.lane.shown += 1;
        }
        Ok(())
    }

    fn pop(&mut self) -> Result<Option<Frame>> {
        let frame = self.lane.stack.pop().inspect(|frame| Memory::leave(frame.visit, &mut self.lane.piles));
        if self.lane.shown > self.lane.stack.len() {
            self.lane.shown -= 1;
            if frame.as_ref().is_some_and(|frame| !frame.is_silent) {
                self.seat.traces.push(Event::Return)?;
            }
        }
        Ok(frame)
    }

    /// Returns the ticket of the frame that awaits the suspended one.
    fn suspend(&mut self) -> Result<Option<u32>> {
        let Some(frame) = self.pop()? else { return Ok(None) };
        let parent = frame.parent;
        self.suspended.extend(frame.ticket.map(|ticket| (ticket, frame)));
        Ok(parent)
    }

    fn unwind_to(&mut self, depth: usize) -> Result<()> {
        (depth..self.lane.stack.len()).try_for_each(|_| self.suspend().map(drop))
    }

    /// Brings the method's latest frame to the top, and tells whether it has one.
    fn raise(&mut self, method: MethodId) -> Result<bool> {
        let place = self.lane.stack.iter().rposition(|frame| frame.method == method);
        place.map_or(Ok(false), |place| self.unwind_to(place + 1).map(|()| true))
    }
}

fn access(accesses: &[Access], definitions: &mut [u32], mut covered: Option<&mut FixedBitSet>) {
    for access in accesses {
        let chain = match access {
            Access::Define { variable, line } => {
                definitions.get_mut(*variable as usize).into_iter().for_each(|last| *last = *line);
                None
            }
            Access::Use { variable, chains } => {
                let last = definitions.get(*variable as usize);
                chains.iter().find(|(line, _)| Some(line) == last).map(|found| found.1)
            }
            Access::Cover(chain) => Some(*chain),
        };
        if let Some((chain, covered)) = chain.zip(covered.as_deref_mut()) {
            covered.grow_and_insert(chain.index());
        }
    }
}
