//! Tells the options of a command that can change a result from those that pick tests or shape the output.

use std::collections::BTreeMap;
use std::path::Path;

use super::PythonRunner;
use super::command_line::CommandLine;
use crate::language::file_name;
use crate::util::text::is_in;

const ADDED_OPTIONS: &str = "PYTEST_ADDOPTS";
/// These pick the environments of tox and of nox.
const ENVIRONMENT_VARIABLES: [&str; 4] = ["TOXENV", "TOX_SKIP_ENV", "NOXSESSION", "NOXPYTHON"];

/// The options of one program that change no result.
struct Harmless {
    letters: &'static str,
    switches: &'static str,
    /// Those that take a value.
    settings: &'static str,
}

const PYTEST: Harmless = Harmless {
    letters: "qvsxl",
    switches: "--quiet --verbose --exitfirst --showlocals --no-showlocals --full-trace --no-header \
        --no-summary --disable-warnings --disable-pytest-warnings --force-short-summary --lf --last-failed --ff \
        --failed-first --nf --new-first --sw --stepwise --stepwise-skip --cache-clear --pdb --trace --setup-show \
        --setup-only --setup-plan --co --collect-only --doctest-modules --continue-on-collection-errors --no-cov \
        --cov-branch --cov-append --self-contained-html",
    settings: "-k -m -r -n --deselect --ignore --ignore-glob --maxfail --lfnf --doctest-glob --tb \
        --color --code-highlight --capture --show-capture --verbosity --durations --durations-min --junitxml \
        --junit-xml --junit-prefix --html --report-log --log-file --basetemp --rootdir --numprocesses \
        --maxprocesses --dist --cov --cov-report --cov-config --cov-context",
};
/// Django's `-v` takes a number, which then passes for the name of a test.
const UNITTEST: Harmless = Harmless {
    letters: "qvfcb0123",
    switches: "--quiet --verbose --failfast --catch --buffer --locals --noinput --no-input --keepdb --timing \
        --pdb --traceback --no-color --force-color --no-faulthandler",
    settings: "-k -s -p --start-directory --pattern --durations --verbosity --parallel --tag --exclude-tag",
};
/// Each environment has its own results, so picking some is only a filter.
const TOX: Harmless = Harmless {
    letters: "qvor",
    switches: "--quiet --verbose --recreate --parallel-live --parallel-no-spinner",
    settings: "-e -f -m -p --parallel --skip-env --colored --result-json",
};
const NOX: Harmless = Harmless {
    letters: "vrx",
    switches: "--verbose --reuse-existing-virtualenvs --stop-on-first-error --nocolor --forcecolor",
    settings: "-s -e -k -t -p --session --sessions --keywords --tags --python --pythons --report",
};

pub(super) fn of_command(command: &[String], variables: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let added = variables.get(ADDED_OPTIONS).and_then(|text| shlex::split(text)).unwrap_or_default();
    let (line, mut options) = (CommandLine::new(command), parse(&added, &PYTEST).options);
    match (&line.runner, line.environment_tool()) {
        (Some((runner, _, own)), _) => {
            options.extend(of_wrapper(&line.before));
            let is_pytest = *runner == PythonRunner::Pytest;
            options.extend(parse(own, if is_pytest { &PYTEST } else { &UNITTEST }).options);
            options.extend((!is_pytest).then(|| ("RUNNER".into(), "unittest".into())));
        }
        (None, Some(place)) => {
            let harmless = if file_name(&line.before[place]) == "tox" { &TOX } else { &NOX };
            let mut parts = line.before[place + 1..].splitn(2, |word| word == "--");
            options.extend(of_wrapper(&line.before[..place]));
            options.extend(parse(parts.next().unwrap_or_default(), harmless).options);
            options.extend(parse(parts.next().unwrap_or_default(), &PYTEST).options);
        }
        (None, None) => {
            let Parsed { options: flags, plain, .. } =
                parse(line.before.get(1..).unwrap_or_default(), &PYTEST);
            options.extend(flags);
            let tasks = plain.into_iter().filter(|word| !word.contains(['/', '.']));
            options.extend(tasks.map(|task| ("TASK".into(), task)));
        }
    }
    options
}

/// Of a wrapper's words, `uv run` says nothing, and `python -O` does.
fn of_wrapper(words: &[String]) -> Vec<(String, String)> {
    let flags = words.iter().enumerate().filter(|(_, word)| word.starts_with('-') && *word != "-m");
    let value = |place: usize| words.get(place + 1).filter(|word| !word.starts_with('-')).cloned();
    flags
        .map(|(place, flag)| (name_of(flag).into(), flag.clone() + &value(place).unwrap_or_default()))
        .collect()
}

/// Whether a command measures coverage, and the project's settings hold that to a threshold.
pub(super) fn has_coverage_threshold(
    command: &[String],
    variables: &BTreeMap<String, String>,
    root: &Path,
) -> bool {
    let sets_one =
        |name: &&str| std::fs::read_to_string(root.join(name)).is_ok_and(|text| text.contains("fail_under"));
    command.iter().chain(variables.get(ADDED_OPTIONS)).any(|word| word.contains("--cov"))
        && [".coveragerc", "pyproject.toml", "setup.cfg", "tox.ini"].iter().any(sets_one)
}

/// What variables say that may pick tests.
pub(super) fn added_filters() -> Vec<String> {
    let added = shlex::split(&std::env::var(ADDED_OPTIONS).unwrap_or_default()).unwrap_or_default();
    let Parsed { harmless, plain, .. } = parse(&added, &PYTEST);
    let environments = ENVIRONMENT_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
    harmless.into_iter().chain(plain).chain(environments).collect()
}

#[derive(Default)]
struct Parsed {
    options: Vec<(String, String)>,
    harmless: Vec<String>,
    /// Paths and tests' ids.
    plain: Vec<String>,
}

/// `--tb` of `--tb=short`, and `-W` of `-Werror`.
fn name_of(word: &str) -> &str {
    if word.starts_with("--") { word.split('=').next().unwrap_or(word) } else { word.get(..2).unwrap_or("-") }
}

fn parse(words: &[String], harmless: &Harmless) -> Parsed {
    let (mut parsed, mut words) = (Parsed::default(), words.iter().peekable());
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix('-').filter(|letters| *letters != "-") else {
            parsed.plain.push(word.clone());
            continue;
        };
        let flag = format!("-{}", letters.trim_start_matches(|letter| harmless.letters.contains(letter)));
        if flag == "-" || is_in(harmless.switches, &flag) {
            parsed.harmless.push(word.clone());
            continue;
        }
        // Whether an unknown option takes the next word is not known, so that word counts.
        let name = name_of(&flag);
        let value = match flag[name.len()..].trim_start_matches('=') {
            "" if !flag.ends_with('=') => {
                words.next_if(|next| !next.starts_with('-')).cloned().unwrap_or_default()
            }
            joined => joined.to_owned(),
        };
        if is_in(harmless.settings, name) || (name == "-p" && value == "no:cacheprovider") {
            parsed.harmless.push(format!("{name}={value}"));
        } else {
            parsed.options.push((name.into(), value));
        }
    }
    parsed
}

#[cfg(test)]
mod tests {
    fn options(command: &str, added: &str) -> Vec<String> {
        let variables = [(super::ADDED_OPTIONS.to_owned(), added.to_owned())].into();
        let found = super::of_command(&shlex::split(command).unwrap(), &variables);
        found.into_iter().map(|(name, value)| format!("{name} {value}")).collect()
    }

    #[test]
    fn filters_and_the_shape_of_the_output_are_no_options() {
        for command in [
            "pytest -xvv -rA -k 'a or b' -m slow --tb=short --junitxml out.xml -n4 tests/a.py::b",
            "env TZ=UTC uv run python -m pytest -qx -p no:cacheprovider --lf",
            "sh -c 'make && pytest -q'",
            "python -m tox run -q -e py311,unittest -- -x -k one",
            "nox -r -s tests-3.12",
        ] {
            assert_eq!(options(command, "-q -k one"), [""; 0], "{command}");
        }
    }

    #[test]
    fn all_else_is() {
        assert_eq!(
            options("pytest -qW error --runslow -x --env=ci", "-Werror"),
            ["-W error", "-W error", "--runslow ", "--env ci"]
        );
        assert_eq!(options("python -O -m pytest", ""), ["-O -O"]);
        assert_eq!(options("pytest -c other.ini", ""), ["-c other.ini"]);
        assert_eq!(
            options("tox -q -x testenv.deps=six -- -W error", ""),
            ["-x testenv.deps=six", "-W error"]
        );
        assert_eq!(
            options("python manage.py test -v 2 --parallel 4 --keepdb --settings ci shop.tests", ""),
            ["--settings ci", "RUNNER unittest"]
        );
        assert_eq!(options("make slow-tests", ""), ["TASK slow-tests"]);
    }
}
