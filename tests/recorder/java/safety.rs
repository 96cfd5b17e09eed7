//! A test that an edit makes fail is always selected, and one that has nothing to do with it is not.
//!
//! Each edit is made to `tests/data/bank`, as Maven has recorded it. The failures come from a full, plain run.

use std::sync::OnceLock;

use super::{DATA, JDK, QUICK, bank, junit, loose, loose_with};
use crate::Project;

/// A file or a class, a text in it, and what replaces that. With no text, it is new or, with no replacement either, deleted.
type Edit = (&'static str, &'static str, &'static str);

fn path_of(name: &str) -> String {
    match name {
        _ if name.contains('.') => name.into(),
        "Teller" => "app/src/main/java/bank/app/Teller.java".into(),
        _ if name.ends_with("Test") => format!("core/src/test/java/bank/{name}.java"),
        _ => format!("core/src/main/java/bank/{name}.java"),
    }
}

/// Each is a copy at another path.
fn edited((name, old, new): Edit) -> Project {
    static RECORDING: OnceLock<Vec<u8>> = OnceLock::new();
    let recording = RECORDING.get_or_init(|| {
        let project = bank();
        project.text("$W record -- mvn -B -q test");
        std::fs::read(project.path().join(".whytest/recording")).unwrap()
    });
    let (project, path) = (bank(), path_of(name));
    project.write(".whytest/recording", "");
    std::fs::write(project.path().join(".whytest/recording"), recording).unwrap();
    match (old, new) {
        ("", "") => std::fs::remove_file(project.path().join(path)).unwrap(),
        ("", _) => project.write(&path, new),
        _ => project.edit(&path, old, new),
    }
    project
}

/// Each edit comes with a test that it must not select, if there is one, and with words from a reason.
#[track_caller]
fn check(cases: &[(Edit, &str, &str)]) {
    let projects: Vec<_> = cases.iter().map(|case| edited(case.0)).collect();
    let answers: Vec<_> = projects
        .iter()
        .map(|project| (project.text("$W select --format ids"), project.text("$W select --format json")))
        .collect();
    let folders: Vec<_> = projects.iter().map(|project| project.path().display().to_string()).collect();
    let java = format!("{JDK}java {QUICK} -cp {}", junit().display());
    projects[0].text(&format!("{java} {DATA}/jvm/FullRun.java {}", folders.join(" ")));
    for ((&(edit, bystander, reason), project), (listed, said)) in cases.iter().zip(&projects).zip(answers) {
        let failures = project.text("cat failures");
        assert!(!failures.is_empty(), "{edit:?} breaks nothing");
        for failure in failures.lines() {
            let known = project.export();
            let known = known.list("tests").iter().map(|test| test["id"].as_str().unwrap());
            let is_it = |id: &&str| {
                let rest = id.split_once(&format!(".java::{failure}")).map(|parts| parts.1);
                failure.is_empty() || rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
            };
            let tests: Vec<_> = known.chain(listed.lines()).filter(is_it).collect();
            let is_listed = |test: &&str| listed.lines().any(|id| test.starts_with(id));
            let is_new_in_listed = tests.is_empty()
                && listed.lines().any(|id| id.ends_with(failure.split("::").next().unwrap()));
            assert!(
                is_new_in_listed || (!tests.is_empty() && tests.iter().all(is_listed)),
                "{edit:?}: {failure} is not in\n{listed}"
            );
        }
        assert!(
            bystander.is_empty() || !listed.contains(&format!("::{bystander}")),
            "{edit:?} selects\n{listed}"
        );
        assert!(said.contains(reason), "{edit:?}: {said}");
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn code_that_runs_once_or_elsewhere() {
    check(&[
        (("Rates", "100", "99"), "daily", "the loading of core/src/main/java/bank/Rates.java, which reaches"),
        (("Rates", "= table()", "= Map.of()"), "daily", "Rates.TABLE changed"),
        (
            ("Rates", "private Rates", "static { TABLE.clear(); } private Rates"),
            "daily",
            "an initialiser of Rates is new",
        ),
        (("Account", "= opening()", "= 0"), "rateFirst", "Account.balance changed"),
        (("Account", "return 10", "return 1"), "rateFirst", "Account.opening()"),
        (
            ("Jobs", "\"open\"", "null"),
            "opens",
            "the fixture core/src/test/java/bank/FixturesTest.java::FixturesTest",
        ),
        (("Jobs", "return true", "return false"), "opens", "Jobs.disconnect()"),
        (("Jobs", "{1, 2}", "{1, 2, -3}"), "connectedFirst", "::positive(int), which reaches"),
        (("Teller", "\"desk\"", "null"), "leaves", "TellerTest, which reaches"),
        (("Teller", "{1, 2}", "{1, -2}"), "sits", "the collection of"),
        (("Caches", "\"kg\"", "\"lb\""), "scoreOne", "what Caches.instance() keeps"),
        (("Caches", "+ 40", "+ 4"), "unitFirst", "what Caches.score(int) keeps"),
        (("Caches", "compute(id)", "compute(-id)"), "unitFirst", "Caches.score(int)"),
        (("Jobs", "\"child\"", "null"), "opens", "a child process of"),
        (("Jobs", "\"thread\"", "null"), "overflow", "Jobs.inThread()"),
        (("Jobs", "\"alive\"", "null"), "thread", "Jobs.afterOverflow()"),
    ]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn what_the_compiler_decides() {
    check(&[
        (("Limits", "500", "400"), "opens", "reads DAILY in Teller.java:8, edited at Limits.java:4"),
        (("Limits", "* 7", "* 6"), "daily", "reads WEEKLY in Account.java:15"),
        (("Tier", "BASIC(1),", "BASIC(1), NONE(0),"), "opens", "Tier.NONE is new"),
        (("Tier", "BASIC(1)", "BASIC(-1)"), "opens", "Tier.BASIC changed"),
        (("Tier", "return 50", "return 5"), "order", "bonus()"),
        (("Savings", "{}", "{ public int fee() { return 1; } }"), "opens", "Savings.fee() is new"),
        (("Savings", "extends Account", "extends Premium"), "opens", "the declaration of Savings changed"),
        (
            (
                "Account",
                "public int fee",
                "public String describe(String text) { return text; } public int fee",
            ),
            "opens",
            "Account.describe(String) is new",
        ),
        (("Account", "describe(long amount)", "describe(short amount)"), "opens", "Account.describe(long)"),
        (
            (
                "app/src/main/java/bank/app/Math.java",
                "",
                "package bank.app; class Math { static int abs(int x) { return -x; } }",
            ),
            "opens",
            "Math.java",
        ),
        (("Account", "return 2;", "return 2"), "", "has a syntax error on line"),
        (("RatesTest", "500", "501"), "rateFirst", "RatesTest.daily()"),
        (
            ("RatesTest", "@Test", "@Test void added() { assertEquals(1, 2); } @Test"),
            "rateFirst",
            "RatesTest::added",
        ),
        (
            (
                "RatesTest",
                "@Test",
                "@org.junit.jupiter.api.BeforeEach void clear() { Rates.TABLE.clear(); } @Test",
            ),
            "opens",
            "RatesTest.clear() is new",
        ),
        (
            (
                "HeirTest",
                "",
                "package bank; class HeirTest extends RatesTest { HeirTest() { throw new Error(); } }",
            ),
            "opens",
            "HeirTest",
        ),
    ]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_new_test_in_a_base_class_or_an_interface_is_listed_for_each_subclass() {
    let project = loose(&[
        ("One", "package demo; class One { static int get() { return 1; } }"),
        ("RuleTest", "package demo; interface RuleTest { /* more */ }"),
        (
            "BaseTest",
            "package demo; abstract class BaseTest { @org.junit.jupiter.api.Test void a() { One.get(); } /* more */ }",
        ),
        ("LeftTest", "package demo; class LeftTest extends BaseTest implements RuleTest {}"),
        ("RightTest", "package demo; class RightTest extends LeftTest {}"),
    ]);
    project.record_loose("");
    let test = "@org.junit.jupiter.api.Test";
    project.edit(
        "src/test/java/demo/BaseTest.java",
        "/* more */",
        &format!("{test} void b() {{ throw new Error(); }}"),
    );
    project.edit("src/test/java/demo/RuleTest.java", "/* more */", &format!("{test} default void c() {{}}"));
    let listed = project.text("$W select --format ids | sed 's/.*java:://' | sort");
    assert_eq!(listed, "LeftTest::b\nLeftTest::c\nRightTest::b\nRightTest::c\n");
    assert_eq!(project.run("").0, 1);
    assert_eq!(
        project.export().outcomes(),
        "LeftTest::a passed, LeftTest::b failed, LeftTest::c passed, RightTest::a passed, RightTest::b failed, RightTest::c passed"
    );
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn what_runs_before_any_test_counts_for_all() {
    let listener = r#"package demo; public class Setup implements org.junit.platform.launcher.LauncherSessionListener {
        public Setup() throws Exception { new java.io.FileReader("setup.txt").close(); } }"#;
    let test = "package demo; class OneTest { @org.junit.jupiter.api.Test void one() {} }";
    let project = loose_with(&[("Setup", listener), ("OneTest", test)], ":services");
    project.write(
        "services/META-INF/services/org.junit.platform.launcher.LauncherSessionListener",
        "demo.Setup",
    );
    project.write("setup.txt", "old");
    let processor = "processor/src/main/java/Maker.java";
    project.write(processor, "import javax.annotation.processing.*; class Maker { int make(RoundEnvironment round) { return 1; } }");
    project.record_loose("");
    assert_eq!(project.selection(""), "");
    project.edit(processor, "1", "2");
    assert_eq!(project.selection(""), "one");
    project.edit(processor, "2", "1");
    project.write("setup.txt", "new");
    assert_eq!(project.selection(""), "one");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn reflection_and_files() {
    check(&[
        (
            ("Address", "String street;", "String street; static final int ROOMS = 1;"),
            "opens",
            "Address.ROOMS is new",
        ),
        (
            ("Customer", "public String getName", "public int getAge() { return 0; } public String getName"),
            "opens",
            "Customer.getAge() is new",
        ),
        (("Customer", "@Audited", "@Audited(level = 2)"), "opens", "the declaration of Customer changed"),
        (("Audited", "default 1", "default 2"), "opens", "Audited.level()"),
        (("Audited", "RUNTIME", "CLASS"), "opens", "the declaration of Audited changed"),
        (
            ("core/src/main/resources/bank/greeting.txt", "Hello", "Bye"),
            "fees",
            "reads core/src/main/resources/bank/greeting.txt",
        ),
        (("core/src/main/resources/overrides.txt", "", "x"), "greeting", "overrides.txt, which is new"),
        (("core/data/fees.txt", "", ""), "greeting", "which was deleted"),
    ]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_build_selects_all_and_a_deleted_class_its_users() {
    for (edit, reason) in [
        (("pom.xml", "north", "south"), "is configured by pom.xml"),
        (("app/pom.xml", "4.13.2", "4.12"), "junit, which went from 4.13.2 to 4.12"),
        ((".mvn/jvm.config", "", "-Xss1m"), "is configured by .mvn/jvm.config"),
        (("core/src/test/resources/junit-platform.properties", "", "a=b"), "junit-platform.properties"),
    ] {
        let project = edited(edit);
        assert_eq!(
            project.text("$W select --format ids").lines().count(),
            project.export().list("tests").len()
        );
        assert!(project.text("$W select --format json").contains(reason), "{edit:?}");
    }
    let project = edited(("Limits", "", ""));
    let mut selected = Vec::from_iter(project.selection("").split(' ').map(String::from));
    selected.sort();
    assert_eq!(selected, ["allows", "daily", "leaves[0]", "leaves[1]"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn what_changes_nothing_selects_nothing() {
    for edit in [
        ("Account", "return 2;", "// Two.\n        return\n (2);"),
        ("Account", "    public int fee", "    /** Doc. */ @SuppressWarnings(\"all\")\n    public int fee"),
        ("Account", "public int fee", "public int unused() { return 1; } public int fee"),
        ("Account", "public int fee", "private static final int UNUSED = 1; public int fee"),
        ("Rates", "import java.util.Map;", "import java.util.Set;\nimport java.util.Map;"),
        ("RatesTest", "@Test", "private void helper() {} @Test"),
        ("Unused", "", "package bank; class Unused {}"),
        ("pom.xml", "<modules>", "<!-- Both. -->\n\n<modules>"),
        ("README.md", "A Java", "The Java"),
        ("Account", "public int fee", "private int unused = 1; public int fee"),
    ] {
        let project = edited(edit);
        assert_eq!(project.text("$W select --format ids"), "", "{edit:?}");
        // Java that was edited is still built.
        if edit.0.contains('.') {
            assert_eq!(project.run("-- false"), (0, String::new()), "{edit:?}");
        }
    }
    let project = edited(("pom.xml", "<modules>", "<description>A bank</description><modules>"));
    // One starts a program, and the other reads a property that the build sets.
    assert_eq!(project.selection(""), "child branch");
    let (project, path) = (edited(("README.md", "A Java", "The Java")), path_of("Account"));
    let moved = "    public int fee() {\n        return 2;\n    }\n";
    project.edit(&path, moved, "");
    project.edit(&path, "    public int balance", &format!("{moved}    public int balance"));
    project.text(&format!("sed -i.old 's/$/\\r/' {path}"));
    assert_eq!(project.selection(""), "");
    project.edit(&path, "\"number\"", "\"figure\"");
    assert_eq!(project.selection(""), "describesNumber");
}
