//! Gets the jars of ASM, with which the agent rewrites classes. The project's own Maven or Gradle fetches them, as
//! only it knows the mirror and the password. `Builder.java` checks their digests.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::JUnit;
use super::options::BuildTool;
use crate::runner::Runner;
use crate::runner::record::Request;
use crate::util::text::printable;
use crate::workspace::files;

const VERSION: &str = "9.11.1";
/// The last depends on the first.
const NAMES: [&str; 2] = ["asm", "asm-tree"];
/// The newest plugin may need a newer Maven than the user's.
const MAVEN_GET: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:get";
/// Maven's debug log names the folder that it fetches to after these words.
const MAVEN_REPOSITORY: &str = "Using local repository at ";
/// How much of the output of a failed fetch is shown.
const MOST_LINES: usize = 12;

/// Puts `asm.jar` and `asm-tree.jar` into the folder of the unpacked agent.
pub(super) fn fetch(folder: &Path, request: &Request) -> Result<()> {
    if std::env::home_dir().is_some_and(|home| copy_from(&home.join(".m2/repository"), folder).is_ok()) {
        return Ok(());
    }
    let (found, place) = match BuildTool::for_fetching(&request.command) {
        Some(typed) => (Some(typed), &request.folder),
        // A script hides its tool, which the project's files then tell.
        None => {
            let usual = JUnit.usual_command(&request.root).unwrap_or("mvn");
            (BuildTool::for_fetching(&Vec::from_iter(usual.split(' ').map(String::from))), &request.root)
        }
    };
    let (tool, words) = found.context("there is no build tool to fetch ASM with")?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(place).stdin(Stdio::null());
    let artifact = format!("org.ow2.asm:{}:{VERSION}", NAMES[1]);
    match tool {
        BuildTool::Maven => command.args(["-B", "-X", "-N", MAVEN_GET, &format!("-Dartifact={artifact}")]),
        BuildTool::Gradle => command
            .args(["-q", &format!("-Pwhytest.asm={artifact}"), "whytestFetchAsm", "--init-script"])
            .arg(folder.join("fetch.gradle")),
    };
    // The command's words may hold a password, so none is shown.
    let failure = format!(
        "the Java agent needs {artifact}, and {tool:?} cannot fetch it.\n  Once that is in ~/.m2/repository, nothing is fetched."
    );
    let output = command.output().map_err(|error| anyhow::anyhow!("{failure}\n  {error}"))?;
    let said = files::decode(&[output.stdout, output.stderr].concat());
    let is_news =
        |line: &&str| if tool == BuildTool::Maven { line.starts_with("[ERROR] ") } else { !line.is_empty() };
    let lines = Vec::from_iter(said.lines().filter(is_news).take(MOST_LINES).map(printable));
    ensure!(output.status.success(), "{failure}\n  {}", lines.join("\n  "));
    if tool == BuildTool::Maven {
        let repository = said.lines().find_map(|line| Some(line.split_once(MAVEN_REPOSITORY)?.1));
        copy_from(&place.join(repository.unwrap_or_default()), folder).context(failure)?;
    }
    Ok(())
}

fn copy_from(repository: &Path, folder: &Path) -> std::io::Result<()> {
    for name in NAMES {
        let jar = repository.join(format!("org/ow2/asm/{name}/{VERSION}/{name}-{VERSION}.jar"));
        std::fs::copy(jar, folder.join(format!("{name}.jar")))?;
    }
    Ok(())
}
