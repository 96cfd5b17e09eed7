//! Tests, and the names of those that only a file's name tells.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::files::Roots;
use super::matcher::holder;
use super::{Joined, Match, Matcher, Spelling, by_dialect};
use crate::import::facts::{Facts, Style};
use crate::import::input::stem;
use crate::import::names::tidy_path;

/// Also the spellings that stand for whole runs.
pub(super) fn join(facts: &Facts, roots: &Roots) -> (Joined, Vec<usize>) {
    let mut groups = by_dialect(facts, facts.tests.iter().map(|test| test.dialect).enumerate());
    let mut tests = Joined::new(facts.tests.iter().map(|test| roots.strip(&test.name).to_owned()).collect());
    for (style, group) in &groups {
        name_after_files(facts, *style, group, &mut tests.names);
    }
    let may_be_a_whole_run = |style, group: &[usize]| {
        style == Style::File && group.len() == 1 && facts.tests[group[0]].runs.is_empty()
    };
    groups.sort_by_key(|(style, group)| (*style, may_be_a_whole_run(*style, group)));
    let are_listed = groups.iter().any(|group| group.0 != Style::Mention);
    let (mut matcher, mut whole_runs) = (Matcher::default(), Vec::new());
    for (style, group) in groups {
        let mut found = tests.look_up(&matcher, style, &group, Spelling::Words);
        try_aliases(facts, &matcher, &mut found);
        try_classes(&tests, &mut found);
        let is_whole_run = |test: usize, tests: &Joined| {
            let has_a_tools_name = matches!(&*tests.names[test], "jacoco" | "lcov" | "coverage")
                && may_be_a_whole_run(style, &[test]);
            (has_a_tools_name && group.len() > 1)
                || (may_be_a_whole_run(style, &group) && tests.ids.len() > 1)
        };
        for (members, found) in found {
            match found {
                Match::One(entry) if style == Style::Mention => tests.link(&members, Match::One(entry)),
                Match::One(entry) => {
                    tests.settle(&mut matcher, &members, Some(entry), Spelling::Words);
                }
                Match::Family(_) => tests.link(&members, found),
                Match::Unsure(candidates) => {
                    tests.doubts.push((members[0], candidates));
                    if style != Style::Mention {
                        tests.settle(&mut matcher, &members, None, Spelling::Words);
                    }
                }
                Match::None if style == Style::Mention && are_listed => {}
                Match::None if is_whole_run(members[0], &tests) => whole_runs.push(members[0]),
                Match::None => {
                    tests.settle(&mut matcher, &members, None, Spelling::Words);
                }
            }
        }
    }
    (tests, whole_runs)
}

fn try_aliases(facts: &Facts, matcher: &Matcher, found: &mut [(Vec<usize>, Match)]) {
    let entry = |found: &(_, Match)| if let Match::One(entry) = found.1 { Some(entry) } else { None };
    let mut taken: FxHashSet<usize> = found.iter().filter_map(entry).collect();
    let unmatched = found.iter_mut().filter(|found| matches!(found.1, Match::None | Match::Unsure(_)));
    let (aliases, links): (Vec<&str>, Vec<_>) = unmatched
        .filter_map(|(members, link)| Some((facts.tests[members[0]].alias.as_deref()?, link)))
        .unzip();
    for (link, by_alias) in links.into_iter().zip(matcher.find_all(&aliases, Spelling::Words, &mut taken)) {
        if matches!(by_alias, Match::One(_)) {
            *link = by_alias;
        }
    }
}

/// A report may be of a whole class of tests.
fn try_classes(tests: &Joined, found: &mut [(Vec<usize>, Match)]) {
    let mut classes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (entry, id) in tests.ids.iter().enumerate() {
        if let Some(class) = holder(id) {
            classes.entry(class).or_default().push(entry);
        }
    }
    let mut matcher = Matcher::default();
    for (index, class) in classes.keys().enumerate() {
        matcher.add(index, class, Spelling::Words);
    }
    let classes: Vec<_> = classes.into_values().collect();
    for (members, link) in found.iter_mut().filter(|found| found.1 == Match::None) {
        if let Match::One(class) = matcher.find(&tests.names[members[0]], Spelling::Words) {
            *link = Match::Family(classes[class].clone());
        }
    }
}

fn name_after_files(facts: &Facts, style: Style, group: &[usize], names: &mut [String]) {
    let mut inputs: Vec<usize> = group.iter().map(|&test| facts.tests[test].input).collect();
    inputs.dedup();
    if style == Style::File || (style == Style::Line && inputs.len() > 1) {
        let short =
            short_names(&inputs.iter().map(|&input| facts.inputs[input].as_str()).collect::<Vec<_>>());
        let of_input: BTreeMap<usize, String> = inputs.into_iter().zip(short).collect();
        for &test in group {
            names[test] = of_input[&facts.tests[test].input].clone();
        }
    } else if style == Style::Line && group.len() == 1 {
        names[group[0]] = stem(&facts.inputs[inputs[0]]).to_owned();
    }
}

/// Each file's stem. Where several have the same, what differs in their paths: `a` and `b` for
/// `out/a/lcov.info` and `out/b/lcov.info`.
fn short_names(paths: &[&str]) -> Vec<String> {
    let mut namesakes: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, path) in paths.iter().enumerate() {
        namesakes.entry(stem(path)).or_default().push(index);
    }
    let mut names: Vec<String> = paths.iter().map(|path| stem(path).to_owned()).collect();
    let is_generic = namesakes.len() == 1;
    for (stem, members) in namesakes.iter().filter(|namesakes| namesakes.1.len() > 1) {
        let tidy: Vec<String> = members.iter().map(|&index| tidy_path(paths[index])).collect();
        let parts: Vec<Vec<&str>> = tidy.iter().map(|path| path.split('/').collect()).collect();
        let spare = parts.iter().map(Vec::len).min().unwrap_or(1) - 1;
        let start = (0..spare).take_while(|&at| parts.iter().all(|path| path[at] == parts[0][at])).count();
        let from_end = |path: &[&str], at: usize| path[path.len() - 1 - at].to_owned();
        let end = (0..spare - start)
            .take_while(|&at| parts.iter().all(|path| from_end(path, at) == from_end(&parts[0], at)))
            .count();
        for (&index, path) in members.iter().zip(&parts) {
            let differing = path[start..path.len() - end].join("/");
            names[index] = if is_generic || end == 0 { differing } else { format!("{differing}/{stem}") };
        }
    }
    names
}
