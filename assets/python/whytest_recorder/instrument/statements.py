"""Puts a probe before each statement of a function, and builds the function's control-flow graph."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from . import syntax
from .expressions import ExpressionInstrumenter
from .graph import ASSIGN, AWAIT, HANDLER, STATEMENT, Node
from .syntax import NO_POSITION, Position

Body = list[ast.stmt]


def has_no_code(statement: ast.stmt) -> bool:
    """Whether the statement compiles to no instruction, as `global x` and `x: int` do."""
    is_declaration = isinstance(statement, ast.AnnAssign) and statement.value is None
    return is_declaration or isinstance(statement, ast.Global | ast.Nonlocal)


def first_position(body: Body) -> Position:
    return next((syntax.start_of(statement) for statement in body if not has_no_code(statement)), NO_POSITION)


def is_always_true(test: ast.expr | None) -> bool:
    return isinstance(test, ast.Constant) and bool(test.value)


class StatementInstrumenter(ExpressionInstrumenter):
    """Instruments the statements of one function.

    Test code has no def-use chains, so it gets probes only where a generator or coroutine loops or is
    suspended.
    """

    breaks: list[int]
    continues: list[int]

    def function_body(self, body: Body) -> Body:
        self.breaks, self.continues = [], []
        return self.block(body, self.node)

    def start_node(self, kind: str = STATEMENT) -> Node:
        """Adds a node after the frontier, and makes it the current one."""
        if self.graph.has_chains:
            self.node = self.graph.add_node(kind, self.method, self.frontier)
        self.frontier = [self.node.number]
        return self.node

    def probe_for(self, node: Node, at: Position) -> Body:
        return [syntax.probe_statement(node.number, at)] if self.graph.has_chains else []

    def report_resume(self, at: Position) -> Body:
        """Reports the coroutine id where the function may resume without a visible `await` or `yield`.

        Examples are an `except` block and the body of an `async with`.
        """
        return [ast.Expr(syntax.report_coroutine_id(at), **at)] if self.has_coroutine_id else []

    def finish_statement(self, node: Node) -> None:
        """Adds the ASSIGN node of the statement that `node` starts. Nested blocks come after it."""
        if self.pending_assignments:
            assignments = self.start_node(ASSIGN)
            self.commit_assignments()
            node.detail = assignments.number

    def block(self, body: Body, opened: Node | None = None) -> Body:
        """Instruments a block.

        If `opened` is given, the caller adds its probe, and the first statement shares it.
        """
        result: Body = []
        for statement in body:
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self.nonlocals.update(statement.names)
            if has_no_code(statement):
                result.append(statement)
                continue
            node = opened or self.start_node()
            node.line = statement.lineno if self.graph.has_chains else 0
            if not opened:
                result += self.probe_for(node, syntax.start_of(statement))
            opened = None
            result.append(statement)
            visitor = VISITORS.get(type(statement), StatementInstrumenter.visit_simple)
            # A visitor may return statements to put after the one that it has visited.
            result += visitor(self, statement, node) or []
        return result

    def block_with_header(self, body: Body, kind: str, define: Callable[[], object]) -> Body:
        """Instruments a block whose header defines variables, as `for x in` and `except E as x` do."""
        node = self.start_node(kind)
        define()
        self.commit_assignments()
        return self.probe_for(node, first_position(body)) + self.block(body, node)

    def with_end_probe(self, body: Body) -> Body:
        """Appends a probe if the block ends in an assignment.

        The next probe also runs after an exception, so it cannot show that the assignment took place.
        """
        nodes = self.graph.nodes
        if any(nodes[number].kind == ASSIGN for number in self.frontier):
            return body + self.probe_for(self.start_node(), NO_POSITION)
        return body

    def nodes_since(self, start: int) -> list[int]:
        """The nodes from number `start` on, each of which may raise an exception."""
        nodes = self.graph.nodes[start:] if self.graph.has_chains else []
        return [node.number for node in nodes if node.method == self.method and node.predecessors]

    def visit_simple(self, statement: Any, node: Node) -> None:
        kind = type(statement)
        if kind is ast.AugAssign and type(statement.target) is ast.Name:
            self.use(statement.target.id, statement.target.lineno)
        for field in ("value", "exc", "cause", "target"):
            if getattr(statement, field, None) is not None:
                setattr(statement, field, self.visit(getattr(statement, field)))
        if kind is ast.Assign or kind is ast.Delete:
            statement.targets = [*map(self.visit, statement.targets)]
        elif kind is ast.Import or kind is ast.ImportFrom:
            for alias in statement.names:
                self.define(alias.asname or alias.name.partition(".")[0], statement.lineno)
        self.finish_statement(node)
        if kind is ast.Break:
            self.breaks += self.frontier
        elif kind is ast.Continue:
            self.continues += self.frontier
        if kind in (ast.Return, ast.Raise, ast.Break, ast.Continue):
            self.frontier = []

    def visit_definition(self, statement: Any, node: Node) -> None:
        statement.decorator_list = [*map(self.visit, statement.decorator_list)]
        if isinstance(statement, ast.ClassDef):
            statement.bases = [*map(self.visit, statement.bases)]
            statement.keywords = [*map(self.visit, statement.keywords)]
        else:
            statement.args.defaults = [*map(self.visit, statement.args.defaults)]
            statement.args.kw_defaults = [*map(self.visit, statement.args.kw_defaults)]
        self.define(statement.name, statement.lineno)
        self.finish_statement(node)

    def visit_assert(self, statement: ast.Assert, node: Node) -> None:
        self.is_in_assertion = True
        statement.test = self.visit(statement.test)
        self.is_in_assertion = False
        statement.msg = statement.msg and self.visit_optional(statement.msg)
        self.finish_statement(node)

    def visit_if(self, statement: ast.If, node: Node) -> None:
        statement.test = self.visit(statement.test)
        self.finish_statement(node)
        start = self.frontier
        statement.body = self.block(statement.body)
        taken, self.frontier = self.frontier, start
        statement.orelse = self.block(statement.orelse)
        self.frontier = taken + self.frontier

    def visit_loop_body(self, statement: Any, head: Node, body: Callable[[], Body]) -> None:
        outer, loop_exits = (self.breaks, self.continues), self.frontier
        self.breaks, self.continues = [], []
        # A loop in test code adds no events except coroutine ids, and the functions it calls flush by
        # themselves.
        check = []
        if self.graph.has_chains or self.has_coroutine_id:
            check.append(syntax.flush_if_full(first_position(statement.body)))
        statement.body = check + body()
        head.predecessors = (
            head.predecessors + self.frontier + self.continues if self.graph.has_chains else []
        )
        broken, (self.breaks, self.continues) = self.breaks, outer
        self.loop_depth -= 1
        self.frontier = [] if is_always_true(getattr(statement, "test", None)) else loop_exits
        statement.orelse = self.block(statement.orelse)
        self.frontier = self.frontier + broken

    def visit_while(self, statement: ast.While, node: Node) -> None:
        self.loop_depth += 1
        head = self.start_node()
        statement.test = self.visit(statement.test)
        self.finish_statement(head)
        if self.graph.has_chains and not is_always_true(statement.test):
            statement.test = syntax.before(
                syntax.probe(head.number, syntax.start_of(statement.test)), statement.test
            )
        self.visit_loop_body(statement, head, lambda: self.block(statement.body))

    def visit_for(self, statement: ast.For | ast.AsyncFor, node: Node) -> Body:
        statement.iter = self.visit(statement.iter)
        self.finish_statement(node)
        self.loop_depth += 1
        is_async = self.has_coroutine_id and isinstance(statement, ast.AsyncFor)
        resume = self.report_resume(first_position(statement.body)) if is_async else []
        self.visit_loop_body(
            statement,
            self.start_node(),
            lambda: (
                resume
                + self.block_with_header(statement.body, STATEMENT, lambda: self.visit(statement.target))
            ),
        )
        if not is_async:
            return []
        statement.iter = self.probe_suspension(statement.iter, AWAIT)
        statement.body.append(
            syntax.probe_statement(self.graph.add_node(AWAIT, self.method, []).number, NO_POSITION)
        )
        if statement.orelse:
            statement.orelse[:0] = self.report_resume(first_position(statement.orelse))
        return self.report_resume(NO_POSITION)

    def visit_with(self, statement: ast.With | ast.AsyncWith, node: Node) -> Body:
        for item in statement.items:
            item.context_expr = self.visit(item.context_expr)
            if item.optional_vars and item is not statement.items[-1]:
                self.visit(item.optional_vars)
                self.commit_assignments()
        self.finish_statement(node)
        start, last = len(self.graph.nodes), statement.items[-1]
        is_async = self.has_coroutine_id and isinstance(statement, ast.AsyncWith)
        resume = self.report_resume(first_position(statement.body)) if is_async else []
        statement.body = resume + self.with_end_probe(
            self.block_with_header(statement.body, STATEMENT, lambda: self.visit(last.optional_vars))
        )
        if is_async:
            last.context_expr = self.probe_suspension(last.context_expr, AWAIT)
        # Few context managers swallow exceptions. Assuming that all do would list impossible chains, so only
        # `suppress` and `raises` or `assertRaises` count.
        if any(word in ast.dump(last.context_expr) for word in ("suppress", "aises")):
            self.frontier = self.frontier + self.nodes_since(start)
        return self.report_resume(NO_POSITION) + self.probe_for(self.start_node(HANDLER), NO_POSITION)

    def visit_try(self, statement: ast.Try, node: Node) -> None:
        start, entry = len(self.graph.nodes), self.frontier
        breaks_before, continues_before = len(self.breaks), len(self.continues)
        statement.body = self.block(statement.body)
        raised = entry + self.nodes_since(start)
        statement.orelse = self.block(statement.orelse)
        if statement.finalbody:
            (statement.orelse or statement.body).extend(self.with_end_probe([]))
        ends = self.frontier
        for handler in statement.handlers:
            self.frontier = raised
            body = self.block_with_header(handler.body, HANDLER, partial(self.visit_handler_header, handler))
            handler.body = self.report_resume(first_position(handler.body)) + (
                self.with_end_probe(body) if statement.finalbody else body
            )
            ends = ends + self.frontier
        self.frontier = ends
        if statement.finalbody:
            self.frontier = ends + entry + self.nodes_since(start)
            at = first_position(statement.finalbody)
            statement.finalbody = self.report_resume(at) + self.block_with_header(
                statement.finalbody, HANDLER, lambda: None
            )
            # A `break` or `continue` inside the `try` passes through the `finally` block.
            if len(self.breaks) > breaks_before:
                self.breaks += self.frontier
            if len(self.continues) > continues_before:
                self.continues += self.frontier

    def visit_handler_header(self, handler: ast.ExceptHandler) -> None:
        if handler.type:
            for name in ast.walk(handler.type):
                if isinstance(name, ast.Name):
                    self.use(name.id, name.lineno)
        if handler.name:
            self.define(handler.name, handler.lineno)

    def visit_match(self, statement: ast.Match, node: Node) -> None:
        statement.subject = self.visit(statement.subject)
        self.finish_statement(node)
        unmatched, ends = self.frontier, []
        for case in statement.cases:
            self.frontier = unmatched
            if case.guard and self.graph.has_chains:
                guard = self.start_node()
                self.visit_pattern(case.pattern)
                self.commit_assignments()
                case.guard = syntax.before(
                    syntax.probe(guard.number, syntax.start_of(case.guard)), self.visit(case.guard)
                )
                self.finish_statement(guard)
                unmatched = unmatched + self.frontier
                case.body = self.block(case.body)
            else:
                case.body = self.block_with_header(
                    case.body, STATEMENT, partial(self.visit_pattern, case.pattern)
                )
                if isinstance(case.pattern, ast.MatchAs) and case.pattern.pattern is None:
                    unmatched = []
            ends += self.frontier
        self.frontier = ends + unmatched

    def visit_pattern(self, pattern: ast.pattern) -> None:
        for part in ast.walk(pattern):
            name = getattr(part, "name", None) or getattr(part, "rest", None)
            if isinstance(part, ast.Name):
                self.use(part.id, part.lineno)
            elif isinstance(part, ast.pattern) and name:
                self.define(name, part.lineno)


VISITORS: dict[type, Callable[[StatementInstrumenter, Any, Node], Body | None]] = {
    ast.Assert: StatementInstrumenter.visit_assert,
    ast.If: StatementInstrumenter.visit_if,
    ast.While: StatementInstrumenter.visit_while,
    ast.Match: StatementInstrumenter.visit_match,
    **dict.fromkeys(
        [ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef], StatementInstrumenter.visit_definition
    ),
    **dict.fromkeys([ast.For, ast.AsyncFor], StatementInstrumenter.visit_for),
    **dict.fromkeys([ast.With, ast.AsyncWith], StatementInstrumenter.visit_with),
    **dict.fromkeys([ast.Try, getattr(ast, "TryStar", ast.Try)], StatementInstrumenter.visit_try),
}
