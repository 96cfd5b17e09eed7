//! What each kind of probe does to the stack, and to the lines and chains that a test has reached.

use std::sync::Arc;

use anyhow::{Context, Result};
use fixedbitset::FixedBitSet;

use super::ProbeReplay;
use super::threads::OpenActivity;
use crate::grammar::Event;
use crate::model::suite::WorkKey;
use crate::runner::record::activity::Note;
use crate::runner::record::catalogue::{Probe, ProbeKind};
use crate::runner::record::reached::ANYWHERE;
use crate::runner::record::reaching_definitions::Access;
use crate::util::ids::{Id, MethodId};

/// An event from this number up is a coroutine id, which names one generator or coroutine. A lower one names
/// a probe.
const FIRST_COROUTINE: u32 = 1 << 31;

impl ProbeReplay {
    /// Replays a batch of one thread's events. If that is not the worker's own thread, the trace shows them
    /// as calls from where the worker's thread is.
    pub fn events(
        &mut self,
        probes: &[Arc<Probe>],
        thread: u32,
        events: impl Iterator<Item = u32>,
    ) -> Result<()> {
        self.change_thread(thread);
        for number in events {
            let has_just_entered = std::mem::take(&mut self.thread.has_just_entered);
            if number >= FIRST_COROUTINE {
                self.resume(number, has_just_entered)?;
            } else {
                self.probe(probes, number)?;
            }
        }
        if thread != self.worker.number {
            let traced_frames = &self.thread.stack[..std::mem::take(&mut self.thread.traced_frames)];
            for frame in traced_frames {
                if !frame.is_inline {
                    self.worker.traces.push(Event::Return)?;
                }
            }
        }
        Ok(())
    }

    /// Notes that a lambda or a comprehension has run. If the test has not called the method around it, the
    /// trace gets a call of that method.
    pub fn touch(&mut self, probe: &Probe) -> Result<()> {
        if !matches!(probe.kind, ProbeKind::Touch | ProbeKind::Chain) {
            return Ok(());
        }
        // These arrive late, when an import may be at another step.
        if self.thread.imports.last().is_none_or(|import| import.step == 0) {
            self.reach(probe.method, probe.line);
        }
        if !self.is_tracing {
            self.current().runs.insert(probe.method);
        } else {
            if !self.worker.called.contains(probe.method.index()) {
                self.worker.called.grow_and_insert(probe.method.index());
                self.worker.traces.push(Event::Call(probe.method))?;
                self.worker.traces.push(Event::Return)?;
            }
            apply_accesses(&probe.accesses, &mut [], Some(&mut self.worker.covered));
        }
        Ok(())
    }

    fn reach(&mut self, method: MethodId, line: u32) {
        let step = self.thread.imports.last().map_or(0, |import| import.step);
        self.current().reached.note(method, step, line);
    }

    fn step(&mut self, probe: &Probe) {
        if probe.line == 0 {
            self.imported.insert(probe.name.to_string());
        } else if let Some(import) = self.thread.imports.last_mut() {
            import.step = probe.line;
        }
        let import = self.activities.work(&WorkKey::import(&probe.name));
        self.activities.all[import]
            .steps
            .get_or_insert_default()
            .extend(Some(probe.line).filter(|&line| line > 0));
    }

    fn probe(&mut self, probes: &[Arc<Probe>], number: u32) -> Result<()> {
        let probe = probes.get(number as usize).context("a probe is out of range")?;
        match probe.kind {
            ProbeKind::Import => {
                let name = WorkKey::import(&probe.name);
                self.note(Note::RelyOn(name.clone()));
                let index = self.activities.work(&name);
                self.thread.imports.push(OpenActivity { index, depth: self.thread.stack.len(), step: 0 });
                self.update_tracing();
                return Ok(());
            }
            ProbeKind::Imported => {
                if let Some(import) = self.thread.imports.pop() {
                    self.unwind_to(import.depth)?;
                }
                self.update_tracing();
                return Ok(());
            }
            ProbeKind::Step => {
                self.step(probe);
                return Ok(());
            }
            ProbeKind::Idle => return Ok(()),
            ProbeKind::Touch | ProbeKind::Chain => return self.touch(probe),
            ProbeKind::EnterGenerated => {
                self.enter_generated(probe);
                return Ok(());
            }
            ProbeKind::ExitGenerated => {
                let depth = self.thread.stack.len();
                self.thread.generated.pop_if(|call| call.depth == depth);
                return Ok(());
            }
            ProbeKind::Lambda => self.enter(probe, None)?,
            ProbeKind::Exit => {
                if self.unwind_to_method(probe.method)?
                    && let Some(frame) = self.pop()?
                {
                    self.spare_buffers.push(frame.definitions);
                }
                return Ok(());
            }
            ProbeKind::Enter => {
                let top = self.thread.stack.last();
                let parent = top.filter(|top| {
                    top.awaiting.is_some_and(|awaited| probes[awaited as usize].name == probe.name)
                });
                let parent = parent.and_then(|parent| parent.coroutine);
                self.enter(probe, parent)?;
                self.thread.has_just_entered = true;
            }
            _ if self.unwind_to_method(probe.method)? => self.trace_open_frames()?,
            _ => self.enter(probe, None)?,
        }
        let top = self.thread.stack.len() - 1;
        // A call that goes on from another activity has passed lines that this one does not see.
        let is_own = self.thread.stack[top].activity == Some(self.current_index());
        self.reach(probe.method, if is_own { probe.line } else { ANYWHERE });
        let frame = &mut self.thread.stack[top];
        if probe.kind != ProbeKind::Branch {
            frame.call.line = probe.line;
        }
        frame.awaiting = (probe.kind == ProbeKind::Await).then_some(number);
        let mut covered = self.is_tracing.then_some(&mut self.worker.covered);
        if matches!(probe.kind, ProbeKind::Enter | ProbeKind::Statement | ProbeKind::Handler) {
            let previous = frame.statement.replace(number);
            // Reaching the next statement shows that the previous one raised nothing, and so made its assignments.
            if probe.kind == ProbeKind::Statement
                && let Some(ended) = previous
            {
                apply_accesses(
                    &probes[ended as usize].assignments,
                    &mut frame.definitions,
                    covered.as_deref_mut(),
                );
            }
        }
        apply_accesses(&probe.accesses, &mut frame.definitions, covered);
        if probe.kind == ProbeKind::Yield {
            // The frames that delegate to this one, as with `yield from`, are suspended with it.
            while self.suspend()?.is_some_and(|parent| {
                self.thread.stack.last().is_some_and(|top| top.coroutine == Some(parent))
            }) {}
        }
        Ok(())
    }
}

/// Notes the line of each definition, and covers the chain from the latest definition to each use.
fn apply_accesses(accesses: &[Access], definitions: &mut [u32], mut covered: Option<&mut FixedBitSet>) {
    for access in accesses {
        let chain = match access {
            Access::Define { variable, line } => {
                if let Some(last) = definitions.get_mut(*variable as usize) {
                    *last = *line;
                }
                None
            }
            Access::Use { variable, chains } => {
                let last = definitions.get(*variable as usize);
                chains.iter().find(|(line, _)| Some(line) == last).map(|&(_, chain)| chain)
            }
            Access::Cover(chain) => Some(*chain),
        };
        if let Some((chain, covered)) = chain.zip(covered.as_deref_mut()) {
            covered.grow_and_insert(chain.index());
        }
    }
}
