//! The one table of commands, which feeds the bindings, the footer, the help and `docs/keys.md`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::util::choice::Choice;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum View {
    #[default]
    Impact,
    Grammar,
    Ranking,
    Why,
    Compare,
    Matrix,
    Source,
    Edits,
    Run,
    Faults,
    /// An algorithm being played. It has its own keys but no tab, as it covers Impact or Grammar.
    Lesson,
}

impl Choice for View {
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Impact, "impact", "Impact"),
        (Self::Grammar, "grammar", "Grammar"),
        (Self::Ranking, "ranking", "Ranking"),
        (Self::Why, "why", "Why"),
        (Self::Compare, "compare", "Compare"),
        (Self::Matrix, "matrix", "Matrix"),
        (Self::Source, "source", "Source"),
        (Self::Edits, "edits", "Edits"),
        (Self::Run, "run", "Run"),
        (Self::Faults, "faults", "Faults"),
    ];
}

/// A method's value that a what-if can override.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    PastFaults,
    FanIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Strategy,
    DynamicOrTimed,
    MoreCoverage,
    MoreRisk,
    Select,
    Scope,
    Rescale,
    Reset,
    Faults,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Show(View),
    Move(Motion),
    NextPane,
    PreviousPane,
    Open,
    Back,
    Toggle,
    ToggleMatches,
    ClearChanges,
    RunOrStop,
    Undo,
    Redo,
    Find,
    NextMatch,
    PreviousMatch,
    Change(Setting),
    Step(Motion),
    GoToTail,
    GoToStep,
    Play,
    StartRule,
    Teach,
    NextEvent,
    PreviousEvent,
    Choose(Motion),
    GoToPosition,
    Versus,
    SwitchAxis,
    Zoom,
    Column(Motion),
    SwitchColumns,
    Survivors,
    Pin,
    Exclude,
    EditNumber(Number),
    ClearWhatIfs,
    CopyList,
    CopyCommand,
    Save,
    NextStop,
    EndTour,
    OpenEditor,
    Copy,
    Mouse,
    Help,
    Redraw,
    Suspend,
    Quit,
}

pub(super) struct Command {
    /// Names as `key_name` gives them, with spaces between.
    pub keys: &'static str,
    pub action: Action,
    pub help: &'static str,
    /// Keys and a word, for the footer.
    pub hint: Option<(&'static str, &'static str)>,
}

pub(super) struct Group {
    pub title: &'static str,
    /// The view in which these keys work, or `None` for all. A view's own keys take precedence.
    pub view: Option<View>,
    pub commands: &'static [Command],
}

const fn on(keys: &'static str, action: Action, help: &'static str) -> Command {
    Command { keys, action, help, hint: None }
}

impl Command {
    const fn hint(self, keys: &'static str, word: &'static str) -> Self {
        Self { hint: Some((keys, word)), ..self }
    }
}

#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = {
    use {Action::*, Motion::*};
    &[
        Group { title: "Mark what changed", view: None, commands: &[
            on("Space", Toggle, "mark or unmark the method or file under the cursor").hint("space", "toggle"),
            on("/", Find, "fuzzy search: methods, or tests when in a list of tests").hint("/", "find"),
            on("r", RunOrStop, "run the selected tests and update the recording, or stop that").hint("r", "run"),
            on("n", NextMatch, "next match; with no search, next changed method or marked rule"),
            on("N", PreviousMatch, "previous match"),
            on("a", ToggleMatches, "mark or unmark all matches of the search"),
            on("c", ClearChanges, "unmark everything, edits too"),
            on("u", Undo, "undo a mark, a setting or a what-if"),
            on("U Ctrl-R", Redo, "redo"),
        ]},
        Group { title: "In the Impact view", view: Some(View::Impact), commands: &[
            on("Left h", Move(Left), "fold a call; elsewhere, the previous pane"),
            on("Right l", Move(Right), "unfold a call; elsewhere, the next pane"),
            on("p", Teach, "play WPDAGImpact, beside what simpler analyses give").hint("p", "play the search"),
        ]},
        Group { title: "In the Grammar view", view: Some(View::Grammar), commands: &[
            on("Up k", Move(Up), "to a parent").hint("↑↓←→", "walk"),
            on("Down j", Move(Down), "to a child"),
            on("t", StartRule, "to the start rule, T").hint("t", "top"),
            on("p", Teach, "play SEQUITUR; on large data, for the chosen test").hint("p", "play SEQUITUR"),
        ]},
        Group { title: "In the Ranking view", view: Some(View::Ranking), commands: &[
            on("Right l", Step(Right), "one step forward").hint("←→", "step"),
            on("Left h", Step(Left), "one step back"),
            on("p", Play, "play or pause").hint("p", "play"),
            on("Home", Step(First), "back to before the first step"),
            on("End", Step(Last), "to the last step"),
            on("t", GoToTail, "to the start of the tail").hint("t", "tail"),
            on(": #", GoToStep, "to a step by its number").hint(":", "go to"),
        ]},
        Group { title: "While an algorithm plays", view: Some(View::Lesson), commands: &[
            on("Right l", Step(Right), "one move forward").hint("←→", "step"),
            on("Left h", Step(Left), "one move back"),
            on("p", Play, "play or pause").hint("p", "play"),
            on("n", NextEvent, "to the next repeated digram, or the next method found").hint("n", "skip ahead"),
            on("N", PreviousEvent, "to the previous one"),
            on("Home", Step(First), "to the start"),
            on("End", Step(Last), "to the end"),
            on(": #", GoToStep, "to a move by its number"),
        ]},
        Group { title: "In the Why view", view: Some(View::Why), commands: &[
            on("Right l", Choose(Right), "explain the next test").hint("←→", "test"),
            on("Left h", Choose(Left), "explain the previous test"),
            on(": #", GoToPosition, "explain the test at a position").hint(":", "position"),
            on("v", Versus, "set it against another test, by name or position, or stop that").hint("v", "versus"),
            on("P", Pin, "pin it first").hint("P", "pin"),
            on("X", Exclude, "leave it out").hint("X", "leave out"),
        ]},
        Group { title: "In the Compare view", view: Some(View::Compare), commands: &[
            on("t", SwitchAxis, "chart by time, or by tests").hint("t", "time/tests"),
            on("z", Zoom, "give the curves all the room, or take it back").hint("z", "zoom"),
        ]},
        Group { title: "In the Matrix view", view: Some(View::Matrix), commands: &[
            on("t", SwitchColumns, "columns: methods, chains or faults").hint("t", "columns"),
            on("Right l", Column(Right), "next column").hint("↑↓←→", "move"),
            on("Left h", Column(Left), "previous column"),
            on(">", Column(PageDown), "a page of columns right").hint("<>", "page"),
            on("<", Column(PageUp), "a page of columns left"),
        ]},
        Group { title: "In the Source view", view: Some(View::Source), commands: &[
            on("e", OpenEditor, "open the editor at the line, or at the chain's use").hint("e", "edit"),
        ]},
        Group { title: "In the Faults view", view: Some(View::Faults), commands: &[
            on("t", Survivors, "list only the survivors, or all faults again").hint("t", "survivors"),
            on("e", OpenEditor, "open the editor at the fault's line").hint("e", "edit"),
        ]},
        Group { title: "Look around", view: None, commands: &[
            on("1", Show(View::Impact), "Impact: what the change reaches"),
            on("2", Show(View::Grammar), "Grammar: the traces as a DAG"),
            on("3", Show(View::Ranking), "Ranking: the order, step by step"),
            on("4", Show(View::Why), "Why: the reasons for one test's place"),
            on("5", Show(View::Compare), "Compare: all strategies side by side"),
            on("6", Show(View::Matrix), "Matrix: coverage and faults as a heat map"),
            on("7", Show(View::Source), "Source: a method's code, and which of its chains are covered"),
            on("8", Show(View::Edits), "Edits: what has changed since the last run, as a diff"),
            on("9", Show(View::Run), "Run: results as they arrive, and each failure's output"),
            on("f", Show(View::Faults), "Faults: each as a diff, who detects it, and the survivors"),
            on("Enter", Open, "open the method, test, chain, rule or fault under the cursor; use a strategy; unfold test code").hint("enter", "open"),
            on("Esc Backspace", Back, "go back, or end the search"),
            on("Tab", NextPane, "next pane").hint("tab", "pane"),
            on("Shift-Tab", PreviousPane, "previous pane"),
            on("Up k", Move(Up), "up"),
            on("Down j", Move(Down), "down"),
            on("Left h", Move(Left), "left"),
            on("Right l", Move(Right), "right"),
            on("PageUp Ctrl-B Ctrl-U", Move(PageUp), "a page up"),
            on("PageDown Ctrl-F Ctrl-D", Move(PageDown), "a page down"),
            on("g Home", Move(First), "to the first row"),
            on("G End", Move(Last), "to the last row"),
        ]},
        Group { title: "Change the question", view: None, commands: &[
            on("s", Change(Setting::Strategy), "next strategy"),
            on("D", Change(Setting::DynamicOrTimed), "to the paper's strategy, dynamic, and from there to timed"),
            on("+ =", Change(Setting::MoreCoverage), "raise φ1 by 0.05: coverage counts for more"),
            on("- _", Change(Setting::MoreRisk), "lower φ1 by 0.05: risk counts for more"),
            on("S", Change(Setting::Select), "select: changed, impacted or all"),
            on("O", Change(Setting::Scope), "scope: impact, changed or all"),
            on("M", Change(Setting::Rescale), "rescale: take max N again before each pick"),
            on("R", Change(Setting::Reset), "reset: restore all chains instead of a tail"),
            on("F", Change(Setting::Faults), "faults: count all, or those in changed methods"),
        ]},
        Group { title: "What if", view: None, commands: &[
            on("P", Pin, "pin the test under the cursor first, or unpin it"),
            on("X", Exclude, "leave the test out, or take it back"),
            on("E", EditNumber(Number::PastFaults), "edit the past faults of the method under the cursor"),
            on("C", EditNumber(Number::FanIn), "edit its fan-in"),
            on("0", ClearWhatIfs, "clear all what-ifs"),
        ]},
        Group { title: "Copy and save", view: None, commands: &[
            on("y", Copy, "copy the id under the cursor"),
            on("L", CopyList, "copy the ranked list"),
            on("Y", CopyCommand, "copy the command line that reproduces the screen"),
            on("w", Save, "save the list as .txt, .csv, .md or .json, or the command line as .sh"),
        ]},
        Group { title: "Anywhere", view: None, commands: &[
            on("e", OpenEditor, "open the method or chain in $VISUAL or $EDITOR"),
            on("]", NextStop, "in the tour, press the keys that this stop asks for"),
            on("T", EndTour, "end the tour"),
            on("m", Mouse, "release the mouse, to select text, or take it again"),
            on("Ctrl-L", Redraw, "redraw"),
            on("Ctrl-Z", Suspend, "suspend"),
            on("? F1", Help, "help, with a glossary").hint("?", "help"),
            on("q Ctrl-C", Quit, "quit").hint("q", "quit"),
        ]},
    ]
};

/// The groups that apply in a view, or outside any.
pub(super) fn groups_in(view: Option<View>) -> impl Iterator<Item = &'static Group> {
    GROUPS.iter().filter(move |group| group.view.is_none() || group.view == view)
}

pub(super) fn action(key: &str, view: Option<View>) -> Option<Action> {
    let bound = |group: &'static Group| {
        group.commands.iter().find(|command| command.keys.split(' ').any(|name| name == key))
    };
    let own = groups_in(view).filter(|group| group.view.is_some()).find_map(bound);
    own.or_else(|| groups_in(None).find_map(bound)).map(|command| command.action)
}

pub(super) fn key_of(action: Action) -> &'static str {
    let mut commands = GROUPS.iter().flat_map(|group| group.commands);
    commands.find(|command| command.action == action).map_or("", |command| command.keys)
}

/// Keys that are not characters.
pub(super) const NAMED_KEYS: [(KeyCode, &str); 15] = [
    (KeyCode::Char(' '), "Space"),
    (KeyCode::Enter, "Enter"),
    (KeyCode::Esc, "Esc"),
    (KeyCode::Backspace, "Backspace"),
    (KeyCode::Tab, "Tab"),
    (KeyCode::BackTab, "Shift-Tab"),
    (KeyCode::Up, "Up"),
    (KeyCode::Down, "Down"),
    (KeyCode::Left, "Left"),
    (KeyCode::Right, "Right"),
    (KeyCode::PageUp, "PageUp"),
    (KeyCode::PageDown, "PageDown"),
    (KeyCode::Home, "Home"),
    (KeyCode::End, "End"),
    (KeyCode::F(1), "F1"),
];

/// Shift is ignored, as the character shows it already. So is Ctrl with Alt, which is how AltGr arrives.
pub(super) fn key_name(key: KeyEvent) -> Option<String> {
    let held = (key.modifiers.contains(KeyModifiers::CONTROL), key.modifiers.contains(KeyModifiers::ALT));
    match (key.code, held, NAMED_KEYS.iter().find(|named| named.0 == key.code)) {
        (_, _, Some((_, name))) => Some((*name).to_owned()),
        (KeyCode::Char(letter), (true, false), _) => Some(format!("Ctrl-{}", letter.to_ascii_uppercase())),
        (KeyCode::Char(letter), (false, false) | (true, true), _) => Some(letter.to_string()),
        _ => None,
    }
}

/// Whether to read Alt with a key as Esc and then that key, since terminals send both alike.
/// Only the input line uses Alt, to move and delete by words.
pub(super) fn is_esc_and_key(key: KeyEvent, is_typing: bool) -> bool {
    let edits_words = is_typing && matches!(key.code, KeyCode::Char('b' | 'd' | 'f'));
    key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
        && key.is_press()
        && matches!(key.code, KeyCode::Char(_))
        && !edits_words
}
