//! The help page.

use super::commands::GROUPS;
use crate::page::{Page, Styled, Tone, phrase_of};
use crate::report::explain::GLOSSARY;

pub(super) fn page() -> Page {
    let mut page = Page::default();
    page.text("Mark the methods that you changed, and every view answers: which tests must run, in what order, and why? A glossary is at the end: press G.");
    page.text(phrase_of![
        "●".tone(Tone::Changed),
        " changed, ",
        "◐".tone(Tone::CalledAfter),
        " impacted, ○ untouched, × run by no test. A click selects, a second click opens, and the wheel scrolls.",
    ]);
    for group in GROUPS {
        page.heading(group.title);
        let rows = group.commands.iter().map(|command| (command.keys.bold().padded(12), command.help.into()));
        page.terms(rows);
    }
    page.heading("Glossary");
    page.terms(GLOSSARY.iter().map(|&(term, meaning)| (term.bold(), meaning.into())));
    page
}
