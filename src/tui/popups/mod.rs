//! Views that open in the middle of the screen, and take all keys until they close.

mod help;
mod palette;
mod picker;
mod search;
mod settings;

pub(super) use help::Help;
pub(super) use palette::Palette;
pub(super) use search::{Purpose, Search};
pub(super) use settings::Settings;
