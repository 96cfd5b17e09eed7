//! An id, the ranked list, and the command line that reproduces the screen, to copy or to save.

use std::io::{self, Write};
use std::path::Path;

use super::Effect;
use crate::choice::Choice;
use crate::ids::{MethodId, TestId};
use crate::json::write_report;
use crate::page::{Subject, say};
use crate::question::Question;
use crate::report::{csv, json};
use crate::text::{counted, is_unprintable, printable, quoted};
use crate::tui::commands::View;
use crate::tui::state::{App, MethodRow, Pane};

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
    fn ranked_ids(&self) -> String {
        self.answer.ranking.order().map(|test| format!("{}\n", printable(self.suite.test_id(test)))).collect()
    }

    /// It has only the flags whose values are not the defaults, and short names where they are enough.
    pub fn command_line(&self) -> String {
        let (suite, question, plain) = (&self.suite, &self.question, Question::default());
        let method = |id: MethodId| {
            Some(suite.method_name(id))
                .filter(|name| suite.find_method(name).is_ok_and(|found| found == id))
                .unwrap_or(suite.method_id(id))
        };
        let test = |id: TestId| {
            Some(suite.test_name(id))
                .filter(|name| suite.find_test(name).is_ok_and(|found| found == id))
                .unwrap_or(suite.test_id(id))
        };
        let (ordering, view) =
            (question.ordering, if self.explained_test().is_some() { View::Why } else { self.view });
        let shown_test = self
            .explained_test()
            .or_else(|| self.chosen_test().filter(|_| matches!(view, View::Impact | View::Matrix)));
        let mut flags = vec![("-d", self.origin.argument())];
        flags.extend(question.changed_methods().into_iter().map(|id| ("-c", method(id).to_owned())));
        let settings = [
            ("--select", question.select.key().to_owned(), question.select != plain.select),
            ("--scope", question.scope.key().to_owned(), question.scope != plain.scope),
            ("--strategy", ordering.strategy.key().to_owned(), ordering.strategy != plain.ordering.strategy),
            ("--phi1", ordering.phi1.to_string(), ordering.phi1 != plain.ordering.phi1),
            ("--seed", ordering.seed.to_string(), ordering.seed != plain.ordering.seed),
            ("--faults", question.faults.key().to_owned(), question.faults != plain.faults),
            ("--view", view.key().to_owned(), view != View::default()),
            ("--step", self.player.done.to_string(), view == View::Ranking && self.player.done > 0),
        ];
        flags.extend(settings.into_iter().filter(|setting| setting.2).map(|(flag, value, _)| (flag, value)));
        flags.extend(question.pins.iter().map(|&id| ("--pin", test(id).to_owned())));
        flags.extend(question.exclusions.iter().map(|&id| ("--exclude", test(id).to_owned())));
        flags.extend(
            question
                .past_faults
                .iter()
                .map(|(&id, count)| ("--past-faults", format!("{}={count}", method(id)))),
        );
        flags.extend(
            question.fan_in.iter().map(|(&id, count)| ("--fan-in", format!("{}={count}", method(id)))),
        );
        flags.extend(
            shown_test
                .filter(|&id| view == View::Why || self.test_rows.first() != Some(&id))
                .map(|id| ("--test", test(id).to_owned())),
        );
        flags.extend(self.versus.filter(|_| view == View::Why).map(|id| ("--versus", test(id).to_owned())));
        // A value that starts with a dash must be joined to its flag.
        let flags = flags.iter().map(|(flag, value)| {
            format!(" {flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
        });
        let switches = [(ordering.rescale, " --rescale"), (ordering.reset, " --reset")]
            .into_iter()
            .filter(|switch| switch.0);
        "whytest".to_owned()
            + &flags.collect::<String>()
            + &switches.map(|switch| switch.1).collect::<String>()
    }

    pub(super) fn copy(&mut self) -> Option<Effect> {
        let text = match (self.subject(), self.method_row()) {
            (Some(Subject::Rule(rule)), _) => {
                self.teller().with_whole_ids().symbols(self.suite.grammar.body(rule), usize::MAX).plain()
            }
            (Some(Subject::Method(method)), _) => self.suite.method_id(method).to_owned(),
            (Some(Subject::Test(test)), _) => self.suite.test_id(test).to_owned(),
            (Some(Subject::Chain(chain)), _) => self.suite.chain_id(chain).to_owned(),
            (None, Some(MethodRow::File(file))) if self.focus == Pane::Methods => {
                self.methods.files[file].0.clone()
            }
            (None, _) => {
                self.notify("There is nothing under the cursor to copy.");
                return None;
            }
        };
        self.notify(say!["Copied ", text.as_str()]);
        Some(Effect::Copy(text))
    }

    pub(super) fn copy_command_line(&mut self) -> Effect {
        let line = self.command_line();
        self.notify(say!["Copied: ", line.as_str()]);
        Effect::Copy(line)
    }

    pub(super) fn copy_list(&mut self) -> Effect {
        self.notify(format!("Copied {}, one id to a line.", counted(self.answer.steps().len(), "test")));
        Effect::Copy(self.ranked_ids())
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
        let (mut bytes, teller) = (Vec::new(), self.teller());
        let mut what = counted(self.answer.steps().len(), "ranked test");
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => csv::rank(&mut bytes, teller)?,
            Some("json") => write_report(&mut bytes, &json::rank(teller))?,
            Some("md") => bytes = teller.ranking_page().markdown().into(),
            Some("sh") => (bytes, what) = ((self.command_line() + "\n").into(), "the command line".into()),
            _ => bytes = self.ranked_ids().into(),
        }
        std::fs::File::create_new(path)?.write_all(&bytes).map(|()| what)
    }
}
