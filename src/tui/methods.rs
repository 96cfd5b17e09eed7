//! The list of edits and methods, which stands to the left of Impact, Grammar and Ranking.

use std::cmp::Reverse;

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::keys::{Group, Keys, on};
use super::model::{Model, Version};
use super::view::View;
use super::widgets::{Arrangement, Canvas, List, Node, Pane, Panes, Target, Tree, key_of};
use crate::analysis::impact::Reach;
use crate::model::names::{SEPARATOR, split_file};
use crate::model::suite::Suite;
use crate::model::suite::short_names::past_class_of;
use crate::page::{CardSubject, Phrase, Styled, Tone, phrase_of, shortened_apart};
use crate::report::explain::Explainer;
use crate::util::ids::MethodId;
use crate::util::lists::gathered;
use crate::util::text::thousands;

pub(super) const METHODS: Pane = Pane("Methods");
const BY_FILE: usize = 0;
const BY_IMPACT: usize = 1;
const BY_NAME: usize = 2;
/// The marks, the indent and the borders.
const FRAME: usize = 8;
/// Below this width, a class name would leave too little room for the method's name.
const NARROW: usize = 26;
/// Enough for the heading of the test code.
const LEAST_WIDTH: usize = 20;
/// The list is as wide as the names of its first so many methods need.
const MEASURED: usize = 300;

#[rustfmt::skip]
pub(super) const KEYS: Group<Methods> = Group("In the list of methods", &[
    on("a", "", "mark or unmark all methods that pass the filter", |methods, model| methods.toggle_all(model)),
]);

pub(super) struct Methods {
    panes: Panes,
}

fn file_of(suite: &Suite, method: MethodId) -> &str {
    let method = &suite.methods[method];
    method.file.as_deref().or(split_file(&method.id).map(|(file, _)| file)).unwrap_or_default()
}

fn tree(explainer: Explainer<'_>, arrangement: &Arrangement) -> Tree {
    let (suite, mut tree) = (explainer.suite, Tree::default());
    tree.group(Node::heading("Edits", true), |tree| {
        for (place, edit) in explainer.edits().iter().flat_map(|edits| edits.list.iter().enumerate()) {
            if arrangement.admits(&explainer.edited(edit).plain()) {
                tree.leaf(Node::of(CardSubject::Edit(place), (&edit.place, &edit.name, place)));
            }
        }
    });
    let add = |tree: &mut Tree, mut methods: Vec<MethodId>| {
        let leaf = |method: MethodId| Node::of(CardSubject::Method(method), suite.method_id(method));
        let reach = |method| explainer.answer.witness(method).map(|witness| Reverse(witness.reach));
        match arrangement.sort {
            BY_IMPACT => methods
                .sort_by_key(|&method| Reverse((explainer.answer.impact.is_changed(method), reach(method)))),
            BY_NAME => methods.sort_by_key(|&method| suite.method_name(method)),
            _ => {}
        }
        for file in
            gathered(methods, |&method| if arrangement.sort == BY_FILE { file_of(suite, method) } else { "" })
        {
            let fill = |tree: &mut Tree| file.iter().for_each(|&method| tree.leaf(leaf(method)));
            match file_of(suite, file[0]) {
                path if path.is_empty() || arrangement.sort != BY_FILE => fill(tree),
                path => tree.group(Node { number: 1, ..Node::heading(path, true) }, fill),
            }
        }
    };
    let admitted = suite.all_methods().filter(|&method| arrangement.admits(suite.method_id(method)));
    let (test_code, own) = admitted.partition(|&method| suite.methods[method].is_test_code);
    add(&mut tree, own);
    tree.group(Node::heading("Test code", false), |tree| add(tree, test_code));
    tree
}

impl Methods {
    pub fn new() -> Self {
        Self { panes: Panes::new([List::sorted_by(METHODS, &["file", "impact", "name"])]) }
    }

    pub fn width(model: &Model, screen: u16) -> u16 {
        let suite = &model.suite;
        let own = suite.all_methods().filter(|&method| !suite.methods[method].is_test_code).take(MEASURED);
        let widest =
            own.map(|method| suite.method_name(method).width().max(file_of(suite, method).width())).max();
        (widest.unwrap_or(0) + FRAME).min((usize::from(screen) * 3 / 20 + 10).min(44)).max(LEAST_WIDTH) as u16
    }

    /// The methods in the row under the cursor, or in its group.
    pub fn under_cursor(&self, model: &Model) -> Vec<MethodId> {
        let list = &self.panes[METHODS];
        let subjects = list.family(list.index).iter().map(|node| node.subject);
        subjects.filter_map(|subject| model.explainer().method_and_chain(subject).0).collect()
    }

    pub fn chosen_label(&self) -> Option<&str> {
        self.panes[METHODS].chosen().map(|node| node.label.as_str()).filter(|label| !label.is_empty())
    }

    fn toggle_all(&self, model: &mut Model) {
        let list = &self.panes[METHODS];
        if list.arrangement.filter.is_empty() {
            return model.notify("Filter the list with f first. Then a marks all that is left.");
        }
        let method = |subject| if let CardSubject::Method(method) = subject { Some(method) } else { None };
        model.toggle(&Vec::from_iter(list.subjects().filter_map(method)));
    }
}

impl View for Methods {
    fn panes(&self) -> &Panes {
        &self.panes
    }

    fn panes_mut(&mut self) -> &mut Panes {
        &mut self.panes
    }

    fn keys(&self) -> Keys {
        KEYS.keys()
    }

    fn press(&mut self, key: &str, model: &mut Model) -> bool {
        KEYS.press(key, self, model)
    }

    fn refresh(&mut self, model: &mut Model) {
        let list = &mut self.panes[METHODS];
        // Marks are drawn from the answer, so only the order by impact needs new rows for each answer.
        let answer = if list.arrangement.sort == BY_IMPACT { model.version.answer } else { 0 };
        let edits = model.explainer().edits().into_iter().flat_map(|edits| &edits.list);
        let edits = key_of(Vec::from_iter(edits.map(|edit| (&edit.place, &edit.name))));
        list.fill_to(Version { answer, ..model.version }, model, edits, tree);
        model.chosen.code = list.link(model.chosen.code).or(model.chosen.code);
    }

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        vec![(METHODS, area)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, _: Pane, area: Rect) {
        let (model, list) = (canvas.model, &self.panes[METHODS]);
        let inside =
            canvas.pane(area, list, format!("Methods · {}", thousands(model.suite.own_method_count())));
        if !canvas.has_rows(inside, list, "The dataset names no method.") {
            return;
        }
        let changed = model.question.changed_methods();
        let shown = canvas.list(inside, list, list.len(), |shown, width| {
            let indent = (width >= NARROW - 2).then_some(" ");
            let room = width.saturating_sub(2 + usize::from(indent.is_some()));
            let names = Vec::from_iter(shown.clone().map(|index| name(model, list.node(index), room)));
            let lines =
                shown.zip(shortened_apart(&names, room)).map(|(index, name)| match list.node(index) {
                    node if node.size > 0 => heading(list, index, &changed, width),
                    node => {
                        let indent = if node.depth > 0 { indent } else { None };
                        phrase_of![indent, marked(model, node, &changed, name)]
                    }
                });
            lines.collect()
        });
        canvas.set_subject(list);
        for (area, _) in inside.rows().zip(shown).filter(|&(_, index)| list.node(index).size == 0) {
            canvas.target(Rect { width: area.width.min(4), ..area }, Target::Checkbox);
        }
        let keys = [
            ("●", Tone::Changed, " changed"),
            ("◐", Tone::CalledAfter, " impacted"),
            ("×", Tone::Dim, " no test"),
        ];
        let keys = keys.map(|(mark, tone, word)| phrase_of![mark.tone(tone), word.dim()]);
        canvas.footnote(
            area,
            [&keys[..], &keys[..2], &keys[1..2]].map(|keys| Phrase::join(keys.to_vec(), " ")),
        );
    }
}

/// In a narrow list, a method's name omits a class that only repeats the file's name.
fn name(model: &Model, node: &Node, room: usize) -> Phrase {
    match node.subject {
        Some(CardSubject::Method(method)) => {
            let name = model.suite.method_name(method);
            if room < NARROW
                && node.depth > 0
                && let Some(file) = &model.suite.methods[method].file
                && let Some(rest) = past_class_of(file, name)
                && !rest.contains(SEPARATOR)
            {
                return rest.into();
            }
            name.into()
        }
        subject => subject.map(|subject| model.explainer().name(subject)).into(),
    }
}

fn marked(model: &Model, node: &Node, changed: &[MethodId], name: Phrase) -> Phrase {
    let method = model.explainer().method_and_chain(node.subject).0;
    let is_changed = method.is_none_or(|method| changed.binary_search(&method).is_ok());
    let is_tested = method.is_none_or(|method| model.suite.is_tested(method));
    let reach = method.and_then(|method| model.answer.witness(method)).map(|witness| witness.reach);
    let (mark, tone) = match (is_changed, is_tested, reach) {
        (true, false, _) => ("! ", Tone::Bad),
        (true, true, _) => ("● ", Tone::Changed),
        (false, false, _) => ("× ", Tone::Dim),
        (false, true, None | Some(Reach::Changed)) => ("○ ", Tone::Dim),
        (false, true, Some(_)) => ("◐ ", Tone::CalledAfter),
    };
    phrase_of![mark.tone(tone), if is_changed { name.tone(tone).bold() } else { name.tone(Tone::Plain) }]
}

/// A file's `number` is 1. A long path loses its start, which its neighbours share.
fn heading(list: &List, index: usize, changed: &[MethodId], width: usize) -> Phrase {
    let (node, mark) = (list.node(index), list.fold_mark(list.node(index)));
    if node.number == 0 {
        return format!("{mark}{} · {}", node.label, thousands(node.leaves)).bold();
    }
    let is_changed = |node: &&Node| matches!(node.subject, Some(CardSubject::Method(method)) if changed.binary_search(&method).is_ok());
    let count = list.family(index).iter().filter(is_changed).count();
    let count = (count > 0).then(|| format!(" ●{count}")).tone(Tone::Changed);
    let (path, room) = (Phrase::from(node.label.as_str()), width.saturating_sub(count.width() + 2).max(1));
    let path = if path.width() > room {
        phrase_of!["…", path.slice(path.width() + 1 - room..usize::MAX)]
    } else {
        path
    };
    phrase_of![mark.dim(), path.tone(Tone::Accent), count]
}
