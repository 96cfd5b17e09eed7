//! Copies or saves an id, the ranked list, or the command line that reproduces the screen.

use std::io::{self, Write};
use std::path::Path;

use super::Effect;
use crate::analysis::rank::Strategy;
use crate::page::{CardSubject, phrase_of};
use crate::report::{csv, json};
use crate::tui::commands::View;
use crate::tui::state::{App, MethodRow, Pane};
use crate::util::choice::Choice;
use crate::util::ids::{MethodId, TestId};
use crate::util::json::write_report;
use crate::util::text::{counted, is_unprintable, quoted};
use crate::workspace::Settings;

/// One word for a POSIX shell. Pasted control characters would act as keys, so they are spelled out.
fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "_-+./:=,@".contains(c)) && !word.is_empty() {
        return word.to_owned();
    }
    let letter = |c: char| match c {
        '\'' => r"'\''".to_owned(),
        _ if is_unprintable(c) => {
            format!("'$'{}''", c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
        }
        _ => c.to_string(),
    };
    format!("'{}'", word.chars().map(letter).collect::<String>())
}

impl App {
    /// A test's short name if that identifies it, and otherwise its id.
    fn test_argument(&self, id: TestId) -> String {
        let name = self.suite.test_name(id);
        let is_unique = self.suite.find_test(name).is_ok_and(|found| found == id);
        if is_unique { name } else { self.suite.test_id(id) }.to_owned()
    }

    /// The arguments that ask the question, each a flag with any value. Settings that need none are left out.
    pub(super) fn question_flags(&self) -> Vec<(&'static str, Option<String>)> {
        let (suite, question) = (&self.suite, &self.question);
        let settings = self.root.as_deref().and_then(|root| Settings::load(root).ok());
        let (ordering, plain) = (question.ordering, settings.unwrap_or_default().question());
        // Checking that a short name is unique takes a search, so large changes use full ids.
        let uses_short_names = question.changes.len().saturating_mul(suite.methods.len()) < 20_000;
        let method = |id: MethodId| {
            let name = suite.method_name(id);
            let is_unique = uses_short_names && suite.find_method(name).is_ok_and(|found| found == id);
            if is_unique { name } else { suite.method_id(id) }
        };
        let mut flags: Vec<_> = self.origin.arguments().into_iter().map(|data| ("-d", data)).collect();
        let named_by = question.edits.as_ref().and_then(|edits| edits.named_by.clone());
        flags.extend(named_by.filter(|(flag, _)| *flag != "-c"));
        let files = Vec::from_iter(question.edits.iter().flat_map(|edits| edits.named_files()));
        flags.extend(files.iter().map(|&path| ("-c", path.to_owned())));
        let mut marks = question.own_marks();
        marks.retain(|&id| !suite.methods[id].file.as_deref().is_some_and(|path| files.contains(&path)));
        flags.extend(marks.into_iter().map(|id| ("-c", method(id).to_owned())));
        // Left to themselves, these flags would ask for `dynamic`.
        let sets_priority = ordering.phi1 != plain.ordering.phi1
            || ordering.rescale
            || ordering.reset
            || !question.past_faults.is_empty()
            || !question.fan_in.is_empty();
        let names_strategy = ordering.strategy != plain.ordering.strategy
            || (sets_priority && ordering.strategy == Strategy::Timed);
        let settings = [
            ("--select", question.select.key().to_owned(), question.select != plain.select),
            ("--scope", question.scope.key().to_owned(), question.scope != plain.scope),
            ("--strategy", ordering.strategy.key().to_owned(), names_strategy),
            ("--phi1", ordering.phi1.to_string(), ordering.phi1 != plain.ordering.phi1),
            ("--seed", ordering.seed.to_string(), ordering.seed != plain.ordering.seed),
            ("--faults", question.faults.key().to_owned(), question.faults != plain.faults),
        ];
        flags.extend(settings.into_iter().filter(|setting| setting.2).map(|(flag, value, _)| (flag, value)));
        flags.extend(question.pins.iter().map(|&id| ("--pin", self.test_argument(id))));
        flags.extend(question.exclusions.iter().map(|&id| ("--exclude", self.test_argument(id))));
        for (flag, edits) in [("--past-faults", &question.past_faults), ("--fan-in", &question.fan_in)] {
            flags.extend(edits.iter().map(|(&id, count)| (flag, format!("{}={count}", method(id)))));
        }
        let adds_to_edits =
            self.follows_edits() && question.edits.is_some() && !question.own_marks().is_empty();
        let switches =
            [(adds_to_edits, "--with-edits"), (ordering.rescale, "--rescale"), (ordering.reset, "--reset")];
        let switches = switches.into_iter().filter(|switch| switch.0).map(|switch| (switch.1, None));
        flags.into_iter().map(|(flag, value)| (flag, Some(value))).chain(switches).collect()
    }

    pub fn command_line(&self) -> String {
        let view = if self.explained_test().is_some() { View::Why } else { self.view };
        let shown_test = match view {
            View::Impact | View::Matrix => self.chosen_test().filter(|id| self.test_rows.first() != Some(id)),
            _ => self.explained_test(),
        };
        let versus = if view == View::Why { self.versus } else { None };
        let place = [
            ("--view", (view != View::default()).then(|| view.key().to_owned())),
            ("--step", (view == View::Ranking && self.player.done > 0).then(|| self.player.done.to_string())),
            ("--test", shown_test.map(|id| self.test_argument(id))),
            ("--versus", versus.map(|id| self.test_argument(id))),
        ];
        let flags =
            self.question_flags().into_iter().chain(place.into_iter().filter(|flag| flag.1.is_some()));
        // A value that starts with a dash must be joined to its flag.
        let flags = flags.map(|(flag, value)| match value {
            Some(value) => {
                format!(" {flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(&value))
            }
            None => format!(" {flag}"),
        });
        "whytest".to_owned() + &flags.collect::<String>()
    }

    pub(super) fn copy(&mut self) -> Option<Effect> {
        let text = match (self.subject(), self.method_row()) {
            (Some(CardSubject::Rule(rule)), _) => {
                self.explainer().with_whole_ids().symbols(self.suite.grammar.body(rule), usize::MAX).plain()
            }
            (Some(CardSubject::Method(method)), _) => self.suite.method_id(method).to_owned(),
            (Some(CardSubject::Test(test)), _) => self.suite.test_id(test).to_owned(),
            (Some(CardSubject::Chain(chain)), _) => self.suite.chain_id(chain).to_owned(),
            (Some(CardSubject::Fault(fault)), _) => self.suite.faults[fault].id.clone(),
            (None, Some(MethodRow::File(file))) if self.focus == Pane::Methods => {
                self.methods.files[file].0.clone()
            }
            (None, _) => {
                self.notify("There is nothing under the cursor to copy.");
                return None;
            }
        };
        self.notify(phrase_of!["Copied ", text.as_str()]);
        Some(Effect::Copy(text))
    }

    pub(super) fn copy_command_line(&mut self) -> Effect {
        let line = self.command_line();
        self.notify(phrase_of!["Copied: ", line.as_str()]);
        Effect::Copy(line)
    }

    pub(super) fn copy_list(&mut self) -> Effect {
        self.notify(format!("Copied {}, one id to a line.", counted(self.answer.steps().len(), "test")));
        Effect::Copy(self.explainer().runner_lines())
    }

    pub(super) fn save(&mut self, name: &str) {
        let path = name
            .strip_prefix("~/")
            .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
            .unwrap_or_else(|| name.into());
        let notice = match self.write_new(&path) {
            Ok(what) => format!("Saved {what} to {name}."),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                format!("{} exists and was left as it is. Choose another name.", quoted(name))
            }
            Err(error) => format!("{} cannot be written: {error}", quoted(name)),
        };
        self.notify(notice);
    }

    /// The extension chooses the format. Returns what was written.
    fn write_new(&self, path: &Path) -> io::Result<String> {
        let (mut bytes, explainer) = (Vec::new(), self.explainer());
        let mut what = counted(self.answer.steps().len(), "ranked test");
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => csv::rank(&mut bytes, explainer)?,
            Some("json") => write_report(&mut bytes, &json::rank(explainer))?,
            Some("md") => bytes = explainer.ranking_page().markdown().into(),
            Some("sh") => (bytes, what) = ((self.command_line() + "\n").into(), "the command line".into()),
            _ => bytes = explainer.runner_lines().into(),
        }
        std::fs::File::create_new(path)?.write_all(&bytes).map(|()| what)
    }
}
