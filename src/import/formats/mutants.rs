//! What the reports of mutation tools have in common.

use super::count_if_any;
use crate::import::reports::{MethodRef, PointRef, Reports, TestRef};
use crate::store::Problem;
use crate::util::text::counted;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MutantStatus {
    Killed,
    Survived,
    NotCovered,
    /// It hung or crashed the run, so that not all its killers are known.
    Aborted,
    /// It did not compile, or was never tried: it is no fault.
    Invalid,
}

pub(super) struct Mutant {
    /// Identifies the mutant in every report of the same program.
    pub key: String,
    pub id: String,
    pub status: MutantStatus,
    pub method: Option<MethodRef>,
    pub point: PointRef,
    pub killers: Vec<TestRef>,
    /// Other tests that run it.
    pub covered_by: Vec<TestRef>,
    pub lists_all_killers: bool,
}

#[derive(Default)]
pub(super) struct Mutants {
    statuses: Vec<MutantStatus>,
    kills: usize,
}

impl Mutants {
    pub fn add(&mut self, mutant: Mutant, reports: &mut Reports) -> Result<(), Problem> {
        self.statuses.push(mutant.status);
        if mutant.status == MutantStatus::Invalid {
            return Ok(());
        }
        self.kills += mutant.killers.len();
        for &test in &mutant.covered_by {
            reports.tests[test].reaches.push(mutant.point);
        }
        let (input, known) = (reports.input(), reports.faults.len());
        let place = reports.fault(&mutant.key, &mutant.id)?;
        let fault = &mut reports.faults[place];
        (fault.method, fault.point) = (mutant.method, Some(mutant.point));
        if mutant.lists_all_killers {
            fault.first_killer_in = None;
        } else if place == known && mutant.status == MutantStatus::Killed {
            fault.first_killer_in = Some(input);
        }
        fault.detected_by.extend(mutant.killers);
        Ok(())
    }

    pub fn contents(&self, tests: usize) -> Vec<String> {
        let count = |status| self.statuses.iter().filter(|&&own| own == status).count();
        let statuses = [
            (MutantStatus::Killed, "killed"),
            (MutantStatus::Survived, "survived"),
            (MutantStatus::NotCovered, "not covered"),
            (MutantStatus::Aborted, "timed out or crashed"),
            (MutantStatus::Invalid, "invalid and left out"),
        ];
        let statuses: Vec<_> =
            statuses.into_iter().filter_map(|(status, words)| count_if_any(count(status), words)).collect();
        let statuses =
            if statuses.is_empty() { String::new() } else { format!(" ({})", statuses.join(", ")) };
        vec![
            counted(tests, "test"),
            counted(self.statuses.len(), "mutant") + &statuses,
            counted(self.kills, "kill"),
        ]
    }
}
