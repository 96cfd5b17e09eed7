//! The command line. It computes nothing: it asks one question and presents the answer.

mod args;
mod dot;
mod output;
mod question;
mod reports;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, QuestionArgs};
use self::output::{Format, write_page};
use crate::answer::ask;
use crate::dataset::{self, DEMOS};
use crate::explain::Teller;
use crate::json::write_report;
use crate::origin::Origin;
use crate::page::{Charset, Page};
use crate::question::Question;
use crate::text::{printable, quoted};
use crate::tui::{self, Start};

const BAD_INPUT: u8 = 2;
const NO_DATA: &str = "This is the demo. To explore your own data: whytest FILE.json";

/// Runs the `whytest` program with the arguments of this process.
pub fn main() -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match run(Cli::parse()) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            tell("error", &format!("{error:#}"));
            ExitCode::from(BAD_INPUT)
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Unlike `eprintln!`, this bears a closed standard error.
fn tell(kind: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n"));
}

fn run(cli: Cli) -> Result<()> {
    let (origin, note) = find_data(&cli)?;
    let dataset::Dataset { suite, warnings } = origin.load()?;
    warnings.iter().for_each(|warning| tell("warning", warning));
    let mut question = Question::default();
    cli.question.apply(&suite, &mut question)?;
    question_after_command(&cli).apply(&suite, &mut question)?;
    let charset = cli.charset.unwrap_or_default();

    let explores = matches!(cli.command, None | Some(Command::Demo { .. }));
    if explores && io::stdout().is_terminal() && tui::has_keyboard() {
        let notice = note.map(str::to_owned).or_else(|| warnings.into_iter().next());
        return tui::explore(Start { suite, origin, question, charset, mouse: !cli.no_mouse, notice });
    }
    note.inspect(|note| tell("note", note));
    let mut out = BufWriter::new(io::stdout().lock());
    match cli.command {
        Some(Command::Export { .. }) => dataset::write(&suite, &mut out)?,
        command => present(&mut out, command, Teller::new(&suite, &ask(&suite, &question)), charset)?,
    }
    Ok(out.flush()?)
}

/// The origin, and a note if the demo stands in for one.
fn find_data(cli: &Cli) -> Result<(Origin, Option<&'static str>)> {
    if let Some(word) = cli.dataset.as_ref().filter(|path| !path.exists()).and_then(|path| path.to_str()) {
        let program = Cli::command();
        let mut commands = program.get_subcommands().map(clap::Command::get_name);
        if let Some(command) =
            commands.find(|command| strsim::osa_distance(command, word) <= command.len() / 3)
        {
            bail!("{} is neither a file nor a command.\n  Did you mean `whytest {command}`?", quoted(word));
        }
    }
    let origin = match (&cli.command, cli.dataset.as_ref().or(cli.data.as_ref())) {
        (Some(Command::Demo { name: Some(name), .. }), _) => Origin::demo(name)?,
        (_, Some(path)) => Origin::named(path)?,
        (Some(Command::Demo { .. }), None) => Origin::Demo(&DEMOS[0]),
        (None, None) => return Ok(Origin::nearest().map_or((Origin::Demo(&DEMOS[0]), Some(NO_DATA)), |found| (found, None))),
        (Some(_), None) => Origin::nearest().context(
            "no data is named, and there is no .whytest/ here or above.\n  Name a dataset with -d FILE.json, or try -d demo:toolz.",
        )?,
    };
    Ok((origin, None))
}

fn question_after_command(cli: &Cli) -> QuestionArgs {
    match &cli.command {
        Some(
            Command::Impact { question, .. }
            | Command::Select { question, .. }
            | Command::Rank { question, .. }
            | Command::Demo { question, .. },
        ) => question.clone(),
        Some(Command::Grammar { changed, .. }) => {
            QuestionArgs { changed: changed.clone(), ..QuestionArgs::default() }
        }
        Some(Command::Export { .. }) | None => QuestionArgs::default(),
    }
}

fn present(
    out: &mut dyn Write,
    command: Option<Command>,
    teller: Teller<'_>,
    charset: Charset,
) -> io::Result<()> {
    let mut page = Page::default();
    page.heading(teller.suite.name.as_str());
    match command {
        Some(Command::Impact { format: Format::Json, .. }) => {
            return write_report(out, &reports::impact(teller));
        }
        Some(Command::Select { format: Format::Json, .. }) => {
            return write_report(out, &reports::select(teller));
        }
        Some(Command::Rank { format: Format::Json, .. }) => return write_report(out, &reports::rank(teller)),
        Some(Command::Grammar { format: Format::Json, .. }) => {
            return write_report(out, &reports::grammar(teller));
        }
        Some(Command::Grammar { format: Format::Dot, .. }) => return dot::write(out, teller),
        Some(Command::Select { format: Format::Ids, .. } | Command::Rank { format: Format::Ids, .. }) => {
            teller.warnings().iter().for_each(|warning| tell("warning", &warning.plain()));
            let mut ids = teller.answer.ranking.order().map(|test| printable(teller.suite.test_id(test)));
            return ids.try_for_each(|id| writeln!(out, "{id}"));
        }
        Some(Command::Grammar { .. }) => page.append(teller.grammar_page()),
        Some(Command::Impact { .. }) => {
            page.text(teller.summary(false));
            page.append(teller.impact_page());
            if teller.has_change() && !teller.answer.selected().is_empty() {
                page.heading("Tests to run");
                page.append(teller.selection_page());
            }
        }
        Some(Command::Select { .. }) => {
            page.text(teller.summary(false));
            page.text(teller.selection_sentence());
            page.warnings(teller.warnings());
            page.append(teller.selection_page());
        }
        Some(Command::Rank { .. }) => {
            page.text(teller.summary(false));
            page.warnings(teller.warnings());
            page.append(teller.ranking_page());
        }
        Some(Command::Demo { .. } | Command::Export { .. }) | None => {
            page.text(teller.summary(false));
            page.heading("Impact");
            page.append(teller.impact_page());
            page.heading("Grammar");
            page.text(teller.grammar_sentence());
            page.append(teller.ranking_page());
        }
    }
    write_page(out, &page, charset)
}
