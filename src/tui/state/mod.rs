//! Everything that the explorer remembers.
//!
//! A *card* is the page of one method, test, chain, rule or fault. A *lesson* plays one algorithm move by
//! move. The *tour* is the guided walk through the explorer's keys.

mod algorithm_lesson;
mod answer_lists;
mod call_tree;
mod dag_cursor;
mod job;
mod matrix;
mod method_list;
mod on_demand;
mod player;
mod run_log;
mod screen_map;
mod source;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tui_input::Input;

pub(super) use algorithm_lesson::{Lesson, Topic};
pub(super) use answer_lists::AnswerLists;
pub(super) use call_tree::CallTree;
pub(super) use dag_cursor::{DagCursor, NeighbourRow};
pub(super) use job::{Detail, DetailJob, Job, JobResult, SearchIn};
pub(super) use matrix::{Columns, Matrix};
pub(super) use method_list::{MethodList, MethodRow};
pub(super) use on_demand::{Chart, OnDemand, Pair};
pub(super) use player::Player;
pub(super) use run_log::{RunLog, RunOutput};
pub(super) use screen_map::{ScreenMap, ShownList, Target};
pub(super) use source::MethodSource;

use super::commands::{Number, View};
use crate::analysis::answer::{Answer, ask};
use crate::analysis::question::Question;
use crate::model::edit::Edits;
use crate::model::suite::Suite;
use crate::page::{CardSubject, Charset, Page, Phrase};
use crate::report::explain::Explainer;
use crate::util::ids::{MethodId, TestId};
use crate::workspace::origin::Origin;

/// What the explorer opens on.
pub(crate) struct Start {
    pub suite: Suite,
    pub origin: Origin,
    pub question: Question,
    pub charset: Charset,
    pub mouse: bool,
    /// Shown until the first key.
    pub notice: Option<String>,
    pub place: Place,
}

/// The view, step and tests that the explorer starts at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub view: View,
    pub step: usize,
    pub test: Option<TestId>,
    pub versus: Option<TestId>,
    pub is_tour: bool,
}

/// A part of the screen that can have the focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pane {
    Methods,
    Impact,
    Tests,
    Trace,
    Graph,
    Steps,
    Chains,
    Why,
    Strategies,
    Code,
    Edits,
    Diff,
    Results,
    Output,
    Faults,
    Detectors,
    /// The chains of the method whose code is shown.
    Flows,
    /// Never has the focus, but the matrix keeps its sideways cursor under it.
    Columns,
    Card,
    Help,
    /// The tests that match a search.
    Matches,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub index: usize,
    /// The first row that was last shown.
    pub top: usize,
}

/// A page that was drilled down to, and the place to come back to.
pub(super) struct Card {
    pub subject: CardSubject,
    pub page: Page,
    /// Whether its page has been requested for the present answer.
    pub is_asked: bool,
    pub from: (Pane, Cursor),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PromptKind {
    Search(SearchIn),
    Versus,
    Step,
    Position,
    Number(Number, MethodId),
    FileName,
}

impl PromptKind {
    pub fn search_in(self) -> Option<SearchIn> {
        match self {
            Self::Search(search_in) => Some(search_in),
            Self::Versus => Some(SearchIn::Tests),
            _ => None,
        }
    }
}

pub(super) struct Prompt {
    pub kind: PromptKind,
    pub input: Input,
}

pub(super) struct Search {
    pub search_in: SearchIn,
    pub query: String,
    /// Indices of methods or tests, best first.
    pub matches: Vec<usize>,
}

pub(super) struct App {
    pub suite: Arc<Suite>,
    pub origin: Origin,
    /// The working tree that the recording is of.
    pub root: Option<PathBuf>,
    /// The latest edits found. The question holds them too, unless the user has cleared them.
    pub edits: Option<Arc<Edits>>,
    pub run: Option<RunLog>,
    pub charset: Charset,
    pub has_mouse: bool,
    /// What is asked now. The answer may still be to an earlier question.
    pub question: Question,
    pub answer: Arc<Answer>,
    /// The answer without the what-ifs, if there are any.
    pub answer_without_what_ifs: Option<Arc<Answer>>,
    /// Why the last save of the dataset could not be read.
    pub load_error: Option<String>,
    pub undo: Vec<Question>,
    pub redo: Vec<Question>,
    /// Jobs that have yet to be handed to the workers.
    pub jobs: Vec<Job>,
    /// Whether a worker is still busy with a job.
    pub is_working: bool,

    pub view: View,
    pub focus: Pane,
    pub focus_of_view: FxHashMap<View, Pane>,
    pub cursors: FxHashMap<Pane, Cursor>,
    pub cards: Vec<Card>,
    pub help: Option<Page>,
    pub prompt: Option<Prompt>,
    pub search: Option<Search>,
    pub notice: Option<Phrase>,
    pub screen: ScreenMap,

    pub methods: MethodList,
    pub impact_rows: Vec<MethodId>,
    pub test_rows: Vec<TestId>,
    pub tree: Option<CallTree>,
    pub source: Option<MethodSource>,
    pub dag: DagCursor,
    /// The step to show. The player may still be at another while it seeks.
    pub step: usize,
    pub player: Arc<Player>,
    pub is_playing: bool,
    pub lesson: Option<Lesson>,
    pub on_demand: OnDemand,
    pub versus: Option<TestId>,
    pub chart: Chart,
    pub matrix: Matrix,
    pub lists_only_survivors: bool,
    /// The stop that the tour is at.
    pub tour: Option<usize>,
}

impl App {
    /// A state with no cursor placed. Call `reset_cursors_to_answer` next.
    pub fn blank(start: Start) -> Self {
        let Start { suite, origin, question, charset, mouse, notice, place } = start;
        suite.prepare();
        let answer = Arc::new(ask(&suite, &question));
        let notice = notice.or_else(|| Explainer::new(&suite, &answer).earlier_results_sentence());
        let AnswerLists { player, matrix, impact_rows, test_rows } =
            AnswerLists::new(&suite, &answer, place.step, Columns::default());
        Self {
            methods: MethodList::new(&suite),
            dag: DagCursor::start(&suite.grammar),
            step: player.done,
            player: Arc::new(player),
            answer_without_what_ifs: question.without_what_ifs().map(|plain| Arc::new(ask(&suite, &plain))),
            load_error: None,
            root: origin.root(&suite),
            edits: question.edits.clone(),
            run: RunLog::of_demo(&origin, &suite),
            is_playing: false,
            lesson: None,
            on_demand: OnDemand::default(),
            versus: place.versus,
            chart: Chart::default(),
            matrix,
            lists_only_survivors: false,
            tour: place.is_tour.then_some(0),
            suite: Arc::new(suite),
            origin,
            charset,
            has_mouse: mouse,
            question,
            answer,
            undo: Vec::new(),
            redo: Vec::new(),
            jobs: Vec::new(),
            is_working: false,
            view: View::Impact,
            focus: Pane::Methods,
            focus_of_view: [
                (View::Grammar, Pane::Graph),
                (View::Why, Pane::Why),
                (View::Compare, Pane::Strategies),
                (View::Matrix, Pane::Tests),
                (View::Edits, Pane::Edits),
                (View::Run, Pane::Results),
                (View::Faults, Pane::Faults),
            ]
            .into_iter()
            .collect(),
            cursors: FxHashMap::default(),
            cards: Vec::new(),
            help: None,
            prompt: None,
            search: None,
            notice: notice.map(Phrase::from),
            screen: ScreenMap::default(),
            impact_rows,
            test_rows,
            tree: None,
            source: None,
        }
    }

    pub fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.suite, &self.answer)
    }

    pub fn is_running(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.has_ended)
    }

    /// Whether the change tracks the working tree. It does not if `-c`, `--since` or `--diff` named it.
    pub fn follows_edits(&self) -> bool {
        self.root.is_some() && self.edits.as_ref().is_some_and(|edits| edits.named_by.is_none())
    }

    pub fn is_answered(&self) -> bool {
        self.question == self.answer.question
    }

    /// The pane that keys go to: a pop-up, or else the one with the focus.
    pub fn active_pane(&self) -> Pane {
        match &self.prompt {
            _ if self.help.is_some() => Pane::Help,
            Some(prompt) if prompt.kind.search_in() == Some(SearchIn::Tests) => Pane::Matches,
            _ => self.focus,
        }
    }

    /// The view, unless a page covers it.
    pub fn visible_view(&self) -> Option<View> {
        if !self.cards.is_empty() || self.help.is_some() {
            None
        } else if self.lesson.is_some() {
            Some(View::Lesson)
        } else {
            Some(self.view)
        }
    }

    /// The panes that can have the focus, in the order of the Tab key.
    pub fn panes(&self) -> &'static [Pane] {
        match self.view {
            _ if !self.cards.is_empty() => &[Pane::Methods, Pane::Card],
            _ if self.lesson.is_some() => &[Pane::Methods],
            View::Why => &[Pane::Methods, Pane::Why, Pane::Tests],
            View::Compare => &[Pane::Methods, Pane::Strategies],
            View::Source => &[Pane::Methods, Pane::Flows, Pane::Code],
            View::Edits => &[Pane::Methods, Pane::Edits, Pane::Diff],
            View::Run => &[Pane::Methods, Pane::Results, Pane::Output],
            View::Faults => &[Pane::Methods, Pane::Faults, Pane::Detectors],
            View::Matrix => &[Pane::Methods, Pane::Tests],
            View::Impact | View::Lesson => &[Pane::Methods, Pane::Impact, Pane::Tests, Pane::Trace],
            View::Grammar => &[Pane::Methods, Pane::Graph],
            View::Ranking => &[Pane::Methods, Pane::Steps, Pane::Chains],
        }
    }

    pub fn cursor(&self, pane: Pane) -> Cursor {
        self.cursors.get(&pane).copied().unwrap_or_default()
    }

    pub fn cursor_mut(&mut self, pane: Pane) -> &mut Cursor {
        self.cursors.entry(pane).or_default()
    }

    pub fn search_of(&self, search_in: SearchIn) -> Option<&Search> {
        self.search.as_ref().filter(|search| search.search_in == search_in)
    }

    /// The test that Impact, Why and Matrix all have their cursor on.
    pub fn chosen_test(&self) -> Option<TestId> {
        self.test_rows.get(self.cursor(Pane::Tests).index).copied()
    }

    pub fn method_row(&self) -> Option<MethodRow> {
        self.methods.rows.get(self.cursor(Pane::Methods).index).copied()
    }
}
