//! What each command writes, in each of its formats.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::args::Command;
use super::output::{Format, Output};
use super::{own_order, print_diagnostic};
use crate::analysis::answer::ask;
use crate::analysis::baseline::Movers;
use crate::analysis::compare::Comparison;
use crate::analysis::impact::Estimate;
use crate::analysis::own_order::OwnOrder;
use crate::analysis::why::Why;
use crate::page::{Block, Page, Phrase, phrase_of};
use crate::report::explain::{Explainer, MoversExplainer};
use crate::report::lines::LineCoverage;
use crate::report::matrix_columns::{ColumnKind, MatrixColumns};
use crate::report::{
    csv, dot, exercise, figure, json, json_compare, json_health, json_movers, json_why, matrix,
};
use crate::store::exercise::Exercise;
use crate::tui::{Start, tour_page};
use crate::util::choice::Choice;
use crate::util::ids::TestId;
use crate::util::text::counted;

/// Rows of a table in `why` and `health`, unless all are asked for. The table of `--versus` has no more.
const FEW_ROWS: usize = 8;
const WANTED: &str = "a study that is always wanted ends";

pub(super) fn exercise(exercise: &Exercise, has_solution: bool, format: Format) -> Output<'_> {
    if format == Format::Json {
        return Output::Dataset(&exercise.suite);
    }
    let mut page = exercise::task(exercise);
    if has_solution {
        page.append(exercise::solution(exercise));
    }
    Output::of_page(page, format)
}

pub(super) fn present(command: Option<&Command>, start: &Start) -> Result<()> {
    if let Some(Command::Export { .. }) = command {
        return Output::Dataset(&start.suite).write(start.charset);
    }
    let answer = ask(&start.suite, &start.question);
    own_order::ensure_selected(&start.suite, &answer)?;
    let shard = if let Some(Command::Select { shard, .. }) = command { *shard } else { None };
    let explainer = Explainer::new(&start.suite, &answer).for_shard(shard.unwrap_or_default());
    let presenter = Presenter { explainer, start };
    let output = match command {
        Some(&Command::Impact { format, .. }) => Ok(presenter.impact(format)),
        Some(&Command::Select { format, .. }) => Ok(presenter.select(format)),
        Some(&Command::Rank { format, .. }) => presenter.rank(format),
        Some(Command::Why { test, versus, full, format, .. }) => {
            presenter.why(test, versus.as_deref(), *full, *format)
        }
        Some(&Command::Compare { format, .. }) => presenter.compare(format),
        Some(&Command::Score { format, .. }) => presenter.score(format),
        Some(&Command::Health { full, format, .. }) => presenter.health(full, format),
        Some(&Command::Matrix { columns, format, .. }) => presenter.matrix(columns, format),
        Some(&Command::Grammar { format, .. }) => presenter.grammar(format),
        Some(&Command::Sequitur { format, .. }) => match format.unwrap_or(Format::Text) {
            format @ (Format::Text | Format::Markdown) => {
                Ok(Output::of_page(explainer.sequitur_page(), format))
            }
            format => presenter.grammar(format),
        },
        Some(Command::Tour) => Ok(Output::Page(tour_page())),
        _ => Ok(presenter.overview()),
    };
    output?.write(start.charset)
}

#[derive(Clone, Copy)]
struct Presenter<'a> {
    explainer: Explainer<'a>,
    start: &'a Start,
}

impl<'a> Presenter<'a> {
    /// The start of a page: the suite's name, any summary and what-ifs, and a sentence on the edits.
    fn opening(self, has_summary: bool, edits: impl Into<Phrase>) -> Page {
        let mut page = Page::default();
        page.heading(self.explainer.suite.name.as_str());
        page.text(has_summary.then(|| self.explainer.summary(usize::MAX)));
        page.text(self.explainer.what_if_words().map(|words| phrase_of!["What if: ", words, "."]));
        page.text(edits);
        page
    }

    /// Prints the warnings to standard error, for formats that have no place for them.
    fn warn(self) {
        if let Some(note) = self.explainer.earlier_results_sentence() {
            print_diagnostic("note", &note);
        }
        for warning in self.explainer.warnings() {
            print_diagnostic("warning", &warning.plain());
        }
    }

    fn ids(self) -> Output<'static> {
        self.warn();
        Output::Bytes(self.explainer.runner_lines().into())
    }

    /// What `present` makes of the movers, if there is a baseline.
    fn with_movers<T>(
        self,
        only: Option<TestId>,
        present: impl FnOnce(MoversExplainer<'_>) -> T,
    ) -> Option<T> {
        let (explainer, (_, baseline)) = (self.explainer, self.start.baseline.as_ref()?);
        let movers = Movers::new(explainer.suite, explainer.answer, baseline, only, &|| true).expect(WANTED);
        Some(present(MoversExplainer { explainer, baseline, movers: &movers }))
    }

    fn json_with_moves(self, mut report: Value, only: Option<TestId>) -> Output<'static> {
        if let Some(moves) = self.with_movers(only, json_movers::moves) {
            report["moves"] = moves;
        }
        Output::Json(report)
    }

    fn add_ranking(self, page: &mut Page) {
        page.append(self.explainer.ranking_page());
        if let Some(moves) = self.with_movers(None, |movers| movers.page()) {
            page.heading("Moves");
            page.append(moves);
        }
    }

    fn overview(self) -> Output<'static> {
        let mut page = self.opening(true, self.explainer.earlier_results_sentence());
        page.heading("Impact");
        page.append(self.explainer.impact_page());
        page.heading("Grammar");
        page.text(self.explainer.grammar_sentence());
        self.add_ranking(&mut page);
        Output::Page(page)
    }

    fn impact(self, format: Format) -> Output<'static> {
        let explainer = self.explainer;
        if format == Format::Json {
            return Output::Json(json::impact(explainer));
        }
        let mut page = self.opening(true, explainer.earlier_results_sentence());
        page.append(explainer.impact_page());
        if explainer.edits().is_some_and(|edits| !edits.list.is_empty()) {
            page.heading("Edits");
            page.append(explainer.edits_page());
        }
        if !explainer.answer.impact().is_empty() {
            page.heading("Simpler analyses of the same change");
            let estimates = Estimate::all(explainer.suite, &explainer.answer.impact);
            page.blocks.push(Block::Table(explainer.estimates_table(&estimates)));
        }
        if explainer.has_change() && !explainer.answer.selected().is_empty() {
            page.heading("Tests to run");
            page.append(explainer.selection_page());
        }
        Output::of_page(page, format)
    }

    fn select(self, format: Format) -> Output<'static> {
        let explainer = self.explainer;
        match format {
            Format::Json => Output::Json(json::select(explainer)),
            Format::Ids => self.ids(),
            _ => {
                let sentences = [
                    explainer.edits_sentence().into(),
                    explainer.selection_sentence(),
                    explainer.shard_sentence().into(),
                ];
                let mut page = self.opening(true, Phrase::join(sentences, " "));
                page.text(explainer.widest_edit_sentence());
                page.warnings(explainer.warnings());
                page.append(explainer.edits_page());
                page.append(explainer.selection_page());
                Output::of_page(page, format)
            }
        }
    }

    fn rank(self, format: Format) -> Result<Output<'static>> {
        let explainer = self.explainer;
        match format {
            Format::Json => Ok(self.json_with_moves(json::rank(explainer), None)),
            Format::Ids => Ok(self.ids()),
            Format::Csv => {
                self.warn();
                Output::written_by(|out| csv::rank(out, explainer))
            }
            Format::Svg => Output::of_figure(figure::ranking_curve(explainer), &explainer.why_no_apfd()),
            _ => {
                let mut page = self.opening(true, explainer.edits_sentence());
                page.warnings(explainer.warnings());
                self.add_ranking(&mut page);
                Ok(Output::of_page(page, format))
            }
        }
    }

    fn why(self, name: &str, versus: Option<&str>, is_full: bool, format: Format) -> Result<Output<'a>> {
        let explainer @ Explainer { suite, answer, .. } = self.explainer;
        let mut page = self.opening(true, explainer.edits_sentence());
        if let Some(id) = explainer.new_test_named(name) {
            let explanation = format!("{id} is selected because it is new. New tests run before all others.");
            if format == Format::Json {
                return Ok(Output::Json(json_why::why_new(explainer, id, &explanation)));
            }
            page.text(explanation);
            return Ok(Output::of_page(page, format));
        }
        let versus = versus.map(|name| find_ranked(explainer, name)).transpose()?.or(self.start.place.versus);
        let why = Why::new(suite, answer, find_ranked(explainer, name)?, versus);
        let study = move |why: Why| {
            let why = why.with_what_ifs(suite, answer, &|| true).expect(WANTED);
            (why, Comparison::of_orders(suite, answer, &|| true).expect(WANTED))
        };
        if format == Format::Json {
            let (why, comparison) = study(why);
            return Ok(self.json_with_moves(json_why::why(explainer, &why, &comparison), Some(why.test)));
        }
        page.heading("Why");
        let movement = self.with_movers(Some(why.test), |movers| movers.sentence_on_one());
        page.append(abridged(explainer.verdict_page(&why, movement), is_full));
        // These take a ranking for each strategy and each what-if.
        let details = move || {
            let (why, comparison) = study(why);
            abridged(explainer.details_page(&why, Some(&comparison)), is_full)
        };
        if format == Format::Text {
            return Ok(Output::TwoPages(page, Box::new(details)));
        }
        page.append(details());
        Ok(Output::of_page(page, format))
    }

    fn compare(self, format: Format) -> Result<Output<'static>> {
        let explainer @ Explainer { suite, answer, .. } = self.explainer;
        let comparison = Comparison::new(suite, answer, &|| true).expect(WANTED);
        let about_faults = self.start.origin.about_faults(suite);
        match format {
            Format::Json => Ok(Output::Json(json_compare::compare(explainer, &comparison, about_faults))),
            Format::Csv => Output::written_by(|out| csv::compare(out, explainer, &comparison)),
            Format::Svg => {
                Output::of_figure(figure::comparison(explainer, &comparison), &explainer.why_no_apfd())
            }
            _ => {
                let mut page = self.opening(true, explainer.edits_sentence());
                page.append(explainer.comparison_page(&comparison, about_faults));
                Ok(Output::of_page(page, format))
            }
        }
    }

    fn score(self, format: Format) -> Result<Output<'static>> {
        let (explainer, own) = (self.explainer, OwnOrder::new(self.explainer.suite, self.explainer.answer));
        match format {
            Format::Json => Ok(Output::Json(json_compare::score(explainer, &own))),
            Format::Svg => Output::of_figure(figure::own_curve(explainer, &own), &explainer.why_no_apfd()),
            _ => {
                let mut page = self.opening(false, explainer.edits_sentence());
                page.append(explainer.own_order_page(&own));
                Ok(Output::of_page(page, format))
            }
        }
    }

    fn health(self, is_full: bool, format: Format) -> Result<Output<'static>> {
        let suite = self.explainer.suite;
        match format {
            Format::Json => Ok(Output::Json(json_health::health(suite))),
            Format::Lcov => {
                let lines = LineCoverage::new(suite);
                ensure!(
                    lines.counts()[0] > 0,
                    "this data gives no files and lines.\n  Record the tests with `whytest run`."
                );
                Output::written_by(|out| lines.write_lcov(suite, out))
            }
            _ => {
                let mut page = self.opening(false, self.explainer.earlier_results_sentence());
                page.append(abridged(self.explainer.health_page(), is_full));
                Ok(Output::of_page(page, format))
            }
        }
    }

    fn matrix(self, kind: Option<ColumnKind>, format: Format) -> Result<Output<'static>> {
        let explainer = self.explainer;
        let columns = MatrixColumns::new(explainer, kind.unwrap_or_else(|| ColumnKind::best_for(explainer)));
        let why_none = format!(
            "No test is selected, or there are no {} in scope. Try other --columns.",
            columns.kind.key()
        );
        match format {
            Format::Json => Ok(Output::Json(matrix::json(explainer, &columns))),
            Format::Svg => Output::of_figure(figure::matrix(explainer, &columns), &why_none),
            _ => {
                let mut page = self.opening(true, explainer.edits_sentence());
                page.append(matrix::page(explainer, &columns));
                Ok(Output::of_page(page, format))
            }
        }
    }

    fn grammar(self, format: Format) -> Result<Output<'static>> {
        let explainer = self.explainer;
        match format {
            Format::Json => Ok(Output::Json(json::grammar(explainer))),
            Format::Dot => Output::written_by(|out| dot::write(out, explainer)),
            Format::Svg => Output::of_figure(
                figure::dag(explainer),
                "No test has a trace, or no rule is small enough. Try --format dot.",
            ),
            _ => {
                let mut page = self.opening(true, explainer.earlier_results_sentence());
                page.append(explainer.grammar_page());
                Ok(Output::of_page(page, format))
            }
        }
    }
}

fn abridged(page: Page, is_full: bool) -> Page {
    if is_full { page } else { page.abridged(FEW_ROWS, "--full prints all") }
}

/// A name comes before a position, since a test may be named by a number.
fn find_ranked(explainer: Explainer<'_>, name: &str) -> Result<TestId> {
    let steps = explainer.answer.steps();
    match (explainer.suite.find_test(name), name.parse::<usize>()) {
        (Err(_), Ok(position)) => {
            (position.checked_sub(1).and_then(|index| steps.get(index)).map(|step| step.test())).with_context(
                || {
                    format!(
                        "no test is named {name} or has that position: the ranking has {}",
                        counted(steps.len(), "test")
                    )
                },
            )
        }
        (found, _) => Ok(found?),
    }
}
