//! What tests take from outside the project's code: the environment, other folders, programs, and one another.

use super::JDK;
use super::kinds::{check, class, recorded, twice};

#[test]
#[ignore = "needs a JDK and Maven"]
fn variables_properties_paths_and_programs_select_the_tests_that_looked() {
    let condition = r#"@org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable(named = "DEMO_SLOW", matches = "1")
        class SlowTest { @Test void first() { fail(); } }"#;
    let program = r#"assertEquals(0, new ProcessBuilder("sh", "-c", ". ./tools/values.sh; exit $CODE").start().waitFor());"#;
    let project = recorded(
        &[
            twice("VariableTest", r#"assertNull(System.getenv("DEMO_CURRENCY"));"#),
            class(
                "Mode",
                r#"class Mode { static final boolean IS_STRICT = Boolean.getBoolean("demo.strict"); }"#,
            ),
            twice("PropertyTest", "assertFalse(Mode.IS_STRICT);"),
            class("SlowTest", condition),
            twice("FileTest", r#"assertFalse(new File("local.conf").exists());"#),
            twice("PathTest", r#"assertTrue(Files.isRegularFile(Path.of("marker")));"#),
            twice(
                "BesideTest",
                r#"assertEquals("old\n", Files.readString(Path.of("../common/rates.txt")));"#,
            ),
            twice("LibraryTest", "Region.get();"),
            twice("ProgramTest", program),
        ],
        "touch marker && mkdir ../common tools && echo old > ../common/rates.txt && echo CODE=0 > tools/values.sh",
    );
    check(
        &project,
        &[
            ("VariableTest", "export DEMO_CURRENCY=EUR", "DEMO_CURRENCY"),
            ("PropertyTest", "export JAVA_TOOL_OPTIONS=-Ddemo.strict=true", "demo.strict"),
            ("SlowTest", "export DEMO_SLOW=1", "DEMO_SLOW"),
            ("FileTest", "touch local.conf", "local.conf"),
            ("PathTest", "rm marker", "marker"),
            ("BesideTest", "echo new > ../common/rates.txt", "../common/rates.txt"),
            ("ProgramTest", "echo CODE=1 > tools/values.sh", "tools/values.sh"),
        ],
    );
    let after = |script: &str| project.text(&format!("cd app && {script} && $W select --format ids"));
    assert_eq!(after("export UNREAD=1 && echo Hello > README.md"), "");

    let total = after("export JAVA_TOOL_OPTIONS=-Duser.language=tr").lines().count();
    assert_eq!(total, 17);
    assert_eq!(after(&format!("{JDK}jar -uf ../shelf.jar marker")).lines().count(), total);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn an_edit_to_a_test_that_leaves_state_changed_selects_its_later_readers() {
    let project = recorded(
        &[
            class(
                "Store",
                "class Store { static final List<String> NAMES = new ArrayList<>(); static int limit; }",
            ),
            class("AddsTest", r#"class AddsTest { @Test void adds() { Store.NAMES.add("ann"); } }"#),
            class(
                "SetsTest",
                "class SetsTest { @BeforeAll static void set() { Store.limit = 5; } @Test void any() {} }",
            ),
            class(
                "Clock",
                "class Clock { int hour; private static Clock only;
                static Clock get() { if (only == null) { only = new Clock(); } return only; } }",
            ),
            class("AsksTest", "class AsksTest { @Test void asks() { Clock.get(); } }"),
            class("TurnsTest", "class TurnsTest { @Test void turns() { Clock.get().hour = 9; } }"),
            twice("UsesSingletonTest", "assertEquals(9, Clock.get().hour);"),
            class(
                "NamesTest",
                r#"class NamesTest { @Test void names() { System.setProperty("demo.name", "ann"); } }"#,
            ),
            twice("UsesPropertyTest", r#"assertEquals("ann", System.getProperty("demo.name"));"#),
            twice("UsesListTest", r#"assertEquals(List.of("ann"), Store.NAMES);"#),
            twice("UsesNumberTest", "assertEquals(5, Store.limit);"),
        ],
        "echo 'junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName' \
            > src/main/resources/junit-platform.properties",
    );
    check(
        &project,
        &[
            ("UsesListTest", "sed -i s/ann/bob/ src/test/java/demo/AddsTest.java", "NAMES"),
            ("UsesSingletonTest", "sed -i 's/= 9/= 8/' src/test/java/demo/TurnsTest.java", "only"),
            ("UsesPropertyTest", "sed -i s/ann/bob/ src/test/java/demo/NamesTest.java", "demo.name"),
            ("UsesNumberTest", "sed -i 's/= 5/= 6/' src/test/java/demo/SetsTest.java", "limit"),
        ],
    );
    project.text("cd app && sed -i 's/assertEquals(5, /assertEquals(2 + 3, /' src/test/java/demo/UsesNumberTest.java && $W run");
    // To make the singleton is to leave nothing changed, so only the test that turns the clock comes along.
    let edit = "sed -i 's/Clock.get();/Clock.get(); Clock.get();/' src/test/java/demo/AsksTest.java";
    let listed = project.text(&format!("cd app && {edit} && $W select --format ids"));
    assert!(listed.contains("TurnsTest") && !listed.contains("UsesSingletonTest"), "{listed}");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_new_test_that_leaves_another_locale_is_run_with_those_that_it_breaks() {
    let project = recorded(
        &[twice("UpperTest", r#"assertEquals("I", "i".toUpperCase());"#)],
        "echo 'junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName' \
            > src/main/resources/junit-platform.properties",
    );
    project.write(
        "app/src/test/java/demo/TurkishTest.java",
        r#"package demo; class TurkishTest { @org.junit.jupiter.api.Test void sets() {
            java.util.Locale.setDefault(java.util.Locale.forLanguageTag("tr")); } }"#,
    );
    assert!(!project.shell("cd app && sh test").status.success());
    let said = project.text("cd app && ! $W run 2>&1");
    assert!(said.contains("2 failed"), "{said}");
}
