//! Opens the user's editor at a line. No shell is involved, so a file's name stays a name.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::util::text::quoted;

pub(super) fn open(file: &Path, line: u32) -> Result<()> {
    let setting = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()));
    let setting = setting.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let words = shlex::split(&setting).unwrap_or_default();
    let (program, arguments) =
        words.split_first().with_context(|| format!("The editor {} has an open quote.", quoted(&setting)))?;
    // An absolute path cannot be taken for an option.
    let status = (Command::new(program)
        .args(arguments)
        .args(place(program, &std::path::absolute(file)?, line))
        .status())
    .with_context(|| format!("Set $EDITOR: {} cannot be run", quoted(program)))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

fn place(program: &str, file: &Path, line: u32) -> Vec<OsString> {
    let mut joined = file.as_os_str().to_owned();
    joined.push(format!(":{line}"));
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), joined],
        "subl" | "zed" | "hx" | "helix" => vec![joined],
        "idea" | "pycharm" | "clion" | "kate" | "mate" => {
            vec!["--line".into(), line.to_string().into(), file.into()]
        }
        "notepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_editor_gets_the_line_in_its_own_way() {
        let place = |program| super::place(program, "/p/a b.py".as_ref(), 7);
        assert_eq!(place("/usr/bin/nvim"), ["+7", "/p/a b.py"]);
        assert_eq!(place("code"), ["--goto", "/p/a b.py:7"]);
        assert_eq!(place("hx"), ["/p/a b.py:7"]);
        assert_eq!(place("pycharm.sh"), ["--line", "7", "/p/a b.py"]);
    }
}
