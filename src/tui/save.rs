//! Saves what is on screen, in the format that a file's name asks for.

use std::io::{self, Write};
use std::path::PathBuf;

use ratatui::buffer::Buffer;

use super::model::{Model, source_of};
use super::svg;
use super::task::Task;
use super::view::Content;
use crate::analysis::compare::Comparison;
use crate::analysis::own_order::OwnOrder;
use crate::analysis::why::Why;
use crate::page::{Charset, Fit, Page};
use crate::report::explain::Explainer;
use crate::report::lines::LineCoverage;
use crate::report::{csv, dot, json, json_compare, json_health, json_why};
use crate::util::ids::TestId;
use crate::util::json::write_report;
use crate::util::text::quoted;
use crate::workspace::origin::Origin;

const TEXT_WIDTH: usize = 100;

/// The endings of the formats that some content has.
pub(super) fn endings(content: &Content) -> Vec<&'static str> {
    let own: &[_] = match content {
        Content::Selection | Content::Ranking => &[".md", ".json", ".csv", ".ids"],
        Content::Comparison => &[".md", ".json", ".csv"],
        Content::Grammar => &[".md", ".json", ".dot"],
        Content::ImpactSet | Content::Why(..) | Content::OwnOrder => &[".md", ".json"],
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
    let ending = format!(".{}", path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let known = endings(&shown.content);
    if !known.contains(&ending.as_str()) {
        model.notify(format!("Nothing is saved. This view saves as {}", known.join(" ")));
        return Task::default();
    }
    let (suite, answer, origin) = (model.suite.clone(), model.answer.clone(), model.origin.clone());
    Task::start(&mut model.outbox.jobs, move |_| {
        let bytes = bytes(Explainer::new(&suite, &answer), &origin, shown, &ending);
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

fn bytes(explainer: Explainer<'_>, origin: &Origin, shown: Shown, ending: &str) -> io::Result<Vec<u8>> {
    let (mut out, about) = (Vec::new(), origin.about_faults(explainer.suite));
    match (ending, shown.content) {
        (".svg", _) => out = svg::picture(&shown.screen).into(),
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
        (_, Content::Picture) => out = svg::text(&shown.screen).into(),
        (".md", content) => out = page(explainer, origin, content).markdown().into(),
        (_, content) => {
            let page = page(explainer, origin, content);
            let layout = page.lay_out(TEXT_WIDTH, Fit::Stream, Charset::Blocks);
            layout
                .lines(0..layout.len())
                .iter()
                .try_for_each(|line| writeln!(out, "{}", line.plain().trim_end()))?;
        }
    }
    Ok(out)
}

fn page(explainer: Explainer<'_>, origin: &Origin, content: Content) -> Page {
    let mut page = Page::default();
    page.text(explainer.summary(usize::MAX));
    match content {
        Content::Selection => page.append(explainer.selection_page()),
        Content::ImpactSet => page.append(explainer.impact_page()),
        Content::Grammar => page.append(explainer.grammar_page()),
        Content::Ranking => page.append(explainer.ranking_page()),
        Content::Comparison => page
            .append(explainer.comparison_page(&comparison(explainer), origin.about_faults(explainer.suite))),
        Content::Why(test, versus) => {
            page.append(explainer.why_page(&why(explainer, test, versus), Some(&comparison(explainer))))
        }
        Content::Card(subject) => {
            page.append(explainer.card(subject, &|method| source_of(explainer, origin, method)))
        }
        Content::Faults => explainer.faults_section(&mut page, "The suite has", |_| true),
        Content::Edits => (0..explainer.edits().map_or(0, |edits| edits.list.len()))
            .for_each(|place| explainer.add_edit(&mut page, place)),
        Content::Health => return explainer.health_page(),
        Content::OwnOrder => return explainer.own_order_page(&own_order(explainer)),
        Content::Page(own) => return own,
        Content::Picture => {}
    }
    page
}
