//! Where a file uses each name. Comments and docstrings use none.

use ruff_python_ast::{Alias, AnyNodeRef as Node, Identifier, StmtClassDef};
use ruff_text_size::Ranged;

use super::file::{File, parse};
use super::tree::descend;
use crate::language::syntax::{Mention, Role};

/// A longer string is no name.
const LONGEST_NAME: usize = 200;

pub(crate) fn mentions(source: &str) -> Vec<Mention> {
    parse(source, find).unwrap_or_default()
}

fn find(file: &File<'_>) -> Vec<Mention> {
    let mut found = Vec::new();
    // The state is the class among whose bases a node lies.
    descend(file.module(), None, |node, parent, subclass: Option<&StmtClassDef>| {
        let (word, role) = match (node, parent) {
            (Node::StmtImport(import), _) => {
                found.extend(in_import(node, None, &import.names, file));
                return None;
            }
            (Node::StmtImportFrom(import), _) => {
                found.extend(in_import(node, import.module.as_ref(), &import.names, file));
                return None;
            }
            (Node::Arguments(_), Node::StmtClassDef(class)) => return Some(Some(class)),
            (Node::ExprStringLiteral(_), Node::StmtExpr(_)) => return None,
            (Node::StringLiteral(string), _) => (string.as_str(), Role::Text),
            (Node::BytesLiteral(bytes), _) => (str::from_utf8(&bytes.value).ok()?, Role::Text),
            (Node::InterpolatedStringLiteralElement(part), _) => (&*part.value, Role::Text),
            // These give a name, and look none up. A parameter may ask for a fixture, so it counts.
            (Node::Identifier(_), Node::StmtFunctionDef(_) | Node::StmtClassDef(_) | Node::Keyword(_)) => {
                return None;
            }
            (Node::Identifier(name), Node::ExprAttribute(attribute)) => {
                let owner = file.text(&*attribute.value).rsplit('.').next().unwrap_or_default();
                (name.as_str(), Role::Attribute(owner.into()))
            }
            (Node::Identifier(name), _) => (name.as_str(), Role::Name),
            (Node::ExprName(name), _) => (name.id.as_str(), Role::Name),
            _ => return Some(subclass),
        };
        let role = match subclass {
            Some(class) if role != Role::Text => Role::Base(class.name.to_string()),
            _ => role,
        };
        if !word.is_empty() && (role != Role::Text || word.len() <= LONGEST_NAME) {
            found.push(Mention { word: word.into(), line: file.line_at(node.start()), role });
        }
        None
    });
    found
}

/// Each part of each dotted name.
fn in_import(
    import: Node<'_>,
    module: Option<&Identifier>,
    names: &[Alias],
    file: &File<'_>,
) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut add = |name: &Identifier, alias: Option<&str>| {
        for word in name.split('.') {
            let role = Role::Import(file.text(import).into(), alias.map(String::from));
            found.push(Mention { word: word.into(), line: file.line_at(name.start()), role });
        }
    };
    if let Some(module) = module {
        add(module, None);
    }
    for Alias { name, asname, .. } in names {
        add(name, asname.as_deref());
        if let Some(alias) = asname {
            add(alias, None);
        }
    }
    found
}
