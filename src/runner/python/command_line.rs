//! Finds the runner in a command, and what stands around it.

use std::path::Path;

use super::PythonRunner;
use crate::language::file_name;
use crate::workspace::inputs::variables::assignments;

/// The programs that take their commands from a file, and the names that it may have.
const TASK_FILES: [(&str, &[&str]); 4] = [
    ("tox", &["tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"]),
    ("nox", &["noxfile.py"]),
    ("make", &["GNUmakefile", "makefile", "Makefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
];
/// These have no part in common with pytest or unittest, through which they could be recorded.
const OTHER_RUNNERS: [&str; 4] = ["behave", "robot", "ward", "nosetests"];

pub(super) fn runner_named(name: &str) -> Option<PythonRunner> {
    match name {
        "pytest" | "py.test" => Some(PythonRunner::Pytest),
        "unittest" | "manage.py" | "django-admin" | "django" => Some(PythonRunner::Unittest),
        _ => None,
    }
}

pub(super) fn is_python(word: &str) -> bool {
    ["python", "pypy"].iter().any(|start| file_name(word).starts_with(start))
}

/// A command, less the variables that it sets. A line for `sh -c` counts as its words.
pub(super) struct CommandLine {
    /// The words before the runner's name, or all if there is none.
    pub before: Vec<String>,
    /// The runner, its name as it was typed, and its own words.
    pub runner: Option<(PythonRunner, String, Vec<String>)>,
}

impl CommandLine {
    pub fn new(command: &[String]) -> Self {
        let variables = assignments(command).count();
        let mut before = match &command[if variables > 0 { variables + 1 } else { 0 }..] {
            [shell, flag, script] if shell.ends_with("sh") && flag == "-c" => {
                shlex::split(script).unwrap_or_default()
            }
            words => words.to_vec(),
        };
        let follows_flag =
            |place: usize| place > 0 && before[place - 1].starts_with('-') && before[place - 1] != "-m";
        let runner_at = |place: usize| {
            // In `tox -e unittest` and `--with django`, the name starts nothing.
            let runner = runner_named(file_name(&before[place]));
            Some((place, runner.filter(|&runner| runner == PythonRunner::Pytest || !follows_flag(place))?))
        };
        let runner = (0..before.len()).find_map(runner_at).map(|(place, runner)| {
            let own = before.split_off(place + 1);
            (runner, before.pop().unwrap_or_default(), own)
        });
        Self { before, runner }
    }

    /// The place in `before` of tox or nox.
    pub fn environment_tool(&self) -> Option<usize> {
        self.before.iter().position(|word| matches!(file_name(word), "tox" | "nox"))
    }

    /// The script that the command starts, or the file that holds its tasks.
    pub fn file(&self, folder: &Path) -> Option<String> {
        if self.runner.is_some() {
            return None;
        }
        let is_file = |path: &&str| !path.starts_with('/') && folder.join(path).is_file();
        self.before.iter().take_while(|word| *word != "--").find_map(|word| {
            let named = [word.trim_start_matches("./")];
            let tasks = TASK_FILES.iter().find(|(program, _)| *program == file_name(word));
            tasks.map_or(&named[..], |(_, paths)| paths).iter().copied().find(is_file).map(str::to_owned)
        })
    }

    pub fn refusal(&self) -> Option<String> {
        let python = self.before.iter().position(|word| is_python(word));
        let flags = python.map_or(&[][..], |place| &self.before[place + 1..]).iter();
        let mut flags =
            flags.map_while(|word| word.strip_prefix('-').filter(|flag| !matches!(*flag, "m" | "c")));
        let isolates =
            |flag: &&str| flag.split(['-', 'W', 'X']).next().is_some_and(|own| own.contains(['E', 'I', 'S']));
        if let Some(flag) = flags.find(isolates) {
            return Some(format!("Python cannot load the recorder under -{flag}.\n  Leave that option out."));
        }
        let module = self.before.iter().skip_while(|word| *word != "-m").nth(1);
        let mut programs = self.before.first().into_iter().chain(module).map(|word| file_name(word));
        let other = programs.find(|name| OTHER_RUNNERS.contains(name) && self.runner.is_none())?;
        Some(format!("{other} cannot be recorded.\n  whytest records pytest, unittest and Django's runner."))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_keeps_the_recorder_out_is_refused() {
        let is_refused =
            |line: &str| super::CommandLine::new(&shlex::split(line).unwrap()).refusal().is_some();
        for line in ["python -I -m pytest", "uv run python3.12 -BE manage.py test", "python -m behave"] {
            assert!(is_refused(line), "{line}");
        }
        for line in ["python -Wignore::ImportWarning -m pytest -k -E", "pytest -m behave", "python run.py -S"]
        {
            assert!(!is_refused(line), "{line}");
        }
    }
}
