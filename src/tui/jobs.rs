//! Work that runs off the drawing thread.

use std::path::Path;
use std::sync::Arc;

use super::state::{Finding, Job, Listing, Outcome, Player, Sought, Source, Study};
use crate::analysis::answer::{Answer, Wanted, ask_while};
use crate::analysis::compare::Comparison;
use crate::analysis::impact::Estimate;
use crate::analysis::question::Question;
use crate::analysis::why::Why;
use crate::model::edit::Edits;
use crate::model::suite::Suite;
use crate::page::{Column, Page, Subject};
use crate::report::explain::Explainer;
use crate::runner::project::Project;
use crate::util::fuzzy;
use crate::workspace::origin::Origin;

impl Study {
    fn run(self, suite: &Suite, answer: &Answer, is_wanted: Wanted<'_>) -> Option<Finding> {
        let explainer = Explainer::new(suite, answer);
        Some(match self {
            Self::Seek(from, step) => {
                Finding::Player(Arc::new(Player::at(&answer.ranking, from.playback.clone(), step)))
            }
            Self::Explain((test, versus), known, comparison) => {
                let why = known.or_else(|| Why::new(suite, answer, test, versus, is_wanted).map(Arc::new))?;
                let page = explainer.why_page(&why, comparison.as_deref());
                Finding::Why(why, page)
            }
            Self::Compare => Finding::Comparison(Arc::new(Comparison::new(suite, answer, is_wanted)?)),
            Self::Estimate => {
                Finding::Estimates(explainer.estimates_table(&Estimate::all(suite, &answer.impact)))
            }
            Self::Card(subject, origin) => Finding::Card(subject, card(explainer, subject, &origin)),
        })
    }
}

fn card(explainer: Explainer<'_>, subject: Subject, origin: &Origin) -> Page {
    let (mut page, (method, chain)) = (explainer.card(subject), explainer.method_and_chain(Some(subject)));
    let source = method.map(|method| Source::load(explainer.suite, origin, method));
    if let Some(source) = source.filter(|source| !source.lines.is_empty()) {
        page.heading("Source");
        page.table(
            [Column::text("")],
            (0..source.lines.len()).map(|index| vec![source.line(explainer.suite, index, chain)]),
        );
    }
    page
}

impl Job {
    /// `None` if `is_wanted` turns false on the way, or nothing comes of it.
    pub fn run(self, suite: &Suite, is_wanted: Wanted<'_>) -> Option<Outcome> {
        Some(match self {
            Self::Ask(question, step, columns) => {
                let ask = |question: &Question| ask_while(suite, question, is_wanted).map(Arc::new);
                let answer = ask(&question)?;
                let listing = Box::new(Listing::new(suite, &answer, step, columns));
                Outcome::Answer(answer, question.without_what_ifs().as_ref().and_then(ask), listing)
            }
            Self::Study(answer, study) => {
                let finding = study.run(suite, &answer, is_wanted)?;
                Outcome::Studied(answer, finding)
            }
            Self::Discard(garbage) => {
                drop(garbage);
                return None;
            }
            Self::Load(origin, wants_edits) => {
                let loaded = origin.load().and_then(|dataset| {
                    dataset.suite.prepare();
                    let root = origin.root(&dataset.suite).filter(|_| wants_edits);
                    let edits = root.map(|root| scan(&dataset.suite, &root)).transpose()?;
                    Ok((Box::new(dataset), edits))
                });
                Outcome::Loaded(loaded.map_err(|error| format!("{error:#}")))
            }
            Self::Scan(root) => Outcome::Scanned(scan(suite, &root).map_err(|error| format!("{error:#}"))),
            Self::Search(sought, query) => {
                let matches = search(suite, sought, &query);
                Outcome::Matches(sought, query, matches)
            }
        })
    }
}

fn scan(suite: &Suite, root: &Path) -> anyhow::Result<Arc<Edits>> {
    Ok(Arc::new(Project::read(root, &suite.recording, &[])?.edits(suite, &[])))
}

/// Short names are tried first, since almost any few letters occur somewhere in a long path.
fn search(suite: &Suite, sought: Sought, query: &str) -> Vec<usize> {
    let (names, ids): (Vec<_>, Vec<_>) = match sought {
        Sought::Methods => {
            suite.all_methods().map(|method| (suite.method_name(method), suite.method_id(method))).unzip()
        }
        Sought::Tests => suite.all_tests().map(|test| (suite.test_name(test), suite.test_id(test))).unzip(),
    };
    let mut matches = Some(fuzzy::search(query, names.into_iter()))
        .filter(|matches| !matches.is_empty())
        .unwrap_or_else(|| fuzzy::search(query, ids.into_iter()));
    matches.sort_by_key(|&index| sought == Sought::Methods && suite.methods[index].is_test_code);
    matches
}
