//! Seeding and history on a real project. `WHYTEST_PYTHON` names an interpreter with pytest and pytest-timeout.
//!
//! Each part works on a copy of FOLDER, and passes what follows to pytest.
//!
//! `cargo bench --bench faults -- seed FOLDER COUNT ...` sets seeding beside running the whole suite for each fault.
//! `cargo bench --bench faults -- table FOLDER COUNT ...` gives a row of Pan et al.'s Table 1.
//! `cargo bench --bench faults -- risk FOLDER COUNT ...` undoes the last bug fixes, and ranks by the older ones.

mod project;
mod risk;
mod seeding;
#[path = "../common/shell.rs"]
mod shell;

use anyhow::Result;

use self::project::Project;

type Part = fn(&Project, usize) -> Result<()>;

fn main() -> Result<()> {
    let parts: [(&str, Part); 3] =
        [("seed", seeding::against_whole_runs), ("table", seeding::table), ("risk", risk::measure)];
    match shell::arguments().as_slice() {
        [name, folder, count, rest @ ..]
            if let Some((_, part)) = parts.iter().find(|part| part.0 == name) =>
        {
            let project = Project::copy(folder.as_ref(), rest)?;
            project.text(r#""$W" record -- $PY -m pytest "$@" || true"#)?;
            part(&project, count.parse()?)
        }
        _ => {
            eprintln!("This benchmark needs Python. Name a part, a folder and a count: seed, table or risk.");
            Ok(())
        }
    }
}
