//! Environment variables: which of them count, and what may be stored of one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::model::suite::{Input, Suite, WorkKind, text_digest};
use crate::workspace::files;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// These tell one shell, machine or CI job from another.
static ABOUT_THE_MACHINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?x)^(_ | PATH | HOME | USER(NAME)? | LOGNAME | LNAME | SHELL | SHLVL | (OLD)?PWD | HOST(NAME)? | MAIL | PS1
        | TE?MP(DIR)? | (COLOR)?TERM | DISPLAY | WINDOWID | TMUX | STY | EDITOR | VISUAL | PAGER | VIRTUAL_ENV
        | JAVA_HOME | CI | CONTINUOUS_INTEGRATION | WORKSPACE | NODE_NAME | EXECUTOR_NUMBER | INVOCATION_ID
        | (?i:(HTTPS?|ALL|NO)_PROXY) | PYTEST_(ADDOPTS|CURRENT_TEST|XDIST_.*)
        | (TERM|TMUX|ITERM|KITTY|WT|VTE|VSCODE|SSH|XDG|DBUS|WAYLAND|CONDA|WHYTEST|CI|GITHUB|RUNNER|ACTIONS|GITLAB|BUILD
          |JOB|JENKINS|CIRCLE|TRAVIS|BUILDKITE|TEAMCITY|BITBUCKET|AGENT|SYSTEM|CODEBUILD|KUBERNETES)_.*)$",
    )
});
static SHAPES_OUTPUT: LazyLock<Regex> = LazyLock::new(|| pattern("^(COLUMNS|LINES|.*COLOR.*)$"));
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)key|token|secret|pass|pwd|credential|auth|private|dsn|cookie|salt|sign|cert")
});
static PASSWORD_IN_URL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(://[^/:@]*):.*@|(?i:(password|pwd)=[^;& ]*)"));

/// Whether it counts that a library, and not the project, has read this variable. `is_in_runner` says that it did so
/// outside any test.
pub(crate) fn counts_for_a_library(name: &str, is_in_runner: bool) -> bool {
    !(ABOUT_THE_MACHINE.is_match(name) || (is_in_runner && SHAPES_OUTPUT.is_match(name)))
}

/// whytest's own variables, and those that the command sets as `env NAME=value pytest` does.
pub(super) fn environment(command: &[String]) -> BTreeMap<String, String> {
    let mut all: BTreeMap<_, _> =
        std::env::vars_os().map(|(name, value)| (files::escape(name), files::escape(value))).collect();
    all.extend(assignments(command).map(|(name, value)| (name.into(), value.into())));
    all
}

/// The variables that `env` sets at the start of a command.
pub(crate) fn assignments(command: &[String]) -> impl Iterator<Item = (&str, &str)> {
    let is_env = command.first().is_some_and(|program| crate::language::file_name(program) == "env");
    let words = command.iter().skip(1).filter(move |_| is_env);
    words.map_while(|word| word.split_once('=').filter(|(name, _)| !name.starts_with('-')))
}

/// A short digest, which is the same in a copy of the project. Of a secret, it only says that it is set.
pub(super) fn state(name: &str, value: &str, root: &Path) -> String {
    if SECRET.is_match(name) && name != "PWD" {
        return "set".into();
    }
    let portable = value.replace(&files::escape(root), ".");
    text_digest(&PASSWORD_IN_URL.replace_all(&portable, "$1"))[..12].into()
}

/// The variables that code may pick from a list of all. The project spells each one's name, in any letter case, whole
/// or as a prefix and a rest: `SHOP_` and `currency`.
///
/// A library picks its settings, as Spring takes `SERVER_PORT` for `server.port`. So a name also counts if its first
/// word starts a key in the project's settings, or a part of the name of a library that lists all variables.
pub(super) fn mentioned<'a>(
    environment: &'a BTreeMap<String, String>,
    suite: &Suite,
    root: &Path,
) -> Vec<(&'a str, &'a str)> {
    let (mut text, mut settings) = (String::new(), String::new());
    for file in &suite.recording.files {
        let path = files::at(root, &file.id);
        // A script is a small file that was read as data.
        let is_small = || path.metadata().is_ok_and(|about| about.len() < 1 << 16);
        if (file.source.is_some() || is_small())
            && let Some(content) = files::text(&path)
        {
            if file.source.is_none() {
                settings += &format!("\n{}", content.to_ascii_uppercase());
            }
            text += &content.to_ascii_uppercase();
            text.push('\n');
        }
    }
    let words: FxHashSet<_> = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let listers = suite
        .recording
        .shared_work
        .iter()
        .filter(|work| work.dependencies.inputs.contains(&Input::all_variables()));
    let libraries = listers.filter_map(|work| work.key.name_if(WorkKind::Library));
    let packages =
        FxHashSet::from_iter(libraries.flat_map(|name| name.split('.').take(2)).map(str::to_ascii_uppercase));
    let is_setting = |name: &str| {
        let Some((first, _)) = name.split_once('_').filter(|(first, _)| first.len() > 2) else {
            return false;
        };
        let starts_key = ['.', ':'].iter().any(|end| settings.contains(&format!("\n{first}{end}")));
        !packages.is_empty() && (starts_key || packages.iter().any(|package| package.starts_with(first)))
    };
    let is_spelt = |name: &str| {
        let has_parts = |(at, _): (usize, _)| {
            words.contains(&name[..=at])
                && words.contains(name[at..].trim_start_matches('_').split("__").next().unwrap_or_default())
        };
        words.contains(name) || is_setting(name) || name.match_indices('_').any(has_parts)
    };
    let all = environment.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    all.filter(|(name, _)| counts_for_a_library(name, true) && is_spelt(&name.to_ascii_uppercase())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_secret_goes_into_a_state() {
        let of = |name, value| state(name, value, Path::new("/work/shop"));
        assert_eq!(of("STRIPE_API_KEY", "a"), of("STRIPE_API_KEY", "b"));
        assert_eq!(of("DB", "postgres://me:a@host/db"), of("DB", "postgres://me:b/c@host/db"));
        assert_eq!(of("DB", "host=h password=a"), of("DB", "host=h password=b"));
        assert_ne!(of("DB", "postgres://me:a@host/db"), of("DB", "postgres://me:a@host/other"));
        assert_eq!(of("DATA", "/work/shop/data"), state("DATA", "/copy/data", Path::new("/copy")));
    }

    #[test]
    fn a_new_shell_or_job_is_no_change() {
        for name in ["SHLVL", "OLDPWD", "TERM_SESSION_ID", "GITHUB_RUN_ID", "CI_JOB_ID", "https_proxy", "_"] {
            assert!(!counts_for_a_library(name, false), "{name}");
        }
        assert!(counts_for_a_library("DJANGO_SETTINGS_MODULE", true));
        assert!(counts_for_a_library("NO_COLOR", false) && !counts_for_a_library("NO_COLOR", true));
    }
}
