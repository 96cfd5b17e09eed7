//! Finds the edited lines that no test reaches.

use crate::language::syntax::{Body, Syntax};
use crate::model::diff::Sign;
use crate::model::edit::{Edit, EditKind};
use crate::model::names::without_file;
use crate::model::suite::Suite;

/// `edits` are those of one file, and `old` is its earlier text.
pub(super) fn mark(suite: &Suite, syntax: &dyn Syntax, old: &str, edits: &mut [Edit]) {
    let mut bodies: Option<Vec<Body>> = None;
    for edit in edits.iter_mut().filter(|edit| edit.kind == EditKind::Body) {
        let Some((method, reach)) = edit.method.zip(edit.reach.as_ref()) else { continue };
        let Some(routes) = suite.recording.routes.get(&method) else { continue };
        if suite.recording.source(&edit.place) != Some(old) {
            return;
        }
        let name = without_file(suite.method_id(method));
        let body = bodies.get_or_insert_with(|| syntax.bodies(old)).iter().find(|body| body.name == name);
        let is_unreached = |line: u32| {
            let statement = body.and_then(|body| body.statement_at(line));
            statement.is_some_and(|(first, last)| {
                !routes.iter().any(|route| route.reaches(&(first..=last).collect()))
            })
        };
        let is_all_unreached = !routes.iter().any(|route| route.reaches(reach));
        for hunk in edit.diff.split(|line| line.sign == Sign::Kept) {
            let mut removed = hunk.iter().filter(|line| line.sign == Sign::Removed).peekable();
            if is_all_unreached || (removed.peek().is_some() && removed.all(|line| is_unreached(line.old))) {
                let added = hunk.iter().find(|line| line.sign == Sign::Added).map(|line| line.new);
                edit.unreached.extend(added.or(hunk.first().map(|line| line.new + 1)));
            }
        }
    }
}
