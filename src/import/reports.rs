//! What the imported reports say, before their names are joined. Each format's reader writes here.
//!
//! - A *raw name* is a test's, method's or file's name as one tool writes it. Two raw names may mean one thing.
//! - A *namespace* is a set of raw names from one source, in which different names are different things.
//! - A *coverage point* is something that a test can cover: a def-use chain, a line or a branch.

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
use crate::store::memory_budget::{ENTRY_BYTES, MemoryBudget};
use crate::util::limits::{MAX_ENTRIES, MAX_ID_BYTES};
use crate::util::text::{printable, quoted, thousands};

/// Indexes into the lists of `Reports`.
pub(super) type TestRef = usize;
pub(super) type MethodRef = usize;
pub(super) type FileRef = usize;
pub(super) type PointRef = u32;

/// What sort of name a report gives. A test or method takes its id from the earliest variant that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum NameForm {
    /// The id that the runner itself takes.
    Runnable,
    /// A fully qualified name.
    FullyQualified,
    /// A function's name, which all its cases share.
    Function,
    /// A call in a trace.
    Frame,
    /// A label that a person or a script chose.
    Label,
    /// The number of an unlabelled line of traces. With several such files, the file's name is used instead.
    Line,
    /// The name of a file that names no test.
    File,
    /// A mention of something that other files list.
    ListedElsewhere,
}

/// Names of one form from one source. Two names in one namespace are never the same thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Namespace {
    pub form: NameForm,
    /// The format, or the file if each is written by hand.
    pub source: String,
}

#[derive(Default)]
pub(super) struct ReportedTest {
    pub namespace: usize,
    pub name: String,
    /// The file that first names the test, as an index into `inputs`.
    pub input: usize,
    /// A second name to match by, if `name` matches nothing.
    pub alias: Option<String>,
    /// The suites that hold it, which go before its name if another test has the same.
    pub suite: Option<String>,
    pub time: Option<Duration>,
    pub outcome: Option<Outcome>,
    pub covers: Vec<PointRef>,
    pub calls: Vec<MethodRef>,
    /// Whether a method that is not in `calls` is known not to have been called.
    pub lists_calls: bool,
    /// The mutated lines that the test runs. They are used as coverage only if there is no other.
    pub reaches: Vec<PointRef>,
    /// Each traced run's start time, and where its events lie in `Reports::events`.
    pub traced_runs: Vec<(f64, Range<u64>)>,
}

#[derive(Default)]
pub(super) struct ReportedMethod {
    pub namespace: usize,
    pub name: String,
    pub file: Option<FileRef>,
    /// Its name is unique without the file, as on the JVM.
    pub is_unique_without_file: bool,
    /// A Python frame that is named like a class, and that no test calls. It is left out.
    pub is_class_body: bool,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub past_faults: Option<u32>,
    pub fan_in: Option<u32>,
}

/// Something that a test can cover.
#[derive(Default)]
pub(super) struct CoveragePoint {
    pub unit: Unit,
    /// Its id, if a table gives one.
    pub id: Option<String>,
    pub file: Option<FileRef>,
    pub method: Option<MethodRef>,
    /// Whether the report says which method it is in. If so, `method: None` means outside all methods.
    pub is_placed: bool,
    /// Whether it is known only as the line of a mutant.
    pub is_mutated: bool,
    pub var: Option<String>,
    pub def_line: Option<u32>,
    pub line: Option<u32>,
}

#[derive(Default)]
pub(super) struct ReportedFault {
    pub id: String,
    pub method: Option<MethodRef>,
    pub point: Option<PointRef>,
    pub detected_by: Vec<TestRef>,
    /// The file that lists only its first killer, unless another lists them all.
    pub first_killer_in: Option<usize>,
}

/// A list with an index by key. Entries keep the order in which their keys first come.
pub(super) struct IndexedList<K, T> {
    places: FxHashMap<K, usize>,
    entries: Vec<T>,
}

impl<K, T> Default for IndexedList<K, T> {
    fn default() -> Self {
        Self { places: FxHashMap::default(), entries: Vec::new() }
    }
}

impl<K, T> std::ops::Deref for IndexedList<K, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<K, T> std::ops::DerefMut for IndexedList<K, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.entries
    }
}

impl<K: Hash + Eq, T> IndexedList<K, T> {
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
        memory_budget: &mut MemoryBudget,
        cost: usize,
        key: K,
        entry: impl FnOnce() -> T,
    ) -> Result<usize, Problem> {
        let known = self.len();
        let place = self.place(key, entry)?;
        if place == known {
            memory_budget.spend(cost)?;
        }
        Ok(place)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum PointKey {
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
    pub line: Option<PointRef>,
}

/// Everything that the imported files say.
#[derive(Default)]
pub(super) struct Reports {
    /// The files read so far. The last is being read.
    pub inputs: Vec<String>,
    /// The source of the namespaces of the file being read.
    source: String,
    pub namespaces: IndexedList<Namespace, Namespace>,
    pub tests: IndexedList<(usize, String), ReportedTest>,
    pub methods: IndexedList<(usize, Option<FileRef>, String), ReportedMethod>,
    /// Each path with its namespace.
    pub files: IndexedList<(usize, String), (usize, String)>,
    pub points: IndexedList<PointKey, CoveragePoint>,
    pub faults: IndexedList<String, ReportedFault>,
    pub events: Spool<4>,
    /// What ran while no test did.
    pub outside: Vec<MethodRef>,
    /// The unit, length and file of each list of numbered rows.
    pub row_lists: Vec<(Unit, usize, usize)>,
    pub gzoltar: BTreeMap<PathBuf, GzoltarFolder>,
    /// The memory that the file being read may still take.
    pub memory_budget: MemoryBudget,
    /// What the readers decided, for the summary.
    pub notes: Vec<String>,
    /// What the readers did not understand.
    pub warnings: Vec<String>,
}

impl Reports {
    pub fn start(&mut self, file: &str, format: &str) {
        self.inputs.push(file.into());
        self.source = format.into();
        self.memory_budget = MemoryBudget::default();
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

    /// Gives the current file namespaces of its own, for formats that people write by hand.
    pub fn use_own_namespace(&mut self) {
        self.source = self.input_name().to_owned();
    }

    fn namespace(&mut self, form: NameForm) -> Result<usize, Problem> {
        let namespace = Namespace { form, source: self.source.clone() };
        self.namespaces.place(namespace.clone(), || namespace)
    }

    pub fn test(&mut self, form: NameForm, name: &str) -> Result<TestRef, Problem> {
        let key = if form == NameForm::Line { format!("{} {name}", self.input()) } else { name.to_owned() };
        self.test_with_key(form, key, name)
    }

    /// Finds or adds a test. Unless `is_unique`, tests of the same name in two suites are two tests.
    pub fn test_in_suite(&mut self, suite: &str, name: &str, is_unique: bool) -> Result<TestRef, Problem> {
        let key = if is_unique { name.to_owned() } else { format!("{suite}\0{name}") };
        let test = self.test_with_key(NameForm::FullyQualified, key, name)?;
        if !suite.is_empty() && self.tests[test].suite.is_none() {
            self.tests[test].suite = Some(checked(suite)?.to_owned());
        }
        Ok(test)
    }

    fn test_with_key(&mut self, form: NameForm, key: String, name: &str) -> Result<TestRef, Problem> {
        let (namespace, input, name) = (self.namespace(form)?, self.input(), checked(name)?);
        let entry = || ReportedTest { namespace, input, name: name.into(), ..Default::default() };
        self.tests.place_within(&mut self.memory_budget, matching_cost(name), (namespace, key), entry)
    }

    /// Puts the suite before each test name that several tests have.
    pub fn qualify_repeated_test_names(&mut self) {
        let mut namesakes: FxHashMap<(usize, &str), Vec<TestRef>> = FxHashMap::default();
        for (index, test) in self.tests.iter().enumerate().filter(|test| test.1.suite.is_some()) {
            namesakes.entry((test.namespace, &test.name)).or_default().push(index);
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
        self.test(NameForm::File, &name)
    }

    pub fn method(
        &mut self,
        form: NameForm,
        file: Option<FileRef>,
        name: &str,
    ) -> Result<MethodRef, Problem> {
        let (namespace, name) = (self.namespace(form)?, checked(name)?);
        let entry = || ReportedMethod { namespace, file, name: name.into(), ..ReportedMethod::default() };
        self.methods.place_within(
            &mut self.memory_budget,
            matching_cost(name),
            (namespace, file, name.into()),
            entry,
        )
    }

    pub fn file(&mut self, path: &str) -> Result<FileRef, Problem> {
        let path = super::names::tidy_path(checked(path)?);
        let form = if super::names::is_absolute(&path) { NameForm::Label } else { NameForm::FullyQualified };
        let entry = (self.namespace(form)?, path);
        self.files.place_within(&mut self.memory_budget, matching_cost(&entry.1), entry.clone(), || entry)
    }

    pub fn line(&mut self, file: FileRef, line: u32) -> Result<PointRef, Problem> {
        self.point(PointKey::Line(file, line), || CoveragePoint::of_line(file, line))
    }

    pub fn mutated_line(&mut self, file: FileRef, line: u32) -> Result<PointRef, Problem> {
        self.point(PointKey::Mutated(file, line), || CoveragePoint {
            is_mutated: true,
            ..CoveragePoint::of_line(file, line)
        })
    }

    /// A chain, line or branch that is known by an id alone.
    pub fn named_point(&mut self, unit: Unit, id: &str) -> Result<PointRef, Problem> {
        let key = PointKey::Named(unit, checked(id)?.into());
        self.point(key, || CoveragePoint { unit, id: Some(id.into()), ..CoveragePoint::default() })
    }

    pub fn point(
        &mut self,
        key: PointKey,
        entry: impl FnOnce() -> CoveragePoint,
    ) -> Result<PointRef, Problem> {
        let text = if let PointKey::Named(_, id) = &key { id.len() } else { 0 };
        self.points
            .place_within(&mut self.memory_budget, ENTRY_BYTES + 4 * text, key, entry)
            .map(|place| place as PointRef)
    }

    /// Faults with the same key are the same.
    pub fn fault(&mut self, key: &str, id: &str) -> Result<usize, Problem> {
        let id = checked(id)?;
        let entry = || ReportedFault { id: id.into(), ..ReportedFault::default() };
        self.faults.place_within(
            &mut self.memory_budget,
            ENTRY_BYTES + key.len() + 3 * id.len(),
            key.into(),
            entry,
        )
    }

    pub fn form_of(&self, namespace: usize) -> NameForm {
        self.namespaces[namespace].form
    }
}

impl ReportedTest {
    pub fn has_coverage(&self) -> bool {
        !(self.covers.is_empty() && self.calls.is_empty() && self.traced_runs.is_empty())
    }
}

impl CoveragePoint {
    fn of_line(file: FileRef, line: u32) -> Self {
        Self { unit: Unit::Line, file: Some(file), line: Some(line), ..Self::default() }
    }
}

impl ReportedMethod {
    pub fn starts_by(&mut self, line: u32) {
        self.start = Some(self.start.map_or(line, |start| start.min(line)));
    }
}

/// The memory that a name takes in the join, which copies it often and indexes each of its suffixes.
fn matching_cost(name: &str) -> usize {
    let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).count();
    2 * ENTRY_BYTES + 300 * parts.min(16) + 8 * name.len()
}

/// Refuses an empty or overlong name. An id is made of up to three names, and must fit a dataset.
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
