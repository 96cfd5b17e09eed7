//! The Ranking view's two lists: the tests, picked and waiting, and the chains of the chosen one.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::test_list::former_place;
use crate::analysis::rank::{Cause, Measure, Waiting, faded, in_methods};
use crate::page::{Column, Phrase, Styled, Tone, say, stacked_bar};
use crate::report::explain::figure;
use crate::tui::state::{App, Pane};
use crate::util::ids::ChainId;
use crate::util::text::{ordinal, thousands};

/// What has become of a chain, in the order in which a test's chains are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    JustRemoved,
    Left,
    Gone,
}

fn fate(app: &App, chain: ChainId) -> Fate {
    let last = app.player.done.checked_sub(1).map(|index| &app.answer.steps()[index]);
    match app.player.playback.is_removed(chain) {
        false => Fate::Left,
        true if last.is_some_and(|step| step.removed.binary_search(&chain).is_ok()) => Fate::JustRemoved,
        true => Fate::Gone,
    }
}

fn by_fate(text: Phrase, fate: Fate) -> Phrase {
    match fate {
        Fate::JustRemoved => text.tone(Tone::Bad).struck(),
        Fate::Left => text,
        Fate::Gone => text.dim().struck(),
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
    let inside = canvas.pane(area, Some(Pane::Steps), say![title, app.is_playing.then_some(" · playing")]);
    let is_measured =
        explainer.nothing_to_rank_by().is_none() && explainer.strategy().measure() != Measure::Place;
    let has_priority = is_measured && explainer.strategy().measure() == Measure::Priority;
    let matrix = matrix_chains(app, inside.width.into());
    let bar_width = (usize::from(inside.width) / 7).clamp(12, 20);
    let cell_width = |chain| app.suite.chain_id(chain).len();
    let matrix_title = Phrase::join(
        matrix.iter().map(|&chain| by_fate(app.suite.chain_id(chain).into(), fate(app, chain))),
        " ",
    );
    let top = app.cursor(Pane::Steps).top;
    let nearby =
        (top..ranking.steps.len()).take(inside.height.into()).filter_map(|index| player.row(ranking, index));
    // Late priorities are tiny, so bars are to the scale of the highest in view.
    let highest = nearby
        .filter_map(|row| ranking.field.priority(row.after))
        .fold(f64::MIN_POSITIVE, |most, priority| priority.value.max(most));
    let digits = if has_priority { 6 } else { 0 };
    let columns = [
        Some(Column::number("#").at_least(thousands(ranking.steps.len()).len())),
        app.baseline.is_some().then(|| Column::number("was #").at_least(5)),
        Some(Column::name("test").at_least(if ranking.steps.len() > 30 { 48 } else { 0 })),
        (is_measured && explainer.strategy().is_greedy()).then(|| Column::number("was").at_least(digits)),
        is_measured.then(|| Column::number(explainer.measure_name()).at_least(digits + 2)),
        (matrix.is_empty() && explainer.strategy().measure() != Measure::Chains)
            .then(|| Column::number(explainer.units()).optional()),
        has_priority.then(|| {
            Column::text(say!["■cover".tone(Tone::Coverage), " □risk".tone(Tone::Risk)])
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
            let (is_picked, phi) = (index < player.done, ranking.field.ordering.phi1);
            let is_next = index == player.done && ranking.steps[index].test() == after.test;
            let place = if is_picked {
                thousands(index + 1).tone(Tone::Good).bold()
            } else {
                is_next.then_some("→").dim()
            };
            let is_tail = is_picked && ranking.steps[index].cause == Cause::Tail;
            let chains = if is_tail { "tail".dim() } else { thousands(after.tally.chains).into() };
            let bar = (ranking.field.priority(after)).map(|priority| {
                stacked_bar(
                    phi.value() * priority.coverage / highest,
                    phi.rest().value() * priority.risk / highest,
                    bar_width,
                )
            });
            let marks =
                matrix.iter().map(|&chain| matrix_mark(app, index, row, chain).padded(cell_width(chain)));
            let was = (before.tally != after.tally
                || explainer.measured(before) != explainer.measured(after))
            .then(|| explainer.measured(before));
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
            explainer.chains(ranking.field.chains_in_scope)
        );
        let left = Phrase::from((ranking.field.chains_in_scope > 0).then_some(left));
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
            [Phrase::join(marks.map(|(mark, tone, word)| say![mark.tone(tone), word.dim()]), "")],
        );
    }
}

/// The chains in scope, if each can have a column. Otherwise none.
fn matrix_chains(app: &App, width: usize) -> Vec<ChainId> {
    const OTHER_COLUMNS: usize = 25;
    let field = &app.answer.ranking.field;
    if field.chains_in_scope > width / 2 {
        return Vec::new();
    }
    let names =
        field.candidates.iter().map(|&test| app.suite.test_name(test).len()).max().unwrap_or(0).clamp(4, 20);
    let ids = field.scope().map(|chain| app.suite.chain_id(chain));
    let fits =
        ids.map(|id| if id.is_ascii() { id.len() + 1 } else { width }).sum::<usize>() + names + OTHER_COLUMNS
            <= width;
    field.scope().filter(|_| fits).collect()
}

fn matrix_mark(app: &App, index: usize, row: Waiting, chain: ChainId) -> Phrase {
    let took = || app.answer.steps()[index].removed.binary_search(&chain).is_ok();
    match fate(app, chain) {
        _ if app.suite.covers[row.after.test].binary_search(&chain).is_err() => Phrase::default(),
        _ if index < app.player.done && took() => "✓".tone(Tone::Good),
        _ if index < app.player.done => "·".dim(),
        Fate::JustRemoved => "×".tone(Tone::Bad),
        Fate::Left => "●".into(),
        Fate::Gone => "·".dim(),
    }
}

/// The test's measure, and which way the last step moved it.
fn score(app: &App, Waiting { before, after }: Waiting) -> Phrase {
    let (explainer, field) = (app.explainer(), &app.answer.ranking.field);
    let trend = match (field.priority(before), field.priority(after)) {
        (Some(old), Some(new)) => new.value.total_cmp(&old.value),
        _ => field.score(after).cmp(&field.score(before)),
    };
    match trend {
        std::cmp::Ordering::Greater => say!["▲ ", explainer.measured(after)].tone(Tone::Good),
        std::cmp::Ordering::Less => say!["▼ ".tone(Tone::Bad), explainer.measured(after)],
        std::cmp::Ordering::Equal => explainer.measured(after).into(),
    }
}

pub(super) fn chains(canvas: &mut Canvas<'_>, area: Rect, chosen: Waiting) {
    let (app, explainer, test) = (canvas.app, canvas.app.explainer(), chosen.after.test);
    let ranking = &app.answer.ranking;
    let in_scope = app.suite.covers[test].iter().filter(|&&chain| ranking.field.is_in_scope(chain));
    let mut chains: Vec<_> = in_scope.map(|&chain| (fate(app, chain), chain)).collect();
    chains.sort_unstable();
    let count = |wanted| chains.iter().filter(|(fate, _)| *fate == wanted).count();
    let (removed, left) = (count(Fate::JustRemoved), count(Fate::Left));
    let removed = (removed > 0).then(|| {
        format!(
            " · {} {}",
            thousands(removed),
            if ranking.field.stakes.is_some() { "new" } else { "removed" }
        )
    });
    let inside = canvas.pane(
        area,
        Some(Pane::Chains),
        say![format!("Its {}", explainer.chains(chains.len())), removed],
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
        Column::number(if ranking.field.stakes.is_some() { "stake" } else { "weight" }).optional(),
    ];
    canvas.table(inside, Pane::Chains, chains.len(), columns, |index| {
        let (fate, chain) = chains[index];
        let weight = match &ranking.field.stakes {
            Some(stakes) => in_methods(faded(stakes.of_chain[chain], app.player.playback.times_taken(chain))),
            None => app.suite.chains[chain].method.map_or(0.0, |method| ranking.field.weights.weight(method)),
        };
        let mark = match fate {
            Fate::JustRemoved => "× ".tone(Tone::Bad),
            Fate::Left => "● ".into(),
            Fate::Gone => "· ".dim(),
        };
        vec![
            say![mark, by_fate(explainer.chain(chain), fate)],
            ranking.taker(chain, round..app.player.done).map(|place| ordinal(place + 1)).dim(),
            figure(weight).tone(if weight > 0.0 { Tone::Risk } else { Tone::Dim }),
        ]
    });
}
