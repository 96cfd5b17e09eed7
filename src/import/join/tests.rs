//! Joins the names of tests. A report that names no test gives its file's name to one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::files::Roots;
use super::matcher::parent_name;
use super::{Joined, Match, MatchMode, Matcher, by_namespace};
use crate::import::input::stem;
use crate::import::names::tidy_path;
use crate::import::reports::{NameForm, Reports};

/// Returns the joined tests, and the raw names that stand for reports of a whole run.
pub(super) fn join(reports: &Reports, roots: &Roots) -> (Joined, Vec<usize>) {
    let mut groups = by_namespace(reports, reports.tests.iter().map(|test| test.namespace).enumerate());
    let mut tests =
        Joined::new(reports.tests.iter().map(|test| roots.strip(&test.name).to_owned()).collect());
    for (form, group) in &groups {
        name_after_files(reports, *form, group, &mut tests.names);
    }
    let may_be_a_whole_run = |form, group: &[usize]| {
        form == NameForm::File && group.len() == 1 && reports.tests[group[0]].traced_runs.is_empty()
    };
    groups.sort_by_key(|(form, group)| (*form, may_be_a_whole_run(*form, group)));
    let are_listed = groups.iter().any(|group| group.0 != NameForm::ListedElsewhere);
    let (mut matcher, mut whole_runs) = (Matcher::default(), Vec::new());
    for (form, group) in groups {
        let mut found = tests.look_up(&matcher, form, &group, MatchMode::CodeOrSameWords);
        try_aliases(reports, &matcher, &mut found);
        try_classes(&tests, &mut found);
        let is_whole_run = |test: usize, tests: &Joined| {
            let has_a_tools_name = matches!(&*tests.names[test], "jacoco" | "lcov" | "coverage")
                && may_be_a_whole_run(form, &[test]);
            (has_a_tools_name && group.len() > 1) || (may_be_a_whole_run(form, &group) && tests.ids.len() > 1)
        };
        for (members, found) in found {
            match found {
                Match::One(entry) if form == NameForm::ListedElsewhere => {
                    tests.link(&members, Match::One(entry))
                }
                Match::One(entry) => {
                    tests.link_to_entry(&mut matcher, &members, Some(entry), MatchMode::CodeOrSameWords);
                }
                Match::CasesOrOverloads(_) => tests.link(&members, found),
                Match::Ambiguous(candidates) => {
                    tests.ambiguities.push((members[0], candidates));
                    if form != NameForm::ListedElsewhere {
                        tests.link_to_entry(&mut matcher, &members, None, MatchMode::CodeOrSameWords);
                    }
                }
                Match::None if form == NameForm::ListedElsewhere && are_listed => {}
                Match::None if is_whole_run(members[0], &tests) => whole_runs.push(members[0]),
                Match::None => {
                    tests.link_to_entry(&mut matcher, &members, None, MatchMode::CodeOrSameWords);
                }
            }
        }
    }
    (tests, whole_runs)
}

fn try_aliases(reports: &Reports, matcher: &Matcher, found: &mut [(Vec<usize>, Match)]) {
    let entry = |found: &(_, Match)| if let Match::One(entry) = found.1 { Some(entry) } else { None };
    let mut taken: FxHashSet<usize> = found.iter().filter_map(entry).collect();
    let unmatched = found.iter_mut().filter(|found| matches!(found.1, Match::None | Match::Ambiguous(_)));
    let (aliases, links): (Vec<&str>, Vec<_>) = unmatched
        .filter_map(|(members, link)| Some((reports.tests[members[0]].alias.as_deref()?, link)))
        .unzip();
    for (link, by_alias) in
        links.into_iter().zip(matcher.find_all(&aliases, MatchMode::CodeOrSameWords, &mut taken))
    {
        if matches!(by_alias, Match::One(_)) {
            *link = by_alias;
        }
    }
}

/// A report may be of a whole class of tests.
fn try_classes(tests: &Joined, found: &mut [(Vec<usize>, Match)]) {
    let mut classes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (entry, id) in tests.ids.iter().enumerate() {
        if let Some(class) = parent_name(id) {
            classes.entry(class).or_default().push(entry);
        }
    }
    let mut matcher = Matcher::default();
    for (index, class) in classes.keys().enumerate() {
        matcher.add(index, class, MatchMode::CodeOrSameWords);
    }
    let classes: Vec<_> = classes.into_values().collect();
    for (members, link) in found.iter_mut().filter(|found| found.1 == Match::None) {
        if let Match::One(class) = matcher.find(&tests.names[members[0]], MatchMode::CodeOrSameWords) {
            *link = Match::CasesOrOverloads(classes[class].clone());
        }
    }
}

fn name_after_files(reports: &Reports, form: NameForm, group: &[usize], names: &mut [String]) {
    let mut inputs: Vec<usize> = group.iter().map(|&test| reports.tests[test].input).collect();
    inputs.dedup();
    if form == NameForm::File || (form == NameForm::Line && inputs.len() > 1) {
        let short =
            short_names(&inputs.iter().map(|&input| reports.inputs[input].as_str()).collect::<Vec<_>>());
        let of_input: BTreeMap<usize, String> = inputs.into_iter().zip(short).collect();
        for &test in group {
            names[test] = of_input[&reports.tests[test].input].clone();
        }
    } else if form == NameForm::Line && group.len() == 1 {
        names[group[0]] = stem(&reports.inputs[inputs[0]]).to_owned();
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
