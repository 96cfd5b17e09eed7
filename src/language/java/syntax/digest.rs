//! A digest of code that comments, layout and spare brackets do not change.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use crate::language::syntax::tree;
use crate::language::syntax::tree::{children, named_children, text};

#[derive(Default)]
pub(super) struct Digester<'t> {
    source: &'t str,
    /// What each name is imported from. So an import is an edit just where it changes a name's meaning.
    imports: FxHashMap<&'t str, Vec<String>>,
    /// The package, and the imports that name nothing.
    pub surroundings: Vec<String>,
    /// The bodies of methods, each of which has a digest of its own.
    pub apart: FxHashSet<usize>,
}

impl<'t> Digester<'t> {
    pub fn new(root: Node<'t>, source: &'t str) -> Self {
        let mut digester = Self { source, ..Self::default() };
        for node in named_children(root) {
            let whole = || {
                children(node).into_iter().flat_map(|part| text(part, source).split_whitespace()).collect()
            };
            let last =
                || text(node, source).trim_end_matches([';', ' ']).rsplit('.').next().unwrap_or("").trim();
            match node.kind() {
                "import_declaration" if last() != "*" => {
                    digester.imports.entry(last()).or_default().push(whole())
                }
                "import_declaration" | "package_declaration" => digester.surroundings.push(whole()),
                _ => {}
            }
        }
        digester.imports.values_mut().for_each(|origins| origins.sort());
        digester.surroundings.sort();
        digester
    }

    pub fn digest(&self, nodes: &[Node<'_>]) -> u64 {
        tree::digest(nodes, |node, add| {
            if node.child_count() > 0 {
                add(node.kind());
                return Some(
                    children(node).into_iter().filter(|part| !self.apart.contains(&part.id())).collect(),
                );
            }
            let spelled = text(node, self.source);
            add(spelled);
            self.imports.get(spelled).into_iter().flatten().for_each(|origin| add(origin));
            None
        })
    }
}
