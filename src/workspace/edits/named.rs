//! The edits in a file that git or a patch names. These also work on a dataset that has no source text.

use super::finder::Finder;
use super::{FileChange, links};
use crate::model::diff::{DiffLine, Sign};
use crate::model::edit::{Edit, EditKind, Target};
use crate::model::names::split_file;
use crate::util::ids::MethodId;
use crate::workspace::Environment;

const CODE_ENDINGS: &str =
    "c cc cjs cpp cs cxx dart go groovy h hh hpp java js jsx kt m mjs php py rb rs scala swift ts tsx vue";

pub(super) fn edits(finder: &Finder<'_>, change: &FileChange) -> Vec<Edit> {
    let Finder { context, settings, rules } = finder;
    let path = context.index.known_path(&change.path).unwrap_or(&change.path);
    if change.is_whole {
        return vec![whole_file(finder, path)];
    } else if settings.ignore.matches(path) {
        return Vec::new();
    } else if settings.triggers.matches(path) {
        return vec![Edit { diff: change.diff.clone(), ..finder.configuration(path) }];
    } else if let Some(folder) = path.strip_suffix('/') {
        let edit = Edit::new(EditKind::Data, folder).with_detail("changed in ways that git cannot show here");
        return vec![edit.with_target(Target::Subtree(folder.into()))];
    } else if let Some(target) = context.provenance.links.as_ref().and_then(|links| links.get(path)) {
        return vec![links::retargeted(path, target)];
    }
    match &change.texts {
        Some([old, new]) if rules.language().is_source(path) && context.index.has_source(path) => {
            finder.source(path, old.as_deref().unwrap_or(""), new.as_deref(), None)
        }
        _ if !context.index.methods_in(path).is_empty() => by_lines(finder, path, &change.diff),
        _ => without_methods(finder, path, change),
    }
}

/// For all that import it, read it or are configured by it. The question has its methods among its changes.
fn whole_file(finder: &Finder<'_>, path: &str) -> Edit {
    let mut edit = Edit::new(EditKind::Named, path).with_target(Target::File(path.into()));
    if finder.context.index.has_source(path) && finder.rules.language().is_source(path) {
        finder.rules.add_whole_file(&finder.context, &mut edit);
    } else {
        edit.targets.push(Target::Module(path.into()));
    }
    if finder.context.provenance.configuration.contains_key(path) {
        edit.targets.extend(finder.configuration(path).targets);
    }
    edit
}

/// Without syntax, each changed line belongs to the innermost method around it.
fn by_lines(finder: &Finder<'_>, path: &str, diff: &[DiffLine]) -> Vec<Edit> {
    let suite = finder.context.suite;
    let mut groups: Vec<(Option<MethodId>, Vec<DiffLine>)> = Vec::new();
    for line in diff.iter().filter(|line| line.sign != Sign::Kept && !line.text.trim().is_empty()) {
        let owner = finder.context.index.method_at(path, line.old).filter(|&method| {
            // What is added after a method's last line is its own only if it is indented below it.
            let is_last = suite.methods[method].lines.is_some_and(|(_, last)| last == line.old);
            line.sign == Sign::Removed || !is_last || line.text.starts_with([' ', '\t'])
        });
        match groups.iter_mut().find(|(method, _)| *method == owner) {
            Some((_, lines)) => lines.push(line.clone()),
            None => groups.push((owner, vec![line.clone()])),
        }
    }
    if diff.is_empty() {
        groups.push((None, Vec::new()));
    }
    let edit_of = |(method, diff)| match method {
        Some(id) => {
            Edit { name: Some(suite.method_name(id).into()), method, diff, ..Edit::new(EditKind::Body, path) }
        }
        None => Edit { diff, ..Edit::new(EditKind::Lines, path) }.with_target(Target::Module(path.into())),
    };
    groups.into_iter().map(edit_of).collect()
}

/// Data, configuration, a new source, or code that the dataset lacks.
fn without_methods(finder: &Finder<'_>, path: &str, change: &FileChange) -> Vec<Edit> {
    let Finder { context, rules, .. } = finder;
    let with_diff = |edit| Edit { diff: change.diff.clone(), ..edit };
    let [existed, exists] =
        change.texts.as_ref().map_or([true; 2], |texts| texts.each_ref().map(Option::is_some));
    let settings_in = |text: &Option<String>| rules.settings(path, text.as_deref()?);
    let says_the_same =
        || change.texts.as_ref().is_some_and(|[old, new]| settings_in(old) == settings_in(new));
    let steering_in = |text: &Option<String>| {
        let mut split = rules.split_configuration(&[(path.into(), settings_in(text)?)].into());
        Some((split.steering.remove(path)?, split.libraries))
    };
    // Only a recording with class paths shows which tests take something from the build.
    let steers_the_same = || {
        context.provenance.packages.keys().any(|name| Environment::own_name(name) != name)
            && change
                .texts
                .as_ref()
                .is_some_and(|[old, new]| steering_in(old).is_some_and(|old| Some(old) == steering_in(new)))
    };
    let is_code =
        path.rsplit_once('.').is_some_and(|(_, ending)| CODE_ENDINGS.split(' ').any(|known| known == ending));

    let mut edits = vec![with_diff(finder.data(path, existed, exists))];
    if let Some([None, Some(text)]) = &change.texts
        && (rules.language().is_source(path) || context.test_files.matches(path))
    {
        edits.push(finder.new_file(path, text));
    } else if rules.is_configuration(path) && !says_the_same() {
        edits.push(with_diff(if steers_the_same() {
            finder.description(path)
        } else {
            finder.configuration(path)
        }));
    } else if existed && is_code && !context.suite.is_recording() {
        edits.push(with_diff(unknown_code(finder, path)));
    }
    edits
}

/// Unlike a recording, a dataset does not show that no test needs the file. It may hold tests.
fn unknown_code(finder: &Finder<'_>, path: &str) -> Edit {
    let without_ending = format!("/{}", path.rsplit_once('.').map_or(path, |(start, _)| start));
    let class = without_ending.rsplit('/').next().filter(|stem| stem.starts_with(char::is_uppercase));
    let is_in_file =
        |id: &str| split_file(id).is_some_and(|(file, _)| format!("/{path}").ends_with(&format!("/{file}")));
    // `None` for another class. Otherwise whether the package fits too, as `a.CartTest.adds` does `src/a/CartTest.java`.
    let is_in_class = |id: &str| {
        let parts = Vec::from_iter(id.split(['.', '$']));
        parts
            .iter()
            .position(|part| Some(*part) == class)
            .map(|at| without_ending.ends_with(&format!("/{}", parts[..=at].join("/"))))
    };
    let ids = || finder.context.suite.tests.iter().map(|test| test.id.as_str());
    let is_package_spelled = ids().any(|id| is_in_class(id) == Some(true));
    let own =
        ids().filter(|id| is_in_file(id) || is_in_class(id).is_some_and(|fits| fits || !is_package_spelled));
    Edit { targets: own.map(|id| Target::Test(id.into())).collect(), ..Edit::new(EditKind::Unknown, path) }
}
