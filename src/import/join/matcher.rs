//! Finds which known name a differently written name means, by comparing their last parts.
//!
//! For example, `Cart.add` matches `shop/cart.py::Cart.add`. A *loose* pass compares only words, in any case.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

/// Only so many of a name's last parts are tried as its ending.
const MOST_PARTS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::import) enum MatchMode {
    /// Parts between slashes.
    Path,
    /// Parts between any of `/ \ . : # $`, and then parameters.
    Code,
    /// As `Code`. Failing that, the same words in any letter case, whatever stands between them.
    CodeOrSameWords,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::import) enum Match {
    None,
    One(usize),
    /// The name is that of a function, and these are its cases or overloads.
    CasesOrOverloads(Vec<usize>),
    Ambiguous(Vec<usize>),
}

/// A known name, as found by one of its endings.
#[derive(Clone, Copy)]
struct Hit {
    entry: usize,
    /// The ending is the whole name.
    is_whole: bool,
    /// The key of the function's name, if the known name was found without its parameters.
    family: Option<u64>,
    parts: usize,
}

#[derive(Default)]
pub(in crate::import) struct Matcher {
    hits: FxHashMap<u64, Vec<Hit>>,
    /// The parts of each entry's longest name.
    longest: FxHashMap<usize, usize>,
}

impl Matcher {
    pub fn add(&mut self, entry: usize, name: &str, mode: MatchMode) {
        let (parts, tail) = split(name, mode);
        let longest = self.longest.entry(entry).or_default();
        *longest = parts.len().max(*longest);
        // `f(int)[2]` is a case of `f(int)`, and of `f`.
        let case = tail.rfind('[').filter(|&at| at > 0 && tail.ends_with(']')).map(|at| &tail[..at]);
        let forms =
            [Some((tail, false)), case.map(|tail| (tail, true)), (!tail.is_empty()).then_some(("", true))];
        for (tail, is_family) in forms.into_iter().flatten() {
            for &is_loose in passes(mode) {
                let keys = keys(&parts, tail, is_loose);
                let family = if is_family { keys.last().copied() } else { None };
                for (index, &key) in keys.iter().enumerate() {
                    let hit = Hit { entry, is_whole: index + 1 == keys.len(), family, parts: parts.len() };
                    // Most keys have one hit, and an empty list would make room for four.
                    self.hits.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(hit);
                }
            }
        }
    }

    pub fn find(&self, name: &str, mode: MatchMode) -> Match {
        self.find_all(&[name], mode, &mut FxHashSet::default()).remove(0)
    }

    /// Matches names of different things: no entry goes to two of them, nor to any if it is `taken`.
    pub fn find_all(&self, names: &[&str], mode: MatchMode, taken: &mut FxHashSet<usize>) -> Vec<Match> {
        let mut matches = vec![Match::None; names.len()];
        if self.hits.is_empty() {
            return matches;
        }
        let mut open: Vec<usize> = (0..names.len()).collect();
        for (&is_loose, is_exact) in
            passes(mode).iter().flat_map(|is_loose| [(is_loose, true), (is_loose, false)])
        {
            let tried: Vec<usize> = open.iter().copied().filter(|&at| matches[at] == Match::None).collect();
            // What the first round settles leaves the second fewer candidates.
            for _ in 0..2 {
                let mut claims: FxHashMap<usize, usize> = FxHashMap::default();
                let unsettled: Vec<usize> =
                    tried.iter().copied().filter(|&at| !matches!(matches[at], Match::One(_))).collect();
                for &at in &unsettled {
                    matches[at] = self.candidates(names[at], mode, (is_loose, is_exact), taken);
                    if let Match::One(entry) = matches[at] {
                        *claims.entry(entry).or_default() += 1;
                    }
                }
                for &at in &unsettled {
                    match matches[at] {
                        Match::One(entry) if claims[&entry] > 1 => {
                            matches[at] = Match::Ambiguous(vec![entry])
                        }
                        Match::One(entry) => {
                            taken.insert(entry);
                        }
                        _ => {}
                    }
                }
            }
            open.retain(|&at| matches[at] == Match::None);
        }
        matches
    }

    fn candidates(
        &self,
        name: &str,
        mode: MatchMode,
        (is_loose, is_exact): (bool, bool),
        taken: &FxHashSet<usize>,
    ) -> Match {
        let (parts, tail) = split(name, mode);
        let hits = |key: &u64| self.hits.get(key).into_iter().flatten().copied();
        let is_longest = |hit: &Hit| hit.is_whole && self.longest[&hit.entry] == hit.parts;
        let related = |tail: &str| -> Vec<Hit> {
            let keys = keys(&parts, tail, is_loose);
            let Some((whole, endings)) = keys.split_last() else { return Vec::new() };
            if is_exact {
                hits(whole).filter(|hit| is_longest(hit) && hit.family.is_none()).collect()
            } else {
                hits(whole).chain(endings.iter().flat_map(hits).filter(is_longest)).collect()
            }
        };
        let mut found = related(tail);
        if found.is_empty() && !is_exact && tail.starts_with('(') && !tail.ends_with(']') {
            found = related("").into_iter().filter(|hit| hit.family.is_none()).collect();
        }
        found.retain(|hit| hit.family.is_some() || !taken.contains(&hit.entry));
        let mut entries: Vec<usize> = Vec::new();
        crate::util::lists::unite(&mut entries, found.iter().map(|hit| hit.entry));
        // The candidates are one function's cases only if one name of that function covers them all.
        let is_one_family = || {
            let members = |family| {
                found
                    .iter()
                    .filter(|hit| hit.family == Some(family))
                    .map(|hit| hit.entry)
                    .collect::<FxHashSet<_>>()
            };
            found[0].family.is_some_and(|family| members(family).len() == entries.len())
        };
        match entries[..] {
            [] => Match::None,
            [entry] if !taken.contains(&entry) => Match::One(entry),
            [_, _, ..] if is_one_family() => Match::CasesOrOverloads(entries),
            _ => Match::Ambiguous(entries),
        }
    }
}

/// The class or file that a test is in.
pub(super) fn parent_name(name: &str) -> Option<String> {
    let (parts, _) = split(name, MatchMode::Code);
    parts.split_last().map(|(_, outer)| outer.join(".")).filter(|parent_name| !parent_name.is_empty())
}

/// Whether each pass is loose.
fn passes(mode: MatchMode) -> &'static [bool] {
    if mode == MatchMode::CodeOrSameWords { &[false, true] } else { &[false] }
}

/// A name's parts, and its parameters.
fn split(name: &str, mode: MatchMode) -> (Vec<&str>, &str) {
    if mode == MatchMode::Path {
        return (name.split('/').filter(|&part| part != "..").collect(), "");
    }
    // A bracket in a folder's name starts no parameters.
    let file = name.find("::").filter(|&at| {
        name[..at].contains('/') && name[..at].rsplit('.').next().is_some_and(|end| end.len() <= 4)
    });
    let operator =
        ["operator()", "operator[]"].iter().find_map(|operator| Some(name.find(operator)? + operator.len()));
    let from = operator.or(file).unwrap_or(0);
    let (path, tail) = name.split_at(name[from..].find(['[', '(']).map_or(name.len(), |at| from + at));
    // A class's file adds nothing to its package and its name.
    let class = path.split_once(".java::").filter(|parts| parts.1.starts_with(char::is_uppercase));
    let pieces =
        class.map_or([path, ""], |(file, name)| [file.rsplit_once('/').map_or("", |parts| parts.0), name]);
    let parts = pieces
        .into_iter()
        .flat_map(|piece| piece.split(".py::"))
        .flat_map(|piece| piece.split(['/', '\\', '.', ':', '#', '$']));
    (
        parts.filter(|&part| !part.is_empty() && part != "<locals>").collect(),
        if tail == "()" { "" } else { tail },
    )
}

/// A key for each ending of a name, from the shortest to the whole. A loose name with no word has none.
fn keys(parts: &[&str], tail: &str, is_loose: bool) -> Vec<u64> {
    let (mut hasher, mut has_words) = (DefaultHasher::new(), !is_loose);
    is_loose.hash(&mut hasher);
    let mut keys = Vec::new();
    for (index, part) in [tail].iter().chain(parts.iter().rev()).enumerate() {
        if is_loose {
            // In a file's name, `a.py::test` has become `a_py__test`.
            for word in part
                .replace("_py_", "_")
                .rsplit(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
            {
                word.to_lowercase().hash(&mut hasher);
                has_words = true;
            }
        } else {
            part.replace(", ", ",").hash(&mut hasher);
        }
        if has_words && ((1..MOST_PARTS).contains(&index) || index == parts.len()) {
            keys.push(hasher.finish());
        }
    }
    keys
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(known: &[&str], names: &[&str]) -> Vec<Match> {
        let mut matcher = Matcher::default();
        for (entry, name) in known.iter().enumerate() {
            matcher.add(entry, name, MatchMode::CodeOrSameWords);
        }
        matcher.find_all(names, MatchMode::CodeOrSameWords, &mut FxHashSet::default())
    }

    #[test]
    fn every_tools_name_finds_its_test() {
        let known =
            ["tests/test_a.py::TestCart::test_sum", "tests/test_a.py::test_x[a|b.c d-1]", "cart adds"];
        let names = [
            ("tests.test_a.TestCart.test_sum", 0),
            ("test_a.TestCart.test_sum", 0),
            ("/home/p (old)/tests/test_a.py::TestCart::test_sum", 0),
            ("TestCart_test_sum", 0),
            ("tests_test_a_py__TestCart__test_sum", 0),
            ("test_x_a_b_c_d_1", 1),
            ("test_x", 1),
            ("cart_adds", 2),
        ];
        for (name, entry) in names {
            assert_eq!(matches(&known, &[name]), [Match::One(entry)], "{name}");
        }
        assert_eq!(matches(&known, &["sum", "adds", "other.TestCart.test_sum"]), vec![Match::None; 3]);
    }

    #[test]
    fn two_candidates_are_never_chosen_between() {
        assert_eq!(matches(&["a.f", "b.f"], &["f"]), [Match::Ambiguous(vec![0, 1])]);
        assert_eq!(matches(&["f"], &["a.f", "b.f"]), vec![Match::Ambiguous(vec![0]); 2]);
        assert_eq!(matches(&["f[1]", "f[-1]"], &["f_1"]), [Match::Ambiguous(vec![0, 1])]);
        assert_eq!(
            matches(&["f[1]", "f[-1]"], &["f[-1]", "f"]),
            [Match::One(1), Match::CasesOrOverloads(vec![0, 1])]
        );
        assert_eq!(matches(&["a.f[1]", "b.f[2]"], &["f"]), [Match::Ambiguous(vec![0, 1])]);
    }
}
