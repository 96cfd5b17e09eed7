//! Reaching-definitions analysis: finds every def-use chain that a method's control flow allows, whether or
//! not a test covers it.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::util::ids::ChainId;

pub(super) struct FlowNode<'a> {
    pub predecessors: Vec<usize>,
    /// In order: a variable, the line that defines it or 0, and the line that uses it or 0.
    pub accesses: &'a [(String, u32, u32)],
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Access {
    Define {
        variable: u32,
        line: u32,
    },
    /// `chains` has the line of each definition that can reach this use, with the chain between the two.
    Use {
        variable: u32,
        chains: Box<[(u32, ChainId)]>,
    },
    /// A use that has only one definition, wherever it is reached from.
    Cover(ChainId),
}

struct Variable {
    number: u32,
    /// The line of each definition, and its bit in a set of definitions.
    definitions: Vec<(u32, usize)>,
}

/// The variable and the line of each definition in a node.
fn definitions_in<'a>(node: &FlowNode<'a>) -> impl Iterator<Item = (&'a str, u32)> {
    let definitions = node.accesses.iter().filter(|&&(_, _, use_line)| use_line == 0);
    definitions.map(|(name, line, _)| (name.as_str(), *line))
}

/// Returns the number of variables, and each node's accesses. `chain` gives the id for a variable, the line
/// of a definition and the line of a use.
pub(super) fn solve(
    nodes: &[FlowNode<'_>],
    mut chain: impl FnMut(&str, u32, u32) -> ChainId,
) -> (u32, Vec<Box<[Access]>>) {
    let mut variables: FxHashMap<&str, Variable> = FxHashMap::default();
    let mut bits = 0;
    for (name, line) in nodes.iter().flat_map(definitions_in) {
        let number = variables.len() as u32;
        let Variable { definitions, .. } =
            variables.entry(name).or_insert(Variable { number, definitions: Vec::new() });
        if definitions.iter().all(|&(known, _)| known != line) {
            definitions.push((line, bits));
            bits += 1;
        }
    }
    let define = |live: &mut FixedBitSet, name: &str, line: u32| {
        for &(own, bit) in &variables[name].definitions {
            live.set(bit, own == line);
        }
    };
    let mut at_exit = vec![FixedBitSet::with_capacity(bits); nodes.len()];
    let at_entry = |node: &FlowNode<'_>, at_exit: &[FixedBitSet]| {
        let mut live = FixedBitSet::with_capacity(bits);
        for &before in &node.predecessors {
            live.union_with(&at_exit[before]);
        }
        live
    };
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for (index, node) in nodes.iter().enumerate() {
            let mut live = at_entry(node, &at_exit);
            for (name, line) in definitions_in(node) {
                define(&mut live, name, line);
            }
            is_settled &= live == at_exit[index];
            at_exit[index] = live;
        }
    }
    let accesses = nodes.iter().map(|node| {
        let mut live = at_entry(node, &at_exit);
        let accesses =
            node.accesses.iter().filter_map(|(name, def_line, use_line)| match (*def_line, *use_line) {
                (line, 0) => {
                    define(&mut live, name, line);
                    Some(Access::Define { variable: variables[name.as_str()].number, line })
                }
                (0, use_line) => {
                    let Variable { number, definitions } = variables.get(name.as_str())?;
                    let reaching = definitions.iter().filter(|(_, bit)| live.contains(*bit));
                    let chains = reaching.map(|&(line, _)| (line, chain(name, line, use_line))).collect();
                    Some(Access::Use { variable: *number, chains })
                }
                (def_line, use_line) => Some(Access::Cover(chain(name, def_line, use_line))),
            });
        accesses.collect()
    });
    (variables.len() as u32, accesses.collect())
}
