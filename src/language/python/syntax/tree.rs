//! Walking Ruff's syntax trees.

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal, walk_node};
use ruff_python_ast::{AnyNodeRef as Node, Expr, ExprStringLiteral, ModModule, Stmt, StmtFunctionDef};
use rustc_hash::FxHashMap;

/// Visits a tree in the order of the source. `visit` gets a node, its parent and a state. It returns the
/// state for the node's children, or `None` to skip them. `top` counts as its own parent.
pub(super) fn descend<'a, S: Copy>(
    top: impl Into<Node<'a>>,
    state: S,
    visit: impl FnMut(Node<'a>, Node<'a>, S) -> Option<S>,
) {
    let top = top.into();
    walk_node(&mut Descent { path: vec![(top, Some(state))], visit }, top);
}

struct Descent<'a, S, F> {
    path: Vec<(Node<'a>, Option<S>)>,
    visit: F,
}

impl<'a, S: Copy, F: FnMut(Node<'a>, Node<'a>, S) -> Option<S>> SourceOrderVisitor<'a> for Descent<'a, S, F> {
    fn enter_node(&mut self, node: Node<'a>) -> TraversalSignal {
        let state = self.path.last().and_then(|&(parent, state)| (self.visit)(node, parent, state?));
        self.path.push((node, state));
        if state.is_some() { TraversalSignal::Traverse } else { TraversalSignal::Skip }
    }

    fn leave_node(&mut self, _: Node<'a>) {
        self.path.pop();
    }
}

/// Whether `node` is this very field of its parent.
pub(super) fn is_field(node: Node<'_>, field: &Expr) -> bool {
    node.ptr_eq(field.into())
}

/// Whether `node` runs only when its parent, a function or a lambda, is called.
pub(super) fn runs_on_call(node: Node<'_>, parent: Node<'_>) -> bool {
    match parent {
        Node::StmtFunctionDef(_) => node.is_statement() && !node.ptr_eq(parent),
        Node::ExprLambda(lambda) => is_field(node, &lambda.body),
        _ => false,
    }
}

pub(super) fn is_annotation(node: Node<'_>, parent: Node<'_>) -> bool {
    let annotation = match parent {
        Node::Parameter(parameter) => parameter.annotation.as_ref(),
        Node::StmtFunctionDef(function) => function.returns.as_ref(),
        Node::StmtAnnAssign(assignment) => Some(&assignment.annotation),
        _ => None,
    };
    annotation.is_some_and(|annotation| is_field(node, annotation))
}

pub(super) fn is_generator(function: &StmtFunctionDef) -> bool {
    let mut yields = false;
    for statement in &function.body {
        descend(statement, (), |node, parent, ()| {
            if runs_on_call(node, parent) {
                return None;
            }
            yields |= matches!(node, Node::ExprYield(_) | Node::ExprYieldFrom(_));
            Some(())
        });
    }
    yields
}

/// Each `def` at any depth, in the order of the source, with its name as the recorder gives it.
pub(super) fn functions(module: &ModModule) -> Vec<(String, &StmtFunctionDef)> {
    let (mut found, mut namesakes) = (Vec::new(), FxHashMap::default());
    // The state is how many of these lie around a node.
    let mut scopes: Vec<String> = Vec::new();
    descend(module, 0, |node, _, depth| {
        scopes.truncate(depth);
        match node {
            Node::StmtClassDef(class) => scopes.push(format!("{}.", class.name)),
            Node::StmtFunctionDef(function) => {
                let plain = scopes.concat() + function.name.as_str();
                let count = namesakes.entry(plain.clone()).and_modify(|count| *count += 1).or_insert(1);
                found.push((if *count == 1 { plain } else { format!("{plain}#{count}") }, function));
                scopes.push(format!("{}.<locals>.", function.name));
            }
            _ if node.is_expression() => return None,
            _ => {}
        }
        Some(scopes.len())
    });
    found
}

/// The string of a statement that is nothing else.
pub(super) fn bare_string(statement: &Stmt) -> Option<&ExprStringLiteral> {
    statement.as_expr_stmt()?.value.as_string_literal_expr()
}

pub(super) fn split_docstring(body: &[Stmt]) -> (Option<&ExprStringLiteral>, &[Stmt]) {
    let docstring = body.first().and_then(bare_string);
    (docstring, &body[usize::from(docstring.is_some())..])
}
