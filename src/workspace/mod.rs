//! The project on disk: its files, settings and git history, and what has been edited since its recording.

pub(crate) mod command;
pub(crate) mod edits;
mod file_index;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod history;
mod ignored;
pub(crate) mod machine;
pub(crate) mod origin;
pub(crate) mod private;
mod scratch;
mod settings;
mod stamp;
pub(crate) mod stored;
mod toolchain;
mod tree;
mod walk;
pub(crate) mod watch;

pub(crate) use file_index::FileIndex;
pub(crate) use scratch::Scratch;
pub(crate) use settings::{FILE as SETTINGS, Globs, Settings, fix_pattern};
pub(crate) use stamp::Stamp;
pub(crate) use toolchain::{Environment, Library, Toolchain};
pub(crate) use tree::Tree;
