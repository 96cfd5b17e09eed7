//! Finds a file's first syntax error: one that Ruff's parser reports, or one that takes a scope to see, such as
//! a `break` outside a loop.

use std::cell::RefCell;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, PythonVersion, Stmt, StmtFor, StmtWhile};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{TextRange, TextSize};

use super::file::File;

/// The line of the first error.
pub(super) fn first_error(file: &File<'_>) -> Option<u32> {
    let unparsed = file.parsed.errors().iter().map(|error| error.location.start()).min();
    let null_byte = || TextSize::try_from(file.source.find('\0')?).ok();
    let offset = unparsed.or_else(null_byte).or_else(|| {
        let context = Context { source: file.source, ..Context::default() };
        let mut walker = Walker { checker: SemanticSyntaxChecker::default(), context, parent: None };
        walker.visit_body(&file.module().body);
        walker.context.errors.into_inner().into_iter().min()
    })?;
    // An error at the very end belongs to the last line.
    Some(file.line_at(offset).min(file.source.lines().count() as u32))
}

/// Where a statement or an expression lies.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_class: bool,
    is_function: bool,
    is_async: bool,
    is_in_loop: bool,
    is_in_generator: bool,
}

struct Walker<'a> {
    checker: SemanticSyntaxChecker,
    context: Context<'a>,
    parent: Option<&'a Stmt>,
}

impl<'a> Visitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.checker.visit_stmt(statement, &self.context);
        let outer = self.parent.replace(statement);
        visitor::walk_stmt(self, statement);
        self.parent = outer;
    }

    fn visit_body(&mut self, block: &'a [Stmt]) {
        let outer = self.context.scope;
        self.context.scope = match self.parent {
            Some(Stmt::FunctionDef(function)) => {
                Scope { is_function: true, is_async: function.is_async, ..Scope::default() }
            }
            Some(Stmt::ClassDef(_)) => Scope { is_class: true, ..Scope::default() },
            // A loop's `else` lies outside it.
            Some(Stmt::For(StmtFor { body, .. }) | Stmt::While(StmtWhile { body, .. }))
                if std::ptr::eq(block, &body[..]) =>
            {
                Scope { is_in_loop: true, ..outer }
            }
            _ => outer,
        };
        visitor::walk_body(self, block);
        self.context.scope = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.checker.visit_expr(expression, &self.context);
        let outer = self.context.scope;
        if let Expr::Lambda(lambda) = expression {
            if let Some(parameters) = &lambda.parameters {
                self.visit_parameters(parameters);
            }
            self.context.scope = Scope { is_function: true, ..Scope::default() };
            self.visit_expr(&lambda.body);
        } else {
            self.context.scope.is_in_generator |= expression.is_generator_expr();
            visitor::walk_expr(self, expression);
        }
        self.context.scope = outer;
    }
}

#[derive(Default)]
struct Context<'a> {
    source: &'a str,
    scope: Scope,
    errors: RefCell<Vec<TextSize>>,
}

/// Where an answer would take a table of names, it is the one that reports no error.
impl SemanticSyntaxContext for Context<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.errors.borrow_mut().push(error.range.start());
    }

    fn source(&self) -> &str {
        self.source
    }

    /// The last version that allows any expression as an annotation.
    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY313
    }

    fn in_module_scope(&self) -> bool {
        !self.scope.is_function && !self.scope.is_class
    }

    fn in_function_scope(&self) -> bool {
        self.scope.is_function
    }

    fn in_async_context(&self) -> bool {
        self.scope.is_async
    }

    fn in_loop_context(&self) -> bool {
        self.scope.is_in_loop
    }

    fn in_generator_context(&self) -> bool {
        self.scope.is_in_generator
    }

    fn in_await_allowed_context(&self) -> bool {
        self.scope.is_in_generator
    }

    fn in_yield_allowed_context(&self) -> bool {
        false
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _: &str) -> bool {
        true
    }

    fn is_bound_parameter(&self, _: &str) -> bool {
        false
    }
}
