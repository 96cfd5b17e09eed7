//! The folders of `src/` are layers: each uses only those below it, and no two files of one folder use each other.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use regex::Regex;

/// From the lowest up.
const LAYERS: [&str; 14] = [
    "util",
    "grammar",
    "page",
    "model",
    "analysis",
    "store",
    "import",
    "language",
    "workspace",
    "runner",
    "report",
    "tui",
    "cli",
    "api",
];

/// A module or an item, from the crate's root.
type ModulePath = Vec<String>;

/// Each module's code, without comments and tests.
fn modules() -> BTreeMap<ModulePath, String> {
    let mut modules = BTreeMap::new();
    for file in walkdir::WalkDir::new("src").into_iter().map(Result::unwrap) {
        let name = file.path().strip_prefix("src").unwrap().with_extension("");
        let path: ModulePath =
            name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        let is_product = !path.iter().any(|part| part == "tests" || part == "fuzz");
        if file.path().extension() == Some("rs".as_ref())
            && is_product
            && ![Path::new("lib"), Path::new("main")].contains(&&*name)
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            modules.insert(
                path,
                Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n"),
            );
        }
    }
    modules
}

/// The paths that some code in a module spells, in `use` lines and elsewhere.
fn paths_in(code: &str, module: &[String], pattern: &Regex) -> Vec<ModulePath> {
    let mut paths = Vec::new();
    for found in pattern.captures_iter(code) {
        let mut start = module.to_vec();
        for part in found[1].split("::") {
            match part {
                "crate" => start.clear(),
                "super" => _ = start.pop(),
                "self" => {}
                name => start.push(name.into()),
            }
        }
        for name in found.get(2).map_or("self", |list| list.as_str()).split(',') {
            let parts = name
                .split_whitespace()
                .take(1)
                .flat_map(|name| name.split("::"))
                .filter(|part| *part != "self");
            paths.push(start.iter().cloned().chain(parts.map(Into::into)).collect());
        }
    }
    paths
}

/// Each module, with a path that it uses. A path through a re-export is followed to its source.
fn uses(modules: &BTreeMap<ModulePath, String>) -> Vec<(&ModulePath, ModulePath)> {
    let any_path = Regex::new(r"\b((?:crate|super|self)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let import = Regex::new(r"\buse (\w+(?:::\w+)*)(?:::\{([^}]*)\})?;").unwrap();
    let mut sources = BTreeMap::new();
    for (module, code) in modules {
        for source in paths_in(code, module, &import) {
            sources.insert([module, &source[source.len().saturating_sub(1)..]].concat(), source);
        }
    }
    let mut uses = Vec::new();
    for (module, code) in modules {
        for path in paths_in(code, module, &any_path) {
            let source = (1..=path.len()).find_map(|length| sources.get(&path[..length]));
            uses.push((module, source.cloned().unwrap_or(path)));
        }
    }
    assert!(uses.len() > 1000, "the paths in src/ were not found");
    uses
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let modules = modules();
    assert_eq!(BTreeSet::from_iter(modules.keys().map(|path| path[0].as_str())), BTreeSet::from(LAYERS));
    let height =
        |path: &ModulePath| LAYERS.iter().position(|layer| path.first().is_some_and(|top| top == layer));
    let upward =
        Vec::from_iter(uses(&modules).into_iter().filter(|(module, used)| height(used) > height(module)));
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_files_of_one_folder_use_each_other_in_a_cycle() {
    let modules = modules();
    let (uses, mut graph) = (uses(&modules), DiGraph::<&[String], ()>::new());
    let nodes = BTreeMap::from_iter(modules.keys().map(|path| (&path[..], graph.add_node(path))));
    for (module, used) in &uses {
        let shared = module.iter().zip(used).take_while(|(a, b)| a == b).count();
        if let (Some(from), Some(to)) = (module.get(..=shared), used.get(..=shared))
            && let Some(&to) = nodes.get(to)
        {
            graph.update_edge(nodes[from], to, ());
        }
    }
    let groups = tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1);
    let cycles =
        Vec::from_iter(groups.map(|group| Vec::from_iter(group.iter().map(|&node| graph[node].join("/")))));
    assert!(cycles.is_empty(), "{cycles:?}");
}
