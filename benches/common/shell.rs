//! What the benchmarks that run other tools share.

use std::path::Path;
use std::process::{Command, Stdio};

/// Those after `cargo bench --`.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// In the script, `$W` is the program and `$PY` is Python.
pub fn command(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "sh"]).current_dir(folder).stderr(Stdio::null());
    command.env("W", env!("CARGO_BIN_EXE_whytest")).env_remove("PYTHONDONTWRITEBYTECODE");
    command.env("PY", std::env::var("WHYTEST_PYTHON").unwrap_or("python3".into()));
    command
}
