//! The source files that the processes describe. Their methods and def-use chains get one numbering for all
//! processes.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

use super::fills::Fill;
use super::reached::ANYWHERE;
use super::reaching_definitions::{self, Access};
use crate::language::syntax::own_name;
use crate::language::{Language, Span};
use crate::model::names::method_id;
use crate::model::suite::Method;
use crate::util::ids::{ChainId, Id, MethodId};

/// The texts of source files, by their paths.
pub(crate) type Sources = BTreeMap<String, String>;

/// What it means that a probe, a reporting point in the instrumented code, was reached.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum ProbeKind {
    Import,
    /// A statement of the module's own code, or of a class in it, starts. With no line, all have run.
    Step,
    Imported,
    Enter,
    Exit,
    Statement,
    Assign,
    Handler,
    Branch,
    Yield,
    Await,
    /// A lambda or a comprehension ran, without a frame of its own.
    Touch,
    /// A `Touch` that also covers one chain, if the flow graph has that chain.
    Chain,
    /// Enters a lambda, which has variables of its own but is a part of its method.
    Lambda,
    /// Enters code that has no source, such as a getter that Lombok wrote. It shows only that the file is needed.
    #[serde(skip)]
    EnterGenerated,
    #[serde(skip)]
    ExitGenerated,
    /// Any other probe in generated code. It is ignored.
    #[serde(skip)]
    Idle,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Detail {
    /// The node that holds the statement's assignments.
    Assignments(usize),
    /// The name of the function that is awaited.
    Awaited(String),
}

/// A node of a method's flow graph. A recorder sends the fields as an array, in this order.
#[derive(Deserialize)]
struct DescribedNode {
    kind: ProbeKind,
    /// A place in `Description::methods`.
    method: Option<usize>,
    predecessors: Vec<usize>,
    /// Each is a variable, the line that defines it or 0, and the line that uses it or 0.
    accesses: Vec<(String, u32, u32)>,
    detail: Option<Detail>,
    line: u32,
}

/// Stands for the line of a function's name, which compiled code does not know.
const HEADER: u32 = u32::MAX;

impl DescribedNode {
    /// Drops the accesses that lie outside the node's function. Compiled code has such lines: a constructor
    /// holds those of field initialisers. With no `function`, the code is generated.
    fn restrict_to(&mut self, function: Option<&Span>, constructor: &str) {
        let Some(&(ref name, first, last)) = function else {
            self.kind = match self.kind {
                ProbeKind::Enter | ProbeKind::Lambda => ProbeKind::EnterGenerated,
                ProbeKind::Exit => ProbeKind::ExitGenerated,
                _ => ProbeKind::Idle,
            };
            return;
        };
        if self.line == HEADER {
            self.line = first;
        } else if self.line != 0 && !(first..=last).contains(&self.line) {
            // In any other function, such a line shows that the code was compiled from another text.
            self.line = if own_name(name) == constructor { 0 } else { ANYWHERE };
        }
        self.accesses.retain_mut(|(_, def_line, use_line)| {
            if *def_line == HEADER {
                *def_line = first;
            }
            [*def_line, *use_line].iter().all(|line| *line == 0 || (first..=last).contains(line))
        });
    }
}

/// A file, as a recorder describes it.
#[derive(Deserialize)]
struct Description {
    path: String,
    /// `None` from a process that runs compiled code.
    source: Option<String>,
    #[serde(default)]
    test_code: bool,
    methods: Vec<Span>,
    nodes: Vec<DescribedNode>,
    imports: Vec<(String, Option<usize>)>,
    /// Each is a node, the first and the last line, and the last two fields of a `Fill`.
    #[serde(default)]
    fills: Vec<(u32, u32, u32, String, bool)>,
}

pub(super) struct Probe {
    pub kind: ProbeKind,
    /// Meaningless for the kinds that belong to a module.
    pub method: MethodId,
    /// The line of the statement that the probe starts, or 0.
    pub line: u32,
    /// How many variables the method has.
    pub variables: u32,
    pub accesses: Box<[Access]>,
    /// What the statement assigns if it raises nothing.
    pub assignments: Box<[Access]>,
    /// The module's path, the entered function's own name, or the name of what is awaited.
    pub name: Box<str>,
}

#[derive(Clone, Default)]
pub(super) struct SourceFile {
    pub path: String,
    pub source: Arc<str>,
    pub methods: Vec<MethodId>,
    /// The name and the lines of each of `methods`.
    pub spans: Vec<Span>,
    /// The methods that are tests.
    pub tests: Vec<MethodId>,
    /// The methods that the recorder described.
    pub described: Vec<MethodId>,
    pub fills: Vec<Fill>,
    pub probes: Vec<Arc<Probe>>,
    /// Each imported name, with the method that imports it, or `None` at the top level.
    pub imports: Vec<(String, Option<MethodId>)>,
}

impl SourceFile {
    /// The place in `methods` of the first that starts at or after a line, which may be that of a decorator.
    pub fn method_from(&self, line: u32) -> Option<usize> {
        self.spans.iter().position(|&(_, first, _)| first >= line)
    }

    pub fn method_around(&self, line: u32) -> Option<MethodId> {
        self.spans
            .iter()
            .rposition(|&(_, first, last)| (first..=last).contains(&line))
            .map(|place| self.methods[place])
    }

    /// The methods whose text contains `name`.
    pub fn methods_naming(&self, name: &str) -> Vec<MethodId> {
        let lines = (1..).zip(self.source.lines()).filter(|(_, text)| text.contains(name));
        if self.source.contains(name) {
            lines.filter_map(|(line, _)| self.method_around(line)).collect()
        } else {
            Vec::new()
        }
    }
}

/// A method, the lines of a definition and a use, and the variable.
pub(super) type ChainKey = (MethodId, u32, u32, String);

pub(super) struct Catalogue {
    pub language: &'static dyn Language,
    pub methods: Vec<Method>,
    pub method_by_id: FxHashMap<String, MethodId>,
    pub chains: FxHashMap<ChainKey, ChainId>,
    files: FxHashMap<u128, Arc<SourceFile>>,
    sources: Sources,
    listed: FxHashMap<String, Arc<SourceFile>>,
}

impl Catalogue {
    pub fn new(language: &'static dyn Language, sources: Sources) -> Self {
        let (methods, method_by_id, chains, files, listed) = Default::default();
        Self { language, methods, method_by_id, chains, files, sources, listed }
    }

    pub fn add(&mut self, json: &str) -> Result<Arc<SourceFile>> {
        let digest = xxh3_128(json.as_bytes());
        if !self.files.contains_key(&digest) {
            let file = self.describe(serde_json::from_str(json)?)?;
            self.files.insert(digest, Arc::new(file));
        }
        Ok(Arc::clone(&self.files[&digest]))
    }

    /// The sources that were read before the run.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.sources.keys()
    }

    /// One of `sources`, as a file without probes.
    pub fn listed(&mut self, path: &str, described: &[Span]) -> Result<Arc<SourceFile>> {
        if !self.listed.contains_key(path) {
            let source = self.sources.get(path).context("a file has no source")?.as_str().into();
            let file = self.list(path.into(), source, self.language.is_test_code(path), described);
            self.listed.insert(path.into(), Arc::new(file));
        }
        Ok(Arc::clone(&self.listed[path]))
    }

    fn list(&mut self, path: String, source: Arc<str>, is_test_code: bool, described: &[Span]) -> SourceFile {
        let (spans, are_tests): (Vec<_>, Vec<_>) =
            self.language.functions(&source, described).into_iter().unzip();
        let methods: Vec<_> = (spans.iter())
            .map(|(name, first, last)| {
                let id = method_id(&path, name);
                *self.method_by_id.entry(id.clone()).or_insert_with(|| {
                    let (file, lines) = (Some(path.clone()), Some((*first, *last.max(first))));
                    self.methods.push(Method { id, file, lines, is_test_code, ..Method::default() });
                    MethodId::new(self.methods.len() - 1)
                })
            })
            .collect();
        let tests = methods.iter().zip(are_tests).filter(|&(_, is_test)| is_test_code && is_test);
        let tests = tests.map(|(&method, _)| method).collect();
        SourceFile { path, source, methods, spans, tests, ..SourceFile::default() }
    }

    /// For each node, how many variables its method has, and what it does with them.
    fn solve(&mut self, nodes: &[DescribedNode], methods: &[Option<MethodId>]) -> Vec<(u32, Box<[Access]>)> {
        let mut members = vec![Vec::new(); methods.len()];
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.kind != ProbeKind::Chain) {
            if let Some(method) = node.method {
                members[method].push(index);
            }
        }
        let mut solved: Vec<(u32, Box<[Access]>)> = vec![Default::default(); nodes.len()];
        for (members, method) in
            members.iter().zip(methods).filter_map(|(members, &method)| Some((members, method?)))
        {
            let local = |node: &usize| members.binary_search(node).ok();
            let graph: Vec<_> = (members.iter())
                .map(|&index| reaching_definitions::FlowNode {
                    predecessors: nodes[index].predecessors.iter().filter_map(local).collect(),
                    accesses: &nodes[index].accesses,
                })
                .collect();
            let (variables, accesses) =
                reaching_definitions::solve(&graph, |variable, def_line, use_line| {
                    let next = ChainId::new(self.chains.len());
                    *self.chains.entry((method, def_line, use_line, variable.to_owned())).or_insert(next)
                });
            for (&index, accesses) in members.iter().zip(accesses) {
                solved[index] = (variables, accesses);
            }
        }
        for (node, (_, accesses)) in
            nodes.iter().zip(&mut solved).filter(|(node, _)| node.kind == ProbeKind::Chain)
        {
            let chain = |(variable, def_line, use_line): &(String, u32, u32)| {
                self.chains.get(&(methods[node.method?]?, *def_line, *use_line, variable.clone())).copied()
            };
            *accesses = node.accesses.iter().filter_map(chain).map(Access::Cover).collect();
        }
        solved
    }

    fn describe(&mut self, description: Description) -> Result<SourceFile> {
        let Description { path, source, test_code, methods: described, mut nodes, imports, fills } =
            description;
        let owners = nodes.iter().map(|node| node.method).chain(imports.iter().map(|&(_, method)| method));
        ensure!(owners.flatten().all(|method| method < described.len()), "a method is out of range");
        let is_sound = |node: &DescribedNode| {
            node.method.is_none()
                == matches!(node.kind, ProbeKind::Import | ProbeKind::Step | ProbeKind::Imported)
        };
        ensure!(nodes.iter().all(is_sound), "a probe is in no method");
        let is_compiled = source.is_none();
        let file = match source {
            Some(source) => self.list(path, source.into(), test_code, &described),
            None => SourceFile::clone(&*self.listed(&path, &described)?),
        };
        let places: Vec<_> = (0..described.len())
            .map(|place| self.language.function_of(&described, place, &file.spans))
            .collect();
        if is_compiled {
            for node in &mut nodes {
                if let Some(owner) = node.method {
                    node.restrict_to(
                        places[owner].map(|place| &file.spans[place]),
                        self.language.constructor(),
                    );
                }
            }
        }
        let methods: Vec<_> = places.iter().map(|&place| Some(file.methods[place?])).collect();
        let solved = self.solve(&nodes, &methods);
        let probes = nodes.iter().zip(&solved).map(
            |(DescribedNode { kind, method, detail, line, .. }, (variables, accesses))| {
                let name = match (kind, method, detail) {
                    (ProbeKind::Import | ProbeKind::Step | ProbeKind::EnterGenerated, ..) => {
                        file.path.as_str()
                    }
                    (ProbeKind::Enter, Some(method), _) => own_name(&described[*method].0),
                    (_, _, Some(Detail::Awaited(name))) => name,
                    _ => "",
                };
                let assignments = match detail {
                    Some(Detail::Assignments(node))
                        if nodes.get(*node).is_some_and(|node| node.method == *method) =>
                    {
                        solved[*node].1.clone()
                    }
                    _ => Box::default(),
                };
                let method = method.and_then(|method| methods[method]).unwrap_or(MethodId(u32::MAX));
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
        let fills = fills.into_iter().filter_map(|(node, first, last, variable, is_imported)| {
            let method = methods[nodes.get(node as usize)?.method?]?;
            Some(Fill { node, method, lines: (first, last), variable, is_imported })
        });
        let fills = fills.collect();
        let imports =
            imports.into_iter().map(|(name, method)| (name, method.and_then(|method| methods[method])));
        let (imports, described) = (imports.collect(), methods.into_iter().flatten().collect());
        Ok(SourceFile { probes, fills, imports, described, ..file })
    }
}
