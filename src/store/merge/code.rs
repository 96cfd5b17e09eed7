//! The methods and chains of a merged suite, and where those of each part lie among them.

use rustc_hash::FxHashMap;

use crate::model::diff::same_lines;
use crate::model::suite::{Chain, File, Method, Moves, Suite};
use crate::util::ids::{ChainId, Id, MethodId};

/// Stands for a method that is gone.
pub(super) const GONE: MethodId = MethodId(u32::MAX);

pub(super) struct Code {
    pub methods: Vec<Method>,
    pub chains: Vec<Chain>,
    /// For each suite, the new id of each of its methods and chains.
    pub method_maps: Vec<Vec<MethodId>>,
    pub chain_maps: Vec<Vec<Option<ChainId>>>,
    /// For each suite, the sources of which it has another text than the result.
    pub outdated: Vec<FxHashMap<String, Option<Moves>>>,
}

/// A recording numbers its chains anew each time, so its ids say nothing. In a dataset they count.
type ChainKey<'a> = (Option<&'a str>, Option<MethodId>, Option<u32>, Option<&'a str>, Option<u32>);

struct ChainEntry<'a> {
    key: ChainKey<'a>,
    /// The place of its suite, and its id there.
    origin: (usize, ChainId),
    /// Whether its suite has the result's text of its file.
    is_current: bool,
}

/// The sources of which a suite has another text than the result, each with both texts if they are known.
struct Outdated<'a>(FxHashMap<&'a str, Option<[Vec<&'a str>; 2]>>);

impl<'a> Outdated<'a> {
    fn new(suite: &'a Suite, files: &FxHashMap<&str, &'a File>) -> Self {
        let mut outdated = FxHashMap::default();
        for own in suite.recording.files.iter().filter(|file| file.source.is_some()) {
            let merged = files.get(own.id.as_str()).filter(|file| file.source.is_some());
            if !merged.is_some_and(|merged| own.has_same_text_as(merged)) {
                let texts = own.text().zip(merged.and_then(|file| file.text()));
                outdated.insert(
                    own.id.as_str(),
                    texts.map(|(old, new)| [old.lines().collect(), new.lines().collect()]),
                );
            }
        }
        Self(outdated)
    }

    fn holds(&self, method: &Method) -> bool {
        method.file.as_deref().is_some_and(|file| self.0.contains_key(file))
    }

    /// Where the lines of an outdated method are in its `current` version, as far as they are still there.
    fn moved_lines(&self, old: &Method, current: &Method) -> FxHashMap<u32, u32> {
        let texts = old.file.as_deref().and_then(|file| self.0.get(file)?.as_ref());
        let (Some([old_text, new_text]), Some(old), Some(new)) = (texts, old.lines, current.lines) else {
            return FxHashMap::default();
        };
        let [before, after] = [(old_text, old), (new_text, new)].map(|(text, (first, last))| {
            text.get((first as usize).saturating_sub(1)..last as usize).unwrap_or_default()
        });
        same_lines(before, after)
            .into_iter()
            .map(|(from, to)| (old.0 + from as u32, new.0 + to as u32))
            .collect()
    }
}

impl Code {
    /// A file's methods and chains come from the suites that have the text which it has in `files`.
    pub fn new(suites: &[&Suite], files: &[File]) -> Self {
        let files = files.iter().map(|file| (file.id.as_str(), file)).collect();
        let outdated = Vec::from_iter(suites.iter().map(|suite| Outdated::new(suite, &files)));
        let is_recording = suites[0].is_recording();

        let mut methods = current_methods(suites, &outdated);
        if is_recording && suites.len() > 1 {
            methods
                .sort_by(|a, b| (a.is_test_code, &a.file, a.lines).cmp(&(b.is_test_code, &b.file, b.lines)));
        }
        let method_ids: FxHashMap<_, _> =
            methods.iter().map(|method| &method.id).zip(MethodId::all(methods.len())).collect();
        let method_map = |suite: &&Suite| {
            Vec::from_iter(suite.methods.iter().map(|method| *method_ids.get(&method.id).unwrap_or(&GONE)))
        };
        let method_maps = Vec::from_iter(suites.iter().map(method_map));

        let mut entries = Vec::new();
        for (number, suite) in suites.iter().enumerate() {
            let (outdated, method_map) = (&outdated[number], &method_maps[number]);
            let is_outdated = Vec::from_iter(suite.methods.iter().map(|method| outdated.holds(method)));
            let mut moves = FxHashMap::default();
            for (own_id, chain) in ChainId::all(suite.chains.len()).zip(&suite.chains) {
                let mut lines = [chain.def_line, chain.use_line];
                let edited = chain.method.filter(|&method| is_outdated[method]);
                // A chain of an edited method is the same if its variable is, and its two lines are still there.
                if let Some(method) = edited.filter(|&method| method_map[method] != GONE) {
                    let moved = moves.entry(method).or_insert_with(|| {
                        outdated.moved_lines(&suite.methods[method], &methods[method_map[method]])
                    });
                    lines = lines.map(|line| moved.get(&line?).copied());
                }
                let (id, method) =
                    ((!is_recording).then_some(&*chain.id), chain.method.map(|own| method_map[own]));
                let key = (id, method, lines[1], chain.var.as_deref(), lines[0]);
                entries.push(ChainEntry { key, origin: (number, own_id), is_current: edited.is_none() });
            }
        }
        let (chains, chain_maps) = merged_chains(suites, entries);
        let paths =
            |outdated: &Outdated<'_>| outdated.0.keys().map(|&path| (path.to_owned(), None)).collect();
        Self { methods, chains, method_maps, chain_maps, outdated: outdated.iter().map(paths).collect() }
    }

    /// Where a statement of one suite is in the result, if that is known. An empty `function` stands for the module,
    /// whose statements are known to be gone if they are not found.
    pub fn moved(&self, suite: usize, path: &str, function: &str, line: u32) -> Option<Vec<u32>> {
        let Some(moves) = self.outdated[suite].get(path) else { return Some(vec![line]) };
        let found = moves.as_ref()?.get(function)?.get(&line).cloned();
        found.or_else(|| function.is_empty().then(Vec::new))
    }

    /// The new ids of some methods of one suite, less those that are gone.
    pub fn renumber(&self, suite: usize, methods: &[MethodId]) -> Vec<MethodId> {
        methods
            .iter()
            .map(|&method| self.method_maps[suite][method])
            .filter(|&method| method != GONE)
            .collect()
    }
}

/// One chain for each key that has a current entry, and the new id of each suite's chains.
fn merged_chains(
    suites: &[&Suite],
    mut entries: Vec<ChainEntry<'_>>,
) -> (Vec<Chain>, Vec<Vec<Option<ChainId>>>) {
    // A recording's chains are sorted already, so this only merges them.
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    let first_current =
        |same: &[ChainEntry<'_>]| same.iter().find(|entry| entry.is_current).map(|entry| entry.origin);
    let mut groups = Vec::from_iter(entries.chunk_by(|a, b| a.key == b.key));
    groups.retain(|same| first_current(same).is_some());
    if !suites[0].is_recording() || suites.len() == 1 {
        groups.sort_by_key(|same| first_current(same));
    }
    let mut maps = Vec::from_iter(suites.iter().map(|suite| vec![None; suite.chains.len()]));
    let mut chains = Vec::with_capacity(groups.len());
    for same in groups {
        for &ChainEntry { origin: (suite, own_id), .. } in same {
            maps[suite][own_id] = Some(ChainId::new(chains.len()));
        }
        let (id, method, use_line, var, def_line) = same[0].key;
        let id = id.map_or_else(|| Chain::numbered(chains.len()), str::to_owned);
        chains.push(Chain { id, method, var: var.map(str::to_owned), def_line, use_line });
    }
    (chains, maps)
}

/// In the order in which they first come. Methods with the same id are the same, and pool their history.
fn current_methods(suites: &[&Suite], outdated: &[Outdated<'_>]) -> Vec<Method> {
    let (mut methods, mut places) = (Vec::<Method>::new(), FxHashMap::default());
    for (suite, outdated) in suites.iter().zip(outdated) {
        for method in suite.methods.iter().filter(|method| !outdated.holds(method)) {
            let place = *places.entry(&method.id).or_insert(methods.len());
            if place == methods.len() {
                methods.push(method.clone());
            }
            let merged = &mut methods[place];
            merged.is_test_code = method.is_test_code;
            if merged.history != method.history {
                merged.edit_history(|history| history.extend_from_slice(&method.history));
            }
        }
    }
    methods
}
