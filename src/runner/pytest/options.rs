//! Tells the options of a pytest command that can change a result from those that pick tests or shape the output.

use std::collections::BTreeMap;
use std::path::Path;

use crate::language::file_name;
use crate::workspace::inputs::variables::assignments;

pub(super) const ADDED_OPTIONS: &str = "PYTEST_ADDOPTS";
const HARMLESS_LETTERS: &str = "qvsxl";
const HARMLESS_SWITCHES: &str = "--quiet --verbose --exitfirst --showlocals --no-showlocals --full-trace --no-header \
    --no-summary --disable-warnings --disable-pytest-warnings --force-short-summary --lf --last-failed --ff \
    --failed-first --nf --new-first --sw --stepwise --stepwise-skip --cache-clear --pdb --trace --setup-show \
    --setup-only --setup-plan --co --collect-only --doctest-modules --continue-on-collection-errors --no-cov \
    --cov-branch --cov-append --self-contained-html";
const HARMLESS_SETTINGS: &str = "-k -m -r -n --deselect --ignore --ignore-glob --maxfail --lfnf --doctest-glob --tb \
    --color --code-highlight --capture --show-capture --verbosity --durations --durations-min --junitxml --junit-xml \
    --junit-prefix --html --report-log --log-file --basetemp --rootdir --numprocesses --maxprocesses --dist --cov \
    --cov-report --cov-config --cov-context";

/// The programs that take their commands from a file, and the names that it may have.
const TASK_FILES: [(&str, &[&str]); 4] = [
    ("tox", &["tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"]),
    ("nox", &["noxfile.py"]),
    ("make", &["GNUmakefile", "makefile", "Makefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
];

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// A command's words before and after pytest's name. A line for `sh -c` counts as its words.
fn around_pytest(command: &[String]) -> (Vec<String>, Option<Vec<String>>) {
    let variables = assignments(command).count();
    let mut words = match &command[if variables > 0 { variables + 1 } else { 0 }..] {
        [shell, flag, script] if shell.ends_with("sh") && flag == "-c" => {
            shlex::split(script).unwrap_or_default()
        }
        words => words.to_vec(),
    };
    let Some(place) = words.iter().position(|word| matches!(file_name(word), "pytest" | "py.test")) else {
        return (words, None);
    };
    let own = words.split_off(place + 1);
    words.pop();
    (words, Some(own))
}

pub(super) fn of_command(command: &[String], variables: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let added = variables.get(ADDED_OPTIONS).and_then(|text| shlex::split(text)).unwrap_or_default();
    let (before, own) = around_pytest(command);
    let mut options = parse(&added).options;
    match own {
        Some(own) => {
            // Of a wrapper's words, `uv run` says nothing, and `python -O` does.
            let flags = before.iter().enumerate().filter(|(_, word)| word.starts_with('-') && *word != "-m");
            let value = |place: usize| before.get(place + 1).filter(|word| !word.starts_with('-')).cloned();
            options.extend(flags.map(|(place, flag)| {
                (name_of(flag).into(), flag.clone() + &value(place).unwrap_or_default())
            }));
            options.extend(parse(&own).options);
        }
        None => {
            let Parsed { options: flags, plain, .. } = parse(before.get(1..).unwrap_or_default());
            options.extend(flags);
            let tasks = plain.into_iter().filter(|word| !word.contains(['/', '.']));
            options.extend(tasks.map(|task| ("TASK".into(), task)));
        }
    }
    options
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

/// The part of `PYTEST_ADDOPTS` that may pick tests.
pub(super) fn filters(added: &str) -> Vec<String> {
    let Parsed { harmless, plain, .. } = parse(&shlex::split(added).unwrap_or_default());
    [harmless, plain].concat()
}

/// The script that a command starts, or the file that holds its tasks.
pub(super) fn files(command: &[String], root: &Path) -> Vec<String> {
    let (before, own) = around_pytest(command);
    let is_file = |path: &&str| !path.starts_with('/') && root.join(path).is_file();
    let mut found = Vec::new();
    for word in before.iter().take_while(|word| *word != "--").filter(|_| own.is_none()) {
        let named = [word.trim_start_matches("./")];
        let tasks = TASK_FILES.iter().find(|(program, _)| *program == file_name(word));
        let paths = tasks.map_or(&named[..], |(_, paths)| paths);
        found.extend(paths.iter().copied().find(is_file).map(str::to_owned));
    }
    found.truncate(1);
    found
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

fn parse(words: &[String]) -> Parsed {
    let (mut parsed, mut words) = (Parsed::default(), words.iter().peekable());
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix('-').filter(|_| word != "--") else {
            parsed.plain.push(word.clone());
            continue;
        };
        let flag = format!("-{}", letters.trim_start_matches(|letter| HARMLESS_LETTERS.contains(letter)));
        if flag == "-" || is_in(HARMLESS_SWITCHES, &flag) {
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
        if is_in(HARMLESS_SETTINGS, name) || (name == "-p" && value == "no:cacheprovider") {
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
        assert_eq!(options("tox -q -e py311", ""), ["-e py311"]);
        assert_eq!(options("make slow-tests", ""), ["TASK slow-tests"]);
    }
}
