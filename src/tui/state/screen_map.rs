//! What the last frame showed, and where. Drawing returns it, so that a click or a page key knows its place.

use ratatui::layout::{Position, Rect};
use rustc_hash::FxHashMap;

use super::{NeighbourRow, Pane};
use crate::grammar::{Call, Symbol};
use crate::page::CardSubject;
use crate::tui::commands::Action;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::tui) enum Target {
    Action(Action),
    Pane(Pane),
    Row(Pane, usize),
    /// The mark in front of a row of the method list.
    Checkbox(usize),
    /// A call in the tree, and its row on the screen.
    Call(Call, usize),
    Node(Symbol),
    /// A node that stands for neighbours which are not drawn, from this one on.
    More(NeighbourRow, usize),
    /// The point of the timeline after this many steps.
    Step(usize),
    Link(CardSubject),
    /// A row of the matrix, whose cells start at `x` and are `cell` wide.
    Cells {
        row: usize,
        x: u16,
        cell: u16,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tui) struct ShownList {
    pub len: usize,
    pub top: usize,
    pub height: usize,
}

#[derive(Debug, Default)]
pub(in crate::tui) struct ScreenMap {
    /// The areas that can be clicked. Later ones lie on top.
    pub targets: Vec<(Rect, Target)>,
    pub lists: FxHashMap<Pane, ShownList>,
    /// What is under the cursor of the active pane.
    pub subject: Option<CardSubject>,
    pub shows_whole_dag: bool,
    /// The row of the call tree that has the cursor.
    pub call_row: Option<usize>,
    pub text_cursor: Option<Position>,
}

impl ScreenMap {
    /// The targets at a position, topmost first.
    pub fn at(&self, position: Position) -> impl Iterator<Item = Target> {
        self.targets.iter().rev().filter(move |(area, _)| area.contains(position)).map(|&(_, target)| target)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Rect, Symbol)> {
        self.targets.iter().filter_map(|&(area, target)| match target {
            Target::Node(symbol) => Some((area, symbol)),
            _ => None,
        })
    }
}
