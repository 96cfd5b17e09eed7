//! A temporary folder that goes, with the command that works in it, even if whytest is killed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// It reads until whytest has gone, and keeps the last line: a process to end, if any. Interrupting that
/// first lets the tests clean up.
const GUARD: &str = r#"
while read -r line; do process=$line; done
if [ -n "$process" ] && kill -INT "$process"; then
    for turn in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -0 "$process" || break; done
    [ "$turn" = 10 ] && kill -KILL "$process"
fi
rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#;

pub(crate) struct Scratch {
    path: PathBuf,
    guard: Child,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("whytest")
            .tempdir()
            .context("no temporary folder can be made")?;
        let (path, mut command) = (folder.path().canonicalize()?, Command::new("/bin/sh"));
        command
            .args(["-c", GUARD, "whytest"])
            .arg(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let guard = command.spawn().context("/bin/sh cannot be started.\n  On Windows, use WSL")?;
        _ = folder.keep();
        Ok(Self { path, guard })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The process that must not outlive whytest. `None` once it has ended.
    pub fn guard(&self, process: Option<u32>) {
        let line = process.map_or(String::new(), |id| id.to_string()) + "\n";
        _ = self.guard.stdin.as_ref().map(|mut input| input.write_all(line.as_bytes()));
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.path);
        _ = self.guard.wait();
    }
}
