//! What `whytest check` has found.

use std::collections::BTreeMap;

use crate::page::{Column, Page, Phrase, Styled, Tone, phrase_of};
use crate::runner::alone::Finding;
use crate::util::text::{agree, counted, thousands};

pub(crate) fn check_page(findings: &[Finding]) -> Page {
    let mut leaks: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for finding in findings {
        for leak in &finding.leaks {
            leaks.entry(leak).or_default().push(&finding.id);
        }
    }
    let leaking = findings.iter().filter(|finding| !finding.leaks.is_empty()).count();
    let verdict = match leaking {
        0 => "All that one touches alone selects it.".tone(Tone::Good),
        count => format!("For {}, something that it touches alone would not select it.", thousands(count))
            .tone(Tone::Bad),
    };
    let mut page = Page::default();
    page.text(phrase_of![
        format!("Made {} of one test or class each. ", counted(findings.len(), "run")),
        verdict
    ]);
    if !leaks.is_empty() {
        let row = |(leak, ids): (&&str, &Vec<&str>)| {
            vec![thousands(ids.len()).into(), Phrase::from(*leak), ids[0].into()]
        };
        page.table(
            [Column::number("tests"), Column::name("alone, it"), Column::name("for instance")],
            leaks.iter().map(row),
        );
        page.text("To be safe, list those files in `triggers` or those tests in `always`, in whytest.toml.");
    }
    let dependent = Vec::from_iter(findings.iter().filter(|finding| finding.needs_others));
    if !dependent.is_empty() {
        let names = Phrase::list(dependent.iter().map(|finding| Phrase::from(finding.id.as_str())), 3);
        page.text(phrase_of![names, agree(dependent.len(), " passes", " pass"), " only among other tests."]);
    }
    page
}
