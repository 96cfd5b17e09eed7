//! What each command writes, in each of its formats.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};

use super::args::Command;
use super::output::{Format, write_page};
use super::{own_order, print_diagnostic};
use crate::analysis::answer::ask;
use crate::analysis::compare::Comparison;
use crate::analysis::impact::Estimate;
use crate::analysis::own_order::OwnOrder;
use crate::analysis::why::Why;
use crate::page::{Block, Page, Phrase};
use crate::report::explain::Explainer;
use crate::report::lines::LineCoverage;
use crate::report::{csv, dot, json, json_compare, json_health, json_why};
use crate::store;
use crate::tui::{Start, tour_page};
use crate::util::ids::TestId;
use crate::util::json::write_report;
use crate::util::text::counted;

/// Rows of a table in `why` and `health`, unless all are asked for. The table of `--versus` has no more.
const FEW_ROWS: usize = 8;
const WANTED: &str = "a study that is always wanted ends";

pub(super) fn present(out: &mut dyn Write, command: Option<Command>, start: &Start) -> Result<()> {
    let Start { suite, origin, question, charset, .. } = start;
    if let Some(Command::Export { .. }) = command {
        return Ok(store::write(suite, out)?);
    }
    let answer = ask(suite, question);
    own_order::ensure_selected(suite, &answer)?;
    let shard = if let Some(Command::Select { shard, .. }) = command { shard } else { None };
    let explainer = Explainer::new(suite, &answer).for_shard(shard.unwrap_or_default());
    let compare = || Comparison::new(suite, &answer, &|| true).expect(WANTED);
    let mut page = Page::default();
    page.heading(suite.name.as_str());
    if !matches!(command, Some(Command::Score { .. } | Command::Health { .. })) {
        page.text(explainer.summary(usize::MAX));
    }
    page.text(explainer.what_if_words().map(|words| crate::page::phrase_of!["What if: ", words, "."]));
    if matches!(
        command,
        Some(Command::Rank { .. } | Command::Why { .. } | Command::Compare { .. } | Command::Score { .. })
    ) {
        page.text(explainer.edits_sentence());
    } else if !matches!(command, Some(Command::Select { .. })) {
        page.text(explainer.earlier_results_sentence());
    }
    let format = match command {
        Some(Command::Impact { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::impact(explainer))?);
        }
        Some(Command::Select { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::select(explainer))?);
        }
        Some(Command::Rank { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::rank(explainer))?);
        }
        Some(Command::Rank { format: Format::Csv, .. }) => {
            return Ok(csv::rank(warned(out, explainer), explainer)?);
        }
        Some(Command::Select { format: Format::Ids, .. } | Command::Rank { format: Format::Ids, .. }) => {
            return Ok(ids(warned(out, explainer), explainer)?);
        }
        Some(Command::Grammar { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::grammar(explainer))?);
        }
        Some(Command::Grammar { format: Format::Dot, .. }) => return Ok(dot::write(out, explainer)?),
        Some(Command::Compare { format: Format::Csv, .. }) => {
            return Ok(csv::compare(out, explainer, &compare())?);
        }
        Some(Command::Compare { format: Format::Json, .. }) => {
            return Ok(write_report(
                out,
                &json_compare::compare(explainer, &compare(), origin.about_faults(suite)),
            )?);
        }
        Some(Command::Compare { format, .. }) => {
            page.append(explainer.comparison_page(&compare(), origin.about_faults(suite)));
            format
        }
        Some(Command::Score { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json_compare::score(explainer, &OwnOrder::new(suite, &answer)))?);
        }
        Some(Command::Score { format, .. }) => {
            page.append(explainer.own_order_page(&OwnOrder::new(suite, &answer)));
            format
        }
        Some(Command::Health { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json_health::health(suite))?);
        }
        Some(Command::Health { format: Format::Lcov, .. }) => {
            let lines = LineCoverage::new(suite);
            ensure!(
                lines.counts()[0] > 0,
                "this data gives no files and lines.\n  Record the tests with `whytest run`."
            );
            return Ok(lines.write_lcov(suite, out)?);
        }
        Some(Command::Health { full, format, .. }) => {
            page.append(abridged(explainer.health_page(), full));
            format
        }
        Some(Command::Why { test, format, .. }) if let Some(id) = explainer.new_test_named(&test) => {
            let explanation = format!("{id} is selected because it is new. New tests run before all others.");
            if format == Format::Json {
                return Ok(write_report(out, &json_why::why_new(explainer, id, &explanation))?);
            }
            page.text(explanation);
            format
        }
        Some(Command::Why { test, versus, full, format, .. }) => {
            let versus = versus.map(|name| find_ranked(explainer, &name)).transpose()?.or(start.place.versus);
            let why = Why::new(suite, &answer, find_ranked(explainer, &test)?, versus);
            let why = why.with_what_ifs(suite, &answer, &|| true).expect(WANTED);
            if format == Format::Json {
                return Ok(write_report(out, &json_why::why(explainer, &why, &compare()))?);
            }
            page.heading("Why");
            page.append(abridged(explainer.why_page(&why, Some(&compare())), full));
            format
        }
        Some(Command::Grammar { format, .. }) => {
            page.append(explainer.grammar_page());
            format
        }
        Some(Command::Impact { format, .. }) => {
            impact(&mut page, explainer);
            format
        }
        Some(Command::Select { format, .. }) => {
            page.text(Phrase::join(
                [
                    explainer.edits_sentence().into(),
                    explainer.selection_sentence(),
                    explainer.shard_sentence().into(),
                ],
                " ",
            ));
            page.text(explainer.widest_edit_sentence());
            page.warnings(explainer.warnings());
            page.append(explainer.edits_page());
            page.append(explainer.selection_page());
            format
        }
        Some(Command::Rank { format, .. }) => {
            page.warnings(explainer.warnings());
            page.append(explainer.ranking_page());
            format
        }
        Some(Command::Tour) => {
            page = tour_page();
            Format::Text
        }
        _ => {
            page.heading("Impact");
            page.append(explainer.impact_page());
            page.heading("Grammar");
            page.text(explainer.grammar_sentence());
            page.append(explainer.ranking_page());
            Format::Text
        }
    };
    Ok(if format == Format::Markdown {
        out.write_all(page.markdown().as_bytes())
    } else {
        write_page(out, &page, *charset)
    }?)
}

fn abridged(page: Page, is_full: bool) -> Page {
    if is_full { page } else { page.abridged(FEW_ROWS, "--full prints all") }
}

/// Prints the warnings to standard error, for formats that have no place for them.
fn warned<'a>(out: &'a mut dyn Write, explainer: Explainer<'_>) -> &'a mut dyn Write {
    if let Some(note) = explainer.earlier_results_sentence() {
        print_diagnostic("note", &note);
    }
    for warning in explainer.warnings() {
        print_diagnostic("warning", &warning.plain());
    }
    out
}

fn ids(out: &mut dyn Write, explainer: Explainer<'_>) -> io::Result<()> {
    out.write_all(explainer.runner_lines().as_bytes())
}

fn impact(page: &mut Page, explainer: Explainer<'_>) {
    page.append(explainer.impact_page());
    if explainer.edits().is_some_and(|edits| !edits.list.is_empty()) {
        page.heading("Edits");
        page.append(explainer.edits_page());
    }
    if !explainer.answer.impact().is_empty() {
        page.heading("Simpler analyses of the same change");
        page.blocks.push(Block::Table(
            explainer.estimates_table(&Estimate::all(explainer.suite, &explainer.answer.impact)),
        ));
    }
    if explainer.has_change() && !explainer.answer.selected().is_empty() {
        page.heading("Tests to run");
        page.append(explainer.selection_page());
    }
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
