//! The files that processes describe, with their methods and chains numbered once for all of them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

use super::flow::{self, Access};
use crate::ids::{ChainId, Id, MethodId};
use crate::suite::Method;
use crate::syntax::{self, Keeper, own_name};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Import,
    Imported,
    Enter,
    Exit,
    Statement,
    Assign,
    Handler,
    Branch,
    Yield,
    Await,
    Touch,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Detail {
    Assignments(usize),
    Awaited(String),
}

/// A kind, a method, the nodes that it can follow, its accesses, a detail and a line.
#[derive(Deserialize)]
struct Node(Kind, Option<usize>, Vec<usize>, Vec<(String, u32, u32)>, Option<Detail>, u32);

#[derive(Deserialize)]
struct Description {
    path: String,
    source: String,
    test_code: bool,
    methods: Vec<(String, u32, u32)>,
    nodes: Vec<Node>,
    imports: Vec<(String, Option<usize>)>,
}

pub(super) struct Probe {
    pub kind: Kind,
    /// Meaningless for the two kinds that a module has.
    pub method: MethodId,
    /// Of the statement that it starts, or 0.
    pub line: u32,
    pub variables: u32,
    pub accesses: Box<[Access]>,
    /// What the statement assigns if it ends well.
    pub assignments: Box<[Access]>,
    /// The module's path, the entered function's own name, or the name of what is awaited.
    pub name: Box<str>,
}

pub(super) struct SourceFile {
    pub path: String,
    pub source: String,
    pub methods: Vec<MethodId>,
    /// The name and the lines of each of those.
    pub spans: Vec<(String, u32, u32)>,
    pub is_test_code: bool,
    /// The methods that look as if they keep results.
    pub keepers: Vec<(MethodId, Keeper)>,
    pub probes: Vec<Arc<Probe>>,
    /// Each with the method that imports it, unless the module's own code does.
    pub imports: Vec<(String, Option<MethodId>)>,
}

impl SourceFile {
    /// The place in `methods` of the one that starts at a line, or whose decorators do.
    pub fn method_from(&self, line: u32) -> Option<usize> {
        self.spans.iter().position(|span| span.1 >= line)
    }

    pub fn method_around(&self, line: u32) -> Option<MethodId> {
        self.spans.iter().rposition(|span| (span.1..=span.2).contains(&line)).map(|place| self.methods[place])
    }

    /// By their text alone.
    pub fn methods_naming(&self, name: &str) -> Vec<MethodId> {
        let lines = (1..).zip(self.source.lines()).filter(|(_, text)| text.contains(name));
        if self.source.contains(name) {
            lines.filter_map(|(line, _)| self.method_around(line)).collect()
        } else {
            Vec::new()
        }
    }

    pub fn test_functions(&self) -> impl Iterator<Item = MethodId> {
        let named = self.spans.iter().zip(&self.methods);
        named
            .filter(|(span, _)| self.is_test_code && own_name(&span.0).starts_with("test"))
            .map(|(_, &method)| method)
    }
}

/// A method, the lines of a definition and a use, and the variable.
pub(super) type ChainKey = (MethodId, u32, u32, String);

#[derive(Default)]
pub(super) struct Catalogue {
    pub methods: Vec<Method>,
    pub method_by_id: FxHashMap<String, MethodId>,
    pub chains: FxHashMap<ChainKey, ChainId>,
    files: FxHashMap<u128, Arc<SourceFile>>,
}

impl Catalogue {
    pub fn add(&mut self, json: &str) -> Result<Arc<SourceFile>> {
        let digest = xxh3_128(json.as_bytes());
        if !self.files.contains_key(&digest) {
            let file = self.describe(serde_json::from_str(json)?)?;
            self.files.insert(digest, Arc::new(file));
        }
        Ok(Arc::clone(&self.files[&digest]))
    }

    fn describe(&mut self, description: Description) -> Result<SourceFile> {
        let Description { path, source, test_code, methods: spans, nodes, imports } = description;
        let owners = nodes.iter().map(|node| node.1).chain(imports.iter().map(|import| import.1));
        ensure!(owners.flatten().all(|method| method < spans.len()), "a method is out of range");
        let methods: Vec<_> = (spans.iter())
            .map(|(name, first, last)| {
                let id = format!("{path}::{name}");
                *self.method_by_id.entry(id.clone()).or_insert_with(|| {
                    let (file, lines) = (Some(path.clone()), Some((*first, *last.max(first))));
                    self.methods.push(Method {
                        id,
                        file,
                        lines,
                        is_test_code: test_code,
                        ..Method::default()
                    });
                    MethodId::new(self.methods.len() - 1)
                })
            })
            .collect();
        let mut members = vec![Vec::new(); spans.len()];
        nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| node.1.into_iter().for_each(|method| members[method].push(index)));
        let mut solved: Vec<(u32, Box<[Access]>)> = vec![Default::default(); nodes.len()];
        for (members, &method) in members.iter().zip(&methods) {
            let local = |node: &usize| members.binary_search(node).ok();
            let graph: Vec<_> = (members.iter())
                .map(|&index| flow::Node {
                    after: nodes[index].2.iter().filter_map(local).collect(),
                    accesses: &nodes[index].3,
                })
                .collect();
            let (variables, accesses) = flow::solve(&graph, |variable, def_line, use_line| {
                let next = ChainId::new(self.chains.len());
                *self.chains.entry((method, def_line, use_line, variable.to_owned())).or_insert(next)
            });
            members.iter().zip(accesses).for_each(|(&index, accesses)| solved[index] = (variables, accesses));
        }
        let probes = nodes.iter().zip(&solved).map(
            |(Node(kind, method, _, _, detail, line), (variables, accesses))| {
                let name = match (kind, method, detail) {
                    (Kind::Import, ..) => path.as_str(),
                    (Kind::Enter, Some(method), _) => own_name(&spans[*method].0),
                    (_, _, Some(Detail::Awaited(name))) => name,
                    _ => "",
                };
                let assignments = match detail {
                    Some(Detail::Assignments(node))
                        if nodes.get(*node).is_some_and(|node| node.1 == *method) =>
                    {
                        solved[*node].1.clone()
                    }
                    _ => Box::default(),
                };
                let method = method.map_or(MethodId(u32::MAX), |method| methods[method]);
                Arc::new(Probe {
                    kind: *kind,
                    method,
                    line: *line,
                    variables: *variables,
                    accesses: accesses.clone(),
                    assignments,
                    name: name.into(),
                })
            },
        );
        let probes: Vec<_> = probes.collect();
        let is_sound = |node: &Node| node.1.is_none() == matches!(node.0, Kind::Import | Kind::Imported);
        ensure!(nodes.iter().all(is_sound), "a probe is in no method");
        let imports =
            imports.into_iter().map(|(name, method)| (name, method.map(|method| methods[method]))).collect();
        let keepers = syntax::keepers(&source).into_iter().filter_map(|keeper| {
            Some((methods[spans.iter().position(|span| span.1 == keeper.line)?], keeper))
        });
        let keepers = keepers.collect();
        Ok(SourceFile { path, source, methods, spans, is_test_code: test_code, keepers, probes, imports })
    }
}
