//! The two lessons: SEQUITUR building the DAG, and WPDAGImpact searching it.
//!
//! A *lesson* plays one algorithm move by move. The *tour* is the guided walk through the explorer's keys.
//! WPDAGImpact is the impact analysis of Liu and Yao 2007. It searches the whole-path DAG: all traces as one
//! grammar.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::canvas::{Canvas, below, row};
use super::dag_picture::{Highlight, paint, room};
use super::timeline;
use crate::analysis::impact::{Phase, Visit};
use crate::grammar::{Grammar, Move, Replay, Stage, Symbol};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::reach_tone;
use crate::tui::dag::{Picture, Scene};
use crate::tui::state::{DagCursor, Lesson, Topic};
use crate::util::ids::{Id, RuleId};
use crate::util::text::{counted, thousands};

/// The fewest rows in which a picture and its border fit.
const LEAST_PICTURE: u16 = 9;

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, lesson: &Lesson) {
    let explainer = canvas.app.explainer();
    let sentence = match &lesson.topic {
        Topic::Sequitur { replay, stage } => explainer.stage_sentence(stage, replay.events.len()),
        Topic::Search { visits } => lesson.step.checked_sub(1).map_or_else(
            || "WPDAGImpact starts at a run's first changed call. It searches forward for what is called later, then backward for the callers.".into(),
            |index| explainer.visit_sentence(&visits[index]),
        ),
    };
    let area = canvas.lead(area, sentence);
    let note = format!(" {} of {}", thousands(lesson.step), thousands(lesson.steps()));
    timeline::draw(canvas, row(area, 0), None, note);
    let [tape, rest] = Layout::vertical([Length(3), Fill(1)]).areas(below(area, 1));
    match &lesson.topic {
        Topic::Sequitur { replay, stage } => sequitur(canvas, [tape, rest], lesson, replay, stage),
        Topic::Search { visits } => {
            let visit = &visits[lesson.step.max(1) - 1];
            search_tape(canvas, tape, &visits[..lesson.step], visit);
            search(canvas, rest, lesson, &visits[..lesson.step]);
        }
    }
}

/// A line of tokens that keeps `here` in view. `before` runs backward from it.
fn tape(
    before: impl Iterator<Item = Phrase>,
    here: Phrase,
    after: impl Iterator<Item = Phrase>,
    width: usize,
) -> Phrase {
    let most = width / 2 + 1;
    let left = Phrase::join(before.take(most).collect::<Vec<_>>().into_iter().rev(), " ");
    let right = Phrase::join(after.take(most), " ");
    let spare = width.saturating_sub(here.width() + 2);
    let share = (spare / 2).max(spare.saturating_sub(right.width()));
    let left = if left.width() > share {
        phrase_of!["…".dim(), left.slice(left.width() + 1 - share.max(1)..usize::MAX)]
    } else {
        left
    };
    Phrase::join([left, here, right], " ").cut(width)
}

/// Highlights the current token. The brackets show it where there is no colour.
fn current(token: Phrase) -> Phrase {
    phrase_of!["[", token, "]"].tone(Tone::Accent).bold().inverse()
}

/// The whole DAG if it fits, or else the part around the edge from `parent` to `child`.
fn picture(
    canvas: &mut Canvas<'_>,
    area: Rect,
    scene: Scene<'_>,
    (parent, child): (Symbol, Option<Symbol>),
    lit: &Highlight,
) {
    if area.height < LEAST_PICTURE {
        return;
    }
    let mut cursor = DagCursor::at(scene.grammar, parent);
    cursor.child = cursor.children.iter().position(|&symbol| Some(symbol) == child).unwrap_or(0);
    let whole = Picture::whole(scene, room(area));
    canvas.pane(
        area,
        None,
        if whole.is_some() { "DAG".into() } else { phrase_of!["DAG around ", (scene.name)(parent)] },
    );
    if let Some(picture) = whole.or_else(|| Picture::around(scene, &cursor, room(area))) {
        paint(canvas, area, &picture, lit);
    }
}

fn sequitur(
    canvas: &mut Canvas<'_>,
    [tape_area, area]: [Rect; 2],
    lesson: &Lesson,
    replay: &Replay,
    stage: &Stage,
) {
    let (explainer, grammar, read) = (canvas.app.explainer(), &stage.grammar, stage.events_read);
    let source = lesson
        .test
        .map_or("all traces".into(), |test| explainer.test(test).shortened(usize::from(tape_area.width) / 2));
    let inside =
        canvas.panel(tape_area, phrase_of!["Input: ", source, replay.is_cut.then_some(", its start")]);
    let token = |event: &crate::grammar::Event| explainer.symbol((*event).into());
    let (done, last) = replay.events[..read].split_at(read.saturating_sub(1));
    let here = last.first().map(|event| current(token(event))).unwrap_or_default();
    let line = tape(
        done.iter().rev().map(token),
        here,
        replay.events[read..].iter().map(|event| token(event).dim()),
        inside.width.into(),
    );
    canvas.text(inside, line);
    let counts = format!("{} read · {}", thousands(read), counted(grammar.symbol_count(), "symbol"));
    canvas.footnote(tape_area, [counts.dim()]);

    let touched = match stage.last_move {
        Some(Move::Made(number) | Move::Reused(number)) => {
            stage.numbers.binary_search(&number).ok().map(|index| Symbol::Rule(RuleId::new(index)))
        }
        Some(Move::Read(event)) => Some(event.into()),
        _ => None,
    };
    let [dag, rules] = match lesson.test {
        _ if area.height < LEAST_PICTURE => [Rect::default(), area],
        Some(_) if area.height >= 20 => Layout::vertical([Fill(3), Fill(2)]).areas(area),
        _ => Layout::horizontal([Fill(1), Length((area.width / 3).max(22))]).areas(area),
    };
    let scene =
        Scene { grammar, name: &|symbol| explainer.stage_symbol(stage, symbol), is_marked: &|_| false };
    let around = match touched {
        Some(rule @ Symbol::Rule(_)) => (rule, None),
        _ => (Symbol::Rule(RuleId::START), touched.or(grammar.body(RuleId::START).last())),
    };
    picture(canvas, dag, scene, around, &Highlight { node: touched, path: Vec::new(), is_cursor: false });
    growing_rules(canvas, rules, stage, touched);
}

/// The start rule's end, then the rules that the move concerns, then the rest.
fn growing_rules(canvas: &mut Canvas<'_>, area: Rect, stage: &Stage, touched: Option<Symbol>) {
    let (explainer, grammar) = (canvas.app.explainer(), &stage.grammar);
    let inside = canvas.panel(area, counted(grammar.rule_count(), "rule"));
    let (width, height) = (usize::from(inside.width).saturating_sub(7).max(1), usize::from(inside.height));
    let is_marked = |position: &usize| stage.marked.contains(position);
    let mut rules: Vec<_> = RuleId::all(grammar.rule_count()).collect();
    if rules.len() + 2 > height {
        let concerned = |rule| {
            Some(Symbol::Rule(rule)) == touched
                || stage.marked.iter().any(|position| grammar.positions(rule).contains(position))
        };
        rules.sort_by_key(|&rule| rule != RuleId::START && !concerned(rule));
    }
    let lines = rules.into_iter().take(height).flat_map(|rule| {
        let (positions, most) = (grammar.positions(rule), (height / 2).max(1));
        // A long body shows only its end and its marked symbols.
        let recent = positions.end.saturating_sub(width * most / 2);
        let mut is_skipping = false;
        let symbols = positions.filter_map(|position| {
            let is_shown =
                position >= recent || stage.marked.iter().any(|marked| marked.abs_diff(position) <= 1);
            let name = || explainer.stage_symbol(stage, grammar.symbol(position)).shortened(width.max(4));
            match (is_shown, std::mem::replace(&mut is_skipping, !is_shown)) {
                (true, _) if is_marked(&position) => Some(name().tone(Tone::Warning).bold().inverse()),
                (true, _) => Some(name()),
                (false, was_skipping) => (!was_skipping).then(|| "…".dim()),
            }
        });
        let mut body = Phrase::join(symbols.collect::<Vec<_>>(), " ").wrapped(width);
        while body.len() > most
            && let Some(plain) = body.iter().position(|line| !line.0.iter().any(|piece| piece.look.inverse))
        {
            body.remove(plain);
        }
        body.resize(body.len().max(1), Phrase::default());
        let name = explainer.stage_symbol(stage, Symbol::Rule(rule));
        let head = phrase_of![
            if Some(Symbol::Rule(rule)) == touched { name.bold().underlined() } else { name }
                .right_aligned(4),
            " → ".dim()
        ];
        body.into_iter().enumerate().map(move |(index, line)| {
            phrase_of![Phrase::from((index == 0).then(|| head.clone())).padded(7), line]
        })
    });
    canvas.lines(inside, lines.collect::<Vec<_>>());
}

fn search_tape(canvas: &mut Canvas<'_>, area: Rect, done: &[Visit], visit: &Visit) {
    let (explainer, grammar) = (canvas.app.explainer(), &canvas.app.suite.grammar);
    let test = grammar.test_at(visit.offset);
    let inside = canvas
        .panel(area, phrase_of!["Trace of ", explainer.test(test).shortened(usize::from(area.width) / 2)]);
    let (span, end) = (grammar.span(test), visit.offset + grammar.shape(visit.symbol).len);
    let run = done.iter().rev().take_while(|earlier| earlier.cause == visit.cause);
    let is_near = |earlier: &&Visit| {
        let reach = u64::from(inside.width);
        earlier.offset <= end + reach
            && earlier.offset + grammar.shape(earlier.symbol).len + reach > visit.offset
    };
    let run: Vec<_> = run.filter(is_near).collect();
    let token = |(offset, event): (u64, crate::grammar::Event)| {
        let name = explainer.symbol(event.into());
        match run.iter().find(|earlier| {
            (earlier.offset..earlier.offset + grammar.shape(earlier.symbol).len).contains(&offset)
        }) {
            Some(Visit { reach: Some(reach), .. }) => name.tone(reach_tone(*reach)).bold().underlined(),
            Some(_) => name.dim(),
            None => name,
        }
    };
    let events = |mut walk: crate::grammar::Walk<'_>| {
        std::iter::from_fn(move || walk.next_event())
            .take(inside.width.into())
            .collect::<Vec<_>>()
            .into_iter()
            .map(token)
    };
    let here = match visit.symbol {
        Symbol::Rule(rule) => {
            phrase_of![
                explainer.symbol(visit.symbol),
                ": ",
                explainer.expansion(rule, usize::from(inside.width) / 3)
            ]
        }
        terminal => explainer.symbol(terminal),
    };
    let here = if done.is_empty() { here } else { current(here) };
    let (before, after) = (
        grammar.backward(RuleId::START, span.start..visit.offset),
        grammar.forward(RuleId::START, end..span.end),
    );
    canvas.text(inside, tape(events(before), here, events(after), inside.width.into()));
    let counter = match visit.phase {
        Phase::Start => Phrase::default(),
        Phase::Forward => phrase_of!["forward → unmatched returns ", thousands(visit.counter.1).bold()]
            .tone(Tone::CalledAfter),
        Phase::Backward => {
            phrase_of!["← backward · skip ", thousands(visit.counter.1).bold()].tone(Tone::ReturnedInto)
        }
    };
    canvas.footnote(area, [counter]);
}

/// The rules from the start rule down to the visited symbol, and that symbol.
fn path_to(grammar: &Grammar, visit: &Visit) -> Vec<Symbol> {
    let around = grammar
        .rules_around(visit.offset)
        .map(|(_, rule)| Symbol::Rule(rule))
        .take_while(|&rule| rule != visit.symbol);
    [Symbol::Rule(RuleId::START)].into_iter().chain(around).chain([visit.symbol]).collect()
}

fn search(canvas: &mut Canvas<'_>, area: Rect, lesson: &Lesson, done: &[Visit]) {
    let (app, explainer, grammar) = (canvas.app, canvas.app.explainer(), &canvas.app.suite.grammar);
    let shows_estimates =
        area.height >= LEAST_PICTURE + 14 || lesson.step == 0 || lesson.step == lesson.steps();
    let [area, simpler] =
        Layout::vertical([Fill(1), Length(if shows_estimates { 7 } else { 0 })]).areas(area);
    let set_rows = match area.height.saturating_sub(LEAST_PICTURE) {
        0 => area.height,
        1..3 => 1,
        3..14 => 3,
        _ => 5,
    };
    let [dag, set] = Layout::vertical([Fill(1), Length(set_rows)]).areas(area);
    let path = done.last().map(|visit| path_to(grammar, visit)).unwrap_or_default();
    let edge = path
        .last_chunk()
        .map_or((Symbol::Rule(RuleId::START), None), |&[parent, child]| (parent, Some(child)));
    let scene = Scene {
        grammar,
        name: &|symbol| explainer.symbol(symbol),
        is_marked: &|symbol| explainer.holds_change(symbol),
    };
    picture(canvas, dag, scene, edge, &Highlight { node: edge.1, path, is_cursor: false });

    let found: Vec<_> = done.iter().filter(|visit| visit.is_new).collect();
    let rest = (lesson.step == lesson.steps() && found.len() < app.answer.impact().len())
        .then_some("; other tests add the rest");
    let title = format!("Impact set: {} of {}", thousands(found.len()), thousands(app.answer.impact().len()));
    let names = found.iter().rev().take(usize::from(set.width) * usize::from(set.height) / 2);
    let names = names.map(|visit| {
        explainer
            .symbol(visit.symbol)
            .tone(visit.reach.map_or(Tone::Plain, reach_tone))
            .restyled(|piece| piece.link = None)
    });
    let names = if found.is_empty() { "Press → to begin.".dim() } else { Phrase::join(names, " ") };
    if set.height == 1 {
        canvas.text(set, phrase_of![" ", title.bold(), "  ", names]);
    } else {
        let inside = canvas.panel(set, phrase_of![title, rest]);
        canvas.prose(inside, names);
        canvas.footnote(set, [Phrase::from((found.len() > 1).then_some("newest first")).dim()]);
    }

    let inside = canvas.pane(simpler, None, "Simpler analyses of the same change").inner(Margin::new(1, 0));
    let Some(table) = &app.on_demand.estimates else { return canvas.placeholder(inside, "Trying them…") };
    let width = Some(usize::from(inside.width));
    canvas.lines(inside, [table.header(width)].into_iter().chain(table.align(&table.rows, width)));
}
