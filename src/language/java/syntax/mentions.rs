//! Where a file uses each name. Comments and imports use none.

use tree_sitter::Node;

use super::tree::{descend, field, is_field, line, parse, text};
use crate::language::syntax::{Mention, Role, Usage};

pub(super) fn mentions(source: &str) -> Vec<Mention> {
    let (tree, mut found) = (parse(source), Vec::new());
    descend(tree.root_node(), None, |node, parent, context: Option<Role>| {
        let is_declared = || {
            ["declaration", "declarator", "parameter", "enum_constant"]
                .iter()
                .any(|ending| parent.kind().ends_with(ending))
                && is_field(node, parent, "name")
        };
        let role = match node.kind() {
            "import_declaration" | "package_declaration" => return None,
            "superclass" | "super_interfaces" | "extends_interfaces" => {
                return Some(Some(Role::Base(field(parent, "name", source).into())));
            }
            "type_arguments" => return Some(None),
            "annotation" | "marker_annotation" => return Some(Some(Role::Annotation)),
            "string_literal" => Role::Text,
            "identifier" | "type_identifier" if !is_declared() => {
                context.or_else(|| owner(node, parent, source).map(Role::Attribute)).unwrap_or(Role::Name)
            }
            _ => return Some(context),
        };
        found.push(Mention {
            word: text(node, source).trim_matches('"').into(),
            line: line(node),
            role,
            usage: Usage::Plain,
        });
        None
    });
    found
}

/// The name before a member's dot: `b`, for the `c` in `a.b.c`.
fn owner(node: Node<'_>, parent: Node<'_>, source: &str) -> Option<String> {
    let object = parent.child_by_field_name("object").filter(|&object| object != node)?;
    text(object, source).rsplit('.').next().map(String::from)
}
