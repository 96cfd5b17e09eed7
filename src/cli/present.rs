//! What each command writes, in each of its formats.

use std::io::{self, Write};

use anyhow::{Context, Result};

use super::args::Command;
use super::output::{Format, write_page};
use super::tell;
use crate::answer::ask;
use crate::dataset;
use crate::explain::Teller;
use crate::ids::TestId;
use crate::impact::Estimate;
use crate::json::write_report;
use crate::page::{Block, Page, Phrase};
use crate::report::{csv, dot, json, studies};
use crate::study::{Comparison, Why};
use crate::text::counted;
use crate::tui::{Start, tour_page};

/// Rows of a table in `why`, unless all are asked for.
const FEW_ROWS: usize = 6;
const WANTED: &str = "a study that is always wanted ends";

pub(super) fn present(out: &mut dyn Write, command: Option<Command>, start: &Start) -> Result<()> {
    let Start { suite, origin, question, charset, .. } = start;
    if let Some(Command::Export { .. }) = command {
        return Ok(dataset::write(suite, out)?);
    }
    let answer = ask(suite, question);
    let shard = if let Some(Command::Select { shard, .. }) = command { shard } else { None };
    let teller = Teller::new(suite, &answer).for_shard(shard.unwrap_or_default());
    let compare = || Comparison::new(suite, &answer, &|| true).expect(WANTED);
    let mut page = Page::default();
    page.heading(suite.name.as_str());
    page.text(teller.summary(false));
    page.text(teller.what_if_words().map(|words| crate::page::say!["What if: ", words, "."]));
    if matches!(command, Some(Command::Rank { .. } | Command::Why { .. } | Command::Compare { .. })) {
        page.text(teller.edits_sentence());
    }
    let format = match command {
        Some(Command::Impact { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::impact(teller))?);
        }
        Some(Command::Select { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::select(teller))?);
        }
        Some(Command::Rank { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::rank(teller))?);
        }
        Some(Command::Rank { format: Format::Csv, .. }) => {
            return Ok(csv::rank(warned(out, teller), teller)?);
        }
        Some(Command::Select { format: Format::Ids, .. } | Command::Rank { format: Format::Ids, .. }) => {
            return Ok(ids(warned(out, teller), teller)?);
        }
        Some(Command::Grammar { format: Format::Json, .. }) => {
            return Ok(write_report(out, &json::grammar(teller))?);
        }
        Some(Command::Grammar { format: Format::Dot, .. }) => return Ok(dot::write(out, teller)?),
        Some(Command::Compare { format: Format::Csv, .. }) => {
            return Ok(csv::compare(out, teller, &compare())?);
        }
        Some(Command::Compare { format: Format::Json, .. }) => {
            return Ok(write_report(out, &studies::compare(teller, &compare(), origin.about_faults(suite)))?);
        }
        Some(Command::Compare { format, .. }) => {
            page.append(teller.comparison_page(&compare(), origin.about_faults(suite)));
            format
        }
        Some(Command::Why { test, format, .. }) if let Some(id) = teller.new_test_named(&test) => {
            let explanation = format!("{id} is selected because it is new. New tests run before all others.");
            if format == Format::Json {
                return Ok(write_report(out, &studies::why_new(teller, id, &explanation))?);
            }
            page.text(explanation);
            format
        }
        Some(Command::Why { test, versus, full, format, .. }) => {
            let versus = versus.map(|name| find_ranked(teller, &name)).transpose()?.or(start.place.versus);
            let why = Why::new(suite, &answer, find_ranked(teller, &test)?, versus, &|| true).expect(WANTED);
            if format == Format::Json {
                return Ok(write_report(out, &studies::why(teller, &why, &compare()))?);
            }
            page.heading("Why");
            page.append(
                teller
                    .why_page(&why, Some(&compare()))
                    .abridged(if full { usize::MAX - 1 } else { FEW_ROWS }, "--full prints all"),
            );
            format
        }
        Some(Command::Grammar { format, .. }) => {
            page.append(teller.grammar_page());
            format
        }
        Some(Command::Impact { format, .. }) => {
            impact(&mut page, teller);
            format
        }
        Some(Command::Select { format, .. }) => {
            page.text(Phrase::join(
                [teller.edits_sentence().into(), teller.selection_sentence(), teller.shard_sentence().into()],
                " ",
            ));
            page.warnings(teller.warnings());
            page.append(teller.edits_page());
            page.append(teller.selection_page());
            format
        }
        Some(Command::Rank { format, .. }) => {
            page.warnings(teller.warnings());
            page.append(teller.ranking_page());
            format
        }
        Some(Command::Tour) => {
            page = tour_page();
            Format::Text
        }
        _ => {
            page.heading("Impact");
            page.append(teller.impact_page());
            page.heading("Grammar");
            page.text(teller.grammar_sentence());
            page.append(teller.ranking_page());
            Format::Text
        }
    };
    Ok(if format == Format::Markdown {
        out.write_all(page.markdown().as_bytes())
    } else {
        write_page(out, &page, *charset)
    }?)
}

/// For formats that have no place for warnings.
fn warned<'a>(out: &'a mut dyn Write, teller: Teller<'_>) -> &'a mut dyn Write {
    teller.warnings().iter().for_each(|warning| tell("warning", &warning.plain()));
    out
}

fn ids(out: &mut dyn Write, teller: Teller<'_>) -> io::Result<()> {
    out.write_all(teller.runner_lines().as_bytes())
}

fn impact(page: &mut Page, teller: Teller<'_>) {
    page.append(teller.impact_page());
    if teller.edits().is_some_and(|edits| !edits.list.is_empty()) {
        page.heading("Edits");
        page.append(teller.edits_page());
    }
    if !teller.answer.impact().is_empty() {
        page.heading("Simpler analyses of the same change");
        page.blocks
            .push(Block::Table(teller.estimates_table(&Estimate::all(teller.suite, &teller.answer.impact))));
    }
    if teller.has_change() && !teller.answer.selected().is_empty() {
        page.heading("Tests to run");
        page.append(teller.selection_page());
    }
}

/// A name comes before a position, since a test may be named by a number.
fn find_ranked(teller: Teller<'_>, name: &str) -> Result<TestId> {
    let steps = teller.answer.steps();
    match (teller.suite.find_test(name), name.parse::<usize>()) {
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
