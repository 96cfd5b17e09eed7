//! Builds the suite's methods, in the order of their files and lines.

use std::collections::BTreeMap;

use crate::import::input::natural_order;
use crate::import::join::{Joins, Match};
use crate::import::names::{is_named_like_a_test, is_test_file};
use crate::import::reports::{MethodRef, Reports};
use crate::model::suite::Method;
use crate::util::ids::{Id, MethodId};

/// Where a report says that a method lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// A joined file.
    pub file: Option<usize>,
    pub start: Option<u32>,
    pub end: Option<u32>,
}

/// A name that fits several methods.
struct Ambiguous {
    name: String,
    candidates: Vec<MethodId>,
    /// A method made for the name itself, used when coverage does not show which candidate is meant.
    apart: Option<MethodId>,
    is_called: bool,
}

pub(super) struct Methods {
    pub list: Vec<Method>,
    pub spans: Vec<Span>,
    /// Whether some entries are whole files, for which no report names methods.
    pub has_files: bool,
    of_name_index: Vec<Option<MethodId>>,
    ambiguous: BTreeMap<MethodRef, Ambiguous>,
}

impl Methods {
    pub fn new(reports: &Reports, joins: &Joins) -> Self {
        let joined = &joins.methods;
        let mut entries: Vec<_> = (joined.ids.iter().enumerate())
            .map(|(entry, id)| (entry, Method { id: id.clone(), ..Method::default() }, Span::default()))
            .collect();
        for (name_index, reported) in reports.methods.iter().enumerate() {
            let Some((_, method, span)) = joined.entry(name_index).map(|entry| &mut entries[entry]) else {
                continue;
            };
            // A report with no lines may only have guessed the file.
            if span.file.is_none() || (span.start.is_none() && reported.start.is_some()) {
                span.file = reported.file.and_then(|file| joins.files.entry(file)).or(span.file);
            }
            span.start = span.start.into_iter().chain(reported.start).min();
            span.end = span.end.max(reported.end);
            method.past_faults = reported.past_faults.unwrap_or(method.past_faults);
            method.fan_in = reported.fan_in.or(method.fan_in);
            method.is_test_code |= reported.name.contains("::tests::")
                || (reported.file.is_none() && is_named_like_a_test(&reported.name));
        }
        for (_, method, span) in &mut entries {
            method.file = span.file.map(|file| joins.paths[file].clone());
            method.lines =
                span.start.map(|start| (start.max(1), span.end.unwrap_or(start).max(start).max(1)));
            method.is_test_code |= method.file.as_deref().is_some_and(is_test_file);
        }
        entries.sort_by(|(_, a, _), (_, b, _)| {
            let place = |method: &Method| {
                (method.file.is_none(), method.file.clone(), method.lines.map(|lines| lines.0))
            };
            place(a).cmp(&place(b)).then_with(|| natural_order(&a.id, &b.id))
        });
        let mut places = vec![MethodId(0); entries.len()];
        for (place, entry) in entries.iter().enumerate() {
            places[entry.0] = MethodId::new(place);
        }
        let ambiguous = joined.matches.iter().enumerate().filter_map(|(name_index, name_match)| {
            let Match::Ambiguous(candidates) = name_match else { return None };
            let candidates = candidates.iter().map(|&entry| places[entry]).collect();
            Some((
                name_index,
                Ambiguous {
                    name: joined.names[name_index].clone(),
                    candidates,
                    apart: None,
                    is_called: false,
                },
            ))
        });
        let (list, spans) = entries.into_iter().map(|(_, method, span)| (method, span)).unzip();
        let of_name_index =
            (0..reports.methods.len()).map(|name_index| Some(places[joined.entry(name_index)?])).collect();
        Self { list, spans, has_files: false, of_name_index, ambiguous: ambiguous.collect() }
    }

    pub fn unambiguous(&self, name_index: MethodRef) -> Option<MethodId> {
        self.of_name_index[name_index]
    }

    /// The method that a test calls, given those that it is known to run. Where that does not tell which of
    /// several is meant, the name becomes a method of its own, and the test is taken to run them all.
    pub fn called(
        &mut self,
        name_index: MethodRef,
        runs: &[MethodId],
        may_run: &mut Vec<MethodId>,
    ) -> Option<MethodId> {
        let Some(ambiguous) = self.ambiguous.get_mut(&name_index) else {
            return self.unambiguous(name_index);
        };
        ambiguous.is_called = true;
        let known: Vec<_> = ambiguous
            .candidates
            .iter()
            .copied()
            .filter(|method| runs.binary_search(method).is_ok())
            .collect();
        match known[..] {
            [method] => return Some(method),
            [] => may_run.extend(&ambiguous.candidates),
            _ => {}
        }
        Some(*ambiguous.apart.get_or_insert_with(|| {
            self.list.push(Method {
                id: format!("{} (one of {})", ambiguous.name, ambiguous.candidates.len()),
                ..Method::default()
            });
            MethodId::new(self.list.len() - 1)
        }))
    }

    pub fn add_file(&mut self, id: &str, path: &str) -> MethodId {
        self.has_files = true;
        self.list.push(Method {
            id: id.into(),
            file: Some(path.into()),
            is_test_code: is_test_file(path),
            ..Method::default()
        });
        MethodId::new(self.list.len() - 1)
    }

    pub fn include_line(&mut self, method: MethodId, line: u32) {
        let lines = &mut self.list[method].lines;
        *lines = Some(lines.map_or((line, line), |(first, last)| (first.min(line), last.max(line))));
    }

    pub fn ambiguous(&self) -> Vec<(MethodRef, Vec<MethodId>, bool)> {
        let is_settled = |ambiguous: &Ambiguous| ambiguous.is_called && ambiguous.apart.is_none();
        self.ambiguous
            .iter()
            .map(|(&name_index, ambiguous)| (name_index, ambiguous.candidates.clone(), is_settled(ambiguous)))
            .collect()
    }
}
