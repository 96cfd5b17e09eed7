//! The list of the tests, picked and waiting, with the scores that the last step has moved.

use std::cmp::Ordering;

use ratatui::layout::Rect;

use super::player::Player;
use crate::analysis::rank::{Cause, Measure, Waiting};
use crate::page::{Column, Phrase, Styled, Tone, phrase_of, stacked_bar};
use crate::report::explain::Explainer;
use crate::tui::model::Model;
use crate::tui::widgets::{Canvas, List, indented, row, test_list};
use crate::util::ids::ChainId;
use crate::util::text::thousands;

/// What the columns of the table share.
struct Sheet<'a> {
    model: &'a Model,
    explainer: Explainer<'a>,
    player: &'a Player,
    /// The chains in scope, if each can have a column.
    matrix: Vec<ChainId>,
    bar_width: usize,
    /// Late priorities are tiny, so bars are to the scale of the highest in view.
    highest: f64,
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, list: &List, player: &Player) {
    let (model, explainer, ranking) = (canvas.model, player.explainer(canvas.model), &player.answer.ranking);
    let mut inside = canvas.pane(area, list, format!("Order · {}", explainer.settings()));
    let Some(chosen) = player.row(list.index.min(ranking.steps.len().saturating_sub(1))) else {
        let remedy = "Mark a method that some test runs, or press c to rank the whole suite.";
        return canvas.placeholder(inside, remedy);
    };
    let is_hidden = player.is_quiz && list.index >= player.done;
    let formula =
        explainer.formula(chosen.after).into_iter().find(|line| line.width() + 2 <= inside.width.into());
    if let Some(formula) = formula.filter(|line| !line.is_empty() && !is_hidden && inside.height > 4) {
        inside.height -= 1;
        canvas.text(indented(row(area, usize::from(inside.height) + 1), 2), formula);
    }
    let nearby =
        (list.top..ranking.steps.len()).take(inside.height.into()).filter_map(|index| player.row(index));
    let priorities = nearby.filter_map(|row| ranking.candidates.priority(row.after));
    let sheet = Sheet {
        model,
        explainer,
        player,
        matrix: matrix_chains(explainer, inside.width.into()),
        bar_width: (usize::from(inside.width) / 7).clamp(12, 20),
        highest: priorities.fold(f64::MIN_POSITIVE, |most, priority| priority.value.max(most)),
    };
    let columns = sheet.columns();
    let is_shown = columns.each_ref().map(Option::is_some);
    canvas.table(inside, list, ranking.steps.len(), columns.into_iter().flatten().collect(), |index| {
        let cells = player.row(index).into_iter().flat_map(|row| sheet.cells(index, row));
        cells.zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
    });
    canvas.footnote(area, sheet.legends());
}

impl Sheet<'_> {
    fn columns(&self) -> [Option<Column>; 8] {
        let (explainer, steps, measure) =
            (self.explainer, self.player.answer.steps().len(), self.explainer.strategy().measure());
        let is_measured = explainer.nothing_to_rank_by().is_none() && measure != Measure::FixedOrder;
        let has_priority = is_measured && measure == Measure::Priority;
        let digits = if has_priority { 6 } else { 0 };
        let bar = phrase_of!["■cover".tone(Tone::Coverage), " □risk".tone(Tone::Risk)];
        let chains = self
            .matrix
            .iter()
            .map(|&chain| self.player.chain_state(chain).styled(explainer.suite.chain_id(chain).into()));
        [
            Some(Column::number("#").at_least(thousands(steps).len())),
            self.model.plain_answer.is_some().then(|| Column::number("was #").at_least(5)),
            Some(Column::name("test").at_least(if steps > 30 { 48 } else { 0 })),
            (is_measured && explainer.strategy().is_greedy())
                .then(|| Column::number("before").at_least(digits)),
            is_measured.then(|| Column::number(explainer.measure_name()).at_least(digits + 2)),
            (self.matrix.is_empty() && measure != Measure::Chains)
                .then(|| Column::number(explainer.units()).optional()),
            has_priority.then(|| Column::text(bar).at_least(self.bar_width).optional()),
            (!self.matrix.is_empty()).then(|| Column::text(Phrase::join(chains, " "))),
        ]
    }

    fn cells(&self, index: usize, row @ Waiting { before, after }: Waiting) -> [Phrase; 8] {
        let (explainer, ranking) = (self.explainer, &self.player.answer.ranking);
        let (is_picked, phi) = (index < self.player.done, ranking.candidates.ordering.phi1);
        let is_shown = is_picked || !self.player.is_quiz;
        let is_next = is_shown && index == self.player.done && ranking.steps[index].test() == after.test;
        let is_tail = is_picked && ranking.steps[index].cause == Cause::Tail;
        let has_moved =
            before.tally != after.tally || explainer.score_text(before) != explainer.score_text(after);
        let bar = ranking.candidates.priority(after).map(|priority| {
            let [coverage, risk] = [phi.value() * priority.coverage, phi.rest().value() * priority.risk];
            stacked_bar(coverage / self.highest, risk / self.highest, self.bar_width)
        });
        let mark =
            |&chain: &ChainId| self.mark(index, row, chain).padded(explainer.suite.chain_id(chain).len());
        [
            if is_picked {
                thousands(index + 1).tone(Tone::Good).bold()
            } else {
                is_next.then_some("→").dim()
            },
            test_list::former_place(self.model, after.test),
            if is_picked { explainer.test(after.test).bold() } else { explainer.test(after.test) },
            (has_moved && is_shown).then(|| explainer.score_text(before)).dim(),
            if is_shown { self.score(row) } else { "?".dim() },
            if is_tail { "tail".dim() } else { thousands(after.tally.chains).into() },
            if is_shown { bar.into() } else { Phrase::default() },
            Phrase::join(self.matrix.iter().map(mark), " "),
        ]
    }

    fn mark(&self, index: usize, row: Waiting, chain: ChainId) -> Phrase {
        let took = || self.player.answer.steps()[index].removed.binary_search(&chain).is_ok();
        match index < self.player.done {
            _ if self.explainer.suite.covers[row.after.test].binary_search(&chain).is_err() => {
                Phrase::default()
            }
            true if took() => "✓".tone(Tone::Good),
            true => "·".dim(),
            false => self.player.chain_state(chain).mark(),
        }
    }

    /// The test's measure, and which way the last step moved it.
    fn score(&self, Waiting { before, after }: Waiting) -> Phrase {
        let (text, candidates) = (self.explainer.score_text(after), &self.player.answer.ranking.candidates);
        let trend = match (candidates.priority(before), candidates.priority(after)) {
            (Some(old), Some(new)) => new.value.total_cmp(&old.value),
            _ => candidates.sort_key(after).cmp(&candidates.sort_key(before)),
        };
        match trend {
            Ordering::Greater => phrase_of!["▲ ", text].tone(Tone::Good),
            Ordering::Less => phrase_of!["▼ ".tone(Tone::Bad), text],
            Ordering::Equal => text.into(),
        }
    }

    fn legends(&self) -> [Phrase; 2] {
        let all = self.player.answer.ranking.candidates.chains_in_scope;
        let left = (all > 0)
            .then(|| format!("{} of {} left", thousands(self.player.chains_left), self.explainer.chains(all)))
            .dim();
        let marks = [
            ("●", Tone::Plain, " has"),
            ("✓", Tone::Good, " took"),
            ("×", Tone::Bad, " just lost"),
            ("·", Tone::Dim, " gone"),
        ];
        let marks =
            Phrase::join(marks.map(|(mark, tone, word)| phrase_of![mark.tone(tone), word.dim()]), "  ");
        let next = || {
            Phrase::join([(!self.player.is_quiz).then_some("→ goes next").dim(), left.clone()], " · ".dim())
        };
        [if self.matrix.is_empty() { next() } else { marks }, left]
    }
}

fn matrix_chains(explainer: Explainer<'_>, width: usize) -> Vec<ChainId> {
    const OTHER_COLUMNS: usize = 25;
    let candidates = &explainer.answer.ranking.candidates;
    if candidates.chains_in_scope > width / 2 {
        return Vec::new();
    }
    let names = candidates
        .tests
        .iter()
        .map(|&test| explainer.suite.test_name(test).len())
        .max()
        .unwrap_or(0)
        .clamp(4, 20);
    let ids = candidates.scope().map(|chain| explainer.suite.chain_id(chain));
    let fits =
        ids.map(|id| if id.is_ascii() { id.len() + 1 } else { width }).sum::<usize>() + names + OTHER_COLUMNS
            <= width;
    if fits { candidates.scope().collect() } else { Vec::new() }
}
