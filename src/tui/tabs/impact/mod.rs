//! The Impact tab: the tests to run, and a preview of whatever the cursor is on.

mod call_tree;
mod impact_set;
mod pages;
mod trace;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use self::call_tree::CallTree;
use crate::page::{CardSubject, Page, Phrase, Styled, Tone, phrase_of};
use crate::report::explain::MethodSource;
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Detail, Model, Request};
use crate::tui::start::ViewName;
use crate::tui::view::{Content, View};
use crate::tui::widgets::{Canvas, List, Motion, Pane, Panes, ScreenMap, Target, test_list};
use crate::util::ids::{MethodId, TestId};

const TESTS: Pane = Pane("Tests");
const PATH: Pane = Pane("Path");
const EDIT: Pane = Pane("Edit");
const SOURCE: Pane = Pane("Source");
const TRACE: Pane = Pane("Trace");
const SET: Pane = Pane("Impact set");
const NAMES: [(Pane, ViewName); 5] = [
    (PATH, ViewName::Impact),
    (EDIT, ViewName::Edits),
    (SOURCE, ViewName::Source),
    (TRACE, ViewName::Trace),
    (SET, ViewName::ImpactSet),
];
/// From this width, the preview stands beside the tests.
const SIDE_BY_SIDE: u16 = 88;
/// From this width, the impact set stands beside them too.
const WITH_SET: u16 = 150;
const LEAST_PREVIEW: u16 = 5;

#[rustfmt::skip]
const KEYS: Group<Impact> = Group("In Impact", &[
    on("p", "", "play WPDAGImpact, beside what simpler analyses give", |_, model| model.request(Request::PlaySearch)),
    on("n", "", "in the trace, to the next call of a changed method", |impact, model| impact.next_changed_call(model)),
]);

pub(in crate::tui) struct Impact {
    panes: Panes,
    /// Of Path or of Edit.
    page: Detail<(Pane, Option<CardSubject>), Page>,
    source: Detail<MethodId, MethodSource>,
    tree: Detail<TestId, CallTree>,
}

/// What the preview is of.
fn previewed(model: &Model) -> Option<CardSubject> {
    if model.chosen.shows_code { model.chosen.code } else { model.test().map(CardSubject::Test) }
}

/// The chosen method, or the changed one that the chosen test reaches.
fn previewed_method(model: &Model) -> Option<MethodId> {
    let test = if model.chosen.shows_code { None } else { model.test() };
    test.and_then(|test| pages::method_for(model.explainer(), test)).or(model.method())
}

/// The chosen test, or one that shows how the change reaches the chosen method.
fn previewed_test(model: &Model) -> Option<TestId> {
    let method = if model.chosen.shows_code { model.method() } else { None };
    method.and_then(|method| model.answer.witness(method)).map(|witness| witness.test).or(model.test())
}

impl Impact {
    pub fn new(name: ViewName) -> Self {
        let previews = [PATH, EDIT, SOURCE, TRACE].map(List::new).into_iter().chain([impact_set::new(SET)]);
        let mut panes = Panes::new([test_list::new(TESTS)].into_iter().chain(previews))
            .with_sections(&[PATH, EDIT, SOURCE, TRACE, SET]);
        panes.show_section(NAMES.iter().find(|named| named.1 == name).map_or(PATH, |named| named.0));
        Self { panes, page: Detail::default(), source: Detail::default(), tree: Detail::default() }
    }

    fn refresh_page(&mut self, model: &mut Model) {
        let (pane, subject, sources) = (self.panes.section, previewed(model), model.sources());
        let (before, if_none) = (self.page.key().copied(), model.why_no_edits());
        self.page.update(model, (pane, subject), move |explainer, _| {
            let source = |method| sources.of(explainer, method);
            Some(if pane == PATH {
                pages::path(explainer, subject, &source)
            } else {
                pages::edits(explainer, subject, if_none)
            })
        });
        if self.page.key().copied() != before {
            self.panes[pane].rewind();
        }
    }

    fn refresh_source(&mut self, model: &mut Model) {
        let (before, sources) = (self.source.key().copied(), model.sources());
        match previewed_method(model) {
            Some(method) => {
                self.source.update(model, method, move |explainer, _| Some(sources.of(explainer, method)))
            }
            None => self.source.receive(model),
        };
        if let Some(source) = self.source.get().filter(|source| Some(source.method) != before) {
            let list = &mut self.panes[SOURCE];
            list.index = source.lines.iter().position(|line| line.is_marked()).unwrap_or(0);
            list.top = list.index.saturating_sub(list.height().max(6) / 2);
        }
    }

    fn refresh_trace(&mut self, model: &Model) {
        let (grammar, marks) = (&model.suite.grammar, &model.answer.impact.marks);
        match previewed_test(model) {
            Some(test) => _ = self.tree.update_now(model, test, || CallTree::new(grammar, marks, test)),
            None => self.tree = Detail::default(),
        }
    }

    fn next_changed_call(&mut self, model: &mut Model) {
        self.panes.show_section(TRACE);
        self.refresh_trace(model);
        let (grammar, marks) = (&model.suite.grammar, &model.answer.impact.marks);
        if !self.tree.get_mut().is_some_and(|tree| tree.go_to_next(grammar, marks)) {
            model.notify("This trace calls no changed method.");
        }
    }

    fn draw_source(&self, canvas: &mut Canvas<'_>, area: Rect, inside: Rect) {
        let Some(source) = self.source.get() else { return };
        let name = canvas.explainer().method(source.method);
        if source.lines.is_empty() {
            let remedy =
                " is not here. Start whytest in the project's folder, with data that gives files and lines.";
            return canvas.placeholder(inside, phrase_of!["The source of ", name, remedy]);
        }
        canvas.list(inside, &self.panes[SOURCE], source.lines.len(), |shown, _| {
            source.lines[shown].iter().map(|line| source.line(line)).collect()
        });
        let counts = phrase_of!["n×".tone(Tone::Coverage), " tests reach the line".dim()];
        let shared = source.has_shared_work().then_some(", + shared work too").dim();
        let enter = "; enter lists them".dim();
        canvas.footnote(
            area,
            [phrase_of![counts.clone(), shared, enter.clone()], phrase_of![counts.clone(), enter], counts],
        );
    }
}

impl View for Impact {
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

    fn has_methods(&self) -> bool {
        true
    }

    fn refresh(&mut self, model: &mut Model) {
        test_list::refresh(&mut self.panes[TESTS], model);
        impact_set::refresh(&mut self.panes[SET], model);
        match self.panes.section {
            SOURCE => self.refresh_source(model),
            TRACE => self.refresh_trace(model),
            SET => {}
            _ => self.refresh_page(model),
        }
    }

    fn lead(&self, model: &Model, room: usize) -> Phrase {
        let explainer = model.explainer();
        let change = explainer.edits_sentence().unwrap_or_else(|| explainer.impact_sentence());
        if !explainer.has_change() {
            return phrase_of![change, " Space marks a method as changed, and / finds one."];
        }
        // The summary above says what has changed too, so the selection comes first.
        let selection = explainer.selection_sentence();
        let widest =
            || explainer.widest_edit_sentence().map(|widest| phrase_of![selection.clone(), " ", widest]);
        let whole = widest().unwrap_or_else(|| phrase_of![change, " ", selection.clone()]);
        if whole.width() <= room { whole } else { selection }
    }

    fn warnings(&self, model: &Model) -> Vec<Phrase> {
        model.explainer().safety_warnings()
    }

    fn layout(&self, model: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        let has_set = area.width >= WITH_SET && self.panes.section != SET && model.question.has_change();
        let [area, set] =
            Layout::horizontal([Fill(1), Length(if has_set { area.width / 5 } else { 0 })]).areas(area);
        let preview = Some(area.height * 2 / 5 + 1).filter(|&rows| rows >= LEAST_PREVIEW).unwrap_or(0);
        let [tests, preview] = if area.width >= SIDE_BY_SIDE {
            let is_glance = self.panes.focus == TESTS && self.panes.section == PATH;
            Layout::horizontal([Fill(3), Fill(if is_glance { 3 } else { 5 })]).areas(area)
        } else {
            Layout::vertical([Fill(1), Length(preview)]).areas(area)
        };
        vec![(TESTS, tests), (self.panes.section, preview), (SET, set)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        let list = &self.panes[pane];
        if pane == TESTS {
            return test_list::draw(canvas, area, list);
        }
        let inside = if pane == self.panes.section {
            canvas.section(area, &self.panes)
        } else {
            canvas.pane(area, list, pane.0)
        };
        match (pane, self.page.get()) {
            (SOURCE, _) => self.draw_source(canvas, area, inside),
            (TRACE, _) => trace::draw(canvas, [area, inside], pane, self.tree.get()),
            (SET, _) => impact_set::draw(canvas, [area, inside], list),
            (_, Some(page)) => canvas.page(inside, list, page, true),
            (_, None) => {}
        }
    }

    fn steer(&mut self, motion: Motion, model: &mut Model, _: &ScreenMap) -> bool {
        let list = &self.panes[TRACE];
        let (TRACE, Some(tree)) = (self.panes.focus, self.tree.get_mut()) else { return false };
        tree.row = list.index;
        tree.steer(&model.suite.grammar, motion, list.height().max(2) - 1)
    }

    fn click(&mut self, target: Target, _: &mut Model) {
        if let (Target::Call(call, row), Some(tree)) = (target, self.tree.get_mut()) {
            if tree.cursor == Some(call) {
                tree.set_unfolded(call, !tree.is_unfolded(call));
            }
            (tree.cursor, tree.row) = (Some(call), row);
        }
    }

    fn test(&self, model: &Model) -> Option<TestId> {
        model.test()
    }

    fn content(&self, _: &Model) -> Content {
        match self.panes.focus {
            SET => Content::ImpactSet,
            EDIT => Content::Edits,
            _ => Content::Selection,
        }
    }

    fn name(&self) -> Option<ViewName> {
        NAMES.iter().find(|named| named.0 == self.panes.section).map(|named| named.1)
    }
}
