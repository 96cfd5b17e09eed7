//! Splits Gradle's scripts as `pom` does Maven's files. A script is a program, so only plain lines and blocks are
//! understood, and all the rest steers the build.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::words::pattern;
use crate::language::file_name;
use crate::util::text::is_in;
use crate::workspace::SplitConfiguration;

/// A line that gives the project's version or description as plain text.
static METADATA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(version|description)\s*=\s*(?:"[^"$\\]*"|'[^'\\]*'|\d[\w.-]*);?$"#));
/// A use of either. The `version` of a plugin or a dependency is followed by its value.
static USE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)\b(?:get)?([vV]ersion|[dD]escription)\b(?:\(\)|[ \t]*(?:$|[^ \t'"(:=]|==)|['"])"#)
});
/// The start of a block that publishes, signs or documents.
static IDLE_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:publishing|signing|nexusPublishing|mavenPublishing|jreleaser|(?:tasks\.)?javadoc)\s*\{")
});
static IDLE_PLUGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:(?:apply plugin:|id)\s*\(?["'](?:maven-publish|signing)["']\)?|`maven-publish`|signing)$"#)
});
/// With one of these, an idle block may reach out to the rest of the build.
static REACHES_OUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?:test|Test|compile|dependencies|configurations|ext\b|extra\b|apply|setProperty)|/\*|'{3}|"{3}"#,
    )
});
static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^((?:api|implementation|runtimeOnly|testImplementation|testRuntimeOnly)[ (]+["'][\w.-]+:([\w.-]+):)(\d[\w.-]*)["']\)?$"#,
    )
});
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*"#));

/// `settings` has the text of each file of configuration, with its lines trimmed.
pub(super) fn split(settings: &BTreeMap<String, String>, split: &mut SplitConfiguration) {
    let is_script = |path: &str| {
        is_in("build.gradle build.gradle.kts gradle.properties", file_name(path))
            && !path.split('/').any(|folder| is_in("buildSrc build-logic", folder))
    };
    let (mut scripts, mut used) = (Vec::new(), Vec::new());
    for (path, text) in settings {
        let lines = if is_script(path) { without_idle_blocks(text) } else { text.lines().collect() };
        if !path.ends_with(".xml") && !path.ends_with(".toml") && !path.ends_with(".jar") {
            let uses = lines.iter().flat_map(|line| USE.captures_iter(line));
            used.extend(uses.map(|found| found[1].to_lowercase()));
        }
        if is_script(path) {
            scripts.push((path, lines));
        }
    }
    for (path, lines) in scripts {
        let (mut steering, mut blocks) = (Vec::new(), Vec::new());
        for line in lines {
            let is_of_project = blocks.iter().all(|&block| is_in("allprojects subprojects", block));
            let is_metadata = is_of_project
                && METADATA.captures(line).is_some_and(|found| !used.contains(&found[1].into()));
            if blocks.last() == Some(&"dependencies")
                && let Some(found) = LIBRARY.captures(line)
            {
                let (_, [start, name, version]) = found.extract();
                split.libraries.push((name.into(), version.into()));
                steering.push(start);
            } else if !is_metadata && !IDLE_PLUGIN.is_match(line) {
                steering.push(line);
            }
            let name = line.split('{').next().unwrap_or_default().trim();
            blocks.resize(blocks.len().saturating_add_signed(opened(line)), name);
        }
        split.steering.insert(path.clone(), steering.join("\n"));
    }
}

/// How many more braces a line opens than it closes.
fn opened(line: &str) -> isize {
    let code = STRING.replace_all(line, "");
    code.matches('{').count() as isize - code.matches('}').count() as isize
}

fn without_idle_blocks(text: &str) -> Vec<&str> {
    let (lines, mut kept, mut next) = (Vec::from_iter(text.lines()), Vec::new(), 0);
    while let Some(&line) = lines.get(next) {
        let mut depth = 0;
        let is_last = |line: &&str| {
            depth += opened(line);
            depth <= 0
        };
        let last = if IDLE_BLOCK.is_match(line) { lines[next..].iter().position(is_last) } else { None };
        match last.map(|last| &lines[next..=next + last]) {
            Some(block @ [.., end])
                if depth == 0
                    && end.ends_with('}')
                    && !block.iter().any(|line| REACHES_OUT.is_match(line)) =>
            {
                next += block.len();
            }
            _ => {
                kept.push(line);
                next += 1;
            }
        }
    }
    kept
}
