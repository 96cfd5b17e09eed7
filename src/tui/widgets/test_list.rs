//! The list of all tests: the ranked ones, and then the skipped in a fold. The cases of one test share a row.

use std::cmp::{Ordering, Reverse};
use std::time::Duration;

use ratatui::layout::Rect;

use super::canvas::{Canvas, key_word};
use super::list::{Arrangement, List};
use super::screen_map::Pane;
use super::tree::{Node, Tree};
use crate::model::names::{TestName, without_file};
use crate::page::{CardSubject, Column, Phrase, Styled, Tone, phrase_of};
use crate::report::explain::Explainer;
use crate::tui::model::Model;
use crate::util::choice::Choice;
use crate::util::ids::TestId;
use crate::util::lists::gathered;
use crate::util::text::{duration, thousands};

const SKIPPED: &str = "skipped";
/// In a narrower list, there is no room for reasons.
const ROOM_FOR_REASONS: u16 = 52;

pub(in crate::tui) fn new(pane: Pane) -> List {
    List::sorted_by(pane, &["position", "name", "time"])
}

/// Fills the list, and keeps its cursor and the model's chosen test together.
pub(in crate::tui) fn refresh(list: &mut List, model: &mut Model) {
    // The skipped are often most of the suite. While they are out of sight, one stands for all.
    let is_skipped = |test| model.answer.ranking.place(test).is_none();
    let needs_skipped = list.is_open(Node::heading(SKIPPED, false).key, false)
        || !list.arrangement.filter.is_empty()
        || model.test().is_some_and(is_skipped);
    list.fill(model, needs_skipped, move |explainer, arrangement| {
        let are_skipped = |tests: &[TestId]| {
            tests.first().is_some_and(|&test| explainer.answer.ranking.place(test).is_none())
        };
        let sort = |tests: &mut Vec<TestId>| match arrangement.sort {
            _ if !needs_skipped && are_skipped(tests) => tests.truncate(1),
            1 => tests.sort_by_key(|&test| explainer.suite.test_name(test)),
            2 => tests.sort_by_key(|&test| Reverse(explainer.time_taken(test))),
            _ => {}
        };
        tree(explainer, arrangement, sort)
    });
    link(list, model);
}

pub(in crate::tui) fn link(list: &mut List, model: &mut Model) {
    if let Some(CardSubject::Test(test)) = list.link(model.test().map(CardSubject::Test)) {
        model.chosen.test = Some(test);
    }
}

/// `sort` gets the ranked tests in their order, and then the skipped ones.
pub(in crate::tui) fn tree(
    explainer: Explainer<'_>,
    arrangement: &Arrangement,
    sort: impl Fn(&mut Vec<TestId>),
) -> Tree {
    let (suite, ranking, mut tree) = (explainer.suite, &explainer.answer.ranking, Tree::default());
    let add = |tree: &mut Tree, mut tests: Vec<TestId>| {
        tests.retain(|&test| arrangement.admits(suite.test_id(test)));
        sort(&mut tests);
        for cases in gathered(tests, |&test| TestName::of(suite.test_id(test)).function_id) {
            add_cases(tree, explainer, &cases);
        }
    };
    for id in explainer.new_tests().into_iter().filter(|id| arrangement.admits(id)) {
        tree.leaf(Node { label: without_file(id).into(), ..Node::named(id) });
    }
    add(&mut tree, ranking.order().collect());
    let skipped = suite.all_tests().filter(|&test| ranking.place(test).is_none());
    tree.group(Node::heading(SKIPPED, false), |tree| add(tree, skipped.collect()));
    tree
}

/// A group stands for the case that runs first. Its `number` is the microseconds that all its cases take.
fn add_cases(tree: &mut Tree, explainer: Explainer<'_>, cases: &[TestId]) {
    let (suite, ranking) = (explainer.suite, &explainer.answer.ranking);
    let Some(&first) = cases.iter().min_by_key(|&&test| ranking.place(test)) else { return };
    let leaf = |test: TestId| Node::of(CardSubject::Test(test), suite.test_id(test));
    if cases.len() == 1 {
        return tree.leaf(leaf(first));
    }
    let (name, short) = (TestName::of(suite.test_id(first)), suite.test_name(first));
    let time: Duration = cases.iter().filter_map(|&test| explainer.time_taken(test)).sum();
    let is_ranked = ranking.place(first).is_some();
    let group = Node {
        label: short.strip_suffix(name.case).unwrap_or(name.function).into(),
        number: time.as_micros() as usize,
        ..Node::of(CardSubject::Test(first), (name.function_id, is_ranked))
    };
    tree.group(group, |tree| cases.iter().for_each(|&test| tree.leaf(leaf(test))));
}

/// A test's name, its case alone in a group of cases, or a group's name and size.
pub(in crate::tui) fn name(explainer: Explainer<'_>, list: &List, node: &Node, test: TestId) -> Phrase {
    let is_case = node.depth > usize::from(explainer.answer.ranking.place(test).is_none());
    let case = TestName::of(explainer.suite.test_id(test)).case;
    match node.size {
        0 if is_case && !case.is_empty() => phrase_of!["  ", case],
        0 => explainer.test(test),
        _ => phrase_of![
            node.label.as_str(),
            format!(" ×{} {}", thousands(node.leaves), list.fold_mark(node).trim_end()).dim()
        ],
    }
}

/// The row of the skipped tests' fold, or of a new test.
pub(in crate::tui) fn other_row(explainer: Explainer<'_>, list: &List, node: &Node) -> Phrase {
    if node.size == 0 {
        return phrase_of!["new ".tone(Tone::Good), node.label.as_str()];
    }
    let (is_whole, all) =
        (list.arrangement.filter.is_empty(), explainer.suite.tests.len() - explainer.answer.steps().len());
    let saved = if is_whole { explainer.answer.totals.skipped_time } else { None };
    let saves = saved.map(|time| format!(", saves {}", duration(time)));
    phrase_of![list.fold_mark(node), thousands(if is_whole { all } else { node.leaves }), " skipped", saves]
        .dim()
}

pub(in crate::tui) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List) {
    let (model, explainer) = (canvas.model, canvas.explainer());
    let (selected, new) = (model.answer.selected().len(), explainer.new_tests().len());
    let title = if explainer.has_change() { "Tests to run" } else { "All tests" };
    let new = (new > 0).then(|| format!(" + {new} new"));
    let inside = canvas.pane(area, list, phrase_of![title, " · ", thousands(selected), new]);
    let order = format!("order: {}", explainer.strategy().key());
    let jump =
        (selected > inside.height.into()).then(|| phrase_of![key_word("#"), " go to a position".dim()]);
    canvas.footnote(
        area,
        [Phrase::join([jump.clone().into(), order.clone().dim()], " · ".dim()), jump.unwrap_or(order.dim())],
    );
    let has_reasons = explainer.has_change() && inside.width >= ROOM_FOR_REASONS;
    let has_times = model.answer.totals.selected_time.is_some();
    let columns = [
        Some(Column::number("#").at_least(thousands(selected).len())),
        model.plain_answer.is_some().then(|| Column::number("was").at_least(5)),
        Some(Column::name("test")),
        has_reasons.then(|| Column::remark("why")),
        has_times.then(|| Column::number("time").at_least(7).optional()),
    ];
    let is_shown = columns.each_ref().map(Option::is_some);
    canvas.tree(inside, list, columns.into_iter().flatten().collect(), "The dataset has no test.", |node| {
        let Some(CardSubject::Test(test)) = node.subject else {
            return vec![other_row(explainer, list, node)];
        };
        let place = model.answer.ranking.place(test);
        let failed =
            (node.size == 0 && model.suite.tests[test].has_failed()).then_some("failed ").tone(Tone::Bad);
        let time = if node.size == 0 {
            explainer.time(test)
        } else {
            duration(Duration::from_micros(node.number as u64)).into()
        };
        let name = phrase_of![failed, name(explainer, list, node, test)];
        // A group's other cases have the later positions that the list seems to skip.
        let from = (node.size > 0).then_some("≥");
        let cells = [
            place.map_or("-".dim(), |place| phrase_of![from.dim(), thousands(place + 1).tone(Tone::Good)]),
            former_place(model, test),
            if place.is_some() { name } else { name.dim() },
            has_reasons.then(|| explainer.short_reason(test)).dim(),
            time.dim(),
        ];
        cells.into_iter().zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
    });
}

/// Where the test stands without the what-ifs. Empty if that is where it stands now.
pub(in crate::tui) fn former_place(model: &Model, test: TestId) -> Phrase {
    let Some(plain) = &model.plain_answer else { return Phrase::default() };
    let (then, now) = (plain.ranking.place(test), model.answer.ranking.place(test));
    let place = then.map_or("skip".into(), |place| thousands(place + 1));
    match now.unwrap_or(usize::MAX).cmp(&then.unwrap_or(usize::MAX)) {
        Ordering::Less => phrase_of!["▲ ".tone(Tone::Good), place],
        Ordering::Greater => phrase_of!["▼ ".tone(Tone::Bad), place],
        Ordering::Equal => Phrase::default(),
    }
}
