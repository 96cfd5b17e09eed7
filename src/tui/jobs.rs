//! Work that runs off the drawing thread.
//!
//! A *card* is the page of one method, test, chain, rule or fault. A *detail* is a part of the answer that is
//! slow to compute, and so is computed only while a view shows it.

use std::sync::Arc;

use super::state::{AnswerLists, Detail, DetailJob, Job, JobResult, MethodSource, Player, SearchIn};
use crate::analysis::answer::{Answer, KeepGoing, ask_while};
use crate::analysis::compare::Comparison;
use crate::analysis::impact::Estimate;
use crate::analysis::question::Question;
use crate::analysis::why::Why;
use crate::model::edit::Edits;
use crate::model::suite::Suite;
use crate::page::{CardSubject, Column, Page};
use crate::report::explain::Explainer;
use crate::runner::project::Project;
use crate::runner::recall;
use crate::util::fuzzy;
use crate::workspace::origin::Origin;

impl DetailJob {
    fn run(self, suite: &Suite, answer: &Answer, keep_going: KeepGoing<'_>) -> Option<Detail> {
        let explainer = Explainer::new(suite, answer);
        Some(match self {
            Self::Seek(from, step) => {
                Detail::Player(Arc::new(Player::at(&answer.ranking, from.playback.clone(), step)))
            }
            Self::Explain((test, versus), known, comparison) => {
                let why =
                    known.or_else(|| Why::new(suite, answer, test, versus, keep_going).map(Arc::new))?;
                let page = explainer.why_page(&why, comparison.as_deref());
                Detail::Why(why, page)
            }
            Self::Compare => Detail::Comparison(Arc::new(Comparison::new(suite, answer, keep_going)?)),
            Self::Estimate => {
                Detail::Estimates(explainer.estimates_table(&Estimate::all(suite, &answer.impact)))
            }
            Self::Card(subject, origin) => Detail::Card(subject, card(explainer, subject, &origin)),
        })
    }
}

fn card(explainer: Explainer<'_>, subject: CardSubject, origin: &Origin) -> Page {
    let (mut page, (method, chain)) = (explainer.card(subject), explainer.method_and_chain(Some(subject)));
    let source = method.map(|method| MethodSource::load(explainer.suite, origin, method));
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
    /// `None` if the job is cancelled or has no result.
    pub fn run(self, suite: &Suite, keep_going: KeepGoing<'_>) -> Option<JobResult> {
        Some(match self {
            Self::Ask(question, step, columns) => {
                let ask = |question: &Question| ask_while(suite, question, keep_going).map(Arc::new);
                let answer = ask(&question)?;
                let lists = Box::new(AnswerLists::new(suite, &answer, step, columns));
                JobResult::Answer(answer, question.without_what_ifs().as_ref().and_then(ask), lists)
            }
            Self::Detail(answer, job) => {
                let detail = job.run(suite, &answer, keep_going)?;
                JobResult::Detail(answer, detail)
            }
            Self::Discard(garbage) => {
                drop(garbage);
                return None;
            }
            Self::Load(origin, wants_edits) => {
                let loaded = origin.load().and_then(|mut dataset| {
                    let edits =
                        if wants_edits { start_from_best(&origin, &mut dataset.suite)? } else { None };
                    dataset.suite.prepare();
                    Ok((Box::new(dataset), edits))
                });
                JobResult::Loaded(loaded.map_err(|error| format!("{error:#}")))
            }
            Self::Scan(origin) => scan(suite, &origin)
                .unwrap_or_else(|error| JobResult::Scanned(Err(format!("{error:#}"))).into())?,
            Self::Search(search_in, query) => {
                let matches = search(suite, search_in, &query);
                JobResult::Matches(search_in, query, matches)
            }
        })
    }
}

/// The edits since the latest recording, or since the earlier one that then takes its place.
fn start_from_best(origin: &Origin, latest: &mut Suite) -> anyhow::Result<Option<Arc<Edits>>> {
    let (Origin::File(store), Some(root)) = (origin, origin.root(latest)) else { return Ok(None) };
    Ok(Some(Arc::new(recall::read_project(store, &root, latest)?.edits(latest, &[]))))
}

fn scan(shown: &Suite, origin: &Origin) -> anyhow::Result<Option<JobResult>> {
    let (Origin::File(store), Some(root)) = (origin, origin.root(shown)) else { return Ok(None) };
    let reloaded = if shown.recalled.is_some() { Some(origin.load()?.suite) } else { None };
    let latest = reloaded.as_ref().unwrap_or(shown);
    let project = Project::read(&root, Some(latest), &[])?;
    let (best, project) = match recall::better_start(store, latest, &project, &[]) {
        Some((earlier, project)) => (Some(earlier), project),
        None => (reloaded, project),
    };
    // An earlier run's recording never changes, so the one on the screen will do.
    let is_shown = |best: &Suite| best.recalled == shown.recalled;
    let Some(best) = best.filter(|best| !is_shown(best)) else {
        return Ok(Some(JobResult::Scanned(Ok(Arc::new(project.edits(shown, &[]))))));
    };
    let edits = Arc::new(project.edits(&best, &[]));
    best.prepare();
    Ok(Some(JobResult::Switched(Box::new(best), edits)))
}

/// Short names are tried first, since almost any few letters occur somewhere in a long path.
fn search(suite: &Suite, search_in: SearchIn, query: &str) -> Vec<usize> {
    let (names, ids): (Vec<_>, Vec<_>) = match search_in {
        SearchIn::Methods => {
            suite.all_methods().map(|method| (suite.method_name(method), suite.method_id(method))).unzip()
        }
        SearchIn::Tests => suite.all_tests().map(|test| (suite.test_name(test), suite.test_id(test))).unzip(),
    };
    let mut matches = fuzzy::search(query, names.into_iter());
    if matches.is_empty() {
        matches = fuzzy::search(query, ids.into_iter());
    }
    matches.sort_by_key(|&index| search_in == SearchIn::Methods && suite.methods[index].is_test_code);
    matches
}
