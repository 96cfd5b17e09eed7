//! The commands.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use super::flags::{
    BaselineArgs, CheckArgs, HistoryArgs, PlaceArgs, QuestionArgs, RunArgs, SeedArgs, choice, formats,
};
use super::output::Format;
use crate::analysis::rank::Shard;
use crate::page::Charset;
use crate::report::matrix_columns::ColumnKind;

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
  whytest run -- mvn test                   the same for JUnit; or ./gradlew test
  whytest run                               after an edit, run only what it affects
  whytest                                   explore the edit, and why each test is selected
  whytest seed                              plant faults, so that orders get an APFD
  whytest history                           read past faults from git, so that risk counts
  whytest import coverage/ junit.xml -o suite.json
                                            use the reports of any language's tools
  whytest demo toolz                        explore a real project that is built in
  whytest suite.json -c Cart.total          explore a dataset, with one method changed
  whytest select -d suite.json -c cart.py:12
  whytest rank -d suite.json --phi1 0.8 --format json

Exit codes: 0 success, also when nothing is selected; 1 tests failed; 2 bad usage or input;
130 interrupted."
)]
pub(super) struct Cli {
    /// The dataset or report to explore, as for --data
    #[arg(value_name = "DATA")]
    pub dataset: Option<PathBuf>,
    // Apart from the first, so that a command may follow that.
    /// Further reports, to be joined with it
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    /// A recording's folder, a JSON dataset, - for standard input, demo:NAME or exercise:SEED. Or a report or a folder of them, as for import; repeat for more [default: the nearest .whytest/]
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
    pub earlier: BaselineArgs,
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
                | Command::Health { named, .. }
                | Command::Matrix { named, .. }
                | Command::Grammar { named, .. }
                | Command::Export { named, .. },
            ) => &named.files[..],
            _ => &[],
        };
        [self.dataset.as_slice(), &self.more, &self.data, after].concat()
    }

    /// What `--baseline` names, before the command or after it.
    pub fn baseline(&self) -> Option<&PathBuf> {
        match &self.command {
            Some(
                Command::Rank { earlier, .. } | Command::Why { earlier, .. } | Command::Demo { earlier, .. },
            ) => earlier.baseline.as_ref().or(self.earlier.baseline.as_ref()),
            _ => self.earlier.baseline.as_ref(),
        }
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run the tests that your edits affect, the likeliest failure first, and update the recording
    #[command(after_help = "Examples:
  whytest run -- pytest       # the first time, it runs all and records
  whytest run -- mvn test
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
    /// Run your Python or Java tests, and keep what each test calls and covers in .whytest/
    #[command(after_help = "Examples:
  whytest record -- pytest
  whytest record --source src/shop -- uv run pytest -n 4
  whytest record -- mvn test
  whytest record -- ./gradlew test

It exits with 1 if tests failed, and keeps the recording.")]
    Record {
        /// A folder or file with the project's code; repeat for more [default: all that the tests use from here]
        #[arg(long, value_name = "PATH")]
        source: Vec<PathBuf>,
        /// The folder for the recording [default: .whytest]
        #[arg(short, long, value_name = "OUT", conflicts_with = "data")]
        output: Option<PathBuf>,
        /// The command that runs the tests
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        command: Vec<String>,
    },
    /// Run some tests alone, and list what they touch that would not select them
    #[command(after_help = "Examples:
  whytest check
  whytest check --tests 100 --seed 1

It exits with 1 if it finds anything. The recording stays as it is.")]
    Check(CheckArgs),
    /// Plant small faults in a copy of a Python project, and store which tests detect each
    #[command(after_help = "Examples:
  whytest seed
  whytest seed --count 500 --seed 1
  whytest seed -c Cart.total -c cart.py:40

Your files stay as they are. After Ctrl-C, the same command goes on where it stopped.")]
    Seed(SeedArgs),
    /// Give each method its past faults, from the bug-fix commits in git
    #[command(after_help = "Examples:
  whytest history
  whytest history --pattern '^fix[(:]' --sweep 5

Each time, the commits take the place of those found before.")]
    History(HistoryArgs),
    /// Join other tools' coverage, traces, results and faults into one dataset
    #[command(after_help = "Each file is recognised by its content, and may be packed with gzip:
  coverage   LCOV, coverage.py JSON with contexts, JaCoCo XML, ba-dua XML, PIT's linecoverage.xml,
             GZoltar's sfl/txt folder, Teamscale's testwise JSON
  traces     Chrome Trace Event JSON; text such as `A B r r x`, a run to a line
  results    JUnit XML
  faults     PIT's mutations.xml, Stryker JSON, CSV of fault,test
  tables     CSV, .xlsx or Markdown: a test-by-chain or test-by-fault matrix, test,chain
             pairs, or method,past faults; lists such as `t1: du1 du2`;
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
        /// Recordings of the same sources. Of a test that is in several, the latest result is kept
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
    /// Order the tests step by step, with each score and the APFD
    #[command(after_help = "Examples:
  whytest rank -d demo:worked-example
  whytest rank -d demo:toolz --phi1 0.8 --reset --format json
  whytest rank -d demo:worked-example --format svg > apfd.svg

With --baseline DATA, it also lists the tests that have moved, each with the causes.")]
    Rank {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Ids, Format::Csv, Format::Markdown, Format::Svg]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        earlier: BaselineArgs,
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
        #[command(flatten)]
        earlier: BaselineArgs,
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
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Csv, Format::Markdown, Format::Svg]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Work out the APFD of an order of your own, beside the best possible
    #[command(after_help = "Examples:
  whytest score t6 t2 t1 -d demo:worked-example
  whytest score t6 t3 -d demo:worked-example -c H --format json

Tests that are not named follow in dataset order.")]
    Score {
        /// The first tests of the order
        #[arg(value_name = "TEST", required_unless_present = "order")]
        tests: Vec<String>,
        /// A file that names them, one to a line or with commas or spaces between
        #[arg(long, value_name = "FILE", conflicts_with_all = ["tests", "yours"])]
        order: Option<PathBuf>,
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Markdown, Format::Svg]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
    },
    /// List what no test reaches, and the tests that add nothing, are slow or depend on order
    #[command(after_help = "Examples:
  whytest health -d demo:toolz
  whytest health -d demo:checkout --format lcov > coverage.info")]
    Health {
        /// Print every row of each table
        #[arg(long)]
        full: bool,
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Markdown, Format::Lcov]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Show which test runs which method, covers which chain or detects which fault
    #[command(after_help = "Examples:
  whytest matrix -d demo:worked-example
  whytest matrix -d demo:toolz --columns faults --format svg > faults.svg")]
    Matrix {
        /// What the columns are [default: chains if there are few, and otherwise methods]
        #[arg(long, value_parser = choice::<ColumnKind>(), ignore_case = true)]
        columns: Option<ColumnKind>,
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Markdown, Format::Svg]), ignore_case = true)]
        format: Format,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        named: DataArgs,
    },
    /// Play SEQUITUR on any text; with no terminal, list its moves
    #[command(after_help = "Examples:
  whytest sequitur abcdbcabcd
  whytest sequitur 'pease porridge hot, pease porridge cold' --format svg > dag.svg")]
    Sequitur {
        /// Each letter is one symbol
        #[arg(conflicts_with = "data")]
        text: String,
        /// Write the result, and do not open the explorer
        #[arg(long, value_parser = formats(&[Format::Json, Format::Markdown, Format::Dot, Format::Svg]), ignore_case = true)]
        format: Option<Format>,
    },
    /// Make up a small exercise in which the strategies differ, with a worked solution
    #[command(after_help = "Examples:
  whytest exercise --seed 7 > solution.md
  whytest exercise --seed 7 --no-solution > sheet.md
  whytest rank -d exercise:7

Any command takes exercise:SEED as its data.")]
    Exercise {
        /// The same seed gives the same exercise [default: 0]
        #[arg(long, value_name = "N", conflicts_with = "data")]
        seed: Option<u64>,
        /// Write only the sheet that students get
        #[arg(long)]
        no_solution: bool,
        /// How to write it; json is its dataset
        #[arg(long, default_value = "markdown", value_parser = formats(&[Format::Markdown, Format::Json]), ignore_case = true)]
        format: Format,
    },
    /// Print the SEQUITUR grammar of the traces, or draw its DAG
    #[command(after_help = "Examples:
  whytest grammar -d demo:three-traces
  whytest grammar -d demo:three-traces -c H --format svg > dag.svg
  whytest grammar -d demo:toolz --format dot > dag.dot")]
    Grammar {
        /// How to write the result
        #[arg(long, default_value = "text", value_parser = formats(&[Format::Json, Format::Dot, Format::Svg]), ignore_case = true)]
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
        /// checkout (the default), worked-example, three-traces or toolz
        #[arg(conflicts_with = "data")]
        name: Option<String>,
        #[command(flatten)]
        earlier: BaselineArgs,
        #[command(flatten)]
        question: QuestionArgs,
        #[command(flatten)]
        place: PlaceArgs,
    },
    /// Take a guided lesson inside the explorer
    #[command(after_help = "Example:
  whytest tour")]
    Tour,
    /// Write the script that completes commands and flags in a shell
    #[command(after_help = "Example:
  whytest completions bash > ~/.local/share/bash-completion/completions/whytest")]
    Completions {
        /// The shell that reads it
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write the man page
    #[command(after_help = "Example:
  whytest man | man -l -")]
    Man {
        /// Write a page for each command too, into this folder
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
    /// Write the JSON Schema of a dataset
    #[command(after_help = "Example:
  whytest schema > dataset.schema.json")]
    Schema,
}
