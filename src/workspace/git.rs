//! Asking git about the project.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};

use crate::util::text::quoted;

pub(crate) fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command
}

pub(crate) fn bytes(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command(folder, arguments).output();
    let output = output.map_err(|error| anyhow!("git cannot be started: {error}. Install it."))?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed"));
    }
    Ok(output.stdout)
}

pub(crate) fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(super::files::escape_bytes(&bytes(folder, arguments)?))
}

/// Fails outside a repository. `user` is the command or the flag that needs one, for the message.
pub(crate) fn require_repository(folder: &Path, user: &str) -> Result<()> {
    bytes(folder, &["rev-parse", "--git-dir"])
        .map(drop)
        .map_err(|error| anyhow!("{user} needs a git repository: {error}"))
}

/// The hash of the commit that a reference names.
pub(crate) fn commit(folder: &Path, reference: &str) -> Result<String> {
    let found =
        text(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")]);
    found.map(|hash| hash.trim().to_owned()).map_err(|_| {
        anyhow!("git knows no commit {}.\n  Name a branch, a tag or a commit. A shallow clone may have to fetch it first.", quoted(reference))
    })
}
