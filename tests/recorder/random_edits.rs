//! Random edits to small generated programs: no test whose outcome changes is skipped.
//!
//! One project holds many programs, and each round edits them all. A test prints what it gets, and a plain run of all
//! tests before and after shows whose outcome has changed.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::Project;

const PROGRAMS: usize = 16;
const PYTEST: &str = "$T -q --continue-on-collection-errors";

/// `{e}` is an expression, `{s}` a statement of a function, `{m}` one of a module, and `{c}` a member of a class.
const BASE: &str = "
import functools
A = 1
B = {n}
C = (A, {n})[1]
TABLE = {'x': {n}, 'y': B}
SEEN = []
def register(function):
    SEEN.append({n})
    return function
def small(n, step={n}):
    r = step
    {s}
    return r
_kept = None
def lazy():
    global _kept
    if _kept is None:
        _kept = small({n}) + {n}
    return _kept
{m}
{m}
class Base:
    size = {e}
    {c}
    def __init__(self):
        self.own = {e}
    def value(self, n):
        r = self.size
        {s}
        return r
@functools.lru_cache
def cached(n):
    r = 0
    {s}
    return r
{m}
";
const USER: &str = "
from . import base
from .base import A, B, C, SEEN, TABLE, Base, lazy, register, small
{i}
{m}
class Child(Base):
    {c}
    {c}
ONE = Child()
def large(n, step={e}):
    r = step
    {s}
    if n > 0:
        {s}
        {s}
    else:
        {s}
    {s}
    return r
def indirect(n):
    return [lambda: base.A, lambda: getattr(base, 'ABC'[n]), lambda: globals()['ABC'[n]]][n]()
{m}
";
const CHECKS: [&str; 15] = [
    "base.lazy()",
    "base.small(n)",
    "base.cached(n % 2)",
    "base.Base().value(n)",
    "[base.A, base.B, base.C][n]",
    "base.TABLE",
    "base.SEEN",
    "user.large(n)",
    "user.indirect(n)",
    "user.ONE.value(n)",
    "user.ONE.own",
    "user.Child.size",
    "bool(user.ONE)",
    "user.A",
    "user.C",
];

fn choices(hole: char) -> &'static [&'static str] {
    match hole {
        'n' => &["0", "1", "2", "3", "5", "8"],
        'e' => &[
            "{n}",
            "{n}",
            "A",
            "B",
            "C",
            "TABLE['x']",
            "TABLE['y']",
            "len(SEEN)",
            "small({n})",
            "lazy()",
            "{e} + {e}",
        ],
        'l' => {
            &["{n}", "{n}", "n", "A", "B", "C", "TABLE['x']", "sum(SEEN)", "{l} * {l}", "({l} if n else {l})"]
        }
        's' => &[
            "pass",
            "r += {l}",
            "r += {l}",
            "if n == {n}:\n    return {l}",
            "if n == 1:\n    r += {l}\nelif n == 2:\n    {s}",
            "if n > 9:\n    B = {n}",
            "if n > 9:\n    yield {n}",
            "if n == 2: r = {l}",
            "for k in range(n):\n    {s}\nelse:\n    r += {l}",
            "try:\n    r += 6 // n\nexcept ZeroDivisionError:\n    {s}",
            "try:\n    r += 6 // n\nexcept KeyError:\n    r = {l}\nfinally:\n    {s}",
            "while r > 3:\n    r -= 2\n    if n == 1:\n        break",
        ],
        'm' => &[
            "pass",
            "A = {e}",
            "B = {e}",
            "C = {e}",
            "C += {n}",
            "TABLE['x'] = {e}",
            "TABLE.update(y={e})",
            "SEEN.append({e})",
            "OTHER = TABLE\nOTHER['y'] = {n}",
            "if {e} > 2:\n    B = {e}\nelse:\n    C = {e}",
            "@register\ndef plugin():\n    pass",
            "for k in range({n}):\n    A = k",
            "if __name__ == '__main__':\n    A = {e}",
        ],
        'c' => &[
            "pass",
            "size = {e}",
            "def __len__(self):\n    return {n}",
            "def value(self, n):\n    return {l}",
            "@property\ndef size(self):\n    return {e}",
        ],
        _ => &["pass", "from .base import B as A", "from .base import A as C", "import math"],
    }
}

/// A hole and what fills it, which may have holes of its own.
struct Filled {
    hole: char,
    template: &'static str,
    parts: Vec<Filled>,
}

/// Splits a template at its first hole.
fn next_hole(template: &str) -> Option<(&str, char, &str)> {
    let at = template.as_bytes().windows(3).position(|three| matches!(three, [b'{', b'a'..=b'z', b'}']))?;
    Some((&template[..at], template.as_bytes()[at + 1].into(), &template[at + 3..]))
}

impl Filled {
    fn new(hole: char, template: &'static str, rng: &mut Rng) -> Self {
        let (mut parts, mut rest) = (Vec::new(), template);
        while let Some((_, inner, after)) = next_hole(rest) {
            parts.push(Self::random(inner, rng));
            rest = after;
        }
        Self { hole, template, parts }
    }

    fn random(hole: char, rng: &mut Rng) -> Self {
        Self::new(hole, rng.choice(choices(hole)).unwrap(), rng)
    }

    /// Fills one of its holes anew, at any depth.
    fn edit(&mut self, rng: &mut Rng) {
        let place = rng.usize(..self.parts.len());
        let part = &mut self.parts[place];
        if part.parts.is_empty() || rng.bool() {
            *part = Self::random(part.hole, rng)
        } else {
            part.edit(rng)
        }
    }

    fn text(&self) -> String {
        let (mut text, mut rest) = (String::new(), self.template);
        for part in &self.parts {
            let (before, _, after) = next_hole(rest).unwrap();
            text += before;
            let line = text.rsplit('\n').next().unwrap();
            let indent = " ".repeat(line.len() - line.trim_start().len());
            text += &part.text().replace('\n', &format!("\n{indent}"));
            rest = after;
        }
        text + rest
    }
}

fn tests_of(program: usize) -> String {
    let mut text = format!("import pytest\nfrom p{program} import base, user\n");
    for (number, check) in CHECKS.iter().enumerate() {
        let cases = if check.contains("(n") || check.contains("[n") { "[0, 1, 2]" } else { "[0]" };
        text += &format!(
            "@pytest.mark.parametrize('n', {cases})\ndef test_{number}(n):\n    try:\n        got = str({check}).split(' at ')[0]\n    \
             except Exception as error:\n        got = type(error)\n    print(f'\\nGOT test_p{program}.py::test_{number}[{{n}}] {{got}}')\n"
        );
    }
    text
}

/// What each test gets in a plain run.
fn outcomes(project: &Project) -> BTreeMap<String, String> {
    let output = String::from_utf8(project.shell(&format!("{PYTEST} -s --tb=no")).stdout).unwrap();
    let pairs = output.lines().filter_map(|line| line.strip_prefix("GOT ")?.split_once(' '));
    pairs.map(|(test, got)| (test.into(), got.into())).collect()
}

/// The tests that have run, and the files that could not be collected.
fn run(project: &Project) -> BTreeSet<String> {
    let output =
        String::from_utf8(project.shell(&format!("$W run --format jsonl -- {PYTEST}")).stdout).unwrap();
    let events = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter_map(|event| Some(event["test"].as_str()?.to_owned())).collect()
}

#[test]
#[ignore = "needs Python 3.10+ with pytest"]
fn no_test_whose_outcome_changes_is_skipped() {
    let times: u64 = std::env::var("WHYTEST_FUZZ").map_or(1, |times| times.parse().unwrap());
    let (mut changed, mut ran, mut all) = (0, 0, 0);
    for seed in 0..times {
        let (mut rng, project) = (Rng::with_seed(seed), Project::new(&[("pytest.ini", "[pytest]\n")]));
        let mut files = Vec::new();
        for program in 0..PROGRAMS {
            project.write(&format!("p{program}/__init__.py"), "");
            project.write(&format!("test_p{program}.py"), &tests_of(program));
            files.push([BASE, USER].map(|template| Filled::new(' ', template, &mut rng)));
        }
        let (mut before, mut earlier_texts) = (BTreeMap::<String, String>::new(), Vec::<String>::new());
        for round in 0..4 {
            let mut texts = Vec::new();
            for (program, own) in files.iter_mut().enumerate() {
                own[rng.usize(..2)].edit(&mut rng);
                // Python takes a file of the same size and second for unchanged.
                for (name, file) in ["base", "user"].iter().zip(&*own) {
                    project.write(&format!("p{program}/{name}.py"), &file.text());
                }
                _ = std::fs::remove_dir_all(project.path().join(format!("p{program}/__pycache__")));
                texts.push(own[0].text() + &own[1].text());
            }
            let (own_run, after) = (run(&project), outcomes(&project));
            for (test, _) in before.iter().filter(|&(test, got)| after.get(test) != Some(got)) {
                let file = test.split("::").next().unwrap();
                let program: usize = file["test_p".len()..file.len() - ".py".len()].parse().unwrap();
                let [old, new]: [&String; 2] = [&earlier_texts[program], &texts[program]];
                assert!(
                    own_run.contains(test) || own_run.contains(file),
                    "seed {seed}, round {round}: {test} was skipped\n{}",
                    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(200)
                );
                changed += 1;
            }
            if round > 0 {
                (ran, all) = (ran + own_run.len(), all + after.len());
            }
            (before, earlier_texts) = (after, texts);
        }
    }
    assert!(changed > 20 && 2 * ran < all, "{changed} outcomes changed, and {ran} of {all} tests ran");
}
