//! From flags to a question about one suite.

use anyhow::Result;

use super::args::QuestionArgs;
use crate::question::{Change, Question};
use crate::suite::Suite;

impl QuestionArgs {
    /// Adds to the question's lists, and replaces the settings that are given.
    pub fn apply(&self, suite: &Suite, question: &mut Question) -> Result<()> {
        for name in &self.changed {
            question.changes.push(Change::Method(suite.find_method(name)?));
        }
        for (names, tests) in [(&self.pin, &mut question.pins), (&self.exclude, &mut question.exclusions)] {
            for name in names {
                tests.push(suite.find_test(name)?);
            }
        }
        for (edits, values) in
            [(&self.past_faults, &mut question.past_faults), (&self.fan_in, &mut question.fan_in)]
        {
            for (name, value) in edits {
                values.insert(suite.find_method(name)?, *value);
            }
        }
        question.select = self.select.unwrap_or(question.select);
        question.scope = self.scope.unwrap_or(question.scope);
        question.faults = self.faults.unwrap_or(question.faults);
        let ordering = &mut question.ordering;
        ordering.strategy = self.strategy.unwrap_or(ordering.strategy);
        ordering.phi1 = self.phi1.unwrap_or(ordering.phi1);
        ordering.seed = self.seed.unwrap_or(ordering.seed);
        ordering.rescale |= self.rescale;
        ordering.reset |= self.reset;
        Ok(())
    }
}
