//! What the last frame showed, and where. Drawing returns it, so that a click or a page key knows its place.

use ratatui::layout::{Position, Rect};

use crate::grammar::{Call, Symbol};
use crate::page::CardSubject;
use crate::tui::dag::NeighbourRow;

/// A part of a view that can have the focus, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) struct Pane(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::tui) enum Target {
    /// A click on it presses this key.
    Key(&'static str),
    Pane(Pane),
    /// The name of a pane that takes turns with others.
    Section(Pane),
    Row(Pane, usize),
    /// The mark in front of a row of the method list.
    Checkbox,
    /// A call in the tree, and its row on the screen.
    Call(Call, usize),
    Node(Symbol),
    /// A node that stands for neighbours which are not drawn, from this one on.
    More(NeighbourRow, usize),
    /// The point of the timeline after this many steps.
    Step(usize),
    Link(CardSubject),
    /// A column of the matrix.
    Column(usize),
}

/// How a list or a page was drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tui) struct Shown {
    pub len: usize,
    pub top: usize,
    pub height: usize,
    pub index: usize,
    /// In a page, the lines to which Up and Down lead.
    pub stops: Option<[usize; 2]>,
    /// In a page, the key of the heading under the cursor, and whether its section is open.
    pub fold: Option<(u64, bool)>,
}

#[derive(Debug, Default)]
pub(in crate::tui) struct ScreenMap {
    pub area: Rect,
    /// The areas that can be clicked. Later ones lie on top.
    pub targets: Vec<(Rect, Target)>,
    pub lists: Vec<(Pane, Shown)>,
    /// What is under the cursor of the active pane.
    pub subject: Option<CardSubject>,
    pub shows_whole_dag: bool,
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
