//! The explorer: key, then action, then update, then draw. Drawing changes no state.

mod commands;
mod dag;
mod draw;
mod headless;
mod help;
mod jobs;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod tour;
mod update;
mod workers;

pub(crate) use commands::View;
pub use headless::Headless;
pub(crate) use state::{Place, Start};
pub(crate) use terminal::{explore, has_keyboard, wants_colour};
pub(crate) use tour::page as tour_page;

const NOT_RUNNABLE: &str = "Only a recording's tests can be run. In a project: whytest run -- COMMAND";
