//! The pieces that views are made of.

mod canvas;
pub(super) mod dag_picture;
mod list;
mod panes;
mod rows;
mod screen_map;
pub(super) mod test_list;
mod timeline;
mod tree;
mod why_page;

pub(super) use canvas::{Canvas, below, indented, key_word, row};
pub(super) use list::{Arrangement, List, Motion};
pub(super) use panes::Panes;
pub(super) use screen_map::{Pane, ScreenMap, Shown, Target};
pub(super) use timeline::Timeline;
pub(super) use tree::{Node, Tree, key_of};
pub(super) use why_page::WhyPage;
