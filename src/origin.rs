//! Where a suite comes from: a file, standard input, or the program itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::dataset::{self, DEMOS, Dataset, Demo, store};
use crate::suite::Suite;
use crate::text::quoted;

#[derive(Clone)]
pub(crate) enum Origin {
    File(PathBuf),
    Stdin,
    Demo(&'static Demo),
}

impl Origin {
    /// What `--data` means: a file, a folder that holds one, `-`, or `demo:NAME`.
    pub fn named(path: &Path) -> Result<Self> {
        Ok(match path.to_str().map(|name| (name, name.strip_prefix("demo:"))) {
            Some((_, Some(demo))) => Self::demo(demo)?,
            Some(("-", _)) => Self::Stdin,
            _ if path.join(store::FOLDER).is_dir() => Self::File(path.join(store::FOLDER).join(store::FILE)),
            _ if path.is_dir() => Self::File(path.join(store::FILE)),
            _ => Self::File(path.to_owned()),
        })
    }

    /// The nearest `.whytest/`, from the working directory upward.
    pub fn nearest() -> Option<Self> {
        let here = std::env::current_dir().ok()?;
        let found = here.ancestors().map(|folder| folder.join(store::FOLDER)).find(|found| found.is_dir())?;
        Some(Self::File(found.join(store::FILE)))
    }

    pub fn demo(name: &str) -> Result<Self> {
        let demo = DEMOS.iter().find(|demo| demo.name.eq_ignore_ascii_case(name.trim_end_matches(".json")));
        demo.map(Self::Demo).with_context(|| {
            let demos: String =
                DEMOS.iter().map(|demo| format!("\n  {:16}{}", demo.name, demo.about)).collect();
            format!("no demo is named {}. There are:{demos}", quoted(name))
        })
    }

    pub fn load(&self) -> Result<Dataset> {
        Ok(match self {
            Self::File(path) => dataset::open(path)?,
            Self::Stdin => dataset::read("standard input", std::io::stdin().lock())?,
            Self::Demo(demo) => dataset::read(demo.name, demo.json.as_bytes())?,
        })
    }

    /// As `--data` takes it.
    pub fn argument(&self) -> String {
        match self {
            Self::File(path) if path.to_string_lossy().starts_with('-') => {
                Path::new(".").join(path).display().to_string()
            }
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "-".into(),
            Self::Demo(demo) => format!("demo:{}", demo.name),
        }
    }

    /// What is known of how its faults came about.
    pub fn about_faults(&self) -> &'static str {
        match self {
            Self::Demo(demo) => demo.faults,
            _ => "The dataset does not say whether they are real or seeded.",
        }
    }

    /// The folder of the working tree that a recording is of, if it is at hand.
    pub fn root(&self, suite: &Suite) -> Option<PathBuf> {
        let Self::File(path) = self else { return None };
        crate::project::root_of(path, &suite.recording)
    }

    /// A method's source file, looked for from the dataset's project and from the working directory.
    pub fn source_file(&self, file: &str) -> Option<PathBuf> {
        let Self::File(dataset) = self else { return None };
        let folder = dataset.parent()?;
        let project = if folder.ends_with(store::FOLDER) { folder.parent()? } else { folder };
        [project.join(file), file.into()].into_iter().find(|path| path.is_file())
    }
}
