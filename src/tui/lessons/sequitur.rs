//! SEQUITUR, building the DAG.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

use super::stage::{LEAST_PICTURE, PLAY_MILLIS, current, extent, picture, skip, tape};
use crate::grammar::{Event, Move, Replay, Stage, Symbol};
use crate::page::{Phrase, Styled, Tone, phrase_of};
use crate::report::explain::QuizQuestion;
use crate::tui::dag::Scene;
use crate::tui::keys::{Group, Keys, on};
use crate::tui::model::{Detail, Model};
use crate::tui::start::ViewName;
use crate::tui::view::View;
use crate::tui::widgets::dag_picture::Highlight;
use crate::tui::widgets::{Canvas, List, Pane, Panes, Timeline};
use crate::util::ids::{Id, RuleId, TestId};
use crate::util::text::{counted, thousands};

const DAG: Pane = Pane("DAG");
const RULES: Pane = Pane("Rules");
const INPUT: Pane = Pane("Input");

#[rustfmt::skip]
const KEYS: Group<SequiturLesson> = Group("While SEQUITUR plays", &[
    on("n", "n skip ahead", "to the next repeated digram, or rule that is used once", |lesson, model| lesson.skip(model, true)),
    on("N", "", "to the previous one", |lesson, model| lesson.skip(model, false)),
]);

pub(in crate::tui) struct SequiturLesson {
    panes: Panes,
    timeline: Timeline,
    /// `None` if it covers all tests.
    test: Option<TestId>,
    replay: Replay,
    /// By its step, and whether it hides the violation.
    stage: Detail<(usize, bool), Stage>,
}

impl SequiturLesson {
    pub const KEYS: &Group<Self> = &KEYS;

    /// On the chosen test if that has a trace. `None` if no test has one.
    pub fn new(model: &Model) -> Option<Self> {
        let suite = &model.suite;
        let test = model
            .test()
            .into_iter()
            .chain(suite.all_tests())
            .find(|&test| !suite.grammar.span(test).is_empty())?;
        let (test, offsets) = extent(suite, test);
        let replay = Replay::new(suite.grammar.events_in(RuleId::START, offsets));
        let (panes, timeline) =
            (Panes::new([DAG, RULES, INPUT].map(List::new)), Timeline::new(replay.moves(), PLAY_MILLIS));
        Some(Self { panes, timeline, test, replay, stage: Detail::default() })
    }

    pub fn last_move(&self) -> Option<Move> {
        self.stage.get()?.last_move
    }

    fn skip(&mut self, model: &mut Model, is_forward: bool) {
        skip(&mut self.timeline, model, is_forward, |&step| self.replay.has_violation[step]);
    }

    fn draw_input(&self, canvas: &mut Canvas<'_>, area: Rect, stage: &Stage) {
        let (explainer, events, read) = (canvas.explainer(), &self.replay.events, stage.events_read);
        let only = (explainer.suite.tests.len() == 1).then_some(TestId::new(0));
        let source = self
            .test
            .or(only)
            .map_or("all traces".into(), |test| explainer.test(test).shortened(usize::from(area.width) / 2));
        let title = phrase_of!["Input: ", source, self.replay.is_cut.then_some(", its start")];
        let inside = canvas.pane(area, &self.panes[INPUT], title).inner(Margin::new(1, 0));
        let token = |event: &Event| explainer.symbol((*event).into());
        let (done, last) = events[..read].split_at(read.saturating_sub(1));
        let here = last.first().map(|event| current(token(event))).unwrap_or_default();
        let ahead = events[read..].iter().map(|event| token(event).dim());
        canvas.text(inside, tape(done.iter().rev().map(token), here, ahead, inside.width.into()));
        let counts =
            format!("{} read, kept as {}", thousands(read), counted(stage.grammar.symbol_count(), "symbol"));
        canvas.footnote(area, [counts.dim()]);
    }
}

/// The symbol that the last move was about.
fn touched(stage: &Stage) -> Option<Symbol> {
    match stage.last_move? {
        Move::Made(number) | Move::Reused(number) => {
            stage.numbers.binary_search(&number).ok().map(|index| Symbol::Rule(RuleId::new(index)))
        }
        Move::Read(event) => Some(event.into()),
        Move::Inlined(_) => None,
    }
}

impl View for SequiturLesson {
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

    fn timeline(&self) -> Option<&Timeline> {
        Some(&self.timeline)
    }

    fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        Some(&mut self.timeline)
    }

    fn refresh(&mut self, model: &mut Model) {
        let (step, is_quiz) = (self.timeline.step, self.timeline.is_quiz);
        self.stage.update_now(model, (step, is_quiz), || {
            let stage = self.replay.stage(step);
            if is_quiz { Stage { marked: Vec::new(), ..stage } } else { stage }
        });
    }

    /// It skips the moves that only read, but not the moment after a repair, when another may be due or not.
    fn quiz_question(&self, model: &Model, step: usize) -> Option<QuizQuestion> {
        let due = &self.replay.has_violation;
        let step =
            (step.max(1)..due.len()).find(|&step| due[step] || (due[step - 1] && step + 1 < due.len()))?;
        Some(model.explainer().move_question(&self.replay.stage(step), step))
    }

    fn name(&self) -> Option<ViewName> {
        Some(ViewName::Sequitur)
    }

    fn lead(&self, model: &Model, _: usize) -> Phrase {
        self.stage
            .get()
            .map(|stage| {
                model.explainer().stage_sentence(stage, self.replay.events.len(), self.timeline.is_quiz)
            })
            .into()
    }

    fn lead_rows(&self) -> u16 {
        3
    }

    fn layout(&self, _: &Model, area: Rect) -> Vec<(Pane, Rect)> {
        let [input, area] = Layout::vertical([Length(3), Fill(1)]).areas(area);
        let [dag, rules] = match self.test {
            _ if area.height < LEAST_PICTURE => [Rect::default(), area],
            Some(_) if area.height >= 20 => Layout::vertical([Fill(3), Fill(2)]).areas(area),
            _ => Layout::horizontal([Fill(1), Length((area.width / 3).max(22))]).areas(area),
        };
        vec![(INPUT, input), (DAG, dag), (RULES, rules)]
    }

    fn draw(&self, canvas: &mut Canvas<'_>, pane: Pane, area: Rect) {
        let (explainer, Some(stage)) = (canvas.explainer(), self.stage.get()) else { return };
        let (grammar, node) = (&stage.grammar, touched(stage));
        match pane {
            INPUT => self.draw_input(canvas, area, stage),
            RULES => growing_rules(canvas, (area, &self.panes[RULES]), stage, node),
            _ => {
                let label = &|symbol, width| explainer.stage_symbol(stage, symbol).shortened(width);
                let around = match node {
                    Some(rule @ Symbol::Rule(_)) => (rule, None),
                    _ => (Symbol::Rule(RuleId::START), node.or(grammar.body(RuleId::START).last())),
                };
                let lit = Highlight { node, path: Vec::new(), is_cursor: false, is_active: true };
                picture(
                    canvas,
                    (area, &self.panes[DAG]),
                    Scene { grammar, label, is_marked: &|_| false },
                    around,
                    &lit,
                );
            }
        }
    }
}

/// The start rule's end, then the rules that the move concerns, then the rest.
fn growing_rules(
    canvas: &mut Canvas<'_>,
    (area, list): (Rect, &List),
    stage: &Stage,
    touched: Option<Symbol>,
) {
    let (explainer, grammar) = (canvas.explainer(), &stage.grammar);
    let inside = canvas.pane(area, list, counted(grammar.rule_count(), "rule")).inner(Margin::new(1, 0));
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
