//! A digest of code that comments, layout and spare brackets do not change.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::tree::{self, children, named_children, text};

#[derive(Default)]
pub(super) struct Digester<'t> {
    source: &'t str,
    /// Where each name is imported from. This goes into the digest of each use, so a changed import edits
    /// only the code that uses the name.
    imports: FxHashMap<&'t str, Vec<String>>,
    /// The package declaration and the wildcard imports.
    pub package_and_wildcards: Vec<String>,
    /// The ids of the nodes that have digests of their own, such as the methods' bodies.
    pub left_out: FxHashSet<usize>,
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
                "import_declaration" | "package_declaration" => digester.package_and_wildcards.push(whole()),
                _ => {}
            }
        }
        for origins in digester.imports.values_mut() {
            origins.sort();
        }
        digester.package_and_wildcards.sort();
        digester
    }

    pub fn digest(&self, nodes: &[Node<'_>]) -> u64 {
        tree::digest(nodes, |node, add| {
            if node.child_count() > 0 {
                add(node.kind());
                return Some(
                    children(node).into_iter().filter(|part| !self.left_out.contains(&part.id())).collect(),
                );
            }
            let written = text(node, self.source);
            add(written);
            for origin in self.imports.get(written).into_iter().flatten() {
                add(origin);
            }
            None
        })
    }
}
