//! An edit selects only the tests that reach its statement, read its field or use its library.

use super::kinds::{check, class, recorded};
use super::{JDK, QUICK, junit};
use crate::Project;

/// A class, its members with `|` for each line's end, a text in them and its replacement, and then two arguments
/// for its method `f`. The edit changes the result for the first. It must not select the second, if there is one.
type Case = (&'static str, &'static str, &'static str, &'static str, u32, Option<u32>);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("Branch", "static int f(int n) {|if (n == 1) {|return 10;|}|return 0;|}", "10", "11", 1, Some(2)),
    ("Empty", "static int f(int n) {|if (n > 1) {|return 0;|}|if (n == 1) {|}|return n;|}", "{\n}", "{ n++; }", 1, Some(2)),
    ("Flag", "static final boolean ON = false;|static int f(int n) {|if (n == 1) {|if (ON) {|n++;|}|}|return n;|}", "(ON)", "(!ON)", 1, None),
    ("Jump", "static int f(int n) {|while (true) {|if (n > 5) {|n++;|}|break;|}|return n;|}", "break;", "n = 9; break;", 1, None),
    ("Falls", "static int f(int n) {|switch (n) {|case 1:|n += 10;|case 2:|n += 20;|break;|default:|n = 0;|}|return n;|}", "20", "21", 1, Some(3)),
    ("Label", "static int f(int n) {|switch (n) {|case 2:|return 5;|default:|return 0;|}|}", "case 2", "case 1", 1, None),
    ("Finally", "static int f(int n) {|if (n == 2) {|return 0;|}|int[] a = {0};|try {|try {|n /= 0;|} finally {|a[0] = 7;|}|} catch (Exception e) {|}|return a[0];|}", "7", "8", 1, Some(2)),
    ("Catch", "static int f(int n) {|try {|n = 4 / (n - 1);|} catch (Exception e) {|n = 7;|}|return n;|}", "7", "8", 1, Some(2)),
    ("Bare", "static int f(int n) {|if (n == 1) {|int k;|k = n;|return g(k);|}|return 0;|}|static int g(int k) { return 1; }|static int g(long k) { return 2; }", "int k;", "long k;", 1, Some(2)),
    ("Shared", "static int f(int n) {|switch (n) {|case 2:|int k;|return 0;|default:|k = 3;|return (int) (k / 2 * 2);|}|}", "int k;", "double k;", 1, None),
    ("Lambda", "static int f(int n) {|if (n == 1) {|IntSupplier s = () -> {|return 7;|};|return new Integer[] {new Integer(n > 0 ? s.getAsInt() : 0)}[0];|}|return 0;|}", "7", "8", 1, Some(2)),
    ("Loaded", "static final int ONE = g(1);|static int g(int n) {|if (n == 1) {|return 7;|}|return 0;|}|static int f(int n) { return ONE; }", "7", "8", 1, None),
    ("Lazy", "static Integer x;|static int f(int n) {|if (x == null) {|x = 42;|}|return x;|}", "42", "43", 1, None),
    ("Memo", "static final Memo ONE = new Memo();|int[] known = {0};|int get() {|if (known[0] == 0) {|known[0] = 42;|}|return known[0];|}|static int g() { return ONE.get(); }|static int f(int n) {|return n == 1 ? g() : 0;|}", "42", "43", 1, Some(2)),
    ("Brief", "Integer kept;|int get(int n) {|if (kept == null) {|kept = n == 1 ? g() : 0;|}|return kept;|}|static int g() {|return 7;|}|static int f(int n) {|return new Brief().get(n);|}", "7", "8", 1, Some(2)),
    ("Made", "static int rate = 7;|static int tax = rate * 2;|static int f(int n) {|if (n == 1) {|return tax;|}|return 0;|}", "7", "8", 1, Some(2)),
    ("Filled", "static final Map<Integer, Integer> ALL = new HashMap<>();|static {|ALL.put(1, 7);|}|static int f(int n) {|if (n == 1) {|return ALL.get(1);|}|return 0;|}", "7", "8", 1, Some(2)),
    ("Own", "int size = 7;|int get() { return size; }|static int f(int n) { return n == 1 ? new Own().get() : new Own().hashCode() * 0; }", "7", "8", 1, Some(2)),
    ("Alias", "static final List<Integer> A = new ArrayList<>();|static final List<Integer> B = A;|static { B.add(7); }|static int f(int n) { return A.get(0); }", "7", "8", 1, None),
];

/// Each test holds what the recorded code returns for it.
const RESULTS: &str = "10 0, 1 0, 1, 1, 31 0, 0, 7 0, 7 4, 1 0, 2, 7 0, 7, 42, 42 0, 7 0, 14 0, 7 0, 7 0, 7";

#[test]
#[ignore = "needs a JDK and Maven"]
fn statements_and_fields() {
    let (mut classes, mut changes) = (Vec::new(), Vec::new());
    for (&(name, members, old, new, broken, spared), results) in CASES.iter().zip(RESULTS.split(", ")) {
        let results = Vec::from_iter(results.split(' '));
        let calls = [("first", broken, results[0]), ("second", broken, results[0])].into_iter();
        let calls = calls.chain(spared.map(|spared| ("spared", spared, results[1])));
        let tests = calls.map(|(test, n, result)| {
            format!("@Test void {test}() {{ assertEquals({result}, {name}.f({n})); }}\n")
        });
        classes.push(class(name, &format!("class {name} {{\n{}\n}}", members.replace('|', "\n"))));
        classes.push(class(
            &format!("{name}Test"),
            &format!("class {name}Test {{\n{}}}", String::from_iter(tests)),
        ));
        let (old, file) = (old.replace('\n', "\\n"), format!("src/main/java/demo/{name}.java"));
        changes.push((
            format!("{name}Test"),
            format!(r"perl -0pi -e 's/(\n.*?){}/${{1}}{new}/s' {file}", quoted(&old)),
            name,
        ));
    }
    let project = recorded(&classes, "true");
    let changes =
        Vec::from_iter(changes.iter().map(|(class, script, name)| (class.as_str(), script.as_str(), *name)));
    for (case, selected) in CASES.iter().zip(check(&project, &changes)) {
        assert!(!selected.contains(&format!("{}Test::spared", case.0)), "{case:?} selects {selected:?}");
    }
    let after = |script: &str, command: &str| project.text(&format!("cd app && {script} && {command}"));
    let said = after("sed -i 's/= 7/= 3 + 4/' src/main/java/demo/Made.java", "$W select --format json");
    assert!(said.contains("reads tax in") && said.contains("made from Made.rate"), "{said}");
    // The lines of the tests that this run skips move down. It goes on to all users of the class that fails to load.
    let edits = r"perl -0pi -e 's/class/\n\n\nclass/; s/10/5 + 5/' src/main/java/demo/Branch.java &&
        sed -i 's|3 + 4|7 / 0|' src/main/java/demo/Made.java";
    let said = after(edits, "! $W run 2>&1");
    assert!(said.contains("3 failed"), "{said}");
    let listed =
        after("sed -i 's/return 0/return 1/' src/main/java/demo/Branch.java", "$W select --format ids");
    assert!(listed.contains("BranchTest::spared") && !listed.contains("BranchTest::first"), "{listed}");
}

/// As a pattern for Perl.
fn quoted(text: &str) -> String {
    text.replace('(', r"\(").replace(')', r"\)").replace('{', r"\{")
}

/// The script stands in for Maven. It filters a resource, and each version of `outer` brings that of `inner`.
#[test]
#[ignore = "needs a JDK and Maven"]
fn the_version_of_the_project_or_of_a_library() {
    let pom = "<project><artifactId>app</artifactId>\n<version>1.0</version>\n<dependencies><dependency>
        <artifactId>outer</artifactId><version>1</version></dependency></dependencies></project>";
    let quick = QUICK.replace(' ', " -J");
    let script = format!(
        r#"n=$(sed -n 's/.*outer.*<version>\(.\).*/\1/p' pom.xml) && mkdir -p target/classes &&
        path={}:target/classes:../m2/outer/$n/outer-$n.jar:../m2/inner/$n/inner-$n.jar &&
        grep '^<version>' pom.xml > target/classes/version.txt &&
        {{ test -d target/classes/demo || {JDK}javac -J{quick} -g -proc:none -d target/classes -cp $path src/*/java/demo/*; }} &&
        {JDK}java {QUICK} -cp $path org.junit.platform.console.ConsoleLauncher execute --details=none -p demo"#,
        junit().display()
    );
    let project = Project::new(&[
        ("app/pom.xml", pom),
        ("app/test", &script),
        ("app/src/main/java/demo/Idle.java", "package demo; class Idle {}"),
        ("Outer.java", "package outer; public class Outer { public static void run() {} }"),
        ("Inner.java", "package inner; public class Inner { public static void run() {} }"),
    ]);
    let version = "getClass().getResourceAsStream(\"/version.txt\");";
    for (name, body) in [
        ("Outer", "outer.Outer.run();"),
        ("Inner", "inner.Inner.run();"),
        ("Version", version),
        ("Idle", "new Idle();"),
    ] {
        let source = format!(
            "package demo; class {name}Test {{ @org.junit.jupiter.api.Test void uses{name}() {{ {body} }} }}"
        );
        project.write(&format!("app/src/test/java/demo/{name}Test.java"), &source);
    }
    project.text(&format!(
        "{JDK}javac -J{quick} -d . *.java && for name in outer inner; do {JDK}jar -cf $name.jar $name && for n in 1 2; do
        mkdir -p m2/$name/$n && cp $name.jar m2/$name/$n/$name-$n.jar && touch m2/$name/$n/_remote.repositories; done; done &&
        cd app && $W record -- sh test"
    ));
    let selected = || project.text("cd app && $W select --format ids | sed 's/.*:://' | sort | xargs");
    project.edit("app/pom.xml", "1.0", "1.1");
    assert_eq!(selected(), "usesVersion\n");
    project.edit("app/pom.xml", ">1<", ">2<");
    assert_eq!(selected(), "usesOuter usesVersion\n");
    let events = project.text("cd app && $W run --format jsonl");
    let ran = ["Outer", "Inner", "Version", "Idle"].map(|name| events.contains(&format!("::uses{name}")));
    assert_eq!(ran, [true, true, true, false], "{events}");
    assert_eq!(selected(), "\n");
}
