//! `whytest record` on real pytest runs. `WHYTEST_PYTHON` names an interpreter that has the packages of
//! `.ci/requirements.txt`.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod finding;
mod flows;
mod sharing;
mod transparency;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_whytest");

struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// In the script, `$W` is the program, `$PY` is Python, and `$T` runs pytest.
    fn shell(&self, script: &str) -> Output {
        let python = std::env::var("WHYTEST_PYTHON").unwrap_or("python3".into());
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.path()).env_remove("PYTHONDONTWRITEBYTECODE");
        command.env("W", PROGRAM).env("T", format!("{python} -m pytest")).env("PY", python).output().unwrap()
    }

    #[track_caller]
    fn text(&self, script: &str) -> String {
        let output = self.shell(script);
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{script}\n{text}{}", String::from_utf8_lossy(&output.stderr));
        text
    }

    #[track_caller]
    fn fails(&self, script: &str, code: i32, words: &str) {
        let output = self.shell(script);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && said.contains(words),
            "{script}: {}\n{said}",
            output.status
        );
    }

    #[track_caller]
    fn record(&self, arguments: &str) -> Export {
        self.text(&format!("$W record -- $T {arguments}"));
        self.export()
    }

    #[track_caller]
    fn export(&self) -> Export {
        Export(serde_json::from_str(&self.text("$W export")).unwrap())
    }

    /// The last part of each selected test's id, sorted, with spaces between.
    #[track_caller]
    fn selects(&self, method: &str) -> String {
        let ids = self.text(&format!("$W select -c '{method}' --format ids"));
        Vec::from_iter(BTreeSet::from_iter(ids.lines().map(last_part))).join(" ")
    }
}

fn last_part(id: &str) -> &str {
    id.rsplit("::").next().unwrap()
}

struct Export(Value);

impl Export {
    fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().unwrap()
    }

    #[track_caller]
    fn entry(&self, key: &str, ending: &str) -> &Value {
        let found = self.list(key).iter().find(|entry| entry["id"].as_str().unwrap().ends_with(ending));
        found.unwrap_or_else(|| panic!("{ending} is not among {:#}", self.0[key]))
    }

    /// In the papers' notation, with test code left out.
    fn trace(&self, test: &str) -> Vec<&str> {
        let mut is_shown = Vec::new();
        let events = self.entry("tests", test)["trace"].as_array().unwrap().iter();
        let words = events.filter_map(|event| {
            match event.as_u64().map(|index| &self.list("methods")[index as usize]) {
                Some(method) => {
                    is_shown.push(method["test_code"].is_null());
                    is_shown.last()?.then(|| last_part(method["id"].as_str().unwrap()))
                }
                None => is_shown.pop()?.then_some("r"),
            }
        });
        words.collect()
    }

    fn describe(chain: &Value) -> String {
        let method = last_part(chain["method"].as_str().unwrap());
        format!("{method} {} {} {}", chain["var"].as_str().unwrap(), chain["def"], chain["use"])
    }

    fn chains(&self, test: &str) -> BTreeSet<String> {
        let covers = self.entry("tests", test)["covers"].as_array().unwrap();
        self.list("chains").iter().filter(|chain| covers.contains(&chain["id"])).map(Self::describe).collect()
    }
}
