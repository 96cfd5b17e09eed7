//! The panes of one view, and which has the focus.

use std::ops::{Index, IndexMut};

use super::list::List;
use super::screen_map::Pane;

pub(in crate::tui) struct Panes {
    pub focus: Pane,
    /// The panes that take turns in one place, and the one whose turn it is.
    pub sections: &'static [Pane],
    pub section: Pane,
    lists: Vec<List>,
}

impl Panes {
    /// They come in the order of the Tab key, and the first has the focus.
    pub fn new(lists: impl IntoIterator<Item = List>) -> Self {
        let lists = Vec::from_iter(lists);
        Self { focus: lists[0].pane, sections: &[], section: lists[0].pane, lists }
    }

    pub fn with_sections(self, sections: &'static [Pane]) -> Self {
        Self { sections, section: sections[0], ..self }
    }

    /// Those that can have the focus now.
    pub fn order(&self) -> Vec<Pane> {
        let all = self.lists.iter().map(|list| list.pane);
        all.filter(|pane| *pane == self.section || !self.sections.contains(pane)).collect()
    }

    pub fn show_section(&mut self, section: Pane) {
        if self.sections.contains(&self.focus) {
            self.focus = section;
        }
        self.section = section;
    }

    pub fn set_focus(&mut self, pane: Pane) {
        if self.sections.contains(&pane) {
            self.section = pane;
        }
        self.focus = pane;
    }

    pub fn turn_section(&mut self, by: isize) {
        if let Some(place) = self.sections.iter().position(|&section| section == self.section) {
            self.show_section(
                self.sections[(place as isize + by).rem_euclid(self.sections.len() as isize) as usize],
            );
        }
    }

    pub fn get_mut(&mut self, pane: Pane) -> Option<&mut List> {
        self.lists.iter_mut().find(|list| list.pane == pane)
    }

    pub fn has(&self, pane: Pane) -> bool {
        self.lists.iter().any(|list| list.pane == pane)
    }

    pub fn focused(&self) -> &List {
        &self[self.focus]
    }

    pub fn focused_mut(&mut self) -> &mut List {
        let focus = self.focus;
        &mut self[focus]
    }

    pub fn clear_filters(&mut self) {
        for list in &mut self.lists {
            list.arrangement.filter.clear();
        }
    }
}

impl Index<Pane> for Panes {
    type Output = List;

    fn index(&self, pane: Pane) -> &List {
        self.lists.iter().find(|list| list.pane == pane).expect("a view asks only for its own panes")
    }
}

impl IndexMut<Pane> for Panes {
    fn index_mut(&mut self, pane: Pane) -> &mut List {
        self.get_mut(pane).expect("a view asks only for its own panes")
    }
}
