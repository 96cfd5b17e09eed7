//! What the reports say, with every name still spelled as its tool spells it. Readers write here.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::spool::Spool;
use crate::model::names::SEPARATOR;
use crate::model::suite::{Outcome, Unit};
use crate::store::Problem;
use crate::store::budget::{Budget, ENTRY_BYTES};
use crate::util::limits::{MAX_ENTRIES, MAX_ID_BYTES};
use crate::util::text::{printable, quoted, thousands};

/// Places in the lists of `Facts`.
pub(super) type TestRef = usize;
pub(super) type MethodRef = usize;
pub(super) type FileRef = usize;
pub(super) type SpotRef = u32;

/// Where a name comes from. A test or method takes its id from the first kind that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Style {
    /// The id that the runner itself takes.
    Runnable,
    /// A report's full name for it.
    Full,
    /// A function's name, which all its cases share.
    Function,
    /// A call in a trace.
    Frame,
    /// A label that a person or a script chose.
    Label,
    /// A line's number in the only file of its kind. Among several, the file's name.
    Line,
    /// The name of a file that names no test.
    File,
    /// A mention of something that other files list.
    Mention,
}

/// One way of spelling names. Two names of one dialect are never the same thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Dialect {
    pub style: Style,
    /// The format, or the file if each is written by hand.
    pub source: String,
}

#[derive(Default)]
pub(super) struct TestFacts {
    pub dialect: usize,
    pub name: String,
    /// The file that first names it.
    pub input: usize,
    /// What it is matched by if its name matches nothing.
    pub alias: Option<String>,
    /// The suites that hold it, which go before its name if another test has the same.
    pub suite: Option<String>,
    pub time: Option<Duration>,
    pub outcome: Option<Outcome>,
    pub covers: Vec<SpotRef>,
    pub calls: Vec<MethodRef>,
    /// Whether a method that is not in `calls` is known not to have been called.
    pub lists_calls: bool,
    /// Mutated places that it reaches. These say too little to rank by, unless nothing else is known.
    pub reaches: Vec<SpotRef>,
    /// Each run's start, and its events in the spool.
    pub runs: Vec<(f64, Range<u64>)>,
}

#[derive(Default)]
pub(super) struct MethodFacts {
    pub dialect: usize,
    pub name: String,
    pub file: Option<FileRef>,
    /// Its name is unique without the file, as on the JVM.
    pub is_global: bool,
    /// A Python frame that is named like a class, and that no test calls. It is left out.
    pub is_class_body: bool,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub past_faults: Option<u32>,
    pub fan_in: Option<u32>,
}

/// Something that a test can cover.
#[derive(Default)]
pub(super) struct Spot {
    pub unit: Unit,
    /// As a table gives it.
    pub id: Option<String>,
    pub file: Option<FileRef>,
    pub method: Option<MethodRef>,
    /// If so, no method in `method` means that it is in none.
    pub is_placed: bool,
    /// It is known only as a mutant's place.
    pub is_mutated: bool,
    pub var: Option<String>,
    pub def_line: Option<u32>,
    pub line: Option<u32>,
}

#[derive(Default)]
pub(super) struct FaultFacts {
    pub id: String,
    pub method: Option<MethodRef>,
    pub spot: Option<SpotRef>,
    pub detected_by: Vec<TestRef>,
    /// The file that lists only its first killer, unless another lists them all.
    pub first_killer_in: Option<usize>,
}

/// Entries in the order in which their keys first come.
pub(super) struct Listed<K, T> {
    places: FxHashMap<K, usize>,
    entries: Vec<T>,
}

impl<K, T> Default for Listed<K, T> {
    fn default() -> Self {
        Self { places: FxHashMap::default(), entries: Vec::new() }
    }
}

impl<K, T> std::ops::Deref for Listed<K, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<K, T> std::ops::DerefMut for Listed<K, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.entries
    }
}

impl<K: Hash + Eq, T> Listed<K, T> {
    pub fn place(&mut self, key: K, entry: impl FnOnce() -> T) -> Result<usize, Problem> {
        let place = *self.places.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.entries.len() - 1
        });
        if place < MAX_ENTRIES {
            return Ok(place);
        }
        let what = format!("more than {} tests, methods, chains or faults", thousands(MAX_ENTRIES));
        Err(Problem::new(what, "Import a part of the project."))
    }

    /// A new entry takes `cost` from the budget.
    fn place_within(
        &mut self,
        budget: &mut Budget,
        cost: usize,
        key: K,
        entry: impl FnOnce() -> T,
    ) -> Result<usize, Problem> {
        let known = self.len();
        let place = self.place(key, entry)?;
        if place == known {
            budget.spend(cost)?;
        }
        Ok(place)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum SpotKey {
    Line(FileRef, u32),
    Mutated(FileRef, u32),
    Named(Unit, String),
}

/// The files of one GZoltar folder that have been read, kept until all three have.
#[derive(Default)]
pub(super) struct GzoltarFolder {
    /// The first file that was read, as an index into `inputs`.
    pub input: usize,
    pub matrix: Option<GzoltarMatrix>,
    pub probes: Option<Vec<GzoltarProbe>>,
    /// Each test, and whether it failed.
    pub tests: Option<Vec<(TestRef, bool)>>,
}

pub(super) struct GzoltarMatrix {
    pub width: usize,
    /// The columns that each test hits, and whether it failed.
    pub rows: Vec<(Vec<u32>, bool)>,
}

/// A column of the matrix: a place in the code where GZoltar counts hits.
pub(super) struct GzoltarProbe {
    pub method: MethodRef,
    /// None where each method has one probe, or the class has no line numbers.
    pub line: Option<SpotRef>,
}

/// Everything that the imported files say.
#[derive(Default)]
pub(super) struct Facts {
    /// The files read so far. The last is being read.
    pub inputs: Vec<String>,
    /// The source of the dialects of the file being read.
    source: String,
    pub dialects: Listed<Dialect, Dialect>,
    pub tests: Listed<(usize, String), TestFacts>,
    pub methods: Listed<(usize, Option<FileRef>, String), MethodFacts>,
    /// Each path with its dialect.
    pub files: Listed<(usize, String), (usize, String)>,
    pub spots: Listed<SpotKey, Spot>,
    pub faults: Listed<String, FaultFacts>,
    pub events: Spool<4>,
    /// What ran while no test did.
    pub outside: Vec<MethodRef>,
    /// The unit, length and file of each list of numbered rows.
    pub row_lists: Vec<(Unit, usize, usize)>,
    pub gzoltar: BTreeMap<PathBuf, GzoltarFolder>,
    /// That of the file being read.
    pub budget: Budget,
    /// What the readers decided, for the summary.
    pub notes: Vec<String>,
    /// What they did not understand.
    pub warnings: Vec<String>,
}

impl Facts {
    pub fn start(&mut self, file: &str, format: &str) {
        self.inputs.push(file.into());
        self.source = format.into();
        self.budget = Budget::default();
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.methods.is_empty() && self.faults.is_empty()
    }

    pub fn input(&self) -> usize {
        self.inputs.len() - 1
    }

    pub fn input_name(&self) -> &str {
        &self.inputs[self.input()]
    }

    pub fn note(&mut self, what: String) {
        self.notes.push(format!("{}: {what}", printable(self.input_name())));
    }

    pub fn warn(&mut self, what: String, remedy: &str) {
        self.warnings.push(format!("{}: {what}\n  {remedy}", printable(self.input_name())));
    }

    /// For a format whose every file spells names in its own way.
    pub fn speak_for_this_file(&mut self) {
        self.source = self.input_name().to_owned();
    }

    fn dialect(&mut self, style: Style) -> Result<usize, Problem> {
        let dialect = Dialect { style, source: self.source.clone() };
        self.dialects.place(dialect.clone(), || dialect)
    }

    pub fn test(&mut self, style: Style, name: &str) -> Result<TestRef, Problem> {
        let key = if style == Style::Line { format!("{} {name}", self.input()) } else { name.to_owned() };
        self.test_with_key(style, key, name)
    }

    /// Unless its name `is_unique`, it is another test than its namesake in another suite.
    pub fn test_in_suite(&mut self, suite: &str, name: &str, is_unique: bool) -> Result<TestRef, Problem> {
        let key = if is_unique { name.to_owned() } else { format!("{suite}\0{name}") };
        let test = self.test_with_key(Style::Full, key, name)?;
        if !suite.is_empty() && self.tests[test].suite.is_none() {
            self.tests[test].suite = Some(checked(suite)?.to_owned());
        }
        Ok(test)
    }

    fn test_with_key(&mut self, style: Style, key: String, name: &str) -> Result<TestRef, Problem> {
        let (dialect, input, name) = (self.dialect(style)?, self.input(), checked(name)?);
        let entry = || TestFacts { dialect, input, name: name.into(), ..Default::default() };
        self.tests.place_within(&mut self.budget, matching_cost(name), (dialect, key), entry)
    }

    /// Puts their suites before the names that several tests have.
    pub fn tell_namesakes_apart(&mut self) {
        let mut namesakes: FxHashMap<(usize, &str), Vec<TestRef>> = FxHashMap::default();
        for (index, test) in self.tests.iter().enumerate().filter(|test| test.1.suite.is_some()) {
            namesakes.entry((test.dialect, &test.name)).or_default().push(index);
        }
        let shared: Vec<TestRef> =
            namesakes.into_values().filter(|tests| tests.len() > 1).flatten().collect();
        for test in shared {
            let test = &mut self.tests[test];
            test.name = format!("{}{SEPARATOR}{}", test.suite.take().unwrap_or_default(), test.name);
        }
    }

    pub fn test_of_this_file(&mut self) -> Result<TestRef, Problem> {
        let name = self.input_name().to_owned();
        self.test(Style::File, &name)
    }

    pub fn method(&mut self, style: Style, file: Option<FileRef>, name: &str) -> Result<MethodRef, Problem> {
        let (dialect, name) = (self.dialect(style)?, checked(name)?);
        let entry = || MethodFacts { dialect, file, name: name.into(), ..MethodFacts::default() };
        self.methods.place_within(&mut self.budget, matching_cost(name), (dialect, file, name.into()), entry)
    }

    pub fn file(&mut self, path: &str) -> Result<FileRef, Problem> {
        let path = super::names::tidy_path(checked(path)?);
        let style = if super::names::is_absolute(&path) { Style::Label } else { Style::Full };
        let entry = (self.dialect(style)?, path);
        self.files.place_within(&mut self.budget, matching_cost(&entry.1), entry.clone(), || entry)
    }

    pub fn line(&mut self, file: FileRef, line: u32) -> Result<SpotRef, Problem> {
        self.spot(SpotKey::Line(file, line), || Spot::of_line(file, line))
    }

    pub fn mutated_line(&mut self, file: FileRef, line: u32) -> Result<SpotRef, Problem> {
        self.spot(SpotKey::Mutated(file, line), || Spot { is_mutated: true, ..Spot::of_line(file, line) })
    }

    /// A chain, line or branch that is known by an id alone.
    pub fn named_spot(&mut self, unit: Unit, id: &str) -> Result<SpotRef, Problem> {
        let key = SpotKey::Named(unit, checked(id)?.into());
        self.spot(key, || Spot { unit, id: Some(id.into()), ..Spot::default() })
    }

    pub fn spot(&mut self, key: SpotKey, entry: impl FnOnce() -> Spot) -> Result<SpotRef, Problem> {
        let text = if let SpotKey::Named(_, id) = &key { id.len() } else { 0 };
        self.spots
            .place_within(&mut self.budget, ENTRY_BYTES + 4 * text, key, entry)
            .map(|place| place as SpotRef)
    }

    /// Faults with the same key are the same.
    pub fn fault(&mut self, key: &str, id: &str) -> Result<usize, Problem> {
        let id = checked(id)?;
        let entry = || FaultFacts { id: id.into(), ..FaultFacts::default() };
        self.faults.place_within(&mut self.budget, ENTRY_BYTES + key.len() + 3 * id.len(), key.into(), entry)
    }

    pub fn style_of(&self, dialect: usize) -> Style {
        self.dialects[dialect].style
    }
}

impl TestFacts {
    pub fn tells_what_it_runs(&self) -> bool {
        !(self.covers.is_empty() && self.calls.is_empty() && self.runs.is_empty())
    }
}

impl Spot {
    fn of_line(file: FileRef, line: u32) -> Self {
        Self { unit: Unit::Line, file: Some(file), line: Some(line), ..Self::default() }
    }
}

impl MethodFacts {
    pub fn starts_by(&mut self, line: u32) {
        self.start = Some(self.start.map_or(line, |start| start.min(line)));
    }
}

/// A name that is matched across reports is copied often, and indexed by each of its endings.
fn matching_cost(name: &str) -> usize {
    let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).count();
    2 * ENTRY_BYTES + 300 * parts.min(16) + 8 * name.len()
}

/// An id is made of up to three names, and must fit a dataset.
fn checked(name: &str) -> Result<&str, Problem> {
    const MOST: usize = MAX_ID_BYTES / 4;
    match name.len() {
        0 => Err(Problem::new("a name is empty", "Give it a name, or write the report again.")),
        1..=MOST => Ok(name),
        _ => Err(Problem::new(
            format!("the name {} is longer than {} bytes", quoted(name), thousands(MOST)),
            "Shorten it.",
        )),
    }
}
