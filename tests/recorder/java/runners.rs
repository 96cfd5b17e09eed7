//! How JUnit's kinds of test are named, ordered, stopped and brought up to date.

use super::loose;

const SUM: &str = "package demo; public class Sum { public static int of(int a, int b) { return a + b; } }";
const IMPORTS: &str = "package demo; import org.junit.jupiter.api.*; import org.junit.jupiter.params.*;
    import org.junit.jupiter.params.provider.*; import static org.junit.jupiter.api.Assertions.*;";

#[test]
#[ignore = "needs a JDK and Maven"]
fn every_kind_of_test_has_an_id_and_an_outcome() {
    let kinds = format!(
        "{IMPORTS} class KindsTest {{
            @Test void fails() {{ assertEquals(0, Sum.of(1, 1)); }}
            @Test void assumes() {{ Assumptions.assumeTrue(false); }}
            @Disabled @Test void off() {{}}
            @RepeatedTest(2) void again() {{}}
            @TestFactory DynamicTest made() {{ return DynamicTest.dynamicTest(\"a::b\", () -> {{}}); }}
            @ParameterizedTest @MethodSource(\"absent\") void lacks(String[] words) {{}}
            @Test void nests() {{ assertEquals(1, org.junit.runner.JUnitCore.runClasses(OldTest.class).getFailureCount()); }}
            @Nested class Early {{ @BeforeAll static void open() {{ fail(); }} @Test void waits() {{}} }}
            @Nested class Late {{ @AfterAll static void close() {{ fail(); }} @Test void runs() {{}} }}
        }}"
    );
    let old = "package demo; import org.junit.*; public class OldTest {
        @Test public void fails() { Assert.fail(); }
        @Test(timeout = 60000) public void timed() { Sum.of(1, 2); }
        @Test public void assumes() { Assume.assumeTrue(false); } }";
    let oldest = "package demo; public class OldestTest extends junit.framework.TestCase {
        public void testOne() {} }";
    let project = loose(&[("Sum", SUM), ("KindsTest", &kinds), ("OldTest", old), ("OldestTest", oldest)]);
    let expected = "Early::waits error, Late error, Late::runs passed, again[1] passed, again[2] passed, assumes skipped, \
        fails failed, lacks(String[]) error, made[1] passed, nests passed, off skipped, \
        OldTest::assumes skipped, OldTest::fails failed, OldTest::timed passed, OldestTest::testOne passed";
    assert_eq!(project.record_loose("").outcomes().replace("KindsTest::", ""), expected);
    assert!(project.selects("Sum.of").contains("nests timed"));

    let path = "src/test/java/demo/KindsTest.java";
    project.edit(
        path,
        "@MethodSource(\"absent\") void lacks(String[] words)",
        "@NullSource void lacks(String[] words)",
    );
    project.edit(path, "RepeatedTest(2)", "RepeatedTest(1)");
    project.edit(path, "close() { fail(); }", "close() {}");
    project.edit(path, "@Test void assumes", "void assumes");
    project.run("");
    let expected = expected.replace("Late error, ", "").replace("again[2] passed, assumes skipped, ", "");
    assert_eq!(
        project.export().outcomes().replace("KindsTest::", ""),
        expected.replace("]) error", "])[1] passed")
    );

    project.edit(
        "src/test/java/demo/OldestTest.java",
        "public void",
        "public void testTwo() {}\npublic void",
    );
    let ran = project.run("").1;
    assert!(ran.contains("testTwo") && !ran.contains("testOne"), "{ran}");
    assert!(project.export().outcomes().ends_with("testOne passed, OldestTest::testTwo passed"));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_run_takes_the_ranked_order_and_stops_when_told() {
    let test = |name: &str, sum: u32| {
        format!("@Test public void {name}() {{ assertEquals({sum}, Sum.of(2, {})); }}\n", sum - 2)
    };
    let methods = [test("a", 2), test("b", 2), test("c", 3), "@Test public void idle() {}\n".into()].concat();
    let classic = "package demo; import org.junit.*; import static org.junit.Assert.*;";
    for imports in [IMPORTS, classic] {
        let project =
            loose(&[("Sum", SUM), ("SumTest", &format!("{imports} public class SumTest {{\n{methods}}}"))]);
        project.record_loose("");
        project.edit("src/main/java/demo/Sum.java", "a + b", "a - b");
        assert_eq!(project.run("--pin c --fail-fast"), (1, "c!".into()));
        project.edit("src/test/java/demo/SumTest.java", "@Test", &format!("{}@Test", test("fresh", 2)));
        assert_eq!(project.run("--pin c --pin b"), (1, "fresh c! b a".into()));
        assert_eq!(project.selection(""), "c");
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_history_an_audit_and_a_deeper_copy_know_java() {
    let test = format!(
        "{IMPORTS} class SumTest {{
            @Test void adds() {{ assertEquals(3, Sum.of(1, 2)); }}
            @Test void lucky() {{ assertNull(System.getenv(\"BAD_LUCK\")); }} }}"
    );
    let project =
        loose(&[("Sum", &SUM.replace("a + b", "a - b").replace("of(", "minus(")), ("SumTest", &test)]);
    let commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm";
    project.text(&format!("git init -q && {commit} Start"));
    project.edit("src/main/java/demo/Sum.java", "a - b", "a + b");
    project.text(&format!("{commit} 'Fix the sum'"));
    project.edit("src/main/java/demo/Sum.java", "minus(", "of(");
    project.text(&format!("{commit} Rename"));
    project.record_loose("");
    project.text("$W history");
    assert_eq!(project.export().entry("methods", "Sum.of(int, int)")["past_faults"], 1);
    project.fails("BAD_LUCK=1 $W run --audit", 1, "lucky");
    let moved = project.text("mkdir copy && cp -r .whytest src test pom.xml copy && cd copy && $W run 2>&1");
    assert!(moved.contains("Ran 1 test, none failed"), "{moved}");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn faults_come_from_pit() {
    let sum = "package demo; class Sum {
        static int of() { return 0; }
        static int of(java.util.List<Integer> all) {
            return all.stream().reduce(0, (a, b) -> a + b); } }";
    let test = format!(
        "{IMPORTS} class SumTest {{ @Test void none() {{ Sum.of(); }}
            @ParameterizedTest @ValueSource(ints = 1) void none(int x) {{}}
            @ParameterizedTest @ValueSource(ints = {{1, 2}}) void some(int x) {{ Sum.of(java.util.List.of(x)); }} }}"
    );
    let project = loose(&[("Sum", sum), ("SumTest", &test)]);
    project.record_loose("");
    let mutants = [
        ("of", "()I", 2, "method:none()"),
        ("of", "(Ljava/util/List;)I", 4, "test-template:some(int)]/[test-template-invocation:#2"),
        ("lambda$of$0", "(II)I", 4, "test-template:some(int)"),
    ];
    let mutants = mutants.map(|(method, descriptor, line, killer)| {
        format!(
            "<mutation status='KILLED'><sourceFile>Sum.java</sourceFile><mutatedClass>demo.Sum</mutatedClass>\
            <mutatedMethod>{method}</mutatedMethod><methodDescription>{descriptor}</methodDescription>\
            <lineNumber>{line}</lineNumber><mutator>Math</mutator><killingTests>demo.SumTest.\
            [engine:junit-jupiter]/[class:demo.SumTest]/[{killer}]</killingTests></mutation>"
        )
    });
    project.write("mutations.xml", &format!("<mutations>{}</mutations>", mutants.concat()));
    let advice = "whytest import .whytest mutations.xml -o .whytest";
    project.fails("$W seed", 2, advice);
    assert!(!project.text(&format!("{} 2>&1", advice.replacen("whytest", "$W", 1))).contains("warning"));
    let describe = |fault: &serde_json::Value| {
        let ids = [&fault["method"]].into_iter().chain(fault["detected_by"].as_array().unwrap());
        Vec::from_iter(ids.map(|id| crate::last_part(id.as_str().unwrap()))).join(" ")
    };
    assert_eq!(
        Vec::from_iter(project.export().list("faults").iter().map(describe)),
        ["Sum.of() none", "Sum.of(List) some(int)[2]", "Sum.of(List) some(int)[1] some(int)[2]"]
    );
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_test_that_ends_its_jvm_has_failed_and_the_rest_are_pending() {
    let test = format!(
        "{IMPORTS} @TestMethodOrder(MethodOrderer.MethodName.class) class ExitTest {{
            @Test void a() {{ Sum.of(1, 2); }} @Test void b() {{ System.exit(3); }} @Test void c() {{}} }}"
    );
    let project = loose(&[("Sum", SUM), ("ExitTest", &test)]);
    project.fails("$W record -- sh test", 1, "its process died");
    assert_eq!(project.export().outcomes(), "ExitTest::a passed, ExitTest::b failed, ExitTest::c due");
}

#[test]
fn a_project_without_a_jdk_is_told_so() {
    let project = crate::Project::new(&[("pom.xml", ""), ("src/main/java/A.java", "class A {}")]);
    project.fails("XDG_CACHE_HOME=$PWD/cache JAVA_HOME=$PWD $W record -- mvn test", 2, "a JDK of version 17");
}
