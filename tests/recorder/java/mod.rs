//! The Java agent, under Maven, Gradle and JUnit's own launcher. `JAVA_HOME` picks the JDK.

mod builds;
mod flows;
mod kinds;
mod libraries;
mod narrow;
mod races;
mod runners;
mod safety;
mod surroundings;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::{Export, Project};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
const JDK: &str = "${JAVA_HOME:+$JAVA_HOME/bin/}";
/// A JVM that lives for seconds gains nothing from its optimising compiler.
pub(super) const QUICK: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/// JUnit 4 and 5 with a launcher, in one jar.
fn junit() -> &'static Path {
    static JAR: OnceLock<PathBuf> = OnceLock::new();
    JAR.get_or_init(|| {
        let folder = env!("CARGO_TARGET_TMPDIR");
        let jar = Path::new(folder).join("junit-platform-console-standalone-1.14.5.jar");
        if !jar.exists() {
            let artifact = "org.junit.platform:junit-platform-console-standalone:1.14.5";
            Project::new(&[])
                .text(&format!("mvn -B -q dependency:copy -Dartifact={artifact} -DoutputDirectory={folder}"));
        }
        jar
    })
}

fn bank() -> Project {
    let project = Project::new(&[]);
    project.text(&format!("cp -r {DATA}/bank/. ."));
    project
}

/// Classes in the package `demo`, each with its source. `sh test` compiles and runs them.
fn loose(classes: &[(&str, &str)]) -> Project {
    loose_with(classes, "")
}

/// `libraries` is added to the class path, and starts with a colon.
fn loose_with(classes: &[(&str, &str)], libraries: &str) -> Project {
    let (project, junit) = (Project::new(&[("pom.xml", "")]), junit().display());
    for (name, source) in classes {
        let set = if name.ends_with("Test") { "test" } else { "main" };
        project.write(&format!("src/{set}/java/demo/{name}.java"), source);
    }
    let compile = format!(
        "{JDK}javac -J{} -g -proc:none -d target -cp {junit}{libraries} $(find src -name '*.java')",
        QUICK.replace(' ', " -J")
    );
    let run = format!(
        "{JDK}java {QUICK} -jar {junit} execute --disable-banner --details=summary -cp target{libraries} --scan-classpath \"$@\""
    );
    project.write("test", &format!("{compile} && {run}"));
    project
}

impl Project {
    /// Whatever the outcomes.
    #[track_caller]
    fn record_loose(&self, arguments: &str) -> Export {
        let output = self.shell(&format!("$W record -- sh test {arguments}"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("Recorded") && !said.contains("incomplete"), "{said}");
        self.export()
    }
}

impl Export {
    /// Each test without its file, and its outcome. They are sorted.
    fn outcomes(&self) -> String {
        let describe = |test: &serde_json::Value| {
            let id = test["id"].as_str().unwrap();
            format!(
                "{} {}",
                id.split_once("::").map_or(id, |parts| parts.1),
                test["outcome"].as_str().unwrap_or("due")
            )
        };
        let mut all: Vec<_> = self.list("tests").iter().map(describe).collect();
        all.sort();
        all.join(", ")
    }
}
