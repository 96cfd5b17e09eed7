//! The methods and chains of today's sources, and where those of two recordings lie among them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::diff::same_lines;
use crate::model::suite::{Chain, Method, Suite};
use crate::util::ids::{ChainId, Id, MethodId};

/// Stands for a method that is gone.
pub(super) const GONE: MethodId = MethodId(u32::MAX);

pub(super) struct Rebased {
    pub methods: Vec<Method>,
    pub chains: Vec<Chain>,
    /// For the old recording and the fresh one.
    pub method_maps: [Vec<MethodId>; 2],
    pub chain_maps: [Vec<Option<ChainId>>; 2],
}

impl Rebased {
    /// A file's methods come from the fresh recording if it has them, and from the old one if they are `kept`.
    pub fn new(old: &Suite, fresh: &Suite, kept: &FxHashSet<&str>) -> Self {
        let is_kept =
            |method: &MethodId| old.methods[*method].file.as_deref().is_none_or(|file| kept.contains(file));
        let mut origins: Vec<_> = old.all_methods().filter(is_kept).map(|method| (old, method)).collect();
        origins.extend(fresh.all_methods().map(|method| (fresh, method)));
        origins.sort_by_key(|&(suite, method)| {
            let method = &suite.methods[method];
            (method.is_test_code, &method.file, method.lines)
        });
        let (mut methods, mut chains) = (Vec::new(), Vec::new());
        for (&(suite, method), place) in origins.iter().zip(MethodId::all(origins.len())) {
            methods.push(suite.methods[method].clone());
            for &chain in &suite.chains_of[method] {
                chains.push(Chain {
                    id: Chain::numbered(chains.len()),
                    method: Some(place),
                    ..suite.chains[chain].clone()
                });
            }
        }
        let places: FxHashMap<_, _> =
            methods.iter().map(|method| method.id.as_str()).zip(MethodId::all(methods.len())).collect();
        let method_maps = [old, fresh].map(|suite| {
            Vec::from_iter(
                suite.methods.iter().map(|method| *places.get(method.id.as_str()).unwrap_or(&GONE)),
            )
        });
        let mut rebased = Self { methods, chains, method_maps, chain_maps: Default::default() };
        rebased.chain_maps = [rebased.chain_map(old, 0, fresh), rebased.chain_map(fresh, 1, fresh)];
        rebased
    }

    /// A chain is the same if its variable is, and its two lines are still there.
    fn chain_map(&self, suite: &Suite, side: usize, fresh: &Suite) -> Vec<Option<ChainId>> {
        let keys = self.chains.iter().map(|chain| (chain.method, &chain.var, chain.def_line, chain.use_line));
        let places: FxHashMap<_, _> = keys.zip(ChainId::all(self.chains.len())).collect();
        let edited: BTreeMap<_, _> = (fresh.recording.files.iter())
            .filter_map(|file| {
                Some((file.id.as_str(), [suite.recording.source(&file.id)?, file.source.as_deref()?]))
            })
            .filter(|(_, [before, after])| before != after)
            .map(|(path, texts)| (path, texts.map(|text| Vec::from_iter(text.lines()))))
            .collect();
        let mut map = vec![None; suite.chains.len()];
        for method in suite.all_methods().filter(|&method| self.method_maps[side][method] != GONE) {
            let (before, place) = (&suite.methods[method], self.method_maps[side][method]);
            let moves = before
                .file
                .as_deref()
                .and_then(|path| edited.get(path))
                .map(|texts| moved_lines(texts, [before, &self.methods[place]]));
            let moved = |line: Option<u32>| moves.as_ref().map_or(line, |moves| moves.get(&line?).copied());
            for &id in &suite.chains_of[method] {
                let chain = &suite.chains[id];
                map[id] = places
                    .get(&(Some(place), &chain.var, moved(chain.def_line), moved(chain.use_line)))
                    .copied();
            }
        }
        map
    }
}

fn moved_lines(texts: &[Vec<&str>; 2], versions: [&Method; 2]) -> FxHashMap<u32, u32> {
    let [before, after] = versions.map(|method| method.lines.unwrap_or((1, 0)));
    let [old, new] = [(&texts[0], before), (&texts[1], after)].map(|(text, (first, last))| {
        text.get((first as usize).saturating_sub(1)..last as usize).unwrap_or_default()
    });
    same_lines(old, new).into_iter().map(|(old, new)| (before.0 + old as u32, after.0 + new as u32)).collect()
}
