//! Draws a DAG in text, top down, so that no edge seems to go where it does not.
//!
//! Between two layers, sources with the same targets share a *net*. A net has columns and a stretch of
//! row that no other uses, so lines that join always belong together. Where nets cross, the upright line
//! runs on and the level one is broken.

mod choose;
mod cursor;
mod layout;
#[cfg(test)]
mod tests;
mod wires;

pub(super) use choose::{Node, Picture, Room, Scene};
pub(super) use cursor::{DagCursor, NeighbourRow};
pub(super) use wires::cells;
