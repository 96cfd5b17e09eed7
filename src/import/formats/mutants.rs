//! What the reports of mutation tools have in common.

use super::some;
use crate::import::facts::{Facts, MethodRef, SpotRef, TestRef};
use crate::store::Problem;
use crate::util::text::counted;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Killed,
    Survived,
    NotCovered,
    /// It hung or crashed the run, so that not all its killers are known.
    Aborted,
    /// It did not compile, or was never tried: it is no fault.
    Invalid,
}

pub(super) struct Mutant {
    /// The same in every report of the same program.
    pub key: String,
    pub id: String,
    pub fate: Fate,
    pub method: Option<MethodRef>,
    pub spot: SpotRef,
    pub killers: Vec<TestRef>,
    /// Other tests that run it.
    pub covered_by: Vec<TestRef>,
    pub lists_all_killers: bool,
}

#[derive(Default)]
pub(super) struct Mutants {
    fates: Vec<Fate>,
    kills: usize,
}

impl Mutants {
    pub fn add(&mut self, mutant: Mutant, facts: &mut Facts) -> Result<(), Problem> {
        self.fates.push(mutant.fate);
        if mutant.fate == Fate::Invalid {
            return Ok(());
        }
        self.kills += mutant.killers.len();
        for &test in &mutant.covered_by {
            facts.tests[test].reaches.push(mutant.spot);
        }
        let (input, known) = (facts.input(), facts.faults.len());
        let place = facts.fault(&mutant.key, &mutant.id)?;
        let fault = &mut facts.faults[place];
        (fault.method, fault.spot) = (mutant.method, Some(mutant.spot));
        if mutant.lists_all_killers {
            fault.first_killer_in = None;
        } else if place == known && mutant.fate == Fate::Killed {
            fault.first_killer_in = Some(input);
        }
        fault.detected_by.extend(mutant.killers);
        Ok(())
    }

    pub fn gave(&self, tests: usize) -> Vec<String> {
        let count = |fate| self.fates.iter().filter(|&&own| own == fate).count();
        let fates = [
            (Fate::Killed, "killed"),
            (Fate::Survived, "survived"),
            (Fate::NotCovered, "not covered"),
            (Fate::Aborted, "timed out or crashed"),
            (Fate::Invalid, "invalid and left out"),
        ];
        let fates: Vec<_> = fates.into_iter().filter_map(|(fate, words)| some(count(fate), words)).collect();
        let fates = if fates.is_empty() { String::new() } else { format!(" ({})", fates.join(", ")) };
        vec![
            counted(tests, "test"),
            counted(self.fates.len(), "mutant") + &fates,
            counted(self.kills, "kill"),
        ]
    }
}
