//! Changes that git or a patch names, on a recording.

use crate::{COMMIT, Project};

#[test]
#[ignore = "needs Python, pytest and git"]
fn a_commit_or_a_patch_selects_the_same_before_and_after_the_tests_have_run() {
    let project = Project::new(&[
        (
            "app/m.py",
            "def f():\n    return 1\ndef g():\n    return 2\ndef h():\n    return open('data').read()\n",
        ),
        ("app/test_a.py", "import m\ndef test_f(): m.f()\ndef test_g(): m.g()\ndef test_h(): m.h()\n"),
        ("app/data", "1\n"),
    ]);
    project.text("git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one; cd app; $W run -- $T");
    project.edit("app/m.py", "def f():\n", "# One.\n# Two.\ndef f():\n    # Three.\n");
    project.edit("app/m.py", "return 2", "return 3");
    project.edit("app/data", "1", "2");
    for _ in 0..2 {
        for flags in ["--since HEAD", "--diff -"] {
            let script = format!("cd app; git diff | $W select {flags} --strategy original --format ids");
            assert_eq!(project.text(&script), "test_a.py::test_g\ntest_a.py::test_h\n", "{flags}");
        }
        project.text("cd app; $W run");
    }
    project.fails("cd app; $W select --since nowhere", 2, "git knows no commit \"nowhere\"");
}

const SHOP: [(&str, &str); 2] = [
    ("shop/m.py", "def one():\n    return 1\ndef two():\n    return 2\n"),
    ("test_a.py", "from shop import m\ndef test_one(): m.one()\ndef test_two(): m.two()\n"),
];

#[test]
#[ignore = "needs Python, pytest and git"]
fn since_a_branch_means_since_it_was_left() {
    let project = Project::new(&SHOP);
    project.text(&format!(
        "{COMMIT}; echo __pycache__ > .gitignore; git init -qb main; commit a; git branch feature
        sed -i 's/return 2/return 3/' shop/m.py; commit b
        git checkout -q feature; sed -i 's/return 1/return 0/' shop/m.py; commit c; $W run -- $T"
    ));
    assert_eq!([project.selection("--since main"), project.selection("--since main...")], ["test_one"; 2]);
    project.text("git clone -q --depth 1 --no-single-branch file://$PWD .shallow; cp -r .whytest .shallow");
    project.fails("cd .shallow; $W select --since origin/main", 0, "fetch more history");
}

#[test]
#[ignore = "needs Python, pytest and git"]
fn a_changed_submodule_is_followed() {
    let project = Project::new(&SHOP);
    project.text(&format!(
        "{COMMIT}; echo __pycache__ | tee .gitignore > shop/.gitignore; (cd shop; git init -q; commit a)
        git init -qb main; git submodule -q add ./shop shop; commit a; $W run -- $T; git checkout -qb feature"
    ));
    project.edit("shop/m.py", "return 2", "return 3");
    assert_eq!(project.selection("--since main"), "test_two");
    project.text("git diff main > .dirty");
    assert_eq!(project.selection("--diff .dirty"), "test_two");
    project.text(&format!("{COMMIT}; (cd shop; commit b); rm .dirty; commit b"));
    assert_eq!(project.selection("--since main"), "test_two");
    for format in ["short", "log", "diff"] {
        project.text(&format!("git diff --submodule={format} main > .{format}"));
        assert_eq!(project.selection(&format!("--diff .{format}")), "test_two", "{format}");
    }
    // Without its history, anything in it may have changed.
    project.text("rm -rf shop/.git");
    assert_eq!(project.selection("--diff .short --strategy original"), "test_one test_two");
}

#[test]
#[ignore = "needs Python, pytest and git"]
fn only_a_rename_in_a_patch_removes_a_file() {
    let project = Project::new(&SHOP);
    project.text(&format!("{COMMIT}; echo __pycache__ > .gitignore; git init -q; commit a; $W run -- $T"));
    project.text("mkdir .old; cp -r shop .old; cp test_a.py test_b.py; echo '# more' >> test_b.py");
    project.edit("test_a.py", "m.two()", "m.two(), 0");
    let ids =
        |diff: &str| project.text(&format!("{diff} | $W select --diff - --strategy dynamic --format ids"));
    let expected = "test_b.py::test_one\ntest_b.py::test_two\ntest_a.py::test_two\n";
    assert_eq!(ids("git add test_b.py; git diff --no-renames HEAD"), expected);
    assert!(project.text("git diff -C HEAD").contains("copy from"));
    assert_eq!(ids("git diff -C HEAD"), expected);
    project.edit("shop/m.py", "return 1", "return 0");
    assert_eq!(ids("diff -u .old/shop/m.py shop/m.py"), "test_a.py::test_one\n");
}
