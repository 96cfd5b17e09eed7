//! The Matrix view: tests against methods, chains or faults, as a heat map.
//!
//! A *chain* is a def-use chain: a line that sets a variable, and a line that reads that value.

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, indented, row};
use crate::page::{CardSubject, Phrase, Styled, Tone, phrase_of, shortened_apart};
use crate::tui::state::{App, Columns, Pane, ShownList, Target};
use crate::util::choice::Choice;
use crate::util::ids::{ChainId, FaultId, Id, MethodId, TestId};
use crate::util::text::{counted, plural, thousands};

/// Names of up to this width head their columns.
const SHORT_NAME: usize = 3;
const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];

/// What a cell shows: how a test relates to a column's method, chain or fault.
#[derive(Clone, Copy, PartialEq)]
enum Heat {
    None,
    /// The test runs the method. The numbers are the chains that it covers, and all the method's chains.
    Runs(usize, usize),
    /// The test covers or detects it, but is skipped or comes after another that does.
    Again,
    /// The test is the first in the ranking to cover or detect it.
    First,
}

struct Map<'a> {
    app: &'a App,
    kind: Columns,
}

impl Map<'_> {
    fn noun(&self) -> &'static str {
        if self.kind == Columns::Chains { self.app.explainer().unit() } else { self.kind.key() }
    }

    fn name(&self, column: usize) -> Phrase {
        match self.kind {
            Columns::Methods => self.app.explainer().method(MethodId::new(column)),
            Columns::Chains => self.app.explainer().chain(ChainId::new(column)),
            Columns::Faults => self.app.explainer().fault(FaultId::new(column)),
        }
    }

    /// The tests that cover the column's chain or detect its fault.
    fn tests_of(&self, column: usize) -> &[TestId] {
        match self.kind {
            Columns::Methods => &[],
            Columns::Chains => &self.app.suite.covered_by[ChainId::new(column)],
            Columns::Faults => &self.app.suite.faults[column].detected_by,
        }
    }

    fn first_place(&self, column: usize) -> Option<usize> {
        self.tests_of(column).iter().filter_map(|&test| self.app.answer.ranking.place(test)).min()
    }

    /// One row's cells. `firsts` has each column's `first_place`.
    fn heats(&self, test: TestId, columns: &[usize], firsts: &[Option<usize>]) -> Vec<Heat> {
        let suite = &self.app.suite;
        let runs = if self.kind == Columns::Methods { suite.methods_run(test) } else { &[] };
        let heat = |(&column, &first): (&usize, &Option<usize>)| match self.kind {
            Columns::Methods if runs.binary_search(&MethodId::new(column)).is_ok() => {
                let chains = &suite.chains_of[MethodId::new(column)];
                Heat::Runs(
                    chains.iter().filter(|chain| suite.covers[test].binary_search(chain).is_ok()).count(),
                    chains.len(),
                )
            }
            _ if self.tests_of(column).binary_search(&test).is_err() => Heat::None,
            _ if first.is_some() && first == self.app.answer.ranking.place(test) => Heat::First,
            _ => Heat::Again,
        };
        columns.iter().zip(firsts).map(heat).collect()
    }

    fn glyph(&self, heat: Heat, column: usize) -> (&'static str, Tone) {
        let tone = match self.kind {
            Columns::Methods if self.app.answer.impact.is_changed(MethodId::new(column)) => Tone::Changed,
            Columns::Faults => Tone::Bad,
            _ => Tone::Coverage,
        };
        match heat {
            Heat::None => (" ", Tone::Plain),
            Heat::Runs(covered, all) if covered == all => (SHADES[3], tone),
            Heat::Runs(covered, all) => (SHADES[covered * 3 / all], tone),
            Heat::Again => (SHADES[0], tone),
            Heat::First => (SHADES[3], tone),
        }
    }

    fn sentence(&self, test: TestId, column: usize) -> Phrase {
        let (explainer, first) = (self.app.explainer(), self.first_place(column));
        let (name, (does, to_do)) = (
            self.name(column),
            if self.kind == Columns::Faults { ("detects", "detect") } else { ("covers", "cover") },
        );
        let name = if self.kind == Columns::Faults
            && let Some(fault) = self.app.suite.faults.get(column)
        {
            let method = if fault.mutation.is_none() { fault.method } else { None };
            phrase_of!["fault ", name, method.map(|method| phrase_of![" in ", explainer.method(method)])]
        } else {
            name
        };
        let first_test = first.map(|place| {
            phrase_of![
                " ",
                explainer.test(self.app.answer.steps()[place].test()),
                format!(" is the first to, at step {}.", thousands(place + 1))
            ]
        });
        let others = first_test.unwrap_or_else(|| " No ranked test does.".into());
        let what = match self.heats(test, &[column], &[first])[0] {
            Heat::None if self.kind == Columns::Methods => phrase_of![" does not run ", name, "."],
            Heat::None => phrase_of![format!(" does not {to_do} "), name, ".", others],
            Heat::Runs(_, 0) => phrase_of![" runs ", name, format!(", which has no {}.", explainer.units())],
            Heat::Runs(covered, all) => {
                phrase_of![
                    " runs ",
                    name,
                    format!(", and covers {covered} of its {}.", explainer.chains(all))
                ]
            }
            Heat::Again => phrase_of![format!(" {does} "), name, ".", others],
            Heat::First => phrase_of![
                format!(" is the first to {to_do} "),
                name,
                format!(", of {} in all.", counted(self.tests_of(column).len(), "test"))
            ],
        };
        phrase_of![explainer.test(test), what]
    }
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let app = canvas.app;
    let (map, columns) = (Map { app, kind: app.matrix.kind }, &app.matrix.columns);
    let cursor = app.cursor(Pane::Columns).index.min(columns.len().saturating_sub(1));
    let title = format!("{} × {}", counted(app.test_rows.len(), "test"), counted(columns.len(), map.noun()));
    let Some((test, &column)) = app.chosen_test().zip(columns.get(cursor)) else {
        let inside = canvas.pane(area, Some(Pane::Tests), title);
        return canvas.placeholder(
            inside,
            format!(
                "There are no {} to show. Press t for other columns.",
                if columns.is_empty() { plural(map.noun()) } else { "tests".into() }
            ),
        );
    };
    let area = canvas.lead(area, map.sentence(test, column));
    let inside = canvas.pane(area, Some(Pane::Tests), title);
    let legend = match map.kind {
        Columns::Methods => format!("░▒▓█ few to all of its {}", app.explainer().units()),
        _ => "█ first in the order  ░ again".into(),
    };
    canvas.footnote(area, [legend.dim()]);

    let digits = thousands(app.answer.steps().len()).len().max(2);
    let longest =
        app.test_rows.iter().take(200).map(|&test| app.explainer().test(test).width()).max().unwrap_or(0);
    let label = digits + 2 + longest.min(usize::from(inside.width) * 3 / 10);
    let room = usize::from(inside.width).saturating_sub(label + 2);
    let widest = columns.iter().take(room).map(|&column| map.name(column).width()).max().unwrap_or(0);
    let has_heads = widest <= SHORT_NAME && columns.len() * (widest + 1) <= room;
    let cell = if has_heads { (room / columns.len()).min(5) } else { (room / columns.len()).clamp(1, 2) };
    let count = (room / cell).min(columns.len());
    let left = app
        .cursor(Pane::Columns)
        .top
        .max((cursor + 1).saturating_sub(count))
        .min(cursor)
        .min(columns.len() - count);
    canvas.map.lists.insert(Pane::Columns, ShownList { len: columns.len(), top: left, height: count });
    let (shown, at) = (&columns[left..left + count], cursor - left);

    let head = indented(row(inside, 0), label + 1);
    if has_heads {
        let heads = shown.iter().enumerate().map(|(index, &column)| {
            if index == at { map.name(column).inverse() } else { map.name(column) }.padded(cell)
        });
        canvas.text(head, Phrase::join(heads, ""));
    } else {
        canvas.text(
            indented(row(inside, 0), 1),
            format!("{} {}", map.noun(), thousands(cursor + 1)).dim().cut(label),
        );
        let name = map.name(column).shortened((room / 2).saturating_sub(2)).bold();
        let (start, flag) = if at * cell + name.width() + 2 <= room {
            (at * cell, phrase_of!["▼ ".tone(Tone::Accent), name])
        } else {
            ((at * cell).saturating_sub(name.width() + 1), phrase_of![name, " ▼".tone(Tone::Accent)])
        };
        canvas.text(indented(head, start), flag);
    }

    let grid = below(inside, 1);
    let rows = canvas.window(grid, Pane::Tests, app.test_rows.len());
    let firsts: Vec<_> = shown.iter().map(|&column| map.first_place(column)).collect();
    let names: Vec<_> = app.test_rows[rows.clone()].iter().map(|&test| app.explainer().test(test)).collect();
    for ((area, index), name) in grid.rows().zip(rows).zip(shortened_apart(&names, label - digits - 2)) {
        let (here, is_ranked) = (app.test_rows[index], index < app.answer.steps().len());
        let place = if is_ranked { thousands(index + 1).tone(Tone::Good) } else { "-".dim() };
        let name = phrase_of![place.right_aligned(digits), " ", if is_ranked { name } else { name.dim() }];
        canvas.target(area, Target::Row(Pane::Tests, index));
        canvas.list_row(
            Rect { width: area.width.min(label as u16), ..area },
            Pane::Tests,
            name.link(CardSubject::Test(here)),
            here == test,
        );
        let cells = map.heats(here, shown, &firsts).into_iter().enumerate().map(|(place, heat)| {
            let (glyph, tone) = map.glyph(heat, shown[place]);
            let filled = if has_heads { cell - 1 } else { cell };
            match (here == test, place == at, heat) {
                (true, true, _) => {
                    Phrase::from(if heat == Heat::None { "◇" } else { "◆" }).padded(filled).inverse()
                }
                (true, _, Heat::None) | (_, true, Heat::None) => "·".dim(),
                _ => glyph.repeat(filled).tone(tone),
            }
            .padded(cell)
        });
        let cells_area = indented(area, label + 1);
        canvas.text(cells_area, Phrase::join(cells, ""));
        canvas.target(
            Rect { width: cells_area.width.min((count * cell) as u16), ..cells_area },
            Target::Cells { row: index, x: cells_area.x, cell: cell as u16 },
        );
    }
}
