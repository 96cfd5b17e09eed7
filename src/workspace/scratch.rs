//! A temporary folder that is removed even if whytest is killed. The command that works in it is then ended
//! too: a small shell process waits on a pipe, and does both when whytest's end closes.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use crate::store::output::restrict_to_owner;

/// The path of a socket in the folder may have about 100 bytes.
const MOST_BYTES: usize = 70;

/// A shell script that reads its input until whytest has gone. The last line names the process to end, if
/// any. It interrupts that process first, so that the tests can clean up.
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

/// `TMPDIR`, unless its path is too long for a socket, or could not be passed in `PYTHONPATH` or to a Java agent.
fn place() -> Result<PathBuf> {
    let named = std::env::temp_dir();
    let real = named.canonicalize().with_context(|| {
        format!("the temporary folder {} is not there.\n  Make it, or set TMPDIR to another", named.display())
    })?;
    let fits =
        real.to_str().is_some_and(|path| path.len() <= MOST_BYTES && !path.contains([':', ',', '=', '"']));
    Ok(if fits { real } else { "/tmp".into() })
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let place = place()?;
        let folder = tempfile::Builder::new().prefix("whytest").tempdir_in(&place).with_context(|| {
            format!(
                "no temporary folder can be made in {}.\n  Set TMPDIR to one that can be written",
                place.display()
            )
        })?;
        restrict_to_owner(folder.path())?;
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
