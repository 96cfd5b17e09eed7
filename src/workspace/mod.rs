//! The project on disk: its files, settings and git history, and what has been edited since its recording.

pub(crate) mod command;
pub(crate) mod earlier;
pub(crate) mod edits;
mod file_index;
mod file_stamp;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod history;
mod ignored;
pub(crate) mod inputs;
pub(crate) mod machine_cache;
pub(crate) mod origin;
pub(crate) mod recording_file;
pub(crate) mod redaction;
mod scratch;
mod settings;
mod toolchain;
mod tree;
mod walk;
pub(crate) mod watch;

pub(crate) use file_index::FileIndex;
pub(crate) use file_stamp::Stamp;
pub(crate) use scratch::Scratch;
pub(crate) use settings::{FILE as SETTINGS, Globs, Settings, fix_pattern};
pub(crate) use toolchain::{Environment, Library, SplitConfiguration, Toolchain};
pub(crate) use tree::Tree;
