//! The outline of a Python file: each function's body, and the statements that run at import, with digests
//! that show whether they have changed.

use ruff_python_ast::{AnyNodeRef as Node, Expr, Stmt, StmtAnnAssign, StmtAssign, StmtFunctionDef, StmtIf};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use super::bodies::{body, bound_name};
use super::compiler::{encoding, invalid_escapes};
use super::definitions::bare_header;
use super::digest::{digest, docstring, expression_digest};
use super::file::{File, parse};
use super::tree::{bare_string, descend, functions, is_field, is_generator, runs_on_call, split_docstring};
use super::uses::{How, Use, Uses, imports_of, is_fresh};
use super::validity::first_error;
use crate::language::syntax::{Body, Lines, hash};

/// A `def` at any depth.
#[derive(Debug)]
pub(crate) struct Function {
    /// As the recorder names it: `A.f`, `f.<locals>.g`, `f#2`.
    pub name: String,
    /// Its lines, including those of its decorators.
    pub lines: Lines,
    pub digest: u64,
    pub body: Body,
    pub uses: Uses,
    pub docstring: String,
    pub ends_in_raise: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ItemKind {
    #[default]
    Statement,
    /// One name of an `import`.
    Import,
    /// The test of an `if` or an `elif`. Its lines are those of all its branches, whose items follow it.
    Condition,
    /// A coding line or invalid escapes. Like module code, they bear on every import, wherever they are.
    Compilation,
    Function,
    Class,
}

/// A statement directly in a module or a class, or under an `if` there. A definition's *header* is its decorators and its `def` or
/// `class` line, which run at import.
#[derive(Debug, Default)]
pub(crate) struct Item {
    pub kind: ItemKind,
    /// Qualified, as a function's is.
    pub name: String,
    pub lines: Lines,
    /// A digest of the statement, or of a definition's header.
    pub digest: u64,
    /// The same without annotations.
    pub bare_digest: u64,
    /// For a function, a digest of its annotations alone.
    pub annotations: u64,
    pub decorators: Vec<String>,
    /// Whether it is a generator or a coroutine, so that a call does not run its body.
    pub is_deferred: bool,
    pub uses: Uses,
    pub binds: Vec<String>,
    /// Whether all that it binds is a number, a string or the like, which nothing can change.
    pub is_constant: bool,
    /// Whether it binds a new list, set or dictionary.
    pub is_container: bool,
    /// Stands for the conditions that it lies under, and which way each must go. 0 if there are none.
    pub branch: u64,
    /// Whether it runs only for a type checker, or when the file is the main program.
    pub is_aside: bool,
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
        };
        Ok(Self {
            docstring: docstring(own_docstring, file),
            items: compilation(file).into_iter().chain(reader.items(body, &Place::default())).collect(),
            functions: functions.iter().map(|(name, function)| Function::new(name, function, file)).collect(),
        })
    }
}

impl Function {
    fn new(name: &str, function: &StmtFunctionDef, file: &File<'_>) -> Self {
        let (own_docstring, statements) = split_docstring(&function.body);
        Self {
            name: name.to_owned(),
            lines: file.lines(function),
            digest: hash((digest(statements.iter().cloned(), file), invalid_escapes(function.range, file))),
            body: body(name.to_owned(), function, file),
            ends_in_raise: statements.last().is_some_and(Stmt::is_raise_stmt),
            uses: Uses::of_function(function, file),
            docstring: docstring(own_docstring, file),
        }
    }
}

impl Item {
    pub fn own_name(&self) -> &str {
        crate::language::syntax::own_name(&self.name)
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.kind, ItemKind::Function | ItemKind::Class)
    }

    pub fn holds_line(&self, line: u32) -> bool {
        (self.lines.0..=self.lines.1).contains(&line)
    }

    /// Itself, and its members at any depth.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.members.iter().flat_map(Self::all)).collect()
    }
}

fn compilation(file: &File<'_>) -> Option<Item> {
    let (encoding, escapes) = (encoding(file.source), invalid_escapes(file.module().range, file));
    if encoding.is_none() && escapes.is_empty() {
        return None;
    }
    Some(Item {
        kind: ItemKind::Compilation,
        lines: (1, 1),
        digest: hash((encoding, escapes)),
        ..Item::default()
    })
}

/// Where some statements lie.
#[derive(Clone, Default)]
struct Place {
    /// The enclosing classes, as in `A.B.`.
    prefix: String,
    branch: u64,
    is_aside: bool,
}

struct ItemReader<'a> {
    file: &'a File<'a>,
    /// Each function's name, by where it starts.
    names: FxHashMap<TextSize, &'a str>,
}

impl ItemReader<'_> {
    /// A bare string or `pass` does nothing.
    fn items(&self, statements: &[Stmt], place: &Place) -> Vec<Item> {
        let mut items = Vec::new();
        for statement in statements.iter().filter(|&node| bare_string(node).is_none() && !node.is_pass_stmt())
        {
            match statement {
                Stmt::If(choice) => items.extend(self.branches(choice, place)),
                Stmt::Import(_) | Stmt::ImportFrom(_) => items.extend(self.imports(statement, place)),
                _ => items.push(self.item(statement, place)),
            }
        }
        items
    }

    fn blank(&self, kind: ItemKind, lines: Lines, digest: u64, place: &Place) -> Item {
        let Place { prefix, branch, is_aside } = place.clone();
        Item {
            kind,
            name: prefix,
            lines,
            digest: hash((digest, branch)),
            bare_digest: hash((digest, branch)),
            branch,
            is_aside,
            ..Item::default()
        }
    }

    fn branches(&self, choice: &StmtIf, place: &Place) -> Vec<Item> {
        let later = choice
            .elif_else_clauses
            .iter()
            .map(|clause| (clause.test.as_ref(), &clause.body, clause.start()));
        let (mut items, mut otherwise) = (Vec::new(), place.clone());
        for (test, body, start) in
            [(Some(&*choice.test), &choice.body, choice.start())].into_iter().chain(later)
        {
            let mut inner = otherwise.clone();
            if let Some(test) = test {
                let lines = (self.file.line_at(start), self.file.line_at(choice.end()));
                let condition =
                    self.blank(ItemKind::Condition, lines, expression_digest(test, self.file), &otherwise);
                [inner.branch, otherwise.branch] = [true, false].map(|way| hash((condition.digest, way)));
                inner.is_aside |= self.is_aside(test);
                let (uses, binds) = (Uses::of_node(test.into(), self.file), binds(test.into()));
                items.push(Item { uses, binds, is_aside: inner.is_aside, ..condition });
            }
            items.extend(self.items(body, &inner));
        }
        items
    }

    fn is_aside(&self, test: &Expr) -> bool {
        let text = self.file.text(test).replace([' ', '"', '\''], "");
        text == "__name__==__main__"
            || (text.ends_with("TYPE_CHECKING") && !test.is_unary_op_expr() && !test.is_bool_op_expr())
    }

    fn imports(&self, statement: &Stmt, place: &Place) -> Vec<Item> {
        let (lines, mut items) = (self.file.lines(statement), Vec::new());
        for (import, alias) in imports_of(statement) {
            let blank = self.blank(ItemKind::Import, lines, hash(&import), place);
            let (binds, imports) =
                (vec![import.bound.clone()], vec![(import, self.file.line_at(alias.start()))]);
            items.push(Item { binds, uses: Uses { imports, ..Uses::default() }, ..blank });
        }
        items
    }

    fn item(&self, statement: &Stmt, place: &Place) -> Item {
        let file = self.file;
        // Each of a class's members is an item of its own.
        let mut header = statement.clone();
        if let Stmt::ClassDef(class) = &mut header {
            class.body.clear();
        }
        let (mut uses, binds) = (Uses::of_node((&header).into(), file), binds((&header).into()));
        uses.all.retain(|used: &Use| used.how != How::Assigned || used.path.contains('.'));
        let blank = self.blank(ItemKind::Statement, file.lines(statement), digest([header], file), place);
        let mut item = Item { uses, binds, ..blank };
        match statement {
            Stmt::FunctionDef(function) => {
                let calls = function.decorator_list.iter().filter_map(|each| each.expression.as_call_expr());
                let keywords =
                    calls.flat_map(|call| &call.arguments.keywords).filter_map(|each| each.arg.as_ref());
                let annotations = function
                    .parameters
                    .iter()
                    .map(|one| one.annotation())
                    .chain([function.returns.as_deref()]);
                item.kind = ItemKind::Function;
                item.annotations =
                    hash(Vec::from_iter(annotations.flatten().map(|one| expression_digest(one, file))));
                item.bare_digest =
                    hash((digest([bare_header(function)], file), is_generator(function), place.branch));
                item.is_deferred = function.is_async || is_generator(function);
                item.name = self.names[&function.start()].to_owned();
                item.decorators = file.decorator_names(&function.decorator_list);
                item.arguments = keywords.map(ToString::to_string).collect();
            }
            Stmt::ClassDef(class) => {
                let (own_docstring, members) = split_docstring(&class.body);
                let bases = class.arguments.iter().flat_map(|bases| bases.iter_source_order());
                item.kind = ItemKind::Class;
                item.name += class.name.as_str();
                item.decorators = file.decorator_names(&class.decorator_list);
                item.arguments = bases.map(|base| file.text(base).to_owned()).collect();
                item.docstring = docstring(own_docstring, file);
                item.members =
                    self.items(members, &Place { prefix: format!("{}.", item.name), ..place.clone() });
            }
            Stmt::Assign(StmtAssign { value, .. })
            | Stmt::AnnAssign(StmtAnnAssign { value: Some(value), .. }) => {
                item.is_constant = is_constant(value);
                item.is_container = !item.is_constant && is_fresh(value);
            }
            _ => item.is_constant = statement.is_ann_assign_stmt(),
        }
        if let Some(parts) = bare_assignment(statement) {
            item.bare_digest = hash((parts.map(|part| expression_digest(part, file)), place.branch));
        }
        item
    }
}

/// The target and the value of an assignment that has, or could have, an annotation.
fn bare_assignment(statement: &Stmt) -> Option<[&Expr; 2]> {
    match statement {
        Stmt::Assign(StmtAssign { targets, value, .. }) if targets.len() == 1 => Some([&targets[0], value]),
        Stmt::AnnAssign(StmtAnnAssign { target, value: Some(value), .. }) => Some([target, value]),
        _ => None,
    }
}

/// Whether nothing can be put into the value.
fn is_constant(value: &Expr) -> bool {
    const BUILTINS: [&str; 7] = ["bool", "float", "hasattr", "int", "isinstance", "issubclass", "len"];
    match value {
        Expr::Call(call) => match &*call.func {
            Expr::Name(name) => BUILTINS.contains(&name.id.as_str()),
            Expr::Attribute(method) => matches!(method.attr.as_str(), "startswith" | "endswith"),
            _ => false,
        },
        Expr::BoolOp(choice) => choice.values.iter().all(is_constant),
        Expr::If(choice) => is_constant(&choice.body) && is_constant(&choice.orelse),
        Expr::Tuple(tuple) => tuple.iter().all(is_constant),
        Expr::BinOp(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::UnaryOp(_) | Expr::Compare(_) | Expr::FString(_) => true,
        _ => value.is_literal_expr(),
    }
}

/// The names that a node binds or deletes in its own scope.
fn binds(top: Node<'_>) -> Vec<String> {
    let mut found = Vec::new();
    descend(top, (), |node, parent, ()| {
        let is_target = matches!(parent, Node::Comprehension(clause) if is_field(node, &clause.target));
        let is_member = parent.is_stmt_class_def() && node.is_statement() && !node.ptr_eq(parent);
        if is_target || is_member || runs_on_call(node, parent) {
            return None;
        }
        found.extend(bound_name(node, parent).map(String::from));
        Some(())
    });
    found
}
