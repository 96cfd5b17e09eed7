//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::output::Format;
use crate::choice::Choice;
use crate::page::Charset;
use crate::question::{Faults, Scope, Select};
use crate::rank::{Phi, Shard, Strategy};
use crate::tui::View;

/// I changed these methods: which tests must run, in what order, and why?
///
/// With no command, whytest opens the explorer. With no terminal, it prints a report of the same.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Examples:
  whytest tour                              learn it, with the real keys
  whytest run -- pytest                     run and record the tests in this folder
  whytest run                               after an edit, run only what it affects
  whytest                                   explore the edit, and why each test is selected
  whytest import coverage/ junit.xml -o suite.json
                                            use the reports of any language's tools
  whytest demo toolz                        explore a real project that is built in
  whytest suite.json -c Cart.total          explore a dataset, with one method changed
  whytest select -d suite.json -c cart.py:12
  whytest rank -d suite.json --phi1 0.8 --format json

Exit codes: 0 success, also when nothing is selected; 1 tests failed; 2 bad usage or input."
)]
pub(super) struct Cli {
    /// The dataset or report to explore, as for --data
    #[arg(value_name = "DATA")]
    pub dataset: Option<PathBuf>,
    // Apart from the first, so that a command may follow that.
    /// Further reports, to be joined with it
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    /// A recording's folder, a JSON dataset, - for standard input, or demo:NAME. Or a report or a folder of them, as for import; repeat for more [default: the nearest .whytest/]
    #[arg(short, long, global = true)]
    pub data: Vec<PathBuf>,
    /// Leave the mouse to the terminal, so that text can be selected
    #[arg(long, global = true, help_heading = "Screen")]
    pub no_mouse: bool,
    /// The characters for charts and lines [default: blocks]
    #[arg(long, global = true, env = "WHYTEST_CHARSET", help_heading = "Screen")]
    #[arg(value_parser = choice::<Charset>(), ignore_case = true)]
    pub charset: Option<Charset>,
    #[command(flatten)]
    pub question: QuestionArgs,
    #[command(flatten)]
    pub place: PlaceArgs,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args)]
pub(super) struct DataArgs {
    /// As for --data
    #[arg(value_name = "DATA")]
    files: Vec<PathBuf>,
}

impl Cli {
    /// Every file and folder that is named as data, with or without `-d`.
    pub fn named_data(&self) -> Vec<PathBuf> {
        let after = match &self.command {
            Some(
                Command::Impact { named, .. }
                | Command::Select { named, .. }
                | Command::Rank { named, .. }
                | Command::Why { named, .. }
                | Command::Compare { named, .. }
                | Command::Grammar { named, .. }
                | Command::Export { named, .. },
            ) => &named.files[..],
            _ => &[],
        };
        [self.dataset.as_slice(), &self.more, &self.data, after].concat()
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run the tests that your edits affect, the likeliest failure first, and update the recording
    #[command(after_help = "Examples:
  whytest run -- pytest       # the first time, it runs all and records
  whytest run
  whytest run --watch --fail-fast
  whytest run --budget 60s -- pytest -m 'not slow'

It exits with 1 if tests failed. A selected test that does not run stays selected.")]
    Run {
        #[command(flatten)]
        flags: RunArgs,
        #[command(flatten)]
        question: QuestionArgs,
    },
    /// Run pytest, and keep what each test calls and covers in .whytest/
    #[command(after_help = "Examples:
  whytest record -- pytest
  whytest record --source src/shop -- uv run pytest -n 4

It exits with 1 if tests failed, and keeps the recording.")]
    Record {
        /// A folder or file with the project's code; repeat for more [default: what the tests import from here]
        #[arg(long, value_name = "PATH")]
        source: Vec<PathBuf>,
        /// The folder for the recording [default: .whytest]
        #[arg(short, long, value_name = "OUT", conflicts_with = "data")]
        output: Option<PathBuf>,
        /// The command that runs pytest
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        command: Vec<String>,
    },
    /// Join other tools' coverage, traces, results and faults into one dataset
    #[command(after_help = "Each file is recognised by its content, and may be packed with gzip:
  coverage   LCOV, coverage.py JSON with contexts, JaCoCo XML, ba-dua XML, PIT's linecoverage.xml
  traces     Chrome Trace Event JSON; text such as `A B r r x`, a run to a line
  results    JUnit XML
  faults     PIT's mutations.xml, Stryker JSON, CSV of fault,test
  tables     CSV: a test-by-chain or test-by-fault matrix, test,chain pairs, or method,past faults;
             rows of numbers, where row N lists what test N covers
A file that names no test is one test, named after the file.

Examples:
  pytest --cov --cov-context=test --junitxml=junit.xml && coverage json --show-contexts
  whytest import coverage.json junit.xml -o suite.json
  whytest import per-test/ target/surefire-reports target/pit-reports -o suite.json
  whytest import .whytest faults.csv -o .whytest

To explore without saving: whytest FILE...")]
    Import {
        /// Reports, or folders of them. A dataset among them takes their faults, times and past faults
        #[arg(required = true, value_name = "FILE")]
        inputs: Vec<PathBuf>,
        /// A .json file for a dataset, or a folder for the compact form
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Join the recordings of several shards
    #[command(after_help = "Example:
  whytest merge shard-1 shard-2 -o .whytest")]
    Merge {
        /// Recordings of the same sources. Of a test that is in several, the last is kept
        #[arg(required = true, value_name = "DATA")]
        inputs: Vec<PathBuf>,
        /// A folder for the recording, or a .json file for a dataset
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Show the methods that a change can affect, and how it reaches each
    #[command(after_help = "Examples:
  whytest impact -d demo:worked-example -c H
  whytest impact -d demo:toolz -c itertoolz.py::getter --format json")]
    Impact {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// List the tests that must run, in order, each with its reason
    #[command(after_help = "Examples:
  whytest select -d demo:toolz -c getter
  whytest select -d demo:toolz -c getter --select impacted --format ids

In a recorded project, it selects for your edits, or for those of --since REF or --diff FILE.")]
    Select {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Ids, Format::Markdown]), ignore_case = true)]
        format: Format,
        /// List only one machine's share, such as 2/8
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Order the tests step by step, with each priority and the APFD
    #[command(after_help = "Examples:
  whytest rank -d demo:worked-example
  whytest rank -d demo:toolz --phi1 0.8 --reset --format json")]
    Rank {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Ids, Format::Csv, Format::Markdown]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Explain why a test is selected or skipped, why it has its place, and what would move it
    #[command(after_help = "Examples:
  whytest why t3 -d demo:worked-example -c H
  whytest why test_pluck -d demo:toolz --versus test_topk --format markdown")]
    Why {
        /// The test: its id, a unique ending of it, or its position in the ranking
        test: String,
        /// Also give the step and the term that put one of the two tests before the other
        #[arg(long, value_name = "OTHER")]
        versus: Option<String>,
        /// Print every row of every table
        #[arg(long)]
        full: bool,
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Markdown]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Set every strategy side by side, on the same tests and faults
    #[command(after_help = "Examples:
  whytest compare -d demo:toolz
  whytest compare -d demo:toolz -c getter --faults changed --format csv")]
    Compare {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Csv, Format::Markdown]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Print the SEQUITUR grammar of the traces, or its DAG for Graphviz
    #[command(after_help = "Examples:
  whytest grammar -d demo:three-traces
  whytest grammar -d demo:three-traces -c H --format dot | dot -Tsvg > dag.svg")]
    Grammar {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Dot]), ignore_case = true)]
        format: Format,
        /// Mark the rules that hold this method; repeat for more
        #[arg(short, long, value_name = "METHOD")]
        changed: Vec<String>,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Write the dataset as JSON, which --data reads back
    #[command(after_help = "Example:
  whytest export -d demo:worked-example > mine.json")]
    Export {
        /// A dataset has one format
        #[arg(long, value_parser = ["json"], ignore_case = true)]
        format: Option<String>,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Open the explorer on a built-in dataset
    #[command(after_help = "Examples:
  whytest demo
  whytest demo toolz -c getter")]
    Demo {
        /// worked-example (the default), three-traces or toolz
        #[arg(conflicts_with = "data")]
        name: Option<String>,
        #[command(flatten)]
        question: QuestionArgs,
    },
    /// Take a guided lesson inside the explorer
    #[command(after_help = "Example:
  whytest tour")]
    Tour,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct RunArgs {
    /// Stop at the first failure
    #[arg(short = 'x', long)]
    pub fail_fast: bool,
    /// Run only as many of the best tests as fit, such as 500ms, 60s or 5m
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub budget: Option<Duration>,
    /// Collect every file and keep pytest's order, for a suite that depends on it
    #[arg(long)]
    pub keep_order: bool,
    /// Run again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    /// Run everything, and report any failure that selection would have skipped
    #[arg(long)]
    pub audit: bool,
    /// Run only one machine's share, such as 2/8
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// How to write the result
    #[arg(long, default_value = "text", value_parser = formats(&[Format::JsonLines]), ignore_case = true)]
    pub format: Format,
    /// The command that runs pytest [default: that of whytest.toml, or the recorded one]
    #[arg(trailing_var_arg = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// Where the explorer opens.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "Screen")]
pub(super) struct PlaceArgs {
    /// The view to open on [default: edits if there are any, or else impact]
    #[arg(long, value_parser = choice::<View>(), ignore_case = true)]
    pub view: Option<View>,
    /// The step of the ranking to open on
    #[arg(long, value_name = "N")]
    pub step: Option<usize>,
    /// The test to open on
    #[arg(long)]
    pub test: Option<String>,
    /// The test that the Why view sets against it
    #[arg(long, value_name = "OTHER")]
    pub versus: Option<String>,
}

/// These may come before the command as well as after it.
#[derive(Args, Clone, Default)]
#[command(about = None, long_about = None, next_help_heading = "Question")]
pub(super) struct QuestionArgs {
    /// A changed method: its id, a unique ending such as Cart.total, or file:line; repeat for more
    #[arg(short, long, value_name = "METHOD")]
    pub changed: Vec<String>,
    /// Take the change from git: all that differs from this branch, tag or commit
    #[arg(long, value_name = "REF", conflicts_with = "diff")]
    pub since: Option<String>,
    /// Take the change from a patch, or from - for standard input
    #[arg(long, value_name = "FILE")]
    pub diff: Option<PathBuf>,
    /// Count the edits since the last run too, which -c, --since and --diff otherwise replace
    #[arg(long)]
    pub with_edits: bool,
    /// Which tests are candidates [default: changed]
    #[arg(long, value_parser = choice::<Select>(), ignore_case = true)]
    pub select: Option<Select>,
    /// Whose chains must be covered [default: impact]
    #[arg(long, value_parser = choice::<Scope>(), ignore_case = true)]
    pub scope: Option<Scope>,
    /// How tests are ordered [default: dynamic]
    #[arg(long, value_parser = choice::<Strategy>(), ignore_case = true)]
    pub strategy: Option<Strategy>,
    /// The share of coverage in a priority, from 0 to 1; risk has the rest [default: 0.5]
    #[arg(long, allow_negative_numbers = true)]
    pub phi1: Option<Phi>,
    /// Measure coverage against the best waiting test before each pick
    #[arg(long)]
    pub rescale: bool,
    /// Restore all chains when none is left, so that there is no tail
    #[arg(long)]
    pub reset: bool,
    /// The seed of the random strategy [default: 0]
    #[arg(long)]
    pub seed: Option<u64>,
    /// Which faults APFD counts [default: all]
    #[arg(long, value_parser = choice::<Faults>(), ignore_case = true)]
    pub faults: Option<Faults>,
    /// Run this test first; repeat for more
    #[arg(long, value_name = "TEST")]
    pub pin: Vec<String>,
    /// Leave this test out; repeat for more
    #[arg(long, value_name = "TEST")]
    pub exclude: Vec<String>,
    /// Replace a method's count of past faults
    #[arg(long, value_name = "METHOD=N", value_parser = assignment)]
    pub past_faults: Vec<(String, u32)>,
    /// Replace a method's fan-in
    #[arg(long, value_name = "METHOD=N", value_parser = assignment)]
    pub fan_in: Vec<(String, u32)>,
}

fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    one_of(T::all().collect())
}

fn formats(besides_text: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    one_of([&[Format::Text], besides_text].concat())
}

fn one_of<T: Choice>(values: Vec<T>) -> impl TypedValueParser<Value = T> {
    let names: Vec<_> =
        values.iter().map(|value| PossibleValue::new(value.key()).help(value.meaning())).collect();
    PossibleValuesParser::new(names).try_map(move |name| {
        values.iter().copied().find(|value| value.key().eq_ignore_ascii_case(&name)).ok_or("no such value")
    })
}

fn assignment(text: &str) -> Result<(String, u32), &'static str> {
    let (method, number) = text.rsplit_once('=').ok_or("give a method and a number, such as Cart.total=3")?;
    Ok((method.to_owned(), number.parse().map_err(|_| "give a whole number from 0 up after the =")?))
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("ms", 0.001), ("", 1.0), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    let seconds =
        units.iter().find(|known| known.0.eq_ignore_ascii_case(unit)).zip(number.trim().parse::<f64>().ok());
    let time = seconds.and_then(|((_, scale), number)| Duration::try_from_secs_f64(number * scale).ok());
    time.ok_or("give a time such as 500ms, 60s or 5m")
}
