//! The files that steer a build, the libraries that they ask for, and the JDK.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;

use super::{JUnit, options};
use crate::language::java::{BUILD_FOLDERS, Java, is_resource, source_set};
use crate::language::{Language, file_name};
use crate::workspace::{Environment, Toolchain};

/// The first three make a folder a module.
pub(super) const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const NAMES: &str = "pom.xml gradle.properties gradle-wrapper.properties gradle.lockfile lombok.config \
    module-info.java junit-platform.properties";
const ENDINGS: [&str; 4] = [".gradle", ".gradle.kts", ".versions.toml", ".jar"];
/// The endings of other sources that a build makes classes of. Those classes get no probes.
const OTHER_CODE: &str = "kt groovy scala clj aj proto g4 jj jjt flex avsc avdl thrift";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}

static XML_LAYOUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\s*<!--.*?-->\s*|\s*([<>])\s*"));
/// Each finds a name and a version: in a POM's dependencies and properties, in a script, and in a catalogue.
static VERSIONS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"<dependency><groupId>[^<]*</groupId><artifactId>([^<]*)</artifactId><version>([^<$]+)<",
        r"<([\w.-]+)[.-]version>([^<$]+)<",
        r#"["'][\w.-]+:([\w.-]+):(\d[^"':@]*)"#,
        r#"(?m)^([\w.-]+) *= *"(\d[^"]*)""#,
    ]
    .map(pattern)
});

/// Finds the name of an environment variable in a POM or a script.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:\benv\.|getenv\(\)\.|(?:getenv(?:\(\))?|environmentVariable)[(\[]["'])(\w+)"#)
});

/// The environment variables that a file of configuration names. The build may pass them on to any test.
pub(super) fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    VARIABLE.captures_iter(text).map(|found| found.extract::<1>().1[0])
}

impl Toolchain for JUnit {
    fn language(&self) -> &'static dyn Language {
        &Java
    }

    fn is_configuration(&self, path: &str) -> bool {
        let name = file_name(path);
        let is_other_code = source_set(path).is_some()
            && OTHER_CODE.split(' ').any(|ending| name.rsplit('.').next() == Some(ending));
        let steers = is_other_code
            || NAMES.split_whitespace().any(|known| known == name)
            || ENDINGS.iter().any(|ending| name.ends_with(ending))
            || path.split('/').any(|folder| BUILD_FOLDERS.contains(&folder));
        // JUnit reads its own settings before any test begins.
        let is_junits = name == "junit-platform.properties" || path.contains("META-INF/services/org.junit.");
        is_junits || (steers && !is_resource(path))
    }

    fn settings(&self, path: &str, text: &str) -> Option<String> {
        if path.ends_with(".xml") {
            return Some(XML_LAYOUT.replace_all(text, "$1").into_owned());
        }
        let comment = if path.ends_with(".properties") || path.ends_with(".toml") { "#" } else { "//" };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(comment));
        Some(Vec::from_iter(lines).join("\n"))
    }

    fn inspect(&self, _: &[String], _: &Path, _: &Path) -> Option<(Environment, PathBuf)> {
        let mut command = Command::new(launcher());
        let output =
            command.arg("-version").env_remove("JAVA_TOOL_OPTIONS").stdin(Stdio::null()).output().ok()?;
        let said = String::from_utf8_lossy(&output.stderr);
        let runtime = said.split_once("version \"")?.1.split('"').next()?.to_owned();
        Some((Environment { runtime, ..Environment::default() }, launcher()))
    }

    fn options(
        &self,
        command: &[String],
        variables: &BTreeMap<String, String>,
        _: &Path,
    ) -> Vec<(String, String)> {
        options::of(command, variables)
    }

    fn hidden_configuration(&self) -> &'static [&'static str] {
        &[".mvn/*.config", ".mvn/*.xml", ".mvn/wrapper/*.properties"]
    }

    fn declared_libraries(&self, path: &str, text: &str) -> Vec<(String, String)> {
        let declares = BUILD_FILES.contains(&file_name(path)) || path.ends_with(".versions.toml");
        if !declares {
            return Vec::new();
        }
        let plain = self.settings(path, text).unwrap_or_default();
        let found = VERSIONS.iter().flat_map(|versions| versions.captures_iter(&plain));
        found.map(|found| (found[1].to_owned(), found[2].to_owned())).collect()
    }
}

/// The `java` that Maven and Gradle start with.
pub(super) fn launcher() -> PathBuf {
    let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    home.map_or("java".into(), |home| Path::new(&home).join("bin/java"))
}
