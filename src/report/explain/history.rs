//! The commits and runs behind a method's past faults.

use std::cmp::Reverse;

use super::Explainer;
use crate::analysis::why::Why;
use crate::model::suite::{PastFault, PastFaultKind, SHORT_HASH, Suite};
use crate::page::{Block, Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::util::ids::MethodId;
use crate::util::text::{agree, counted, thousands};
use crate::workspace::history::{CommitFindings, CommitSearch};

const MOST_METHODS: usize = 10;
const SUBJECT_CELLS: usize = 48;

/// Two table cells: the commit or run that shows a past fault, and its description.
fn past_fault_cells(past_fault: &PastFault) -> [Phrase; 2] {
    let text = past_fault.text.as_str();
    match past_fault.kind {
        PastFaultKind::Commit => {
            [String::from_iter(past_fault.id.chars().take(SHORT_HASH)).dim(), text.into()]
        }
        PastFaultKind::Run => ["a run".dim(), phrase_of![crate::model::names::without_file(text), " failed"]],
        PastFaultKind::Example => ["example".tone(Tone::Warning), text.into()],
    }
}

impl Explainer<'_> {
    /// The methods that a test runs and that have past faults. Methods in its score lead, the heaviest first.
    pub fn methods_with_history(self, why: &Why) -> Vec<MethodId> {
        let has_history = |method: &MethodId| !self.suite.methods[*method].history.is_empty();
        let mut methods: Vec<_> = why.runs.iter().copied().filter(has_history).collect();
        let weights = &self.answer.ranking.candidates.weights;
        methods.sort_by_cached_key(|&method| {
            let is_held = why.scored_chains.iter().any(|scored| scored.method == Some(method));
            Reverse((is_held, weights.weight(method).to_bits()))
        });
        methods
    }

    /// Lists the methods' past faults. With `are_named`, each row names its method.
    pub fn past_faults_section(self, page: &mut Page, title: &str, methods: &[MethodId], are_named: bool) {
        let past_faults = || {
            methods.iter().flat_map(|&method| {
                self.suite.methods[method].history.iter().map(move |past_fault| (method, past_fault))
            })
        };
        if past_faults().next().is_none() {
            return;
        }
        page.heading(title);
        let rows = past_faults().map(|(method, past_fault)| {
            let [source, text] = past_fault_cells(past_fault);
            vec![are_named.then(|| self.method(method)).into(), past_fault.date.as_str().dim(), source, text]
        });
        page.table([Column::name(""), Column::text("").optional(), Column::text(""), Column::name("")], rows);
        let unlisted: u64 = methods
            .iter()
            .map(|&method| u64::from(self.suite.methods[method].past_faults_without_history()))
            .sum();
        let notes = [
            past_faults()
                .any(|entry| entry.1.kind == PastFaultKind::Example)
                .then(|| "The examples are made up.".to_owned()),
            (unlisted > 0)
                .then(|| format!("The dataset counts {} more, with no entry.", thousands(unlisted))),
        ];
        let note = Phrase::join(notes, " ");
        if !note.is_empty() {
            page.blocks.push(Block::Note(note));
        }
    }
}

/// The page that sums up a run of `whytest history`.
pub(crate) fn history_page(suite: &Suite, search: &CommitSearch, findings: &CommitFindings) -> Page {
    let (mut page, commits, fixes) = (Page::default(), findings.commits, findings.fixes);
    let older = findings.has_older.then_some(" There are older ones, which --last reaches.");
    if fixes == 0 {
        page.text(phrase_of![
            format!("Of {}, no message matches {}.", counted(commits, "commit"), search.pattern),
            older
        ]);
        page.text("Say what a bug fix looks like here with --pattern, or with fix_pattern in whytest.toml.");
        return page;
    }
    page.text(phrase_of![
        format!(
            "Of {}, {} {} like a bug fix.",
            counted(commits, "commit"),
            thousands(fixes),
            agree(fixes, "reads", "read")
        ),
        older
    ]);
    let kinds = [
        (findings.counted, "counted".to_owned()),
        (findings.elsewhere, "left out: only tests, other files, or methods that are gone".to_owned()),
        (
            findings.sweeping,
            format!("left out as sweeping: more than {} or files", counted(search.sweep, "method")),
        ),
        (findings.scored, "left out: among the faults that are scored".to_owned()),
    ];
    let kinds = kinds
        .into_iter()
        .filter(|kind| kind.0 > 0)
        .map(|(count, words)| vec![thousands(count).bold(), words.into()]);
    page.table([Column::number(""), Column::text("")], kinds);
    let mut methods: Vec<_> =
        suite.all_methods().filter(|&method| suite.methods[method].past_faults > 0).collect();
    if methods.is_empty() {
        return page;
    }
    methods.sort_by_key(|&method| Reverse(suite.methods[method].past_faults));
    page.heading(format!(
        "{} of {} {} past faults",
        thousands(methods.len()),
        counted(suite.own_method_count(), "method"),
        agree(methods.len(), "has", "have")
    ));
    let rows = methods.iter().map(|&id| {
        let (method, latest) = (&suite.methods[id], suite.methods[id].history.first());
        let [source, text] = latest.map(past_fault_cells).unwrap_or_default();
        vec![
            thousands(method.past_faults).tone(Tone::Risk),
            suite.method_name(id).into(),
            source,
            text.cut(SUBJECT_CELLS),
        ]
    });
    page.table(
        [Column::number("faults"), Column::name("method"), Column::text("latest"), Column::name("")],
        rows,
    );
    page.text("The ranking now counts them as risk. `whytest why TEST` lists those behind a test's place.");
    page.abridged(MOST_METHODS, "the explorer has them all")
}
