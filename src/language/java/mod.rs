//! Java, tested by JUnit under Maven or Gradle.

mod agent;
mod build;
mod edits;
mod recorder;
mod syntax;

use super::{Language, Seeder};

const PROGRAMS: [&str; 6] = ["mvn", "mvnw", "mvnd", "gradle", "gradlew", "java"];

pub(super) struct Java;

impl Language for Java {
    fn is_its_program(&self, name: &str) -> bool {
        PROGRAMS.contains(&name)
    }

    fn marks(&self) -> &'static [&'static str] {
        &build::BUILD_FILES
    }

    fn seeder(&self) -> Option<&dyn Seeder> {
        None
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `main` and `java`, for a file in `src/main/java`.
fn source_set(path: &str) -> Option<(&str, &str)> {
    let mut folders = path.rsplit_once('/')?.0.split('/').skip_while(|&folder| folder != "src").skip(1);
    Some((folders.next()?, folders.next().unwrap_or_default()))
}
