//! The outline of a Python file: each function's body, and the statements that run at import, with digests
//! that show whether they have changed.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::digest::{digest, string};
use super::{decorators, is_docstring};
use crate::language::syntax::Lines;
use crate::language::syntax::tree::{children, descend, field, is_field, lines, named_children, text};

/// A `def` at any depth.
#[derive(Debug)]
pub(crate) struct Function {
    /// As the recorder names it: `A.f`, `f.<locals>.g`, `f#2`.
    pub name: String,
    /// Its lines, including those of its decorators.
    pub lines: Lines,
    pub body: u64,
    pub docstring: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Statement,
    Function,
    Class,
}

/// A statement directly in a module or a class. A definition's *header* is its decorators and its `def` or
/// `class` line, which run at import.
#[derive(Debug)]
pub(crate) struct Item {
    pub kind: ItemKind,
    /// Qualified, as a function's is.
    pub name: String,
    pub lines: Lines,
    /// A digest of the statement, or of a definition's header.
    pub digest: u64,
    pub decorators: Vec<String>,
    /// The dotted names that the statement or header looks up.
    pub uses: Vec<String>,
    pub binds: Vec<String>,
    /// The operators and subscripts in it, such as `list[int]` or `A | B`, which may raise.
    pub operations: Vec<String>,
    /// Whether the statement or header calls anything but its decorators.
    pub calls: bool,
    /// A class's bases, or the keywords that a function's decorators are given.
    pub arguments: Vec<String>,
    pub docstring: String,
    pub members: Vec<Item>,
}

#[derive(Debug)]
pub(crate) struct Outline {
    pub docstring: String,
    pub items: Vec<Item>,
    /// In the order of the source.
    pub functions: Vec<Function>,
}

impl Outline {
    /// Fails with the line of a syntax error.
    pub fn new(source: &str) -> Result<Self, u32> {
        let tree = super::parse(source);
        let root = tree.root_node();
        super::validity::first_error(root, source).map_or(Ok(()), Err)?;
        let (functions, names) = functions(root, source);
        let (docstring, statements) = split_docstring(root, source);
        let reader = ItemReader {
            source,
            names,
            has_lazy_annotations: source.contains("__future__ import annotations"),
        };
        Ok(Self { docstring, items: reader.items(&statements, ""), functions })
    }
}

impl Item {
    pub fn own_name(&self) -> &str {
        crate::language::syntax::own_name(&self.name)
    }

    /// Itself, and its members at any depth.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.members.iter().flat_map(Self::all)).collect()
    }
}

fn split_docstring<'t>(block: Node<'t>, source: &str) -> (String, Vec<Node<'t>>) {
    let mut statements = named_children(block);
    let first = statements.first().is_some_and(|&first| is_docstring(first)).then(|| statements.remove(0));
    let value = first.map(|first| string(&children(first), source)).unwrap_or_default();
    // Formatters trim and indent docstrings.
    let trimmed: Vec<_> = value.trim_start_matches('\u{1}').trim().lines().map(str::trim_end).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = trimmed.iter().skip(1).filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<_> = trimmed.iter().map(|line| &line[margin.min(indent(line))..]).collect();
    (lines.join("\n"), statements)
}

/// Every function, and also their names by node id.
fn functions(root: Node<'_>, source: &str) -> (Vec<Function>, FxHashMap<usize, String>) {
    let found = super::functions(root, source).into_iter().filter_map(|(name, node, outer)| {
        let (docstring, body) = split_docstring(node.child_by_field_name("body")?, source);
        let function =
            Function { name: name.clone(), lines: lines(outer), body: digest(&body, source), docstring };
        Some((function, (node.id(), name)))
    });
    found.unzip()
}

struct ItemReader<'a> {
    source: &'a str,
    names: FxHashMap<usize, String>,
    has_lazy_annotations: bool,
}

impl ItemReader<'_> {
    /// A bare string or `pass` does nothing.
    fn items(&self, statements: &[Node<'_>], prefix: &str) -> Vec<Item> {
        let working =
            statements.iter().filter(|&&node| !is_docstring(node) && node.kind() != "pass_statement");
        working.map(|&statement| self.item(statement, prefix)).collect()
    }

    fn item(&self, statement: Node<'_>, prefix: &str) -> Item {
        let (source, node) = (self.source, statement.child_by_field_name("definition").unwrap_or(statement));
        let kind = match node.kind() {
            "function_definition" => ItemKind::Function,
            "class_definition" => ItemKind::Class,
            _ => ItemKind::Statement,
        };
        let mut parts = vec![statement];
        if kind != ItemKind::Statement {
            parts = children(statement).into_iter().filter(|part| part.kind() == "decorator").collect();
            parts.extend(children(node).into_iter().filter(|&part| {
                !is_field(part, node, "body")
                    && (part.kind() != "argument_list" || part.named_child_count() > 0)
            }));
        }
        let name = self.names.get(&node.id()).cloned();
        let mut item = Item {
            kind,
            name: name.unwrap_or_else(|| format!("{prefix}{}", field(node, "name", source))),
            lines: lines(statement),
            digest: digest(&parts, source),
            decorators: decorators(statement, source),
            uses: Vec::new(),
            binds: Vec::new(),
            operations: Vec::new(),
            calls: false,
            arguments: Vec::new(),
            docstring: String::new(),
            members: Vec::new(),
        };
        self.evaluate(statement, node, &mut item);
        if kind == ItemKind::Class
            && let Some(body) = node.child_by_field_name("body")
        {
            let (docstring, members) = split_docstring(body, source);
            let bases = node.child_by_field_name("superclasses").map(named_children).unwrap_or_default();
            item.arguments = bases.into_iter().map(|base| text(base, source).to_owned()).collect();
            (item.docstring, item.members) = (docstring, self.items(&members, &format!("{}.", item.name)));
        }
        item
    }

    fn evaluate(&self, statement: Node<'_>, definition: Node<'_>, item: &mut Item) {
        descend(statement, false, |node, parent, is_target| {
            let (written, outer) = (text(node, self.source), parent.kind());
            let is_own_body = parent == definition && item.kind != ItemKind::Statement;
            if (is_own_body || matches!(outer, "function_definition" | "lambda"))
                && is_field(node, parent, "body")
            {
                return None;
            }
            let is_target = is_target
                || node.kind().contains("import")
                || (matches!(outer, "assignment" | "for_statement") && is_field(node, parent, "left"))
                || (outer.ends_with("_definition") && is_field(node, parent, "name"));
            match node.kind() {
                "type" if self.has_lazy_annotations => return None,
                "binary_operator" | "union_type" | "subscript" | "generic_type" => {
                    item.operations.push(written.into())
                }
                "call" => item.calls |= outer != "decorator",
                "identifier" if outer == "keyword_argument" && is_field(node, parent, "name") => {
                    item.arguments.push(written.into());
                }
                "identifier" if outer.contains("param") && !is_field(node, parent, "value") => {}
                "identifier" if outer.ends_with("splat_pattern") => {}
                "identifier" if is_target => item.binds.push(written.into()),
                "identifier" | "attribute" if !written.contains(['(', '[', '"', '\'', ' ']) => {
                    item.uses.push(written.into());
                    return None;
                }
                _ => {}
            }
            Some(is_target)
        });
    }
}
