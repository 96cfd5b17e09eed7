//! The Ranking view's two lists: the tests, picked and waiting, and the chains of the chosen one.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::test_list::former_place;
use crate::analysis::rank::{Cause, Measure, Waiting, as_probability};
use crate::page::{Column, Phrase, Styled, Tone, phrase_of, stacked_bar};
use crate::report::explain::four_decimals;
use crate::tui::state::{App, Pane};
use crate::util::ids::ChainId;
use crate::util::text::{ordinal, thousands};

/// What has become of a chain, in the order in which a test's chains are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ChainState {
    JustRemoved,
    Left,
    Gone,
}

fn chain_state(app: &App, chain: ChainId) -> ChainState {
    let last = app.player.done.checked_sub(1).map(|index| &app.answer.steps()[index]);
    if !app.player.playback.is_removed(chain) {
        ChainState::Left
    } else if last.is_some_and(|step| step.removed.binary_search(&chain).is_ok()) {
        ChainState::JustRemoved
    } else {
        ChainState::Gone
    }
}

fn styled_by_state(text: Phrase, chain_state: ChainState) -> Phrase {
    match chain_state {
        ChainState::JustRemoved => text.tone(Tone::Bad).struck(),
        ChainState::Left => text,
        ChainState::Gone => text.dim().struck(),
    }
}

pub(super) fn tests(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, explainer) = (canvas.app, canvas.app.explainer());
    let (player, ranking) = (&app.player, &app.answer.ranking);
    let title = format!(
        "Step {} of {} · {}",
        thousands(player.done),
        thousands(ranking.steps.len()),
        explainer.settings()
    );
    let inside =
        canvas.pane(area, Some(Pane::Steps), phrase_of![title, app.is_playing.then_some(" · playing")]);
    let is_measured =
        explainer.nothing_to_rank_by().is_none() && explainer.strategy().measure() != Measure::FixedOrder;
    let has_priority = is_measured && explainer.strategy().measure() == Measure::Priority;
    let matrix = matrix_chains(app, inside.width.into());
    let bar_width = (usize::from(inside.width) / 7).clamp(12, 20);
    let cell_width = |chain| app.suite.chain_id(chain).len();
    let matrix_title = Phrase::join(
        matrix
            .iter()
            .map(|&chain| styled_by_state(app.suite.chain_id(chain).into(), chain_state(app, chain))),
        " ",
    );
    let top = app.cursor(Pane::Steps).top;
    let nearby =
        (top..ranking.steps.len()).take(inside.height.into()).filter_map(|index| player.row(ranking, index));
    // Late priorities are tiny, so bars are to the scale of the highest in view.
    let highest = nearby
        .filter_map(|row| ranking.candidates.priority(row.after))
        .fold(f64::MIN_POSITIVE, |most, priority| priority.value.max(most));
    let digits = if has_priority { 6 } else { 0 };
    let columns = [
        Some(Column::number("#").at_least(thousands(ranking.steps.len()).len())),
        app.answer_without_what_ifs.is_some().then(|| Column::number("was #").at_least(5)),
        Some(Column::name("test").at_least(if ranking.steps.len() > 30 { 48 } else { 0 })),
        (is_measured && explainer.strategy().is_greedy()).then(|| Column::number("was").at_least(digits)),
        is_measured.then(|| Column::number(explainer.measure_name()).at_least(digits + 2)),
        (matrix.is_empty() && explainer.strategy().measure() != Measure::Chains)
            .then(|| Column::number(explainer.units()).optional()),
        has_priority.then(|| {
            Column::text(phrase_of!["■cover".tone(Tone::Coverage), " □risk".tone(Tone::Risk)])
                .at_least(bar_width)
                .optional()
        }),
        (!matrix.is_empty()).then(|| Column::text(matrix_title)),
    ];
    let is_shown = columns.each_ref().map(Option::is_some);
    canvas.table(
        inside,
        Pane::Steps,
        ranking.steps.len(),
        columns.into_iter().flatten().collect(),
        |index| {
            let Some(row @ Waiting { before, after }) = player.row(ranking, index) else { return Vec::new() };
            let (is_picked, phi) = (index < player.done, ranking.candidates.ordering.phi1);
            let is_next = index == player.done && ranking.steps[index].test() == after.test;
            let place = if is_picked {
                thousands(index + 1).tone(Tone::Good).bold()
            } else {
                is_next.then_some("→").dim()
            };
            let is_tail = is_picked && ranking.steps[index].cause == Cause::Tail;
            let chains = if is_tail { "tail".dim() } else { thousands(after.tally.chains).into() };
            let bar = (ranking.candidates.priority(after)).map(|priority| {
                stacked_bar(
                    phi.value() * priority.coverage / highest,
                    phi.rest().value() * priority.risk / highest,
                    bar_width,
                )
            });
            let marks =
                matrix.iter().map(|&chain| matrix_mark(app, index, row, chain).padded(cell_width(chain)));
            let was = (before.tally != after.tally
                || explainer.score_text(before) != explainer.score_text(after))
            .then(|| explainer.score_text(before));
            let name = if is_picked { explainer.test(after.test).bold() } else { explainer.test(after.test) };
            let cells = [
                place,
                former_place(app, after.test).into(),
                name,
                was.dim(),
                score(app, row),
                chains,
                bar.into(),
                Phrase::join(marks, " "),
            ];
            cells.into_iter().zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
        },
    );
    if matrix.is_empty() {
        let left = format!(
            "{} of {} left",
            thousands(player.chains_left),
            explainer.chains(ranking.candidates.chains_in_scope)
        );
        let left = Phrase::from((ranking.candidates.chains_in_scope > 0).then_some(left));
        canvas.footnote(
            area,
            [Phrase::join(["→ next, then those affected".into(), left.clone()], " · ").dim(), left.dim()],
        );
    } else {
        let marks = [
            ("●", Tone::Plain, " has  "),
            ("✓", Tone::Good, " took  "),
            ("×", Tone::Bad, " just lost  "),
            ("·", Tone::Dim, " gone"),
        ];
        canvas.footnote(
            area,
            [Phrase::join(marks.map(|(mark, tone, word)| phrase_of![mark.tone(tone), word.dim()]), "")],
        );
    }
}

/// The chains in scope, if each can have a column. Otherwise none.
fn matrix_chains(app: &App, width: usize) -> Vec<ChainId> {
    const OTHER_COLUMNS: usize = 25;
    let candidates = &app.answer.ranking.candidates;
    if candidates.chains_in_scope > width / 2 {
        return Vec::new();
    }
    let names =
        candidates.tests.iter().map(|&test| app.suite.test_name(test).len()).max().unwrap_or(0).clamp(4, 20);
    let ids = candidates.scope().map(|chain| app.suite.chain_id(chain));
    let fits =
        ids.map(|id| if id.is_ascii() { id.len() + 1 } else { width }).sum::<usize>() + names + OTHER_COLUMNS
            <= width;
    if fits { candidates.scope().collect() } else { Vec::new() }
}

fn matrix_mark(app: &App, index: usize, row: Waiting, chain: ChainId) -> Phrase {
    let took = || app.answer.steps()[index].removed.binary_search(&chain).is_ok();
    match chain_state(app, chain) {
        _ if app.suite.covers[row.after.test].binary_search(&chain).is_err() => Phrase::default(),
        _ if index < app.player.done && took() => "✓".tone(Tone::Good),
        _ if index < app.player.done => "·".dim(),
        ChainState::JustRemoved => "×".tone(Tone::Bad),
        ChainState::Left => "●".into(),
        ChainState::Gone => "·".dim(),
    }
}

/// The test's measure, and which way the last step moved it.
fn score(app: &App, Waiting { before, after }: Waiting) -> Phrase {
    let (explainer, candidates) = (app.explainer(), &app.answer.ranking.candidates);
    let trend = match (candidates.priority(before), candidates.priority(after)) {
        (Some(old), Some(new)) => new.value.total_cmp(&old.value),
        _ => candidates.sort_key(after).cmp(&candidates.sort_key(before)),
    };
    match trend {
        std::cmp::Ordering::Greater => phrase_of!["▲ ", explainer.score_text(after)].tone(Tone::Good),
        std::cmp::Ordering::Less => phrase_of!["▼ ".tone(Tone::Bad), explainer.score_text(after)],
        std::cmp::Ordering::Equal => explainer.score_text(after).into(),
    }
}

pub(super) fn chains(canvas: &mut Canvas<'_>, area: Rect, chosen: Waiting) {
    let (app, explainer, test) = (canvas.app, canvas.app.explainer(), chosen.after.test);
    let ranking = &app.answer.ranking;
    let in_scope = app.suite.covers[test].iter().filter(|&&chain| ranking.candidates.is_in_scope(chain));
    let mut chains: Vec<_> = in_scope.map(|&chain| (chain_state(app, chain), chain)).collect();
    chains.sort_unstable();
    let count = |wanted| chains.iter().filter(|(chain_state, _)| *chain_state == wanted).count();
    let (removed, left) = (count(ChainState::JustRemoved), count(ChainState::Left));
    let removed = (removed > 0).then(|| {
        format!(
            " · {} {}",
            thousands(removed),
            if ranking.candidates.probabilities.is_some() { "new" } else { "removed" }
        )
    });
    let inside = canvas.pane(
        area,
        Some(Pane::Chains),
        phrase_of![format!("Its {}", explainer.chains(chains.len())), removed],
    );
    if chains.is_empty() {
        return canvas.placeholder(
            inside,
            format!("It covers no {} in scope. Press O to widen the scope.", explainer.unit()),
        );
    }
    canvas.footnote(area, [format!("{} left", thousands(left)).dim()]);
    let round = ranking.round_start(app.player.done.saturating_sub(1));
    let columns = vec![
        Column::name(explainer.unit()),
        Column::text("taken by").optional(),
        Column::number(if ranking.candidates.probabilities.is_some() { "fault p." } else { "weight" })
            .optional(),
    ];
    canvas.table(inside, Pane::Chains, chains.len(), columns, |index| {
        let (chain_state, chain) = chains[index];
        let weight = match &ranking.candidates.probabilities {
            Some(probabilities) => {
                as_probability(probabilities.left(chain, app.player.playback.times_covered(chain)))
            }
            None => {
                app.suite.chains[chain].method.map_or(0.0, |method| ranking.candidates.weights.weight(method))
            }
        };
        let mark = match chain_state {
            ChainState::JustRemoved => "× ".tone(Tone::Bad),
            ChainState::Left => "● ".into(),
            ChainState::Gone => "· ".dim(),
        };
        vec![
            phrase_of![mark, styled_by_state(explainer.chain(chain), chain_state)],
            ranking.first_covering_step(chain, round..app.player.done).map(|place| ordinal(place + 1)).dim(),
            four_decimals(weight).tone(if weight > 0.0 { Tone::Risk } else { Tone::Dim }),
        ]
    });
}
