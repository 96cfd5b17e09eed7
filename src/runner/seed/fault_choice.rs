//! Chooses the faults to plant.

use std::path::Path;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::model::names::method_id;
use crate::model::suite::{Fault, File, Suite};
use crate::util::ids::MethodId;
use crate::workspace::files;

/// Every fault that could be planted in the methods, in an order that the seed decides. Each method has one
/// before any has two, so a large method gets no more than its share, and a larger count only adds to a smaller.
pub(super) fn candidates(suite: &Suite, root: &Path, methods: &[MethodId], seed: u64) -> Vec<Fault> {
    let wanted: FxHashMap<_, _> = methods.iter().map(|&method| (suite.method_id(method), method)).collect();
    let shuffle_key = |fault: &Fault| xxh3_64_with_seed(fault.id.as_bytes(), seed);
    let language = crate::language::of(&suite.recording);
    // A fault would quote a private file. One in another encoding could not be written back as it was.
    let can_be_mutated =
        |file: &&File| file.private.is_none() && std::fs::read_to_string(files::at(root, &file.id)).is_ok();
    let files =
        suite.recording.files.iter().filter(|file| language.is_source(&file.id)).filter(can_be_mutated);
    let mut found = Vec::new();
    for (path, source) in files.filter_map(|file| Some((&file.id, file.source.as_ref()?))) {
        for (name, mutations) in language.mutations(source) {
            let id = method_id(path, &name);
            let Some(&method) = wanted.get(id.as_str()) else { continue };
            let faults = mutations.into_iter().zip(1..).map(|(mutation, number)| Fault {
                id: format!("{id}~{number}"),
                method: Some(method),
                mutation: Some(mutation),
                ..Fault::default()
            });
            let mut faults: Vec<_> = faults.collect();
            faults.sort_by_key(shuffle_key);
            let method_key = xxh3_64_with_seed(id.as_bytes(), seed);
            found.extend(faults.into_iter().enumerate().map(|(round, fault)| ((round, method_key), fault)));
        }
    }
    found.sort_by_key(|&(key, _)| key);
    found.into_iter().map(|(_, fault)| fault).collect()
}
