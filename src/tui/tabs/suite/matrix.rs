//! Tests against methods, chains or faults, as a heat map.

use ratatui::layout::Rect;

use crate::page::{CardSubject, Phrase, Styled, Tone, phrase_of, shortened_apart};
use crate::report::explain::Explainer;
use crate::report::matrix_columns::{ColumnKind, MatrixColumn, MatrixColumns};
use crate::tui::widgets::{Canvas, List, Target, below, indented, row, test_list};
use crate::util::ids::{Id, MethodId, TestId};
use crate::util::text::{counted, plural, thousands};

/// Names of up to this width head their columns.
const SHORT_NAME: usize = 3;
const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];
/// Neighbouring groups differ in colour.
const TONES: [Tone; 3] = [Tone::Coverage, Tone::Good, Tone::Risk];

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

fn first_place(explainer: Explainer<'_>, columns: &MatrixColumns, column: &MatrixColumn) -> Option<usize> {
    columns
        .tests_of(explainer.suite, column.members[0])
        .iter()
        .filter_map(|&test| explainer.answer.ranking.place(test))
        .min()
}

/// `first` is the column's `first_place`.
fn heat(
    explainer: Explainer<'_>,
    columns: &MatrixColumns,
    test: TestId,
    column: &MatrixColumn,
    first: Option<usize>,
) -> Heat {
    let suite = explainer.suite;
    match columns.kind {
        _ if !columns.has(suite, test, column.members[0]) => Heat::None,
        ColumnKind::Methods => {
            let chains = column.members.iter().flat_map(|&method| &suite.chains_of[MethodId::new(method)]);
            let covered = chains.clone().filter(|chain| suite.covers[test].binary_search(chain).is_ok());
            Heat::Runs(covered.count(), chains.count())
        }
        _ if first.is_some() && first == explainer.answer.ranking.place(test) => Heat::First,
        _ => Heat::Again,
    }
}

/// Reads out the cell under the cursor.
pub(super) fn sentence(
    explainer: Explainer<'_>,
    columns: &MatrixColumns,
    test: TestId,
    place: usize,
) -> Phrase {
    let Some(column) = columns.list.get(place) else { return Phrase::default() };
    let (first, does) = (first_place(explainer, columns, column), columns.kind.verb());
    let (more, their) = match column.members.len() - 1 {
        0 => (None, "its"),
        more => (Some(format!(" and {} more with the same tests", thousands(more))), "their"),
    };
    let name = phrase_of![
        (columns.kind == ColumnKind::Faults).then_some("the fault "),
        columns.name(explainer, column),
        more
    ];
    let (to_do, count) =
        (does.trim_end_matches('s'), columns.tests_of(explainer.suite, column.members[0]).len());
    let others = match first.map(|place| (place, explainer.test(explainer.answer.steps()[place].test()))) {
        _ if columns.kind == ColumnKind::Methods => Phrase::default(),
        Some((place, test)) => {
            phrase_of![" ", test, format!(" is the first to, at step {}.", thousands(place + 1))]
        }
        None => " No ranked test does.".into(),
    };
    let what = match heat(explainer, columns, test, column, first) {
        Heat::None => phrase_of![format!(" does not {to_do} "), name, ".", others],
        Heat::Runs(_, 0) => phrase_of![" runs ", name, format!(", with no {}.", explainer.units())],
        Heat::Runs(covered, all) => {
            phrase_of![
                " runs ",
                name,
                format!(", and covers {covered} of {their} {}.", explainer.chains(all))
            ]
        }
        Heat::Again => phrase_of![format!(" {does} "), name, ".", others],
        Heat::First => phrase_of![
            format!(" is the first to {to_do} "),
            name,
            format!(", of {} in all.", counted(count, "test"))
        ],
    };
    phrase_of![explainer.test(test), what]
}

/// The columns that are on screen.
struct Window {
    /// Each with its place in the list, and its distance from the left edge.
    columns: Vec<(usize, usize)>,
    cell: usize,
    has_heads: bool,
}

impl Window {
    /// MatrixColumns are shown a page at a time, with a gap between groups.
    fn new(explainer: Explainer<'_>, columns: &MatrixColumns, cursor: usize, room: usize) -> Self {
        let (count, gaps) = (columns.list.len(), columns.groups.len());
        let is_short = |column: &MatrixColumn| columns.name(explainer, column).width() <= SHORT_NAME;
        let has_heads = count * SHORT_NAME <= room && columns.list.iter().all(is_short);
        let cell =
            if has_heads { (room / count).min(5) } else { (room.saturating_sub(gaps) / count).clamp(1, 4) };
        let start = |place: usize| place * cell + if has_heads { 0 } else { columns.list[place].group };
        let left = start(cursor) / room.max(1) * room;
        let first = (0..cursor).rfind(|&place| start(place) < left).map_or(0, |place| place + 1);
        let shown = (first..count).map(|place| (place, start(place) - left)).take_while(|&(_, x)| x < room);
        Self { columns: shown.collect(), cell, has_heads }
    }
}

pub(super) fn draw(
    canvas: &mut Canvas<'_>,
    [area, inside]: [Rect; 2],
    list: &List,
    columns: &MatrixColumns,
    cursor: usize,
) {
    let explainer = canvas.explainer();
    let noun = columns.kind.noun(explainer);
    if columns.list.is_empty() {
        return canvas.placeholder(
            inside,
            format!("There are no {} to show. Press t for other columns.", plural(noun)),
        );
    } else if !canvas.has_rows(inside, list, "The dataset has no test.") {
        return;
    }
    canvas.footnote(area, legends(explainer, columns));
    let digits = thousands(explainer.answer.steps().len()).len();
    let longest =
        explainer.suite.all_tests().take(200).map(|test| explainer.test(test).width()).max().unwrap_or(0);
    let label = digits + 2 + longest.max(14).min(usize::from(inside.width) / 4);
    let room = usize::from(inside.width).saturating_sub(label + 2);
    let window = Window::new(explainer, columns, cursor, room);
    let has_groups = !window.has_heads && columns.groups.iter().any(|name| !name.is_empty());
    let head_rows = if has_groups { (usize::from(inside.height) / 6).clamp(1, 4) } else { 1 };
    let head = Rect { height: inside.height.min(head_rows as u16), ..indented(inside, label + 1) };
    canvas.text(indented(row(inside, head_rows - 1), 1), counted(columns.count, noun).dim().cut(label));
    if has_groups {
        group_labels(canvas, head, columns, &window);
    }
    let grid = below(inside, head_rows);
    rows(canvas, [grid, indented(grid, label + 1)], list, columns, &window, cursor);
    for &(place, x) in &window.columns {
        let strip = indented(indented(inside, label + 1), x);
        if window.has_heads {
            let name = columns.name(explainer, &columns.list[place]);
            canvas.text(row(strip, 0), if place == cursor { name.inverse() } else { name });
        }
        canvas.target(Rect { width: strip.width.min(window.cell as u16), ..strip }, Target::Column(place));
    }
}

fn legends(explainer: Explainer<'_>, columns: &MatrixColumns) -> [Phrase; 2] {
    let shades = match columns.kind {
        ColumnKind::Methods => format!("░▒▓█ few to all of its {}", explainer.units()),
        _ => "█ first in the order  ░ again".into(),
    };
    let common =
        columns.list.iter().any(|column| column.is_common).then_some(" · grey: what most tests share");
    [phrase_of![shades.as_str(), common].dim(), shades.dim()]
}

/// Each group's name hangs on a line from its first column. Names that would meet take turns on the rows.
fn group_labels(canvas: &mut Canvas<'_>, head: Rect, columns: &MatrixColumns, window: &Window) {
    let groups =
        window.columns.chunk_by(|&(one, _), &(next, _)| columns.list[one].group == columns.list[next].group);
    let starts = Vec::from_iter(groups.map(|group| (columns.list[group[0].0].group, group[0].1)));
    let rows = usize::from(head.height).max(1);
    for (turn, &(group, x)) in starts.iter().enumerate() {
        for lower in turn % rows..rows {
            canvas.text(indented(row(head, lower), x), "│".tone(TONES[group % TONES.len()]));
        }
    }
    for (turn, &(group, x)) in starts.iter().enumerate() {
        let end = starts.get(turn + rows).map_or(usize::from(head.width), |next| next.1.saturating_sub(1));
        let name = Phrase::from(columns.groups[group].as_str()).shortened(end.saturating_sub(x + 1));
        canvas.text(
            indented(row(head, turn % rows), x),
            phrase_of!["╭", name].tone(TONES[group % TONES.len()]),
        );
    }
}

fn rows(
    canvas: &mut Canvas<'_>,
    [grid, cells]: [Rect; 2],
    list: &List,
    columns: &MatrixColumns,
    window: &Window,
    cursor: usize,
) {
    let (explainer, shown) = (canvas.explainer(), canvas.window(grid, list, list.len()));
    let digits = thousands(explainer.answer.steps().len()).len();
    let test_of =
        |index| if let Some(CardSubject::Test(test)) = list.node(index).subject { Some(test) } else { None };
    // A group of cases shows the cells of its first.
    let name = |index| match test_of(index) {
        Some(test) => test_list::name(explainer, list, list.node(index), test),
        None => Phrase::default(),
    };
    let label = usize::from(grid.width - cells.width).saturating_sub(1);
    let names = shortened_apart(&Vec::from_iter(shown.clone().map(name)), label.saturating_sub(digits + 2));
    let firsts = Vec::from_iter(
        window.columns.iter().map(|&(place, _)| first_place(explainer, columns, &columns.list[place])),
    );
    for (line, (index, name)) in shown.zip(names).enumerate() {
        let (area, is_chosen) = (row(grid, line), index == list.index);
        canvas.target(area, Target::Row(list.pane, index));
        let Some(test) = test_of(index) else {
            canvas.list_row(
                area,
                list.pane,
                test_list::other_row(explainer, list, list.node(index)),
                is_chosen,
            );
            continue;
        };
        let place = explainer
            .answer
            .ranking
            .place(test)
            .map_or("-".dim(), |place| thousands(place + 1).tone(Tone::Good));
        canvas.list_row(
            Rect { width: label as u16, ..area },
            list.pane,
            phrase_of![place.right_aligned(digits), " ", name],
            is_chosen,
        );
        for (&(place, x), &first) in window.columns.iter().zip(&firsts) {
            let (column, filled) = (&columns.list[place], window.cell - usize::from(window.has_heads));
            let glyph = match (heat(explainer, columns, test, column, first), is_chosen, place == cursor) {
                (heat, true, true) => {
                    Phrase::from(if heat == Heat::None { "◇" } else { "◆" }).padded(filled).inverse()
                }
                (Heat::None, false, false) => continue,
                (Heat::None, ..) => "·".dim(),
                (heat, ..) => shade(heat).repeat(filled).tone(tone(explainer, columns.kind, column)),
            };
            canvas.text(indented(row(cells, line), x), glyph);
        }
    }
    canvas.set_subject(list);
}

fn shade(heat: Heat) -> &'static str {
    match heat {
        Heat::Runs(covered, all) if covered < all => SHADES[covered * 3 / all],
        Heat::Runs(..) | Heat::First => SHADES[3],
        Heat::Again | Heat::None => SHADES[0],
    }
}

fn tone(explainer: Explainer<'_>, kind: ColumnKind, column: &MatrixColumn) -> Tone {
    match kind {
        ColumnKind::Methods
            if column
                .members
                .iter()
                .any(|&method| explainer.answer.impact.is_changed(MethodId::new(method))) =>
        {
            Tone::Changed
        }
        _ if column.is_common => Tone::Dim,
        _ => TONES[column.group % TONES.len()],
    }
}
