//! Java, tested by JUnit under Maven or Gradle.

mod agent;
mod build;
mod edits;
mod recorder;
mod syntax;

use std::path::Path;

use super::{Language, Seeder, file_name};

const PROGRAMS: [&str; 6] = ["mvn", "mvnw", "mvnd", "gradle", "gradlew", "java"];

pub(super) struct Java;

impl Language for Java {
    fn is_its_program(&self, name: &str) -> bool {
        PROGRAMS.contains(&name)
    }

    fn usual_command(&self, root: &Path) -> Option<&'static str> {
        let has = |name: &&str| root.join(name).is_file();
        Some(match build::BUILD_FILES.into_iter().find(has)? {
            "pom.xml" if has(&"mvnw") => "./mvnw test",
            "pom.xml" => "mvn test",
            _ if has(&"gradlew") => "./gradlew test",
            _ => "gradle test",
        })
    }

    fn seeder(&self) -> Option<&dyn Seeder> {
        None
    }
}

/// `main` and `java`, for a file in `src/main/java`.
fn source_set(path: &str) -> Option<(&str, &str)> {
    let mut folders = path.rsplit_once('/')?.0.split('/').skip_while(|&folder| folder != "src").skip(1);
    Some((folders.next()?, folders.next().unwrap_or_default()))
}
