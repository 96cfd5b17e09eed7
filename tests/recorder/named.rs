//! Changes that git or a patch names, on a recording.

use crate::Project;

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
