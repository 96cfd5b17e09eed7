//! The command line. It computes nothing: it asks one question and presents the answer.

mod args;
mod check;
mod flags;
mod history;
mod import;
mod manuals;
mod merge;
mod output;
mod own_order;
mod present;
mod progress;
mod question;
mod record;
mod run;
#[cfg(unix)]
mod seed;
mod store;
mod watch;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{ColorChoice, CommandFactory, FromArgMatches};

use self::args::{Cli, Command};
use self::flags::QuestionArgs;
use self::output::Format;
use crate::import::Imported;
use crate::model::suite::Suite;
use crate::runner::first_run;
use crate::store::exercise::Exercise;
use crate::store::{DEMOS, Dataset, Demo};
use crate::tui::{self, Headless, Place, Start, ViewName};
use crate::util::parallel::elsewhere;
use crate::util::text::{printable, quoted};
use crate::workspace::origin::Origin;

const BAD_INPUT: u8 = 2;
/// As shells report a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

/// Runs the `whytest` program with the arguments of this process.
pub fn main() -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    // Left to itself, clap colours a dumb terminal if `CI` is set.
    let colour = if crate::tui::wants_colour() { ColorChoice::Auto } else { ColorChoice::Never };
    let cli = Cli::from_arg_matches(&Cli::command().color(colour).get_matches());
    match run(cli.unwrap_or_else(|error| error.exit())) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            print_diagnostic("error", &format!("{error:#}"));
            ExitCode::from(BAD_INPUT)
        }
        outcome => outcome.unwrap_or(ExitCode::SUCCESS),
    }
}

/// Prints `kind: message` to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn print_diagnostic(kind: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    _ = writeln!(io::stderr(), "{kind}: {}", lines.join("\n"));
}

fn run(cli: Cli) -> Result<ExitCode> {
    match &cli.command {
        Some(Command::Record { source, output, command }) => {
            record::record(command, source, output.as_deref().or(store::one_place(&cli.data)?))
        }
        Some(Command::Run { flags, question }) => {
            let question = cli.question.clone().then(question.clone());
            run::run(store::one_place(&cli.data)?, flags, question, cli.charset.unwrap_or_default())
        }
        #[cfg(unix)]
        Some(Command::Seed(flags)) => seed::seed(
            store::open(store::find(&cli.named_data(), "seed")?, "seed")?,
            flags,
            &cli.question,
            cli.charset.unwrap_or_default(),
        ),
        #[cfg(not(unix))]
        Some(Command::Seed(_)) => bail!("seeding needs Linux or macOS.\n  On Windows, seed under WSL."),
        Some(Command::Check(flags)) => check::check(
            store::open(store::find(&cli.named_data(), "check")?, "check")?,
            flags,
            cli.charset.unwrap_or_default(),
        ),
        Some(Command::History(flags)) => {
            history::history(&cli.named_data(), flags, cli.charset.unwrap_or_default())
        }
        Some(Command::Import { inputs, output }) => {
            import::import(inputs, output, cli.charset.unwrap_or_default())
        }
        Some(Command::Merge { inputs, output }) => merge::merge(inputs, output),
        Some(Command::Completions { shell }) => manuals::completions(*shell),
        Some(Command::Man { output }) => manuals::man(output.as_deref()),
        Some(Command::Exercise { seed, no_solution, format }) => {
            let exercise = Exercise::new(seed.or(cli.question.seed).unwrap_or(0));
            let output = present::exercise(&exercise, !no_solution, *format);
            output.write(cli.charset.unwrap_or_default()).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Schema) => manuals::schema(),
        _ => answer(cli).map(|()| ExitCode::SUCCESS),
    }
}

/// The explorer that these arguments open, without a terminal.
///
/// # Errors
/// If the arguments or the data are bad.
pub fn headless(arguments: &[&str], width: u16, height: u16) -> Result<Headless> {
    let matches = Cli::command().try_get_matches_from(["whytest"].iter().chain(arguments))?;
    let cli = Cli::from_arg_matches(&matches)?;
    Ok(Headless::start(elsewhere(|| start(&cli))?.0, width, height))
}

fn answer(cli: Cli) -> Result<()> {
    let explores = matches!(
        cli.command,
        None | Some(Command::Demo { .. } | Command::Tour | Command::Sequitur { format: None, .. })
    );
    if explores && io::stdout().is_terminal() && tui::has_keyboard() {
        return tui::explore(elsewhere(|| start(&cli))?.0);
    }
    let (start, note) = start(&cli)?;
    if let Some(note) = &note {
        print_diagnostic("note", note);
    }
    present::present(cli.command.as_ref(), &start)
}

/// What the arguments ask about, and a note if the demo stands in for their data.
fn start(cli: &Cli) -> Result<(Start, Option<String>)> {
    let (origin, note) = find_data(cli)?;
    let charset = cli.charset.unwrap_or_default();
    let Imported { dataset: Dataset { mut suite, warnings }, summary, .. } = import::read(&origin, true)?;
    if let Some(Command::Export { .. }) = cli.command {
        let root = origin.root_of_any(&suite);
        crate::workspace::redaction::redact(&mut suite, root.as_deref());
    }
    if let (None, Some(summary)) = (&cli.command, summary) {
        output::write_page_to_stderr(&summary.page(&suite), charset)?;
    }
    for warning in &warnings {
        print_diagnostic("warning", warning);
    }
    let mut question = match cli.command {
        Some(Command::Export { .. } | Command::Health { .. }) => Default::default(),
        _ => asked(cli, &origin).question(&mut suite, &origin)?,
    };
    if let Some(Command::Score { order: Some(file), .. }) = &cli.command {
        question.own_order = own_order::read(&suite, file)?;
    }
    let is_strict = matches!(cli.command, Some(Command::Select { .. } | Command::Impact { .. }));
    let question = if is_strict { question.only_what_is_needed() } else { question };

    let find = |name: Option<&String>| name.map(|name| suite.find_test(name)).transpose();
    let before = &cli.place;
    let after = if let Some(Command::Demo { place, .. }) = &cli.command { place } else { before };
    let usual_view = if matches!(origin, Origin::Text(_)) { ViewName::Sequitur } else { ViewName::Impact };
    let place = Place {
        view: after.view.or(before.view).unwrap_or(usual_view),
        step: after.step.or(before.step).unwrap_or(0),
        test: find(after.test.as_ref().or(before.test.as_ref()))?,
        versus: find(after.versus.as_ref().or(before.versus.as_ref()))?,
        is_tour: matches!(cli.command, Some(Command::Tour)),
    };
    let notice = note.clone().or_else(|| warnings.into_iter().next());
    let baseline = baseline(cli, &origin, &suite)?;
    Ok((Start { suite, origin, question, baseline, charset, mouse: !cli.no_mouse, notice, place }, note))
}

fn baseline(cli: &Cli, origin: &Origin, suite: &Suite) -> Result<Option<(String, Suite)>> {
    let Some(path) = cli.baseline() else { return Ok(None) };
    let has_use = match cli.command {
        Some(Command::Rank { format, .. }) => {
            matches!(format, Format::Text | Format::Json | Format::Markdown)
        }
        None | Some(Command::Why { .. } | Command::Demo { .. }) => true,
        _ => false,
    };
    ensure!(
        has_use,
        "--baseline has no use here.\n  Give it to the explorer, to why, or to rank as text, JSON or Markdown."
    );
    let earlier = if path == Path::new("previous") {
        origin.previous_run(suite).context(
            "no previous run is kept.\n  There is one after `whytest run` has run on edited code. Or name a file: --baseline FILE",
        )?
    } else {
        let Dataset { suite, warnings } =
            import::read(&Origin::of(std::slice::from_ref(path))?, true)?.dataset;
        for warning in warnings.iter() {
            print_diagnostic("warning", warning);
        }
        suite
    };
    Ok(Some((path.display().to_string(), earlier)))
}

/// The origin, and a note if the demo stands in for one.
fn find_data(cli: &Cli) -> Result<(Origin, Option<String>)> {
    if let Some(word) = cli.dataset.as_ref().filter(|path| !path.exists()).and_then(|path| path.to_str()) {
        let program = Cli::command();
        let mut commands = program.get_subcommands().map(clap::Command::get_name);
        if let Some(command) =
            commands.find(|command| strsim::osa_distance(command, word) <= command.len() / 3)
        {
            bail!("{} is neither a file nor a command.\n  Did you mean `whytest {command}`?", quoted(word));
        }
    }
    let paths = cli.named_data();
    let named = if paths.is_empty() { None } else { Some(paths) };
    let origin = match (&cli.command, named) {
        (Some(Command::Demo { name: Some(name), .. }), _) => Origin::demo(name)?,
        (Some(Command::Sequitur { text, .. }), _) => Origin::Text(text.clone()),
        (Some(Command::Tour), Some(_)) => {
            bail!("the tour has its own data.\n  Leave out -d, or drop `tour` to explore yours.")
        }
        (_, Some(paths)) => Origin::of(&paths)?,
        (Some(Command::Tour), None) => Origin::demo("worked-example")?,
        (Some(Command::Demo { .. }), None) => Origin::Demo(&DEMOS[0]),
        (None, None) => match Origin::nearest() {
            Some(found) => found,
            None => {
                let note = format!("A demo. Yours: {}, or whytest FILE.json", first_run("."));
                return Ok((Origin::Demo(&DEMOS[0]), Some(note)));
            }
        },
        (Some(_), None) => Origin::nearest().with_context(|| {
            format!(
                "no data is named, and there is no .whytest/ here or above.\n  Record with `{}`, name a dataset or a report with -d FILE.json, or try -d demo:toolz.",
                first_run(".")
            )
        })?,
    };
    Ok((origin, None))
}

/// Whether a demo is opened as such, and not named as data.
fn is_demo(cli: &Cli, origin: &Origin) -> bool {
    matches!((&cli.command, origin), (None | Some(Command::Demo { .. }), Origin::Demo(_)))
        && cli.named_data().is_empty()
}

/// A demo opens with its example edit, unless a change is named.
fn asked(cli: &Cli, origin: &Origin) -> QuestionArgs {
    let mut asked = cli.question.clone().then(question_after_command(cli));
    let names_none = asked.changed.is_empty() && asked.since.is_none() && asked.diff.is_none();
    if let Origin::Demo(Demo { name, example: Some(_), .. }) = origin
        && names_none
        && is_demo(cli, origin)
    {
        asked.diff = Some(format!("demo:{name}").into());
    }
    asked
}

fn question_after_command(cli: &Cli) -> QuestionArgs {
    match &cli.command {
        Some(
            Command::Impact { question, .. }
            | Command::Select { question, .. }
            | Command::Rank { question, .. }
            | Command::Why { question, .. }
            | Command::Compare { question, .. }
            | Command::Matrix { question, .. }
            | Command::Demo { question, .. },
        ) => question.clone(),
        Some(Command::Score { tests, question, .. }) => {
            QuestionArgs { yours: tests.clone(), ..QuestionArgs::default() }.then(question.clone())
        }
        Some(Command::Grammar { changed, .. }) => {
            QuestionArgs { changed: changed.clone(), ..QuestionArgs::default() }
        }
        _ => QuestionArgs::default(),
    }
}
