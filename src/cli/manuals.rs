//! What the program can say of itself: completions, man pages, and the schema of its datasets.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Cli;

fn print(text: &[u8]) -> Result<ExitCode> {
    Ok(std::io::stdout().write_all(text).map(|()| ExitCode::SUCCESS)?)
}

/// The generator would panic on a closed pipe.
pub(super) fn completions(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "whytest", &mut script);
    print(&script)
}

pub(super) fn man(folder: Option<&Path>) -> Result<ExitCode> {
    if let Some(folder) = folder {
        let written =
            std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
        return written
            .map(|()| ExitCode::SUCCESS)
            .with_context(|| format!("{} cannot be written", folder.display()));
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    print(&page)
}

pub(super) fn schema() -> Result<ExitCode> {
    print(include_bytes!("../../assets/dataset.schema.json"))
}
