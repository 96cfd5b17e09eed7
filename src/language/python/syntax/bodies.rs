//! The statements of each function and of the module, as the recorder probes them.

use std::collections::BTreeMap;

use ruff_python_ast::{AnyNodeRef as Node, ElifElseClause, ExceptHandler, Expr, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};

use super::digest::{digest, expression_digest};
use super::file::{File, parse};
use super::tree::{descend, functions, is_field, runs_on_call, split_docstring};
use crate::language::syntax::{Body, Statement, hash};

/// Where a function looks a name up. A later one beats an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Outer,
    Local,
    Nonlocal,
    Global,
}

pub(crate) fn bodies(source: &str) -> Vec<Body> {
    let read = |file: &File<'_>| {
        let statements = Reader { file, is_in_function: false }.block(&file.module().body);
        let mut all = vec![Body { name: String::new(), scopes: BTreeMap::new(), statements }];
        all.extend(functions(file.module()).into_iter().map(|(name, function)| body(name, function, file)));
        all
    };
    parse(source, read).unwrap_or_default()
}

pub(super) fn body(name: String, function: &StmtFunctionDef, file: &File<'_>) -> Body {
    let statements = Reader { file, is_in_function: true }.block(split_docstring(&function.body).1);
    let scopes = scopes(function).into_iter().map(|(name, scope)| (name.into(), scope as u64));
    Body { name, scopes: scopes.collect(), statements }
}

/// Each name that a function or its inner functions mention, with what the function itself makes of it.
pub(super) fn scopes(function: &StmtFunctionDef) -> BTreeMap<&str, Scope> {
    let parameters = function.parameters.iter().map(|parameter| (parameter.name().as_str(), Scope::Local));
    let mut found = BTreeMap::from_iter(parameters);
    for statement in &function.body {
        descend(statement, false, |node, parent, is_inner| {
            let is_target = matches!(parent, Node::Comprehension(clause) if is_field(node, &clause.target));
            let is_member = parent.is_stmt_class_def() && node.is_statement() && !node.ptr_eq(parent);
            let is_inner = is_inner || is_target || is_member || runs_on_call(node, parent);
            let (name, scope) = match (node, parent) {
                (Node::Identifier(name), Node::StmtGlobal(_)) => (name.as_str(), Scope::Global),
                (Node::Identifier(name), Node::StmtNonlocal(_)) => (name.as_str(), Scope::Nonlocal),
                (Node::ExprName(name), _) if name.ctx.is_load() => (name.id.as_str(), Scope::Outer),
                _ if let Some(name) = bound_name(node, parent) => (name, Scope::Local),
                _ => return Some(is_inner),
            };
            let known = found.entry(name).or_insert(Scope::Outer);
            if !is_inner {
                *known = scope.max(*known);
            }
            Some(is_inner)
        });
    }
    found
}

/// The name that a node binds or deletes.
pub(super) fn bound_name<'a>(node: Node<'a>, parent: Node<'a>) -> Option<&'a str> {
    match node {
        Node::ExprName(name) if !name.ctx.is_load() => Some(&name.id),
        Node::StmtFunctionDef(function) => Some(&function.name),
        Node::StmtClassDef(class) => Some(&class.name),
        Node::ExceptHandlerExceptHandler(handler) => handler.name.as_deref(),
        Node::Alias(alias) => alias.asname.as_ref().unwrap_or(&alias.name).split('.').next(),
        Node::Identifier(name) if parent.is_pattern() => Some(name),
        _ => None,
    }
}

struct Reader<'a> {
    file: &'a File<'a>,
    is_in_function: bool,
}

impl Reader<'_> {
    /// A declaration has no probe. What it does to a name is in `Body::scopes`.
    fn block(&self, statements: &[Stmt]) -> Vec<Statement> {
        let has_code = |statement: &&Stmt| match statement {
            Stmt::Global(_) | Stmt::Nonlocal(_) => false,
            Stmt::AnnAssign(declaration) => declaration.value.is_some() || !self.is_in_function,
            _ => true,
        };
        statements.iter().filter(has_code).map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Stmt) -> Statement {
        let mut header = statement.clone();
        let blocks = match &mut header {
            Stmt::If(choice) => {
                return self.choice(choice.range, &choice.test, &choice.body, &choice.elif_else_clauses);
            }
            Stmt::For(each) => vec![&mut each.body, &mut each.orelse],
            Stmt::While(repeat) => vec![&mut repeat.body, &mut repeat.orelse],
            Stmt::With(with) => vec![&mut with.body],
            Stmt::Match(choice) => choice.cases.iter_mut().map(|case| &mut case.body).collect(),
            Stmt::Try(attempt) => {
                let handlers =
                    attempt.handlers.iter_mut().map(|ExceptHandler::ExceptHandler(one)| &mut one.body);
                [&mut attempt.body, &mut attempt.orelse, &mut attempt.finalbody]
                    .into_iter()
                    .chain(handlers)
                    .collect()
            }
            Stmt::ClassDef(class) if !self.is_in_function => vec![&mut class.body],
            _ => Vec::new(),
        };
        let blocks = if blocks.iter().all(|block| self.starts_a_line(block)) {
            blocks.into_iter().map(|block| self.block(&std::mem::take(block))).collect()
        } else {
            Vec::new()
        };
        Statement { lines: self.file.lines(statement), digest: digest([header], self.file), blocks }
    }

    /// Python takes an `elif` for an `if` in an `else`.
    fn choice(&self, range: TextRange, test: &Expr, body: &[Stmt], rest: &[ElifElseClause]) -> Statement {
        let (otherwise, is_else_apart) = match rest {
            [ElifElseClause { test: Some(test), body, range: own, .. }, rest @ ..] => {
                (vec![self.choice(own.cover_offset(range.end()), test, body, rest)], true)
            }
            [last, ..] => (self.block(&last.body), self.starts_a_line(&last.body)),
            [] => (Vec::new(), true),
        };
        let (lines, digest) = (self.file.lines(range), hash(("if", expression_digest(test, self.file))));
        let blocks = vec![self.block(body), otherwise];
        if self.starts_a_line(body) && is_else_apart {
            return Statement { lines, digest, blocks };
        }
        Statement { lines, digest: hash((digest, whole_digest(&blocks))), blocks: Vec::new() }
    }

    /// If not, no line tells the block from its header.
    fn starts_a_line(&self, block: &[Stmt]) -> bool {
        block.first().is_none_or(|first| {
            let before = &self.file.source[..first.start().to_usize()];
            before.trim_end_matches([' ', '\t']).ends_with('\n')
        })
    }
}

fn whole_digest(blocks: &[Vec<Statement>]) -> u64 {
    let of_block = |block: &Vec<Statement>| {
        Vec::from_iter(block.iter().map(|statement| (statement.digest, whole_digest(&statement.blocks))))
    };
    hash(Vec::from_iter(blocks.iter().map(of_block)))
}
