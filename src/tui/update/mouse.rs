//! Clicks and the wheel.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Effect;
use crate::tui::commands::{Action, Motion};
use crate::tui::state::{App, Pane, Target};

/// The rows that one notch of the wheel scrolls.
const NOTCH: isize = 3;

impl App {
    pub(super) fn point(&mut self, mouse: MouseEvent) -> Option<Effect> {
        let targets: Vec<_> = self.screen.at(Position::new(mouse.column, mouse.row)).collect();
        let pane = targets
            .iter()
            .find_map(|target| if let Target::Pane(pane) = target { Some(*pane) } else { None });
        match (mouse.kind, *targets.first()?) {
            (MouseEventKind::ScrollUp, _) => self.scroll(pane?, -NOTCH),
            (MouseEventKind::ScrollDown, _) => self.scroll(pane?, NOTCH),
            (MouseEventKind::ScrollLeft, Target::Cells { .. }) => self.move_column(Motion::Left),
            (MouseEventKind::ScrollRight, Target::Cells { .. }) => self.move_column(Motion::Right),
            (MouseEventKind::Drag(MouseButton::Left), Target::Step(done)) => self.go_to_step(done),
            (MouseEventKind::Down(MouseButton::Left), target) => {
                return self.click(target, pane, mouse.column);
            }
            _ => {}
        }
        None
    }

    fn scroll(&mut self, pane: Pane, rows: isize) {
        let (motion, sideways) =
            if rows < 0 { (Motion::Up, Motion::Left) } else { (Motion::Down, Motion::Right) };
        if pane == Pane::Graph {
            return self.move_in(pane, sideways);
        }
        let cursor = self.cursor_mut(pane);
        cursor.top = cursor.top.saturating_add_signed(rows);
        let row = self.tree.as_ref().map(|tree| tree.row);
        for _ in 0..rows.abs() {
            self.move_in(pane, motion);
        }
        if pane == Pane::Trace
            && let (Some(tree), Some(row)) = (&mut self.tree, row)
        {
            tree.row = row;
        }
    }

    fn click(&mut self, target: Target, pane: Option<Pane>, column: u16) -> Option<Effect> {
        self.notice = None;
        if let Target::Row(Pane::Matches, index) = target {
            self.cursor_mut(Pane::Matches).index = index;
            self.accept();
            return None;
        }
        self.prompt.take_if(|prompt| pane != Some(Pane::Matches) || prompt.kind.search_in().is_none());
        if pane != Some(Pane::Help) && self.help.take().is_some() {
            return None;
        }
        let was_focused = pane == Some(self.focus);
        self.focus = pane.filter(|pane| self.panes().contains(pane)).unwrap_or(self.focus);
        match target {
            Target::Action(action) => return self.act(action),
            Target::Pane(_) | Target::Row(Pane::Help, _) => {}
            Target::Row(pane, index) if was_focused && self.cursor(pane).index == index => {
                return self.act(Action::Open);
            }
            Target::Row(pane, index) => {
                self.cursor_mut(pane).index = index;
                self.follow_cursor(pane);
            }
            Target::Checkbox(index) => {
                self.cursor_mut(Pane::Methods).index = index;
                self.toggle_under_cursor();
            }
            Target::Call(call, row) => {
                let tree = self.tree.as_mut()?;
                if was_focused && tree.cursor == Some(call) {
                    tree.set_unfolded(call, !tree.is_unfolded(call));
                }
                (tree.cursor, tree.row) = (Some(call), row);
                self.follow_cursor(Pane::Trace);
            }
            Target::Node(symbol)
                if was_focused && symbol == self.dag.centre && symbol == self.dag.focus() =>
            {
                return self.act(Action::Open);
            }
            Target::Node(symbol) => self.centre_on(symbol),
            Target::More(neighbour_row, index) => {
                (self.dag.neighbour_row, *self.dag.neighbour_row_mut(neighbour_row).1) =
                    (neighbour_row, index)
            }
            Target::Step(done) => self.go_to_step(done),
            Target::Link(subject) => self.open(subject),
            Target::Cells { row, x, cell } => {
                self.choose_row(row);
                let columns = self.cursor_mut(Pane::Columns);
                columns.index = columns.top + usize::from((column - x) / cell);
            }
        }
        None
    }
}
