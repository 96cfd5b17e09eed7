//! Changes that git or a patch names in a dataset of files and lines, and `whytest.toml`.

use std::path::Path;
use std::process::Command;

use super::{folder_with, run_in, text_in};

const DATASET: &str = r#"{"version": 1,
  "methods": [{"id": "f", "file": "src/é a.c", "lines": [2, 4]}, {"id": "g", "file": "src/é a.c", "lines": [5, 7]},
              {"id": "h", "file": "b.c", "lines": [1, 1]}],
  "tests": [{"id": "tf", "trace": "f r"}, {"id": "tg", "trace": "g r"}, {"id": "th", "trace": "h r"}]}"#;
const SOURCE: &str = "int n;\nf() {\n  one;\n}\ng() {\n  two;\n}\n";
const PATCH: &str = "--- a/b.c\t2026-01-01\n+++ b/b.c\t2026-01-02\n@@ -1 +1 @@\n-h() {}\n+h() { x; }\n";

fn shell(folder: &Path, script: &str) {
    assert!(
        Command::new("sh").args(["-ec", script]).current_dir(folder).status().unwrap().success(),
        "{script}"
    );
}

#[track_caller]
fn fails(folder: &Path, arguments: &str, words: &str) {
    let output = run_in(folder, arguments);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(words), "{said}");
}

#[test]
fn changed_lines_belong_to_the_method_that_held_them() {
    let folder = folder_with(DATASET);
    let (root, file) = (folder.path(), folder.path().join("src/é a.c"));
    shell(root, "mkdir src; git init -q");
    std::fs::write(&file, SOURCE).unwrap();
    shell(root, "git add .; git -c user.name=a -c user.email=a@example.com commit -qm one");
    for (old, new, expected) in [
        ("f() {\n  one;", "\n\n\n\nf() {\n  uno;", "tf\n"),
        ("  two;\n", "  two;\n  three;\n", "tg\n"),
        ("  two;\n", "", "tg\n"),
        ("int n;", "long n;", "tf\ntg\n"),
        ("", "", ""),
    ] {
        std::fs::write(&file, SOURCE.replacen(old, new, 1)).unwrap();
        shell(root, "git diff > .git/wide; git diff -U0 --no-prefix > .git/narrow");
        for flags in ["--since HEAD", "--diff .git/wide", "--diff .git/narrow"] {
            assert_eq!(
                text_in(root, &format!("select -d data.json --format ids {flags}")),
                expected,
                "{new} {flags}"
            );
        }
    }
    assert_eq!(text_in(root, "select -d data.json --format ids -c b.c"), "th\n");
    assert!(text_in(root, "select -d data.json -c ./b.c -c f").contains("From -c, b.c counts as changed."));
    fails(root, "select -d data.json -c c", "no method is named");
    fails(root, "select -d data.json -c data.json", "no test is known to run, import or read");
    shell(root, "git mv src/*.c src/c.c; git diff HEAD > .git/moved");
    assert!(text_in(root, "select -d data.json --diff .git/moved").contains("2 of 3 tests"));
}

#[test]
fn a_patch_is_read_as_people_save_it_or_refused_with_its_place() {
    let folder = folder_with(DATASET);
    let select = "select -d data.json --format ids --diff patch";
    for patch in [
        PATCH.to_owned(),
        format!("\u{feff}{}", PATCH.replace('\n', "\r\n")),
        format!("Subject: h\n\n---\n{PATCH}-- \n2.43\n"),
    ] {
        std::fs::write(folder.path().join("patch"), patch).unwrap();
        assert_eq!(text_in(folder.path(), select), "th\n");
    }
    for (patch, words) in [
        (PATCH.replace("-1 +1", "-1,3 +1,3"), "patch, line 3: the file ends inside this hunk"),
        (PATCH.replace("-1 +1", "-x +1"), "patch, line 3: a hunk does not start"),
        (PATCH.replace("-1 +1", "-4294967295,2 +1"), "patch, line 3: a hunk does not start"),
        ("1c1\n< a\n---\n> b\n".into(), "patch is no patch"),
    ] {
        std::fs::write(folder.path().join("patch"), patch).unwrap();
        fails(folder.path(), select, words);
    }
    fails(folder.path(), "select -d data.json --diff none", "--diff \"none\" cannot be read");
}

#[test]
fn settings_are_defaults_for_flags_and_a_bad_one_names_its_line() {
    let folder = folder_with(
        r#"{"version": 1, "tests": [{"id": "t"}], "recording": {}, "files": [{"id": "m.py", "source": ""}]}"#,
    );
    let write = |text: &str| std::fs::write(folder.path().join("whytest.toml"), text).unwrap();
    shell(folder.path(), "touch m.py");
    write("\u{feff}# Ours.\r\nStrategy = \"Static\"\r\nphi1 = 0.25\r\nkeep-order = true\r\n");
    assert!(text_in(folder.path(), "rank -d data.json").contains("static · φ1 0.25"));
    assert!(text_in(folder.path(), "rank -d data.json --strategy dynamic").contains("dynamic · φ1 0.25"));
    for (text, words) in [
        (
            "\nstratgy = 'timed'",
            "whytest.toml, line 2: there is no key \"stratgy\".\n  The nearest is \"strategy\".",
        ),
        ("strategy = 'best'", "Make it one of \"dynamic\""),
        ("phi1 = 2", "from 0 to 1"),
        ("command = []", "a command such as"),
        ("ignore = ['[']", "line 1: error parsing glob"),
        ("[whytest]\nreset = true", "there is no table"),
        ("\n\nreset: true", "whytest.toml, line 3"),
    ] {
        write(text);
        fails(folder.path(), "rank -d data.json", words);
    }
}

#[test]
fn a_run_needs_a_command_and_sound_flags() {
    let folder = folder_with(DATASET);
    fails(folder.path(), "run", "whytest run -- pytest");
    for (file, command) in [("build.gradle", "gradle"), ("gradlew", "./gradlew"), ("pom.xml", "mvn")] {
        std::fs::write(folder.path().join(file), "").unwrap();
        fails(folder.path(), "run", &format!("whytest run -- {command} test"));
    }
    fails(folder.path(), "run -d data.json", "this data was not recorded");
    fails(folder.path(), "run --shard 3/2", "such as 2/8");
    fails(folder.path(), "run --budget soon", "such as 500ms");
}

#[test]
fn code_that_a_dataset_lacks_selects_the_tests_in_it_or_gets_a_warning() {
    let folder =
        folder_with(r#"{"version": 1, "tests": [{"id": "a.CartTest.adds"}, {"id": "t/test_a.py::test_b"}]}"#);
    for (path, selected, is_warned) in [
        ("src/a/CartTest.java", "a.CartTest.adds\n", false),
        ("t/test_a.py", "t/test_a.py::test_b\n", false),
        ("src/a/Cart.java", "", true),
        ("notes.md", "", false),
    ] {
        std::fs::write(folder.path().join("patch"), PATCH.replace("b.c", path)).unwrap();
        let output = run_in(folder.path(), "select -d data.json --format ids --diff patch");
        assert_eq!(String::from_utf8_lossy(&output.stdout), selected);
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("places no method in"),
            is_warned,
            "{path}"
        );
    }
}
