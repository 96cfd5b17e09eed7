//! A digest of code that comments, layout, quotes and spare brackets do not change.

use std::hash::{Hash, Hasher};

use ruff_python_ast::comparable::{ComparableExpr, ComparableStmt};
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{
    DebugText, Expr, ExprStringLiteral, InterpolatedStringElement, Stmt, StringLiteral, TString,
};
use ruff_text_size::Ranged;
use xxhash_rust::xxh3::Xxh3Default;

use super::file::File;
use super::tree::is_generator;

/// The bodies of functions are left out: each has a digest of its own. Whether a function is a generator
/// counts, as a caller notices that without running the body.
pub(super) fn digest(statements: impl IntoIterator<Item = Stmt>, file: &File<'_>) -> u64 {
    let mut hasher = Xxh3Default::new();
    for mut statement in statements {
        Preparer(file).visit_stmt(&mut statement);
        ComparableStmt::from(&statement).hash(&mut hasher);
    }
    hasher.finish()
}

pub(super) fn expression_digest(expression: &Expr, file: &File<'_>) -> u64 {
    let (mut hasher, mut expression) = (Xxh3Default::new(), expression.clone());
    Preparer(file).visit_expr(&mut expression);
    ComparableExpr::from(&expression).hash(&mut hasher);
    hasher.finish()
}

/// A docstring without the margins that formatters change. It is empty only if there is none.
pub(super) fn docstring(literal: Option<&ExprStringLiteral>, file: &File<'_>) -> String {
    let Some(literal) = literal else { return String::new() };
    let mut value = literal.value.to_str().into();
    Preparer(file).add_spelling(&mut value, literal);
    let trimmed: Vec<_> = value.trim().lines().map(str::trim_end).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = trimmed.iter().skip(1).filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<_> = trimmed.iter().map(|line| &line[margin.min(indent(line))..]).collect();
    lines.join("\n") + "\n"
}

/// Takes out of a statement what should not count, and puts in what Ruff's comparison would miss.
struct Preparer<'a>(&'a File<'a>);

impl Preparer<'_> {
    /// Ruff reads each lone surrogate, such as `\ud800`, as U+FFFD. Only the text tells such strings apart.
    fn add_spelling(&self, value: &mut Box<str>, literal: impl Ranged) {
        if value.contains(char::REPLACEMENT_CHARACTER) {
            *value = [value, self.0.text(literal)].concat().into();
        }
    }
}

impl Transformer for Preparer<'_> {
    fn visit_stmt(&self, statement: &mut Stmt) {
        if let Stmt::FunctionDef(function) = statement {
            if is_generator(function) {
                function.name.id = format!("{} yields", function.name).into();
            }
            function.body.clear();
        }
        transformer::walk_stmt(self, statement);
    }

    fn visit_string_literal(&self, literal: &mut StringLiteral) {
        self.add_spelling(&mut literal.value, literal.range);
    }

    fn visit_interpolated_string_element(&self, element: &mut InterpolatedStringElement) {
        if let InterpolatedStringElement::Literal(literal) = element {
            self.add_spelling(&mut literal.value, literal.range);
        }
        transformer::walk_interpolated_string_element(self, element);
    }

    /// A template keeps the text of each field, as `f"{x = }"` does.
    fn visit_t_string(&self, template: &mut TString) {
        for element in &mut template.elements {
            if let InterpolatedStringElement::Interpolation(field) = element {
                field.debug_text = Some(DebugText::new("", self.0.text(field.range), ""));
            }
        }
        transformer::walk_t_string(self, template);
    }
}
