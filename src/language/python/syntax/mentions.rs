//! Where a file uses each name. Comments and docstrings use none.

use tree_sitter::Node;

use super::is_docstring;
use crate::language::syntax::tree::{descend, field, is_field, line, text};
use crate::language::syntax::{Mention, Role};

/// A longer string is no name.
const LONGEST_NAME: usize = 200;

pub(crate) fn mentions(source: &str) -> Vec<Mention> {
    let (tree, mut found) = (super::parse(source), Vec::new());
    descend(tree.root_node(), None, |node, parent, context: Option<Node<'_>>| {
        let role = match (node.kind(), context) {
            ("import_statement" | "import_from_statement", _) => return Some(Some(node)),
            ("argument_list", _) if parent.kind() == "class_definition" => return Some(Some(parent)),
            ("expression_statement", _) if is_docstring(node) => return None,
            ("string_content", _) if node.byte_range().len() <= LONGEST_NAME => Role::Text,
            ("identifier", _) if is_field(node, parent, "name") && !parent.kind().ends_with("parameter") => {
                return None;
            }
            ("identifier", Some(class)) if class.kind() == "class_definition" => {
                Role::Base(field(class, "name", source).into())
            }
            ("identifier" | "wildcard_import", Some(import)) => {
                let alias = parent.parent().map(|outer| field(outer, "alias", source));
                Role::Import(
                    text(import, source).into(),
                    alias.filter(|alias| !alias.is_empty()).map(Into::into),
                )
            }
            ("identifier", None) if is_field(node, parent, "attribute") => {
                Role::Attribute(field(parent, "object", source).rsplit('.').next().unwrap_or("").into())
            }
            ("identifier", None) => Role::Name,
            _ => return Some(context),
        };
        found.push(Mention { word: text(node, source).into(), line: line(node), role });
        None
    });
    found
}
