//! Starting and stopping a run of the selected tests.

use super::Effect;
use crate::tui::commands::View;
use crate::tui::state::{App, Job, Pane, RunLog, RunOutput};

impl App {
    pub(super) fn run_or_stop(&mut self) -> Option<Effect> {
        if let Some(run) = self.run.as_mut().filter(|run| !run.has_ended) {
            run.is_stopping = true;
            return Some(Effect::StopRun);
        } else if self.root.is_none() {
            self.notify(crate::tui::NOT_RUNNABLE);
            return None;
        }
        // A file that has just been saved may not have been noticed yet.
        if self.follows_edits() {
            self.run_now(Job::Scan(self.origin.clone()));
        }
        let flags = self
            .question_flags()
            .into_iter()
            .filter(|(flag, value)| *flag != "--diff" || value.as_deref() != Some("-"));
        let mut arguments: Vec<_> =
            flags.map(|(flag, value)| value.map_or(flag.into(), |value| format!("{flag}={value}"))).collect();
        if !self.question.has_change() && self.explainer().failed_or_unreached_tests() == 0 {
            // The screen shows the whole suite, so that is what runs.
            arguments.retain(|argument| !argument.starts_with("--select="));
            arguments.push("--select=all".into());
        }
        self.run = Some(RunLog::new(&self.suite));
        self.cursors.retain(|pane, _| !matches!(pane, Pane::Results | Pane::Output));
        self.show(View::Run);
        Some(Effect::Run(arguments))
    }

    pub fn receive_run_event(&mut self, event: RunOutput) {
        if let Some(run) = &mut self.run {
            run.add(event);
        }
    }
}
