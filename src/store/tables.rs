//! A store's lists of methods, chains, tests, shared work and files, as MessagePack.
//!
//! An entry is an array of its type's fields, in their order. So a new field goes last, with `#[serde(default)]`, and
//! no field moves. The stores in `tests/data` fail to open otherwise.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::grammar::Grammar;
use crate::model::suite::{
    Dependencies, Fault, File, Method, Parts, PastFault, Provenance, Recording, Route, Suite, Unit,
};
use crate::util::ids::{Id, MethodId, SharedWorkId, TestId};
use crate::util::limits::{MAX_ENTRIES, MAX_ID_BYTES, MAX_SECONDS};
use crate::util::lists::Lists;
use crate::util::packed::{Packer, Unpacker, next_part, pack_value, unpack_value};
use crate::util::parallel::both;

/// The start of the year 10000, which a dataset cannot write.
const END_OF_DATES: Duration = Duration::from_secs(253_402_300_800);

/// What is small, and has fields that may be left out. It is JSON.
#[derive(Deserialize, Serialize)]
struct Head {
    name: String,
    unit: Unit,
    provenance: Option<Provenance>,
    histories: Vec<(MethodId, Vec<PastFault>)>,
}

type RouteRow = (Vec<u32>, Vec<TestId>, Vec<(SharedWorkId, u32)>);
/// The id, the source, the digest, the digest of a private source, and whether the file is unsettled.
type FileRow = (String, Option<String>, Option<String>, Option<String>, bool);

pub(super) fn write(suite: &Suite, out: &mut dyn Write) -> io::Result<()> {
    let Recording { provenance, shared_work, files, routes } = &suite.recording;
    let histories = suite.all_methods().map(|method| (method, suite.methods[method].history.clone()));
    let head = Head {
        name: suite.name.clone(),
        unit: suite.unit,
        provenance: provenance.clone(),
        histories: histories.filter(|(_, history)| !history.is_empty()).collect(),
    };
    let routes = Vec::from_iter(routes.iter().map(|(method, own)| {
        (method, Vec::from_iter(own.iter().map(|route| (&route.lines, &route.tests, &route.work))))
    }));
    let files = Vec::from_iter(files.iter().map(|file| {
        // The text of a private file is never stored.
        let source = file.source.as_deref().map(|text| if file.private.is_some() { "" } else { text });
        (&file.id, source, &file.digest, &file.private, file.is_unsettled)
    }));
    let (code, runs) = both(
        || pack_value(&(&suite.methods, &suite.chains, routes)),
        || pack_value(&(&suite.tests, &suite.faults, shared_work, files)),
    );
    Packer::part(&mut *out, |out| Ok(serde_json::to_writer(out, &head)?))?;
    out.write_all(&code?)?;
    out.write_all(&runs?)
}

fn unreadable() -> io::Error {
    io::Error::other("its lists cannot be read")
}

/// The three parts that `write` makes, still packed.
pub(super) struct Tables<'a>([&'a [u8]; 3]);

impl<'a> Tables<'a> {
    pub fn next(bytes: &mut &'a [u8]) -> io::Result<Self> {
        Ok(Self([next_part(bytes)?, next_part(bytes)?, next_part(bytes)?]))
    }

    /// The result has no coverage and no traces yet.
    pub fn unpack(&self) -> io::Result<Parts> {
        let [head, code, runs] = self.0;
        let head = Unpacker::new(head)?.into_bytes()?;
        let Head { name, unit, provenance, histories } =
            serde_json::from_slice(&head).map_err(|_| unreadable())?;
        let (code, runs) = both(|| unpack_value(code), || unpack_value(runs));
        let (mut methods, chains, routes): (Vec<Method>, _, Vec<(MethodId, Vec<RouteRow>)>) = code?;
        let (tests, faults, shared_work, files): (_, _, _, Vec<FileRow>) = runs?;
        for (method, history) in histories {
            methods.get_mut(method.index()).ok_or_else(unreadable)?.history = history;
        }
        let route = |(lines, tests, work)| Route { lines, tests, work };
        let routes = routes.into_iter().map(|(method, own)| (method, own.into_iter().map(route).collect()));
        let file =
            |(id, source, digest, private, is_unsettled)| File { id, source, digest, private, is_unsettled };
        let files = files.into_iter().map(file).collect();
        let recording = Recording { provenance, shared_work, files, routes: routes.collect() };
        let (covers, grammar) = (Lists::default(), Grammar::of_one_untraced_test());
        let parts = Parts { name, unit, methods, chains, tests, faults, covers, grammar, recording };
        if both(|| has_proper_ids(&parts), || is_sound(&parts)) == (true, true) {
            Ok(parts)
        } else {
            Err(io::Error::other("its lists do not agree"))
        }
    }
}

fn has_proper_ids(Parts { methods, chains, tests, faults, recording, .. }: &Parts) -> bool {
    fn are_proper<'a>(mut ids: impl ExactSizeIterator<Item = &'a String>) -> bool {
        let mut seen = FxHashSet::with_capacity_and_hasher(ids.len(), Default::default());
        ids.all(|id| (1..=MAX_ID_BYTES).contains(&id.len()) && seen.insert(id))
    }
    let work = Vec::from_iter(recording.shared_work.iter().map(|work| work.key.to_string()));
    are_proper(methods.iter().map(|method| &method.id))
        && are_proper(chains.iter().map(|chain| &chain.id))
        && are_proper(tests.iter().map(|test| &test.id))
        && are_proper(faults.iter().map(|fault| &fault.id))
        && are_proper(recording.files.iter().map(|file| &file.id))
        && are_proper(work.iter())
}

/// Whether every reference and every number is in range, as the reader of a dataset would have made sure.
fn is_sound(Parts { methods, chains, tests, faults, recording, .. }: &Parts) -> bool {
    fn are_within<I: Id, T>(ids: &[I], list: &[T]) -> bool {
        ids.iter().all(|id| id.index() < list.len())
    }
    let work = &recording.shared_work;
    let is_time = |time: Option<Duration>| time.is_none_or(|time| time.as_secs_f64() <= MAX_SECONDS);
    let is_date = |date: SystemTime| date < SystemTime::UNIX_EPOCH + END_OF_DATES;
    let is_linked = |dependencies: &Dependencies| are_within(&dependencies.relies_on, work);
    let is_route = |route: &Route| route.is_within(tests.len(), work.len());
    let is_fault = |fault: &Fault| {
        are_within(fault.method.as_slice(), methods)
            && are_within(&fault.detected_by, tests)
            && fault.mutation.as_ref().is_none_or(|mutation| mutation.line > 0)
    };
    [methods.len(), chains.len(), tests.len(), faults.len()].iter().all(|&count| count <= MAX_ENTRIES)
        && methods.iter().all(|method| method.lines.is_none_or(|(first, last)| first <= last))
        && chains.iter().all(|chain| are_within(chain.method.as_slice(), methods))
        && tests.iter().all(|test| {
            is_time(test.time)
                && test.ran_at.is_none_or(is_date)
                && is_linked(&test.dependencies)
                && are_within(&test.also_runs, methods)
        })
        && faults.iter().all(is_fault)
        && work.iter().all(|work| {
            is_time(work.time) && is_linked(&work.dependencies) && are_within(&work.runs, methods)
        })
        && recording
            .routes
            .iter()
            .all(|(method, own)| method.index() < methods.len() && own.iter().all(is_route))
}
