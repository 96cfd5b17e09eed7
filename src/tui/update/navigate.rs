//! Cursors, the focus, and the panes that follow them.

use crate::grammar::{Call, Symbol};
use crate::tui::commands::{Motion, View};
use crate::tui::state::{App, CallTree, Cursor, MethodRow, MethodSource, Pane};
use crate::util::ids::{MethodId, TestId};

impl Motion {
    /// The new index in a list of `len`, of which a page shows `page`.
    pub(super) fn apply(self, index: usize, len: usize, page: usize) -> usize {
        let moved = match self {
            Self::Up | Self::Left => index.saturating_sub(1),
            Self::Down | Self::Right => index + 1,
            Self::PageUp => index.saturating_sub(page),
            Self::PageDown => index + page,
            Self::First => 0,
            Self::Last => len,
        };
        moved.min(len.saturating_sub(1))
    }
}

impl App {
    pub(super) fn shift_focus(&mut self, by: isize) {
        let panes = self.panes();
        let place = panes.iter().position(|&pane| pane == self.focus).unwrap_or(0);
        self.focus = panes[(place as isize + by).rem_euclid(panes.len() as isize) as usize];
        self.follow_cursor(self.focus);
    }

    pub(super) fn move_in(&mut self, pane: Pane, motion: Motion) {
        match (pane, motion) {
            (Pane::Graph, _) => self.move_in_graph(motion),
            (Pane::Trace, _) => self.move_in_tree(motion),
            (Pane::Help | Pane::Matches, Motion::Left | Motion::Right) | (Pane::Methods, Motion::Left) => {}
            (Pane::Card, Motion::Left) => self.back(),
            (Pane::Card, Motion::Right) => {
                if let Some(subject) = self.screen.subject {
                    self.open(subject);
                }
            }
            (_, Motion::Left) => self.shift_focus(-1),
            (_, Motion::Right) => self.shift_focus(1),
            _ => {
                let list = self.screen.lists.get(&pane).copied().unwrap_or_default();
                let cursor = self.cursor_mut(pane);
                let len =
                    if pane == Pane::Help { list.len.saturating_sub(list.height) + 1 } else { list.len };
                cursor.index = motion.apply(cursor.index, len, list.height.max(2) - 1);
                self.follow_cursor(pane);
            }
        }
    }

    pub(super) fn point_at(&mut self, row: MethodRow) {
        if self.methods.place(row).is_none() && self.search.is_none() {
            self.methods.fold_test_code(false);
        }
        if let Some(index) = self.methods.place(row) {
            let above = self.screen.lists.get(&Pane::Methods).map_or(8, |list| list.height / 2);
            *self.cursor_mut(Pane::Methods) = Cursor { index, top: index.saturating_sub(above) };
        }
    }

    /// Shows in the other panes what this one's cursor is on.
    pub(super) fn follow_cursor(&mut self, pane: Pane) {
        let index = self.cursor(pane).index;
        match pane {
            Pane::Methods => {
                if let Some(MethodRow::Method(method)) = self.method_row() {
                    self.show_source(method);
                    if self.visible_view() == Some(View::Grammar) {
                        self.centre_on(Symbol::Call(method));
                    }
                }
            }
            Pane::Impact => {
                let Some(&method) = self.impact_rows.get(index) else { return };
                self.show_source(method);
                if let Some(witness) = self.answer.witness(method) {
                    self.tree = Some(CallTree::new(
                        &self.suite.grammar,
                        &self.answer.impact.marks,
                        witness.test,
                        witness.offset,
                    ));
                    self.point_at_test(witness.test);
                }
            }
            Pane::Tests => {
                if self.tree.as_ref().map(|tree| tree.test) != self.chosen_test() {
                    self.cursors.remove(&Pane::Why);
                }
                let (grammar, marks) = (&self.suite.grammar, &self.answer.impact.marks);
                self.tree = self.test_rows.get(index).map(|&test| CallTree::new(grammar, marks, test, None));
            }
            Pane::Trace => {
                if let Some(call) = self.tree.as_ref().and_then(|tree| tree.cursor) {
                    self.show_source(call.method);
                }
            }
            Pane::Edits => {
                self.cursors.remove(&Pane::Diff);
            }
            Pane::Results => {
                self.cursors.remove(&Pane::Output);
            }
            Pane::Faults => {
                self.cursors.remove(&Pane::Detectors);
            }
            Pane::Steps => {
                self.cursors.remove(&Pane::Chains);
            }
            _ => {}
        }
    }

    /// Moves the cursor of each list of tests to this test.
    pub(super) fn point_at_test(&mut self, test: TestId) {
        if let Some(index) = self.test_rows.iter().position(|&row| row == test) {
            self.cursor_mut(Pane::Tests).index = index;
        }
        if self.view == View::Ranking
            && let Some(index) = self.player.row_of(&self.answer.ranking, test)
        {
            self.cursor_mut(Pane::Steps).index = index;
        }
    }

    pub(super) fn show_source(&mut self, method: MethodId) {
        if self.source.as_ref().is_none_or(|source| source.method != method) {
            self.source = Some(MethodSource::load(&self.suite, &self.origin, method));
            self.cursors.retain(|pane, _| !matches!(pane, Pane::Code | Pane::Flows));
        }
    }

    fn move_in_tree(&mut self, motion: Motion) {
        let grammar = &self.suite.grammar;
        let page = self.screen.lists.get(&Pane::Trace).map_or(1, |list| list.height.max(2) - 1);
        let Some((tree, call)) = self.tree.as_mut().and_then(|tree| tree.cursor.map(|call| (tree, call)))
        else {
            return self.shift_focus(if motion == Motion::Left { -1 } else { 0 });
        };
        let has_callees = grammar.end_of_call(call.offset).0 > call.offset + 1;
        let walk = |step: &dyn Fn(Call) -> Option<Call>, rows: usize| {
            std::iter::successors(Some(call), |&call| step(call)).take(rows + 1).last()
        };
        let (target, rows) = match motion {
            Motion::Left | Motion::Right
                if has_callees && tree.is_unfolded(call) == (motion == Motion::Left) =>
            {
                return tree.set_unfolded(call, motion == Motion::Right);
            }
            Motion::Left => match grammar.stack_at(call.offset).pop() {
                Some(caller) => (Some(caller), -1),
                None => return self.shift_focus(-1),
            },
            Motion::Up => (tree.above(grammar, call), -1),
            Motion::Down | Motion::Right => (tree.below(grammar, call), 1),
            Motion::PageUp => (walk(&|call| tree.above(grammar, call), page), 0),
            Motion::PageDown => (walk(&|call| tree.below(grammar, call), page), 0),
            Motion::First => (tree.first(grammar), 0),
            Motion::Last => (tree.last(grammar), 0),
        };
        if target.is_some() {
            (tree.cursor, tree.row) = (target, tree.row.saturating_add_signed(rows));
        }
        self.follow_cursor(Pane::Trace);
    }

    /// Goes to the trace's next call of a changed method, and round to the first.
    pub(super) fn next_changed_call(&mut self) {
        let (grammar, marks) = (&self.suite.grammar, &self.answer.impact.marks);
        let Some(tree) = &mut self.tree else { return };
        let span = grammar.span(tree.test);
        let from = |offset| marks.next_call(grammar, offset).filter(|call| call.offset < span.end);
        match tree.cursor.and_then(|call| from(call.offset + 1)).or_else(|| from(span.start)) {
            Some(call) => tree.reveal(grammar, call),
            None => self.notify("This trace calls no changed method."),
        }
    }
}
