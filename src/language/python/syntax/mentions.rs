//! Where a file uses each name. Comments and docstrings use none.

use ruff_python_ast::{Alias, AnyNodeRef as Node, Expr, Identifier, StmtClassDef};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use super::file::{File, parse};
use super::tree::{descend, runs_on_call};
use crate::language::syntax::{Lines, Mention, Role, Usage};

/// A longer string is no name.
pub(super) const LONGEST_NAME: usize = 200;
const MUTATORS: &str =
    "append appendleft add insert extend update setdefault pop popleft popitem remove discard clear";

pub(crate) fn mentions(source: &str) -> Vec<Mention> {
    parse(source, find).unwrap_or_default()
}

pub(super) fn assignments(source: &str) -> Vec<(Lines, String)> {
    let find = |file: &File<'_>| {
        let mut found = Vec::new();
        // The state is the assignment in which a node lies.
        descend(file.module(), None, |node, parent, assignment: Option<Lines>| {
            match (node, assignment) {
                _ if runs_on_call(node, parent) => return None,
                (Node::StmtAssign(_) | Node::StmtAnnAssign(_) | Node::StmtAugAssign(_), _) => {
                    return Some(Some(file.lines(node)));
                }
                (Node::ExprName(name), Some(lines)) if name.ctx.is_store() => {
                    found.push((lines, name.id.to_string()));
                }
                // Its variables are its own.
                (Node::Comprehension(_), _) => return None,
                _ => {}
            }
            Some(assignment)
        });
        found
    };
    parse(source, find).unwrap_or_default()
}

fn find(file: &File<'_>) -> Vec<Mention> {
    let (mut found, usages) = (Vec::new(), usages(file));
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
            let usage = usages.get(&node.end()).copied().unwrap_or_default();
            found.push(Mention { word: word.into(), line: file.line_at(node.start()), role, usage });
        }
        None
    });
    found
}

/// The usage of each name that has a special one, by where the name ends.
fn usages(file: &File<'_>) -> FxHashMap<TextSize, Usage> {
    let mut found = FxHashMap::default();
    descend(file.module(), Usage::Passed, |node, _, passed| {
        let passed = if node.is_parameters() { Usage::PassedInHeader } else { passed };
        let (values, usage): (Vec<&Expr>, _) = match node {
            Node::Arguments(arguments) => (arguments.args.iter().collect(), passed),
            Node::Keyword(keyword) => (vec![&keyword.value], passed),
            Node::ExprList(list) => (list.iter().collect(), passed),
            Node::ExprDict(table) => (table.iter_values().collect(), passed),
            Node::ExprSubscript(item) if !item.ctx.is_load() => (vec![&item.value], Usage::Changed),
            Node::ExprAttribute(method) if MUTATORS.split(' ').any(|name| name == method.attr.as_str()) => {
                (vec![&method.value], Usage::Changed)
            }
            Node::ExprAttribute(attribute) if !attribute.ctx.is_load() => {
                found.insert(node.end(), Usage::Changed);
                return Some(passed);
            }
            Node::ExprName(name) if !name.ctx.is_load() => {
                found.insert(node.end(), Usage::Changed);
                return None;
            }
            _ => return Some(passed),
        };
        for mut value in values {
            while let (Expr::Subscript(item), Usage::Changed) = (value, usage) {
                value = &item.value;
            }
            found.insert(value.end(), usage);
        }
        Some(passed)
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
            found.push(Mention {
                word: word.into(),
                line: file.line_at(name.start()),
                role,
                usage: Usage::Plain,
            });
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
