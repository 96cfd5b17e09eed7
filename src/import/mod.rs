//! Other tools' reports as one suite: each is read into `Facts`, their names are joined, and the suite is built.

mod build;
mod enrich;
mod facts;
mod formats;
mod input;
mod join;
mod listing;
mod names;
mod remarks;
mod spool;
mod summary;
#[cfg(test)]
mod tests;
mod traces;

use std::path::PathBuf;

pub(crate) use summary::Summary;

use self::facts::Facts;
use self::formats::Refusal;
use self::input::{Found, Head, Text};
use self::traces::Spooled;
use crate::model::suite::Suite;
use crate::store;
use crate::store::{Dataset, DatasetError, Problem, binary};
use crate::util::text::{counted, printable};

const FORMATS: &str = "whytest reads LCOV, coverage.py JSON, JaCoCo, ba-dua, GZoltar, Teamscale, Chrome traces, JUnit XML, PIT, Stryker, CSV tables, row lists and traces such as `A B r r x`. See `whytest import --help`.";

pub(crate) struct Imported {
    pub dataset: Dataset,
    /// None for a dataset of whytest's own, read alone.
    pub summary: Option<Summary>,
    /// While these are here, the dataset's traces are empty. JSON can be written from them, so that saving
    /// takes little memory even where the traces do not compress.
    pub traces: Option<Spooled>,
}

impl Imported {
    pub fn of(dataset: Dataset) -> Self {
        Self { dataset, summary: None, traces: None }
    }

    /// With its traces in the dataset.
    pub fn compressed(self) -> Result<Self, DatasetError> {
        let Some(traces) = self.traces else { return Ok(self) };
        let mut parts = self.dataset.suite.into_parts();
        parts.grammar = traces.compressed().map_err(|problem| problem.in_file(&parts.name))?;
        Ok(Self { dataset: Dataset { suite: Suite::new(parts), ..self.dataset }, traces: None, ..self })
    }
}

#[derive(Default)]
struct Importer {
    facts: Facts,
    summary: Summary,
    /// A dataset or recording that the reports add to, and its name.
    base: Option<(String, Dataset)>,
    /// Each with whether the user named the file.
    near_misses: Vec<(DatasetError, bool)>,
}

/// `on_file` hears of each file before it is read: its number, their count and its name.
pub(crate) fn import(
    paths: &[PathBuf],
    on_file: impl Fn(usize, usize, &str),
) -> Result<Imported, DatasetError> {
    let (files, mut importer) = (input::find(paths)?, Importer::default());
    for (index, file) in files.iter().enumerate() {
        let name = file.name();
        on_file(index + 1, files.len(), &name);
        let (head, text) = file.open().map_err(|error| input::unreadable(&error).in_file(&name))?;
        importer.read(file, &head, text)?;
    }
    importer.finish(paths)
}

impl Importer {
    fn read(&mut self, file: &Found, head: &Head, text: Text) -> Result<(), DatasetError> {
        let (name, is_recording) = (file.name(), head.bytes.starts_with(&binary::MAGIC));
        let format = if is_recording { None } else { formats::recognise(head) };
        let reading = match format {
            Some(format) => {
                self.facts.start(&name, format.name);
                (format.read)(head, text, &mut self.facts)
                    .map(|gave| self.summary.add_file(&name, format.name, &gave))
            }
            None => match formats::near_miss(head) {
                Some(problem) => Err(Refusal::NearMiss(problem)),
                None if file.is_named && (is_recording || may_be_a_dataset(head)) => {
                    return self.read_base(name, text);
                }
                None => Err(Refusal::Unknown(unknown(head))),
            },
        };
        match reading {
            Ok(()) => {}
            Err(Refusal::NearMiss(problem)) => self.near_misses.push((problem.in_file(&name), file.is_named)),
            Err(Refusal::Unknown(_)) if !file.is_named => self.summary.passed_over.push(name),
            Err(Refusal::Unknown(problem) | Refusal::Broken(problem)) => return Err(problem.in_file(&name)),
        }
        Ok(())
    }

    fn read_base(&mut self, name: String, text: Text) -> Result<(), DatasetError> {
        let dataset = store::read(&name, text)?;
        if let Some((other, _)) = &self.base {
            let what = format!("this is a dataset, and so is {}", printable(other));
            return Err(Problem::new(what, "Join them first with `whytest merge`.").in_file(&name));
        }
        self.base = Some((name, dataset));
        Ok(())
    }

    fn finish(self, paths: &[PathBuf]) -> Result<Imported, DatasetError> {
        let Self { mut facts, mut summary, base, mut near_misses } = self;
        formats::require_whole_folders(&facts)?;
        facts.tell_namesakes_apart();
        let all = paths.iter().take(3).map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        let has_coverage = facts.tests.iter().any(|test| test.tells_what_it_runs());
        let is_fatal =
            |is_named: bool| !has_coverage && (is_named || (facts.tests.is_empty() && base.is_none()));
        if let Some(first) = near_misses.iter().position(|miss| is_fatal(miss.1)) {
            return Err(near_misses.swap_remove(first).0);
        }
        for test in facts.tests.iter_mut() {
            crate::util::lists::unite(&mut test.covers, []);
        }
        let near_miss_count = near_misses.len();
        let mut warnings = remarks::of_near_misses(near_misses.into_iter().map(|miss| miss.0));
        warnings.extend(remarks::of_readers(std::mem::take(&mut facts.warnings)));
        summary.notes = remarks::of_readers(std::mem::take(&mut facts.notes));
        let mut traces = None;
        let suite = match base {
            Some((_, dataset)) if summary.reports().next().is_none() && near_miss_count == 0 => {
                return Ok(Imported::of(dataset));
            }
            Some((name, dataset)) => {
                warnings.extend(dataset.warnings);
                enrich::enrich(&name, dataset.suite, &facts, &mut summary, &mut warnings)?
            }
            None if facts.is_empty() => return Err(nothing(&summary).in_file(&all)),
            None => {
                let joins = join::join(&facts);
                let built = build::build(name_of(paths), &mut facts, &joins);
                let (parts, spooled, findings) = built.map_err(|problem| problem.in_file(&all))?;
                if spooled.tests.iter().any(|trace| !trace.runs.is_empty()) {
                    traces = Some(spooled);
                }
                let suite = Suite::new(parts);
                summary.add_joins(&facts, &joins);
                remarks::of_import(&facts, &joins, &findings, &suite, &mut summary.notes, &mut warnings);
                suite
            }
        };
        Ok(Imported { dataset: Dataset { suite, warnings }, summary: Some(summary), traces })
    }
}

/// Its reader then says what is wrong with it.
fn may_be_a_dataset(head: &Head) -> bool {
    head.extension == "json" || head.text.trim_start().starts_with(['{', '['])
}

fn unknown(head: &Head) -> Problem {
    match head.lines().next() {
        None => Problem::new("the file is empty", "Have the tool write it again."),
        Some(_) if head.bytes.contains(&0) => Problem::new("this is not text in UTF-8", FORMATS),
        Some(_) => Problem::new("this is no report or dataset that whytest knows", FORMATS),
    }
}

fn nothing(summary: &Summary) -> Problem {
    if summary.reports().next().is_some() {
        return Problem::new(
            "no test, method or fault is named",
            "Check that tests ran, and write the report again.",
        );
    }
    Problem::new(
        format!(
            "there is no recording here, and no report among {}",
            counted(summary.passed_over.len(), "file")
        ),
        format!("Record first: whytest record -- COMMAND. Or bring reports: {FORMATS}"),
    )
}

/// That of the one file or folder, or of the folder that holds them all.
fn name_of(paths: &[PathBuf]) -> String {
    let whole: Vec<PathBuf> =
        paths.iter().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone())).collect();
    let shared = whole
        .iter()
        .take(1)
        .flat_map(|first| first.ancestors())
        .find(|folder| whole.iter().all(|path| path.starts_with(folder)));
    let name = shared.and_then(|shared| Some((shared.is_dir(), shared.file_name()?.to_string_lossy())));
    match name {
        Some((true, name)) => name.into_owned(),
        Some((false, name)) if name != "-" => input::stem(&name).to_owned(),
        _ => "imported".into(),
    }
}
