//! Reaching definitions: every chain that a method's flow of control allows, whether or not a test takes it.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::util::ids::ChainId;

pub(super) struct Node<'a> {
    pub after: Vec<usize>,
    /// In order: a variable, the line that defines it or 0, and the line that uses it or 0.
    pub accesses: &'a [(String, u32, u32)],
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Access {
    Define {
        variable: u32,
        line: u32,
    },
    /// With the chain for each line whose definition can reach it.
    Use {
        variable: u32,
        chains: Box<[(u32, ChainId)]>,
    },
    /// A use that has only one definition, wherever it is reached from.
    Cover(ChainId),
}

/// Its number, and the line and the bit of each of its definitions.
type Variable = (u32, Vec<(u32, usize)>);

/// The number of variables, and each node's accesses. `chain` numbers a variable's definition and use.
pub(super) fn solve(
    nodes: &[Node<'_>],
    mut chain: impl FnMut(&str, u32, u32) -> ChainId,
) -> (u32, Vec<Box<[Access]>>) {
    let mut variables: FxHashMap<&str, Variable> = FxHashMap::default();
    let mut bits = 0;
    for (name, line, _) in nodes.iter().flat_map(|node| node.accesses).filter(|access| access.2 == 0) {
        let number = variables.len() as u32;
        let definitions = &mut variables.entry(name).or_insert((number, Vec::new())).1;
        if definitions.iter().all(|known| known.0 != *line) {
            definitions.push((*line, bits));
            bits += 1;
        }
    }
    let define = |live: &mut FixedBitSet, name: &str, line: u32| {
        variables[name].1.iter().for_each(|&(own, bit)| live.set(bit, own == line));
    };
    let mut ends = vec![FixedBitSet::with_capacity(bits); nodes.len()];
    let start = |node: &Node<'_>, ends: &[FixedBitSet]| {
        node.after.iter().fold(FixedBitSet::with_capacity(bits), |mut live, &before| {
            live.union_with(&ends[before]);
            live
        })
    };
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (index, node) in nodes.iter().enumerate() {
            let mut live = start(node, &ends);
            node.accesses
                .iter()
                .filter(|access| access.2 == 0)
                .for_each(|(name, line, _)| define(&mut live, name, *line));
            is_settled &= std::mem::replace(&mut ends[index], live) == ends[index];
        }
    }
    let accesses = nodes.iter().map(|node| {
        let mut live = start(node, &ends);
        let accesses =
            node.accesses.iter().filter_map(|(name, def_line, use_line)| match (*def_line, *use_line) {
                (line, 0) => {
                    define(&mut live, name, line);
                    Some(Access::Define { variable: variables[name.as_str()].0, line })
                }
                (0, use_line) => {
                    let (variable, definitions) = variables.get(name.as_str())?;
                    let reaching = definitions.iter().filter(|(_, bit)| live.contains(*bit));
                    let chains = reaching.map(|&(line, _)| (line, chain(name, line, use_line))).collect();
                    Some(Access::Use { variable: *variable, chains })
                }
                (def_line, use_line) => Some(Access::Cover(chain(name, def_line, use_line))),
            });
        accesses.collect()
    });
    (variables.len() as u32, accesses.collect())
}
