//! Files that are saved while a build runs, and sources in a linked folder.

use super::loose;
use crate::Project;

const SUM: &str = "package demo; class Sum { static int of(int a, int b) { return a + b; } }";
const TESTS: &str = r#"package demo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import java.nio.file.*;
import org.junit.jupiter.api.Test;
class SumTest {
    @Test void adds() { assertEquals(5, Sum.of(2, 3)); }
    @Test void reads() throws Exception { assertEquals("10", Files.readString(Path.of(".data/rate")).trim()); }
    @Test void writes() throws Exception {
        Files.copy(Path.of("pom.xml"), Path.of("copy"));
        Files.readString(Path.of("copy"));
        Files.delete(Path.of("copy"));
    }
}"#;

/// Its build runs the lines in `BEFORE` and `AFTER`, as a user might at those moments.
fn project() -> Project {
    let project = loose(&[("Sum", SUM), ("SumTest", TESTS)]);
    project.write(".data/rate", "10");
    project.write("build", "eval \"$BEFORE\"; sh test; status=$?; eval \"$AFTER\"; exit $status");
    project
}

#[test]
#[ignore = "needs a JDK"]
fn a_file_that_is_saved_and_put_back_during_a_build_is_not_taken_as_tested() {
    let (project, source) = (project(), "src/main/java/demo/Sum.java");
    project.text("$W run -- sh build");
    assert_eq!(project.selection(""), "");
    let (spoil, mend) = (format!("sed -i s/+/-/ {source}"), format!("sed -i s/-/+/ {source}"));
    project.text(&format!("{spoil}; BEFORE='{mend}' AFTER='{spoil}' $W run"));
    assert!(project.run("").1.contains("adds!"));
    project.text(&format!("{mend}; AFTER='echo 11 > .data/rate' $W run --select all"));
    assert_eq!(project.run(""), (1, "reads!".into()));
}

#[test]
#[ignore = "needs a JDK"]
fn sources_in_a_linked_folder_are_followed() {
    let (project, outside) = (project(), tempfile::tempdir().unwrap());
    project.edit("test", "find src", "find -L src");
    project.text(&format!(
        "mv src/main {0}; ln -s {0}/main src/main; $W run -- sh build",
        outside.path().display()
    ));
    project.edit("src/main/java/demo/Sum.java", "a + b", "a - b");
    assert_eq!(project.run(""), (1, "adds!".into()));
}
