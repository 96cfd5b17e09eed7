//! The previews that are pages: the path from a test to the change, and the edits.

use crate::analysis::select::Reason;
use crate::model::diff::Sign;
use crate::page::{Block, CardSubject, Page, Styled, phrase_of};
use crate::report::explain::{Explainer, MethodSource, diff_lines};
use crate::util::ids::{Id, MethodId, TestId};
use crate::util::text::counted;

/// Path shows the changed lines of so many edits.
const FEW_EDITS: usize = 5;

/// The changed method for which a test is selected.
pub(super) fn method_for(explainer: Explainer<'_>, test: TestId) -> Option<MethodId> {
    let by_reason = |reason| match reason {
        Reason::Covers(method) | Reason::ReliesOn(_, method) => Some(method),
        Reason::Edit(reason) => explainer.edit(reason.edit)?.method,
        _ => None,
    };
    let Explainer { suite, answer, .. } = explainer;
    answer
        .path_to_change(suite, test)
        .pop()
        .or_else(|| answer.reasons(suite, test).into_iter().find_map(by_reason))
}

/// The places of the edits that select a test, or that are of some code.
fn edits_of(explainer: Explainer<'_>, subject: Option<CardSubject>) -> Vec<usize> {
    let Some(edits) = explainer.edits() else { return Vec::new() };
    let concerns = |&place: &usize| match subject {
        Some(CardSubject::Test(test)) => edits.tests[place].contains(test.index()),
        Some(CardSubject::Method(method)) => edits.list[place].method == Some(method),
        other => other == Some(CardSubject::Edit(place)),
    };
    (0..edits.list.len()).filter(concerns).collect()
}

pub(super) fn path(
    explainer: Explainer<'_>,
    subject: Option<CardSubject>,
    source: &dyn Fn(MethodId) -> MethodSource,
) -> Page {
    let (mut page, Explainer { suite, answer, .. }) = (Page::default(), explainer);
    let method = match subject {
        Some(CardSubject::Test(test)) => {
            match answer.path_to_change(suite, test) {
                path if path.is_empty() => page.text(explainer.selected_sentence(test)),
                path => page.text(explainer.call_path(test, &path)),
            }
            method_for(explainer, test)
        }
        Some(CardSubject::Method(method)) => {
            page.text(explainer.method_sentence(method));
            if let Some((test, offset)) =
                answer.witness(method).and_then(|witness| Some((witness.test, witness.offset?)))
            {
                let stack = Vec::from_iter(suite.grammar.stack_at(offset + 1).iter().map(|call| call.method));
                page.text(explainer.call_path(test, &stack));
            }
            Some(method)
        }
        Some(CardSubject::Edit(place)) => {
            explainer.add_edit(&mut page, place);
            return page;
        }
        _ => None,
    };
    add_changed_lines(&mut page, explainer, &edits_of(explainer, subject));
    if let Some(source) = method.map(source).filter(|source| !source.lines.is_empty()) {
        page.heading(phrase_of!["Source of ", explainer.method(source.method), ", as recorded"]);
        source.add_to(&mut page);
    }
    page
}

fn add_changed_lines(page: &mut Page, explainer: Explainer<'_>, places: &[usize]) {
    for edit in places.iter().take(FEW_EDITS).filter_map(|&place| explainer.edit(place)) {
        if places.len() > 1 {
            page.blocks.push(Block::Note(phrase_of![explainer.event(edit), ":"]));
        }
        page.code(diff_lines(&Vec::from_iter(
            edit.diff.iter().filter(|line| line.sign != Sign::Kept).cloned(),
        )));
    }
    if places.len() > FEW_EDITS {
        page.text(format!("Edit shows {}.", counted(places.len() - FEW_EDITS, "more edit")).dim());
    }
}

/// All edits, with those that concern the subject first.
pub(super) fn edits(explainer: Explainer<'_>, subject: Option<CardSubject>, if_none: &str) -> Page {
    let (mut page, first) = (Page::default(), edits_of(explainer, subject));
    let count = explainer.edits().map_or(0, |edits| edits.list.len());
    if count == 0 {
        page.text(if_none);
    }
    for place in first.iter().copied().chain((0..count).filter(|place| first.binary_search(place).is_err())) {
        explainer.add_edit(&mut page, place);
    }
    page.text(explainer.widest_edit_sentence());
    page
}
