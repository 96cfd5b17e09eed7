//! Saves what is on screen, in the format that a file's name asks for.

use std::io::{self, Write};
use std::path::PathBuf;

use ratatui::buffer::Buffer;

use super::model::{Model, Sources};
use super::svg;
use super::task::Task;
use super::view::Content;
use crate::analysis::compare::Comparison;
use crate::analysis::own_order::OwnOrder;
use crate::analysis::why::Why;
use crate::page::{Charset, Fit, Page};
use crate::report::explain::Explainer;
use crate::report::lines::LineCoverage;
use crate::report::matrix_columns::MatrixColumns;
use crate::report::{csv, dot, figure, json, json_compare, json_health, json_why, matrix};
use crate::util::ids::TestId;
use crate::util::json::write_report;
use crate::util::text::quoted;

const TEXT_WIDTH: usize = 100;
/// A plain `.svg` is a picture of the screen.
const SLIDE: &str = ".slide.svg";

/// The endings of the formats that some content has.
pub(super) fn endings(content: &Content) -> Vec<&'static str> {
    let own: &[_] = match content {
        Content::Selection => &[".md", ".json", ".csv", ".ids"],
        Content::Ranking => &[SLIDE, ".md", ".json", ".csv", ".ids"],
        Content::Comparison => &[SLIDE, ".md", ".json", ".csv"],
        Content::Grammar => &[SLIDE, ".md", ".json", ".dot"],
        Content::OwnOrder | Content::Matrix(_) => &[SLIDE, ".md", ".json"],
        Content::ImpactSet | Content::Why(..) => &[".md", ".json"],
        Content::Health => &[".md", ".json", ".lcov"],
        Content::Edits | Content::Faults | Content::Card(_) | Content::Page(_) => &[".md"],
        Content::Picture => &[],
    };
    [&[".svg", ".txt"], own, &[".sh"]].concat()
}

/// What there is to save.
pub(super) struct Shown {
    pub content: Content,
    pub screen: Buffer,
    pub command_line: String,
}

/// The task gives a sentence on how it went.
pub(super) fn start(model: &mut Model, name: &str, shown: Shown) -> Task<String> {
    let in_home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let (path, name) = (in_home.unwrap_or_else(|| PathBuf::from(name)), quoted(name));
    let (known, lower_case) = (endings(&shown.content), path.to_string_lossy().to_lowercase());
    let Some(ending) =
        known.iter().copied().filter(|ending| lower_case.ends_with(ending)).max_by_key(|ending| ending.len())
    else {
        model.notify(format!("Nothing is saved. This view saves as {}", known.join(" ")));
        return Task::default();
    };
    let (suite, answer, sources) = (model.suite.clone(), model.answer.clone(), model.sources());
    Task::start(&mut model.outbox.jobs, move |_| {
        let bytes = bytes(Explainer::new(&suite, &answer), &sources, shown, ending);
        Some(match bytes.and_then(|bytes| std::fs::File::create_new(path)?.write_all(&bytes)) {
            Ok(()) => format!("Saved {name}."),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                format!("{name} exists and was left as it is. Choose another name.")
            }
            Err(error) => format!("{name} cannot be written: {error}"),
        })
    })
}

fn comparison(explainer: Explainer<'_>) -> Comparison {
    Comparison::new(explainer.suite, explainer.answer, &|| true).expect("nothing cancels it")
}

fn own_order(explainer: Explainer<'_>) -> OwnOrder {
    OwnOrder::new(explainer.suite, explainer.answer)
}

fn why(explainer: Explainer<'_>, test: TestId, versus: Option<TestId>) -> Why {
    let Explainer { suite, answer, .. } = explainer;
    Why::new(suite, answer, test, versus).with_what_ifs(suite, answer, &|| true).expect("nothing cancels it")
}

fn bytes(explainer: Explainer<'_>, sources: &Sources, shown: Shown, ending: &str) -> io::Result<Vec<u8>> {
    let (mut out, about) = (Vec::new(), sources.origin.about_faults(explainer.suite));
    match (ending, shown.content) {
        (".svg", _) => out = svg::picture(&shown.screen).into(),
        (SLIDE, content) => {
            out = slide(explainer, &content).ok_or(io::Error::other("there is nothing to draw"))?.into()
        }
        (".sh", _) => out = (shown.command_line + "\n").into(),
        (".ids", _) => out = explainer.runner_lines().into(),
        (".lcov", _) => LineCoverage::new(explainer.suite).write_lcov(explainer.suite, &mut out)?,
        (".dot", _) => dot::write(&mut out, explainer)?,
        (".csv", Content::Comparison) => csv::compare(&mut out, explainer, &comparison(explainer))?,
        (".csv", _) => csv::rank(&mut out, explainer)?,
        (".json", content) => {
            let value = match content {
                Content::Selection => json::select(explainer),
                Content::ImpactSet => json::impact(explainer),
                Content::Grammar => json::grammar(explainer),
                Content::Matrix(kind) => matrix::json(explainer, &MatrixColumns::new(explainer, kind)),
                Content::Health => json_health::health(explainer.suite),
                Content::OwnOrder => json_compare::score(explainer, &own_order(explainer)),
                Content::Comparison => json_compare::compare(explainer, &comparison(explainer), about),
                Content::Why(test, versus) => {
                    json_why::why(explainer, &why(explainer, test, versus), &comparison(explainer))
                }
                _ => json::rank(explainer),
            };
            write_report(&mut out, &value)?;
        }
        (".txt", Content::Picture | Content::Matrix(_)) => out = svg::text(&shown.screen).into(),
        (".md", content) => out = page(explainer, sources, content).markdown().into(),
        (_, content) => {
            let page = page(explainer, sources, content);
            let layout = page.lay_out(TEXT_WIDTH, Fit::Stream, Charset::Blocks);
            layout
                .lines(0..layout.len())
                .iter()
                .try_for_each(|line| writeln!(out, "{}", line.plain().trim_end()))?;
        }
    }
    Ok(out)
}

fn slide(explainer: Explainer<'_>, content: &Content) -> Option<String> {
    match *content {
        Content::Grammar => figure::dag(explainer),
        Content::Comparison => figure::comparison(explainer, &comparison(explainer)),
        Content::OwnOrder => figure::own_curve(explainer, &own_order(explainer)),
        Content::Matrix(kind) => figure::matrix(explainer, &MatrixColumns::new(explainer, kind)),
        _ => figure::ranking_curve(explainer),
    }
}

fn page(explainer: Explainer<'_>, sources: &Sources, content: Content) -> Page {
    let mut page = Page::default();
    page.text(explainer.summary(usize::MAX));
    match content {
        Content::Selection => page.append(explainer.selection_page()),
        Content::ImpactSet => page.append(explainer.impact_page()),
        Content::Grammar => page.append(explainer.grammar_page()),
        Content::Ranking => page.append(explainer.ranking_page()),
        Content::Comparison => page.append(
            explainer.comparison_page(&comparison(explainer), sources.origin.about_faults(explainer.suite)),
        ),
        Content::Why(test, versus) => {
            page.append(explainer.why_page(&why(explainer, test, versus), Some(&comparison(explainer)), None))
        }
        Content::Card(subject) => {
            page.append(explainer.card(subject, &|method| sources.of(explainer, method)))
        }
        Content::Matrix(kind) => page.append(matrix::page(explainer, &MatrixColumns::new(explainer, kind))),
        Content::Faults => explainer.faults_section(&mut page, "The suite has", |_| true),
        Content::Edits => {
            for place in 0..explainer.edits().map_or(0, |edits| edits.list.len()) {
                explainer.add_edit(&mut page, place);
            }
        }
        Content::Health => return explainer.health_page(),
        Content::OwnOrder => return explainer.own_order_page(&own_order(explainer)),
        Content::Page(own) => return own,
        Content::Picture => {}
    }
    page
}
