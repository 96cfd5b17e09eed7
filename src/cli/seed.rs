//! `whytest seed`: mutates the code, and records which tests detect each fault.

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::INTERRUPTED;
use super::flags::{QuestionArgs, SeedArgs};
use super::output::write_page;
use super::progress::{show, spinner};
use super::store::Opened;
use crate::page::Charset;
use crate::report::explain::seeding_page;
use crate::runner::project::Project;
use crate::runner::seed::{SeedOptions, SeedProgress, Seeding};
use crate::util::text::{counted, duration, thousands};

/// The least time between two lines of a log.
const LOG_PAUSE: Duration = Duration::from_secs(10);

/// `before` has the flags that came before the command.
pub(super) fn seed(
    opened: Opened,
    flags: &SeedArgs,
    before: &QuestionArgs,
    charset: Charset,
) -> Result<ExitCode> {
    let (Opened { suite, file, root }, started) = (opened, Instant::now());
    let mut methods = Vec::new();
    for name in before.changed.iter().chain(&flags.changed) {
        let named = suite.find_changed(name)?.methods;
        anyhow::ensure!(
            !named.is_empty(),
            "{} has no method to plant a fault in.",
            crate::util::text::quoted(name)
        );
        methods.extend(named);
    }
    let options = SeedOptions {
        count: flags.count,
        seed: flags.seed.or(before.seed).unwrap_or(0),
        methods,
        jobs: flags.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
        is_fresh: flags.fresh,
    };
    let project = Project::read(&root, Some(&suite), &flags.command)?;
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    let meter = Meter { bar: spinner(), logged: Cell::new(None), charset };
    let progress = &|progress| meter.show(progress);
    let summary =
        Seeding { suite: &suite, store: &file, project: &project, options: &options, stop: &stop, progress }
            .run();
    drop((meter, suite));
    let summary = summary?;
    let page =
        seeding_page(&crate::workspace::recording_file::open(&file)?, &options, &summary, started.elapsed());
    write_page(&mut io::stdout(), &page, charset)?;
    Ok(if summary.was_interrupted { ExitCode::from(INTERRUPTED) } else { ExitCode::SUCCESS })
}

/// Shows progress: a bar on a terminal, and elsewhere a line now and then.
struct Meter {
    bar: ProgressBar,
    logged: Cell<Option<Instant>>,
    charset: Charset,
}

impl Meter {
    fn show(&self, progress: SeedProgress) {
        let mut is_news = true;
        let words = match progress {
            SeedProgress::Copying => "Copying the project".to_owned(),
            SeedProgress::Waiting => "Waiting for another whytest, which is writing the recording".to_owned(),
            SeedProgress::Checking(tests) => {
                format!("Running {} on the copy, with no fault", counted(tests, "test"))
            }
            SeedProgress::Planting { done, of, survivors, left } => {
                let style =
                    ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is valid");
                self.bar.set_style(style.progress_chars(if self.charset == Charset::Ascii {
                    "#-"
                } else {
                    "█░"
                }));
                self.bar.set_length(of as u64);
                self.bar.set_position(done as u64);
                is_news = done == 0;
                let left = duration(Duration::from_secs(left.as_secs() + 1));
                format!(
                    "Tried {} of {}; {}; about {left} left",
                    thousands(done),
                    counted(of, "fault"),
                    counted(survivors, "survivor")
                )
            }
        };
        if !self.bar.is_hidden() {
            show(&self.bar, words);
        } else if is_news || self.logged.get().is_none_or(|then| then.elapsed() > LOG_PAUSE) {
            self.logged.set(Some(Instant::now()));
            _ = writeln!(io::stderr(), "{words}.");
        }
    }
}
