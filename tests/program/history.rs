//! `whytest history` on real git repositories, with a recording that is written out by hand.

use std::process::Command;

use serde_json::{Value, json};

use super::{run_in, text_in};

const TOTAL: &str = "def total(items):\n    amount = 0\n    for item in items:\n        amount += item.price * item.count\n    return amount\n";
const TAX: &str = "def tax(amount):\n    return amount * 19 // 100\n";

struct Repository(tempfile::TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.shell("git init -q -b main && echo data.json > .git/info/exclude");
        repository
    }

    fn shell(&self, script: &str) -> String {
        let git = r#"git() { command git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false "$@"; }"#;
        let output = Command::new("sh")
            .args(["-c", &format!("{git}; {script}")])
            .current_dir(&self.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// An empty text removes its file.
    fn commit(&self, message: &str, files: &[(&str, &str)]) {
        for (path, text) in files.iter().map(|(path, text)| (self.0.path().join(path), text)) {
            if text.is_empty() { std::fs::remove_file(path) } else { std::fs::write(path, text) }.unwrap();
        }
        self.shell(&format!("git add -A && git commit -q -m '{message}'"));
    }

    /// One test runs all the methods.
    fn record(&self, methods: &[&str], faults: Value) {
        let paths =
            std::collections::BTreeSet::from_iter(methods.iter().map(|id| id.split_once("::").unwrap().0));
        let files = paths.iter().map(
            |path| json!({"id": path, "source": std::fs::read_to_string(self.0.path().join(path)).unwrap()}),
        );
        let dataset = json!({
            "version": 1, "recording": {}, "files": files.collect::<Value>(), "faults": faults,
            "methods": methods.iter().map(|id| json!({"id": id, "test_code": id.starts_with("test_")})).collect::<Value>(),
            "tests": [{"id": "t", "trace": Vec::from_iter(0..methods.len())}],
        });
        std::fs::write(self.0.path().join("data.json"), dataset.to_string()).unwrap();
    }

    /// For each method, the subjects of its commits, sorted.
    #[track_caller]
    fn history(&self, flags: &str) -> Vec<String> {
        text_in(self.0.path(), &format!("history -d data.json {flags}"));
        self.stored()
    }

    fn stored(&self) -> Vec<String> {
        let dataset: Value = serde_json::from_str(&text_in(self.0.path(), "export data.json")).unwrap();
        let subjects = |method: &Value| {
            let mut texts: Vec<_> = method["history"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|entry| entry["text"].as_str().unwrap())
                .collect();
            assert_eq!(method["past_faults"].as_u64().unwrap_or(0), texts.len() as u64);
            texts.sort_unstable();
            texts.join(", ")
        };
        dataset["methods"].as_array().unwrap().iter().map(subjects).collect()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, words: &str) {
        let output = run_in(self.0.path(), arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(words), "{said}");
    }
}

/// `total` and `tax` get one fix each.
fn with_two_fixes() -> Repository {
    let (repository, total) = (Repository::new(), TOTAL.replace("= 0", "= 1"));
    repository.commit("Fix nothing, as this is the first", &[("a.py", &format!("{TOTAL}{TAX}"))]);
    repository.commit("Fix the start", &[("a.py", &format!("{total}{TAX}"))]);
    repository.commit("BUG: rate", &[("a.py", &format!("{total}{}", TAX.replace("19", "20")))]);
    repository.record(&["a.py::total", "a.py::tax"], json!([]));
    repository
}

#[test]
fn fixes_follow_a_method_through_renames_moves_and_branches() {
    let (repository, total, tax) = (with_two_fixes(), TOTAL.replace("= 0", "= 1"), TAX.replace("19", "20"));
    repository.shell("git checkout -q -b side");
    repository.commit("Fix on a branch", &[("a.py", &format!("{}{tax}", total.replace("+=", "-=")))]);
    repository.shell("git checkout -q main && git mv a.py b.py && git commit -q -m Move && git merge -q -m 'Merge the fix' side");
    let method: String = total
        .replace("+=", "-=")
        .replace("total(", "sum(self, ")
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect();
    repository.commit("Make it a method", &[("b.py", &tax), ("cart.py", &format!("class Cart:\n{method}"))]);
    repository.commit("Reuse the name", &[("b.py", &format!("{tax}def total(a):\n    print(a)\n"))]);
    // Not committed.
    repository.shell("mv b.py c.py");
    repository.record(&["cart.py::Cart.sum", "c.py::tax", "c.py::total"], json!([]));
    assert_eq!(repository.history(""), ["Fix on a branch, Fix the start", "BUG: rate", ""]);
    assert_eq!(repository.history(""), repository.history("--sweep 1"), "a second reading adds nothing");
    assert!(text_in(repository.0.path(), "why t -d data.json").contains("Fix on a branch"));
}

#[test]
fn test_code_comments_other_words_and_sweeping_commits_are_left_out() {
    let (repository, many) = (Repository::new(), |value: u32| {
        String::from_iter((0..11).map(|n| format!("def f{n}():\n    return {value}\n")))
    });
    repository.commit("Start", &[("a.py", &many(0)), ("test_a.py", TAX)]);
    repository.commit("Fix everything", &[("a.py", &many(1))]);
    repository.commit("Fix a test", &[("test_a.py", &TAX.replace("19", "7"))]);
    repository.commit("Fix a comment", &[("a.py", &many(1).replacen("1\n", "1  # one\n", 1))]);
    repository.commit("Add a prefix for debugging", &[("a.py", &many(1).replacen("1\n", "2\n", 1))]);
    repository.record(&["a.py::f0", "test_a.py::tax"], json!([]));
    assert_eq!(repository.history(""), ["", ""]);
    assert_eq!(repository.history("--sweep 11"), ["Fix everything", ""]);
    std::fs::write(repository.0.path().join("whytest.toml"), "fix_pattern = '^add'").unwrap();
    assert_eq!(repository.history(""), ["Add a prefix for debugging", ""]);
    repository.refuses("history -d data.json --pattern (", "no regular expression");
}

#[test]
fn a_fix_that_is_scored_or_too_late_is_no_history() {
    let repository = with_two_fixes();
    let hash = repository.shell("git rev-parse --short HEAD");
    assert_eq!(repository.history("--until HEAD~"), ["Fix the start", ""]);
    assert_eq!(repository.history("--last 1"), ["", "BUG: rate"]);
    assert_eq!(repository.history(""), ["Fix the start", "BUG: rate"]);
    std::fs::write(repository.0.path().join("faults.csv"), format!("fault,test\nundo-{},t\n", hash.trim()))
        .unwrap();
    text_in(repository.0.path(), "import data.json faults.csv -o data.json");
    assert_eq!(repository.stored(), ["Fix the start", ""]);
    assert_eq!(repository.history(""), ["Fix the start", ""]);
}

#[test]
fn no_git_a_shallow_clone_and_no_recording_name_their_remedy() {
    let repository = with_two_fixes();
    repository.shell(r#"git clone -q --depth 1 "file://$PWD" shallow && cp data.json shallow && rm -rf .git && mv shallow/.git ."#);
    repository.refuses("history -d data.json", "git fetch --unshallow");
    repository.shell("rm -rf .git");
    repository.refuses("history -d data.json", "history needs a git repository");
    repository.refuses("history", "Record first");
    repository.refuses("seed -d demo:checkout", "Record first");
}
