//! How far the edits reach: how few of a method's tests, which lines none, and which edit nearly all.

use super::Explainer;
use crate::analysis::select::Reason;
use crate::model::edit::{EditReason, Edits, Relation};
use crate::page::{Phrase, phrase_of};
use crate::util::ids::{Id, TestId};
use crate::util::text::{agree, counted, thousands};

/// In a smaller suite, it is no news that an edit selects most tests.
const FEWEST_TESTS: usize = 20;

impl Explainer<'_> {
    /// `44 tests run the method, and 9 reach your edit.`
    pub fn reach_sentence(self) -> Option<String> {
        let (edits, impact) = (self.edits().filter(|edits| !edits.reaching.is_empty())?, &self.answer.impact);
        let own = edits.list.iter().zip(&edits.tests);
        let own = Vec::from_iter(
            own.filter(|(edit, _)| edit.method.is_some_and(|method| impact.is_changed(method))),
        );
        let reaches = |test: &&TestId| own.iter().any(|(_, tests)| tests.contains(test.index()));
        let (running, reaching) = (impact.tests.len(), impact.tests.iter().filter(reaches).count());
        (reaching < running && self.answer.question.own_marks().is_empty()).then(|| {
            format!(
                "{} {} {}, and {} {} your {}.",
                counted(running, "test"),
                agree(running, "runs", "run"),
                agree(impact.changed.len(), "the method", "the methods"),
                if reaching == 0 { "none".to_owned() } else { thousands(reaching) },
                if reaching <= 1 { "reaches" } else { "reach" },
                agree(own.len(), "edit", "edits"),
            )
        })
    }

    pub fn unreached_lines_warning(self) -> Option<Phrase> {
        let edits = self.edits()?.list.iter();
        let lines = edits.flat_map(|edit| edit.unreached.iter().map(|line| format!("{}:{line}", edit.place)));
        let lines = Vec::from_iter(lines.map(Phrase::from));
        let edit = agree(lines.len(), "edit", "edits");
        (!lines.is_empty()).then(|| {
            let places = Phrase::list(lines.into_iter(), 3);
            phrase_of![format!("No test reaches the {edit} at "), places, ": a fault there would go unseen."]
        })
    }

    /// Which edit selects most of the suite, if one does, and why.
    pub fn widest_edit_sentence(self) -> Option<Phrase> {
        let (edits, all) = (self.edits()?, self.suite.tests.len());
        let counts = edits.tests.iter().map(|tests| tests.count_ones(..)).enumerate();
        let (index, count) = counts.rev().max_by_key(|&(_, count)| count)?;
        if all < FEWEST_TESTS || 2 * count <= all {
            return None;
        }
        let edit = &edits.list[index];
        let usual = self.usual_reason(edits, index)?;
        let is_by_name = matches!(
            usual,
            Reason::Calls(_)
                | Reason::Edit(EditReason { relation: Relation::Runs(_) | Relation::ReadsName(..), .. })
        );
        let why = match &edit.why_wide {
            Some(why) if !is_by_name => phrase_of!["no name shows all that it affects, as ", why.as_str()],
            _ => phrase_of!["a typical one ", self.reason(usual)],
        };
        let share = if count == all { "all".to_owned() } else { format!("{} of", thousands(count)) };
        Some(phrase_of![
            self.edited(edit),
            format!(" alone selects {share} {}: ", counted(all, "test")),
            why,
            "."
        ])
    }

    /// The reason that most of an edit's tests have.
    fn usual_reason(self, edits: &Edits, index: usize) -> Option<Reason> {
        let reason_of = |test: usize| {
            let own = edits.reasons[test].iter().find(|reason| reason.edit == index);
            own.copied().map(Reason::Edit).or(edits.list[index].method.map(Reason::Calls))
        };
        let sample = Vec::from_iter(
            edits.tests[index].ones().step_by(1 + self.suite.tests.len() / 200).filter_map(reason_of),
        );
        sample.iter().copied().max_by_key(|reason| sample.iter().filter(|other| *other == reason).count())
    }
}
