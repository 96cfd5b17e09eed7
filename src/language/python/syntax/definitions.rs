//! A file's functions, for following them from one version to the next.

use tree_sitter::Node;

use super::digest::digest;
use super::{functions, parse, statements};
use crate::language::syntax::tree::{children, named_children};
use crate::language::syntax::{Definition, hash};

pub(crate) fn definitions(source: &str) -> Vec<Definition> {
    let tree = parse(source);
    let define = |(name, node, outer): (String, Node<'_>, Node<'_>)| {
        let body = statements(node);
        let mut parts: Vec<_> =
            children(outer).into_iter().filter(|part| part.kind() == "decorator").collect();
        parts.extend(node.child(0));
        for parameter in node.child_by_field_name("parameters").map(named_children).unwrap_or_default() {
            match parameter.kind() {
                "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
                    parts.extend(named_children(parameter).into_iter().filter(|part| part.kind() != "type"));
                }
                _ => parts.push(parameter),
            }
        }
        parts.extend(&body);
        Definition::new(name, digest(&parts, source), &body, source)
    };
    functions(tree.root_node(), source).into_iter().map(define).collect()
}

pub(crate) fn defined_names_hash(source: &str) -> u64 {
    let is_head =
        |line: &&str| ["def ", "class ", "async def "].iter().any(|word| line.trim_start().starts_with(word));
    hash(Vec::from_iter(source.lines().filter(is_head).map(|line| line.split('(').next())))
}
