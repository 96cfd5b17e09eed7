//! Finds each line's owner: the method that it is in.
//!
//! Many reports give only where a method starts, so a line belongs to the last method before it that was
//! called in every test that hits the line.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::methods::{Methods, Span};
use crate::import::join::Joins;
use crate::import::reports::Reports;
use crate::util::ids::{Id, MethodId};

/// How many of the methods that start before a line are considered.
const MOST_CANDIDATES: usize = 8;

/// The methods of each file, as they may lie within one another.
struct Nesting {
    spans: Vec<Span>,
    by_start: FxHashMap<usize, Vec<MethodId>>,
    /// The last earlier method that has not ended where each starts.
    outer: Vec<Option<MethodId>>,
}

impl Nesting {
    fn new(spans: Vec<Span>) -> Self {
        let mut by_start: FxHashMap<usize, Vec<MethodId>> = FxHashMap::default();
        for method in MethodId::all(spans.len()).filter(|&method| spans[method].start.is_some()) {
            if let Some(file) = spans[method].file {
                by_start.entry(file).or_default().push(method);
            }
        }
        let mut outer = vec![None; spans.len()];
        for methods in by_start.values_mut() {
            methods.sort_by_key(|&method| (spans[method].start, Reverse(spans[method].end)));
            let mut open: Vec<MethodId> = Vec::new();
            for &method in &*methods {
                while open
                    .pop_if(|last| spans[*last].end.is_some_and(|end| Some(end) < spans[method].start))
                    .is_some()
                {}
                outer[method] = open.last().copied();
                open.push(method);
            }
        }
        Self { spans, by_start, outer }
    }

    fn last_before(&self, file: usize, line: u32) -> Option<MethodId> {
        let methods = self.by_start.get(&file)?;
        methods[..methods.partition_point(|&method| self.spans[method].start <= Some(line))].last().copied()
    }

    /// The methods that may hold a line, the innermost first.
    fn candidates(&self, last: Option<MethodId>, line: u32) -> impl Iterator<Item = MethodId> {
        let earlier = std::iter::successors(last, |&method| self.outer[method]).take(MOST_CANDIDATES);
        earlier.filter(move |&method| self.spans[method].end.is_none_or(|end| end >= line))
    }
}

/// What the tests say of one line.
#[derive(Clone, Copy, Default)]
struct Evidence {
    last_before: Option<MethodId>,
    /// A bit for each candidate that some test hits the line without calling.
    refuted: u8,
    tests: usize,
}

/// The owner of each coverage point. Also widens each method's range of lines to hold its points.
pub(super) fn of_points(reports: &Reports, joins: &Joins, methods: &mut Methods) -> Vec<Option<MethodId>> {
    let nesting = Nesting::new(methods.spans.clone());
    let place =
        |point: usize| Some((joins.files.entry(reports.points[point].file?)?, reports.points[point].line?));
    let is_open = |point: usize| !reports.points[point].is_placed && reports.points[point].method.is_none();
    let mut evidence: Vec<Evidence> = (0..reports.points.len())
        .map(|point| {
            let (file, line) = place(point)?;
            if is_open(point) { nesting.last_before(file, line) } else { None }
        })
        .map(|last_before| Evidence { last_before, ..Evidence::default() })
        .collect();
    let tests_in_file = gather_evidence(reports, methods, &nesting, &mut evidence);
    let mut owners: Vec<_> = reports.points.iter().map(|point| methods.unambiguous(point.method?)).collect();
    let (mut whole_files, mut of_line) = (FxHashMap::default(), FxHashMap::default());
    let (mut points, mut ended): (Vec<usize>, _) = ((0..owners.len()).collect(), FxHashSet::default());
    points.sort_by_key(|&point| (reports.points[point].is_mutated, place(point)));
    for point in points {
        let Some((file, line)) = place(point) else { continue };
        let Evidence { last_before, refuted, tests } = evidence[point];
        if reports.points[point].is_mutated {
            ended.clear();
        }
        let starts_a_method = last_before.is_some_and(|method| nesting.spans[method].start == Some(line));
        let known = if starts_a_method { None } else { of_line.get(&(file, line)) };
        owners[point] = match known {
            _ if !is_open(point) => owners[point],
            Some(&known) => known,
            None if !nesting.by_start.contains_key(&file) => Some(
                *whole_files
                    .entry(file)
                    .or_insert_with(|| methods.add_file(&joins.files.ids[file], &joins.paths[file])),
            ),
            None => {
                // A line that every test hits, whatever it calls, runs as its file loads.
                let is_hit_by_all =
                    reports.points[point].file.is_some_and(|file| tests_in_file[file] == tests);
                let candidates = nesting.candidates(last_before, line).enumerate();
                let mut owner = None;
                for (bit, method) in
                    candidates.filter(|(_, method)| !ended.contains(method)).collect::<Vec<_>>()
                {
                    if refuted >> bit & 1 == 0 {
                        owner = Some(method);
                        break;
                    }
                    // The line is past this method's end, and so is every later one.
                    if nesting.spans[method].start < Some(line) {
                        ended.insert(method);
                    }
                    if is_hit_by_all {
                        break;
                    }
                }
                owner
            }
        };
        of_line.entry((file, line)).or_insert(owners[point]);
    }
    for (point, owner) in reports.points.iter().zip(&owners) {
        let Some(method) = *owner else { continue };
        for line in [point.line, point.def_line].into_iter().flatten().filter(|&line| line > 0) {
            methods.include_line(method, line);
        }
    }
    owners
}

/// Fills in `evidence` from the tests' calls. Returns how many tests hit a line of each file.
fn gather_evidence(
    reports: &Reports,
    methods: &Methods,
    nesting: &Nesting,
    evidence: &mut [Evidence],
) -> Vec<usize> {
    let mut tests_in_file = vec![0; reports.files.len()];
    for test in reports.tests.iter().filter(|test| test.lists_calls) {
        let called: FixedBitSet =
            test.calls.iter().filter_map(|&method| methods.unambiguous(method)).map(Id::index).collect();
        let mut files = FxHashSet::default();
        for &point in &test.covers {
            let (reported, evidence) = (&reports.points[point as usize], &mut evidence[point as usize]);
            let line = reported.line.unwrap_or_default();
            for (bit, method) in nesting.candidates(evidence.last_before, line).enumerate() {
                // An inlined function's lines are hit without a call.
                let is_inside =
                    nesting.spans[method].end.is_some() && nesting.spans[method].start < Some(line);
                evidence.refuted |= u8::from(!is_inside && !called.contains(method.index())) << bit;
            }
            evidence.tests += 1;
            files.extend(reported.file);
        }
        for file in files {
            tests_in_file[file] += 1;
        }
    }
    tests_in_file
}
