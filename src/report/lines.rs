//! Which tests reach each line, and the whole suite's line coverage as LCOV.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::language::syntax::Body;
use crate::model::names::without_file;
use crate::model::suite::Suite;
use crate::util::ids::{ChainId, MethodId, SharedWorkId, TestId};
use crate::util::text::printable;

#[derive(Default)]
pub(super) struct LineReach {
    pub tests: BTreeSet<TestId>,
    pub shared_work: BTreeSet<SharedWorkId>,
}

/// A recording knows each statement. Other data knows only the lines on which a chain starts or ends.
pub(super) fn line_reach(
    suite: &Suite,
    method: MethodId,
    body: Option<&Body>,
    line: u32,
) -> Option<LineReach> {
    let mut reach = LineReach::default();
    let routes = suite.recording.routes.get(&method).map(Vec::as_slice);
    if let Some((routes, body)) = routes.or((!suite.is_tested(method)).then_some(&[])).zip(body) {
        let (first, last) = body.statement_at(line).filter(|statement| statement.0 == line)?;
        let lines = BTreeSet::from_iter(first..=last);
        for route in routes.iter().filter(|route| route.reaches(&lines)) {
            reach.tests.extend(&route.tests);
            reach.shared_work.extend(route.work.iter().map(|&(work, _)| work));
        }
        return Some(reach);
    }
    let is_here = |chain: &&ChainId| {
        [suite.chains[**chain].def_line, suite.chains[**chain].use_line].contains(&Some(line))
    };
    let mut chains = suite.chains_of[method].iter().filter(is_here).peekable();
    chains.peek()?;
    reach.tests.extend(chains.flat_map(|&chain| &suite.covered_by[chain]));
    Some(reach)
}

/// For each of the project's methods that has a file, its lines, each with how many tests and pieces of shared work
/// reach it.
#[derive(Default)]
pub(crate) struct LineCoverage(BTreeMap<MethodId, Vec<(u32, usize)>>);

impl LineCoverage {
    pub fn new(suite: &Suite) -> Self {
        let mut all = BTreeMap::new();
        for (path, methods) in by_file(suite) {
            let (language, text) = (crate::language::of_path(path), suite.recording.source(path));
            let bodies = language.zip(text).map(|(language, text)| language.bodies(text)).unwrap_or_default();
            let bodies = BTreeMap::from_iter(bodies.iter().map(|body| (body.name.as_str(), body)));
            let line_count = text.map_or(0, |text| text.lines().count() as u32);
            for method in methods {
                let body = bodies.get(without_file(suite.method_id(method))).copied();
                let (first, last) = suite.methods[method].lines.unwrap_or((1, 0));
                let chains = suite.chains_of[method].iter().map(|&chain| &suite.chains[chain]);
                let ends = chains.flat_map(|chain| [chain.def_line, chain.use_line]).flatten();
                let count = |line| {
                    let reach = line_reach(suite, method, body, line)?;
                    Some((line, reach.tests.len() + reach.shared_work.len()))
                };
                let lines = BTreeSet::from_iter((first..=last.min(line_count)).chain(ends));
                all.insert(method, lines.into_iter().filter_map(count).collect());
            }
        }
        Self(all)
    }

    pub fn unreached(&self, method: MethodId) -> impl Iterator<Item = u32> {
        self.0.get(&method).into_iter().flatten().filter(|line| line.1 == 0).map(|line| line.0)
    }

    /// How many lines there are, and how many of them nothing reaches.
    pub fn counts(&self) -> [usize; 2] {
        let lines = self.0.values().flatten();
        [lines.clone().count(), lines.filter(|line| line.1 == 0).count()]
    }

    /// As geninfo(1) describes a tracefile.
    pub fn write_lcov(&self, suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
        for (path, methods) in by_file(suite) {
            // A method that is defined on one line with its caller shares that line.
            let mut lines = BTreeMap::new();
            for &(line, count) in methods.iter().flat_map(|method| &self.0[method]) {
                lines.entry(line).and_modify(|known| *known = count.max(*known)).or_insert(count);
            }
            if lines.is_empty() {
                continue;
            }
            writeln!(out, "SF:{}", printable(path))?;
            for (line, count) in &lines {
                writeln!(out, "DA:{line},{count}")?;
            }
            let reached = lines.values().filter(|&&count| count > 0).count();
            writeln!(out, "LF:{}\nLH:{reached}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}

fn by_file(suite: &Suite) -> BTreeMap<&str, Vec<MethodId>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for method in suite.all_methods().filter(|&method| !suite.methods[method].is_test_code) {
        if let Some(path) = &suite.methods[method].file {
            files.entry(path.as_str()).or_default().push(method);
        }
    }
    files
}
