//! The page that sums up a run of `whytest seed`.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::faults::change_words;
use crate::model::suite::Suite;
use crate::page::{Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::runner::seed::{SeedOptions, SeedSummary};
use crate::util::text::{agree, counted, duration, thousands};

const MOST_SURVIVORS: usize = 10;

/// `suite` must already contain the new faults.
pub(crate) fn seeding_page(
    suite: &Suite,
    options: &SeedOptions,
    summary: &SeedSummary,
    time: Duration,
) -> Page {
    let (mut page, known, tried) = (Page::default(), summary.known, summary.tried);
    let chosen: FxHashSet<_> = summary.chosen.iter().collect();
    let is_kept = !options.is_fresh || tried > 0;
    let faults: Vec<_> = suite.faults.iter().filter(|fault| is_kept && chosen.contains(&fault.id)).collect();
    let before = (known > 0).then(|| format!(", after {} from before", thousands(known)));
    page.text(match tried {
        _ if summary.was_interrupted => {
            let how = if options.is_fresh && tried > 0 { ", without --fresh," } else { "" };
            let kept = format!("{} of {}", thousands(known + tried), counted(chosen.len(), "fault"));
            phrase_of![
                "Interrupted, with ",
                kept,
                format!(" stored. The same command{how} goes on from there.")
            ]
        }
        0 => phrase_of![
            counted(known, "fault"),
            agree(known, " is", " are"),
            " there already. For more, raise --count or change --seed."
        ],
        _ => phrase_of![format!("Tried {} in {}", counted(tried, "fault"), duration(time)), before, "."],
    });
    if chosen.len() < options.count {
        page.text(format!("These methods allow no more than {}.", thousands(chosen.len())));
    }
    if let [first, rest @ ..] = &summary.failing_without_fault[..] {
        let more = (!rest.is_empty()).then(|| format!(" and {}", counted(rest.len(), "more test")));
        page.warnings([phrase_of![
            first.as_str(),
            more,
            " failed on a copy with no fault, and so detected nothing. Such a test may need .git, a file outside the project, another test, or --jobs 1."
        ]]);
    }
    if summary.untried > 0 {
        let faults = counted(summary.untried, "fault");
        page.warnings([format!("Left out {faults}, as no test that runs the method passes.").into()]);
    }
    if faults.is_empty() {
        return page;
    }
    let survivors: Vec<_> = faults.iter().filter(|fault| fault.detected_by.is_empty()).collect();
    let hanging = faults.iter().filter(|fault| fault.hangs > 0).count();
    let others = suite.faults.len() - faults.len();
    page.text(phrase_of![
        "Tests detect ",
        format!("{} of {}", thousands(faults.len() - survivors.len()), thousands(faults.len()))
            .tone(Tone::Good)
            .bold(),
        (hanging > 0).then(|| format!(", {} with a time-out", thousands(hanging))),
        ".",
        (others > 0).then(|| format!(" The recording has {}.", counted(others, "other fault")))
    ]);
    if !survivors.is_empty() {
        page.heading(counted(survivors.len(), "survivor"));
    }
    let rows = survivors.iter().filter_map(|fault| {
        let (method, mutation) = (fault.method?, fault.mutation.as_ref()?);
        let place = format!("{}:{}", suite.methods[method].file.as_ref()?, mutation.line);
        Some([[Phrase::from(place), suite.method_name(method).into()], change_words(mutation)].concat())
    });
    page.table(["place", "method", "was", "becomes"].map(Column::name), rows);
    page.text("To see each as a diff: whytest --view faults");
    page.abridged(MOST_SURVIVORS, "the explorer has them all")
}
