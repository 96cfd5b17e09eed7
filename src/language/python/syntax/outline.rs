//! The outline of a Python file: each function's body, and the statements that run at import, with digests
//! that show whether they have changed.

use ruff_python_ast::name::UnqualifiedName;
use ruff_python_ast::{AnyNodeRef as Node, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use super::compiler::{encoding, invalid_escapes};
use super::digest::{digest, docstring};
use super::file::{File, parse};
use super::tree::{
    bare_string, descend, functions, is_annotation, is_field, is_generator, runs_on_call, split_docstring,
};
use super::validity::first_error;
use crate::language::syntax::{Lines, hash};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ItemKind {
    #[default]
    Statement,
    Function,
    Class,
}

/// A statement directly in a module or a class. A definition's *header* is its decorators and its `def` or
/// `class` line, which run at import.
#[derive(Debug, Default)]
pub(crate) struct Item {
    pub kind: ItemKind,
    /// Qualified, as a function's is.
    pub name: String,
    pub lines: Lines,
    /// A digest of the statement, or of a definition's header.
    pub digest: u64,
    pub decorators: Vec<String>,
    /// Whether it is a generator or a coroutine, so that a call does not run its body.
    pub is_deferred: bool,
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
    /// Fails with the line of a syntax error, or with line 1 if the code is nested too deeply.
    pub fn new(source: &str) -> Result<Self, u32> {
        parse(source, Self::of).unwrap_or(Err(1))
    }

    fn of(file: &File<'_>) -> Result<Self, u32> {
        if let Some(line) = first_error(file) {
            return Err(line);
        }
        let (functions, (own_docstring, body)) =
            (functions(file.module()), split_docstring(&file.module().body));
        let reader = ItemReader {
            file,
            names: functions.iter().map(|(name, function)| (function.start(), name.as_str())).collect(),
            has_lazy_annotations: body.iter().any(makes_annotations_lazy),
        };
        Ok(Self {
            docstring: docstring(own_docstring, file),
            items: compilation(file).into_iter().chain(reader.items(body, "")).collect(),
            functions: functions.iter().map(|(name, function)| Function::new(name, function, file)).collect(),
        })
    }
}

impl Function {
    fn new(name: &str, function: &StmtFunctionDef, file: &File<'_>) -> Self {
        let (own_docstring, body) = split_docstring(&function.body);
        Self {
            name: name.to_owned(),
            lines: file.lines(function),
            body: hash((digest(body.iter().cloned(), file), invalid_escapes(function.range, file))),
            docstring: docstring(own_docstring, file),
        }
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

/// An item that stands for compiling the file, if it has a coding line or invalid escapes. Like module code,
/// they bear on every import, wherever they are.
fn compilation(file: &File<'_>) -> Option<Item> {
    let (encoding, escapes) = (encoding(file.source), invalid_escapes(file.module().range, file));
    if encoding.is_none() && escapes.is_empty() {
        return None;
    }
    Some(Item { lines: (1, 1), digest: hash((encoding, escapes)), ..Item::default() })
}

fn makes_annotations_lazy(statement: &Stmt) -> bool {
    statement.as_import_from_stmt().is_some_and(|import| {
        import.module.as_deref() == Some("__future__")
            && import.names.iter().any(|alias| alias.name.as_str() == "annotations")
    })
}

struct ItemReader<'a> {
    file: &'a File<'a>,
    /// Each function's name, by where it starts.
    names: FxHashMap<TextSize, &'a str>,
    has_lazy_annotations: bool,
}

impl ItemReader<'_> {
    /// A bare string or `pass` does nothing.
    fn items(&self, statements: &[Stmt], prefix: &str) -> Vec<Item> {
        let working = statements.iter().filter(|&node| bare_string(node).is_none() && !node.is_pass_stmt());
        working.map(|statement| self.item(statement, prefix)).collect()
    }

    fn item(&self, statement: &Stmt, prefix: &str) -> Item {
        let file = self.file;
        let mut item = Item { name: prefix.to_owned(), lines: file.lines(statement), ..Item::default() };
        // Each of a class's members is an item of its own.
        let mut header = statement.clone();
        if let Stmt::ClassDef(class) = &mut header {
            class.body.clear();
        }
        self.evaluate(&header, &mut item);
        item.digest = digest([header], file);
        match statement {
            Stmt::FunctionDef(function) => {
                item.kind = ItemKind::Function;
                item.is_deferred = function.is_async || is_generator(function);
                item.name = self.names[&function.start()].to_owned();
                item.decorators = file.decorator_names(&function.decorator_list);
            }
            Stmt::ClassDef(class) => {
                let (own_docstring, members) = split_docstring(&class.body);
                let bases = class.arguments.iter().flat_map(|bases| bases.iter_source_order());
                item.kind = ItemKind::Class;
                item.name += class.name.as_str();
                item.decorators = file.decorator_names(&class.decorator_list);
                item.arguments = bases.map(|base| file.text(base).to_owned()).collect();
                item.docstring = docstring(own_docstring, file);
                item.members = self.items(members, &format!("{}.", item.name));
            }
            _ => {}
        }
        item
    }

    /// Notes what running a statement looks up, binds and calls.
    fn evaluate(&self, statement: &Stmt, item: &mut Item) {
        descend(statement, false, |node, parent, is_in_target| {
            if runs_on_call(node, parent) || (self.has_lazy_annotations && is_annotation(node, parent)) {
                return None;
            }
            match node {
                _ if matches!(parent, Node::Comprehension(clause) if is_field(node, &clause.target)) => {
                    return None;
                }
                Node::StmtFunctionDef(function) => item.binds.push(function.name.to_string()),
                Node::StmtClassDef(class) => item.binds.push(class.name.to_string()),
                Node::Alias(alias) if alias.name.as_str() != "*" => {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    item.binds.extend(name.split('.').next().map(String::from));
                }
                Node::Identifier(name) if parent.is_pattern() => item.binds.push(name.to_string()),
                Node::ExprName(name) => {
                    if name.ctx.is_store() || is_in_target {
                        item.binds.push(name.id.to_string());
                    }
                    if !name.ctx.is_store() || parent.is_stmt_aug_assign() {
                        item.uses.push(name.id.to_string());
                    }
                }
                Node::ExprAttribute(attribute) => {
                    if let Some(owner) = UnqualifiedName::from_expr(&attribute.value) {
                        item.uses.push(format!("{owner}.{}", attribute.attr));
                        return None;
                    }
                    item.uses.push(attribute.attr.to_string());
                }
                Node::ExprBinOp(_) => item.operations.push(self.file.text(node).to_owned()),
                Node::ExprSubscript(subscript) => {
                    item.operations.push(self.file.text(node).to_owned());
                    // `table[key] = 1` changes what later code finds under `table`.
                    return Some(is_in_target || subscript.ctx.is_store());
                }
                Node::ExprCall(_) => item.calls |= !parent.is_decorator(),
                Node::Keyword(keyword) => item.arguments.extend(keyword.arg.iter().map(ToString::to_string)),
                _ => {}
            }
            Some(is_in_target)
        });
    }
}
