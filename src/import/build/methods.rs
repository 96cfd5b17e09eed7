//! The methods of the suite, in the order of their files and lines.

use std::collections::BTreeMap;

use crate::import::facts::{Facts, MethodRef};
use crate::import::input::natural_order;
use crate::import::join::{Joins, Match};
use crate::import::names::{is_named_like_a_test, is_test_file};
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
struct Unsure {
    name: String,
    candidates: Vec<MethodId>,
    /// The method that stands for it where nothing tells which is meant.
    apart: Option<MethodId>,
    is_called: bool,
}

pub(super) struct Methods {
    pub list: Vec<Method>,
    pub spans: Vec<Span>,
    /// Some stand for whole files.
    pub has_files: bool,
    of_spelling: Vec<Option<MethodId>>,
    unsure: BTreeMap<MethodRef, Unsure>,
}

impl Methods {
    pub fn new(facts: &Facts, joins: &Joins) -> Self {
        let joined = &joins.methods;
        let mut entries: Vec<_> = (joined.ids.iter().enumerate())
            .map(|(entry, id)| (entry, Method { id: id.clone(), ..Method::default() }, Span::default()))
            .collect();
        for (spelling, said) in facts.methods.iter().enumerate() {
            let Some((_, method, span)) = joined.entry(spelling).map(|entry| &mut entries[entry]) else {
                continue;
            };
            // A report with no lines may only have guessed the file.
            if span.file.is_none() || (span.start.is_none() && said.start.is_some()) {
                span.file = said.file.and_then(|file| joins.files.entry(file)).or(span.file);
            }
            span.start = span.start.into_iter().chain(said.start).min();
            span.end = span.end.max(said.end);
            method.past_faults = said.past_faults.unwrap_or(method.past_faults);
            method.fan_in = said.fan_in.or(method.fan_in);
            method.is_test_code |=
                said.name.contains("::tests::") || (said.file.is_none() && is_named_like_a_test(&said.name));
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
        let unsure = joined.links.iter().enumerate().filter_map(|(spelling, link)| {
            let Match::Unsure(candidates) = link else { return None };
            let candidates = candidates.iter().map(|&entry| places[entry]).collect();
            Some((
                spelling,
                Unsure { name: joined.names[spelling].clone(), candidates, apart: None, is_called: false },
            ))
        });
        let (list, spans) = entries.into_iter().map(|(_, method, span)| (method, span)).unzip();
        let of_spelling =
            (0..facts.methods.len()).map(|spelling| Some(places[joined.entry(spelling)?])).collect();
        Self { list, spans, has_files: false, of_spelling, unsure: unsure.collect() }
    }

    pub fn sure(&self, spelling: MethodRef) -> Option<MethodId> {
        self.of_spelling[spelling]
    }

    /// The method that a test calls, given those that it is known to run. Where that does not tell which of
    /// several is meant, the name becomes a method of its own, and the test is taken to run them all.
    pub fn called(
        &mut self,
        spelling: MethodRef,
        runs: &[MethodId],
        may_run: &mut Vec<MethodId>,
    ) -> Option<MethodId> {
        let Some(unsure) = self.unsure.get_mut(&spelling) else { return self.sure(spelling) };
        unsure.is_called = true;
        let known: Vec<_> =
            unsure.candidates.iter().copied().filter(|method| runs.binary_search(method).is_ok()).collect();
        match known[..] {
            [method] => return Some(method),
            [] => may_run.extend(&unsure.candidates),
            _ => {}
        }
        Some(*unsure.apart.get_or_insert_with(|| {
            self.list.push(Method {
                id: format!("{} (one of {})", unsure.name, unsure.candidates.len()),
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

    pub fn stretch(&mut self, method: MethodId, line: u32) {
        let lines = &mut self.list[method].lines;
        *lines = Some(lines.map_or((line, line), |(first, last)| (first.min(line), last.max(line))));
    }

    pub fn unsure(&self) -> Vec<(MethodRef, Vec<MethodId>, bool)> {
        let is_settled = |unsure: &Unsure| unsure.is_called && unsure.apart.is_none();
        self.unsure
            .iter()
            .map(|(&spelling, unsure)| (spelling, unsure.candidates.clone(), is_settled(unsure)))
            .collect()
    }
}
