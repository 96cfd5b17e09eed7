//! The joined tests' traces, while they are still in the spool.

use std::cell::RefCell;
use std::io;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::spool::{Spool, unpacked};
use crate::grammar::{Event, Grammar, GrammarBuilder, GrammarError};
use crate::store::{Problem, Traces};
use crate::util::ids::{Id, MethodId, TestId};

#[derive(Default)]
pub(super) struct Trace {
    pub runs: Vec<Range<u64>>,
    /// What each name that fits several methods stands for in this test.
    pub meanings: FxHashMap<MethodId, MethodId>,
}

/// Traces in a temporary file. A call there holds a raw name's index, which `methods` maps to a method.
pub(crate) struct Spooled {
    pub(super) spool: RefCell<Spool<4>>,
    pub(super) methods: Vec<Option<MethodId>>,
    pub(super) tests: Vec<Trace>,
}

impl Traces for Spooled {
    fn replay(&self, test: TestId, visit: &mut dyn FnMut(Event) -> io::Result<()>) -> io::Result<()> {
        let Trace { runs, meanings } = &self.tests[test];
        for run in runs {
            for record in self.spool.borrow_mut().read(run.clone())? {
                visit(match unpacked(record?) {
                    Event::Call(name) => Event::Call(self.methods[name].unwrap_or_else(|| meanings[&name])),
                    other => other,
                })?;
            }
        }
        Ok(())
    }
}

impl Spooled {
    pub(super) fn compressed(&self) -> Result<Grammar, Problem> {
        let mut builder = GrammarBuilder::default();
        for test in TestId::all(self.tests.len()) {
            self.replay(test, &mut |event| builder.push(event).map_err(io::Error::other))
                .map_err(too_large)?;
            builder.skip_test();
        }
        builder.finish().map_err(too_large)
    }

    /// A grammar that tells only which tests have a trace.
    pub(super) fn outline(&self) -> Result<Grammar, GrammarError> {
        let mut builder = GrammarBuilder::default();
        for trace in &self.tests {
            if trace.runs.is_empty() { builder.skip_test() } else { builder.end_test() }
        }
        builder.finish()
    }
}

pub(super) fn too_large(error: impl ToString) -> Problem {
    Problem::new(error.to_string(), "Import a part of the traces.")
}
