"""Puts a probe before each statement of a function, and notes which can follow which."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from . import syntax
from .expressions import Expressions
from .graph import ASSIGN, AWAIT, HANDLER, STATEMENT, Node
from .syntax import NOWHERE, Place

Body = list[ast.stmt]


def is_silent(statement: ast.stmt) -> bool:
    """Whether it compiles to nothing."""
    is_declaration = isinstance(statement, ast.AnnAssign) and statement.value is None
    return is_declaration or isinstance(statement, ast.Global | ast.Nonlocal)


def first_place(body: Body) -> Place:
    return next((syntax.start_of(statement) for statement in body if not is_silent(statement)), NOWHERE)


def is_always_true(test: ast.expr | None) -> bool:
    return isinstance(test, ast.Constant) and bool(test.value)


class Statements(Expressions):
    """Those of one function. Test code gets no chains, and so probes only where it loops or is suspended."""

    breaks: list[int]
    continues: list[int]

    def function_body(self, body: Body) -> Body:
        self.breaks, self.continues = [], []
        return self.block(body, self.node)

    def open(self, kind: str = STATEMENT) -> Node:
        self.node = (
            self.graph.add_node(kind, self.method, self.frontier) if self.graph.has_chains else self.node
        )
        self.frontier = [self.node.number]
        return self.node

    def report(self, node: Node, at: Place) -> Body:
        return [syntax.probe_statement(node.number, at)] if self.graph.has_chains else []

    def resume(self, at: Place) -> Body:
        """For where an exception or a hidden await may have brought the function back."""
        return [ast.Expr(syntax.show_ticket(at), **at)] if self.has_ticket else []

    def close(self, node: Node) -> None:
        """Ends the statement of `node`, but for its blocks."""
        if self.assigned:
            assignments = self.open(ASSIGN)
            self.define_now()
            node.detail = assignments.number

    def block(self, body: Body, opened: Node | None = None) -> Body:
        """The first statement shares the probe of `opened`, which the caller puts before it."""
        result: Body = []
        for statement in body:
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self.foreign.update(statement.names)
            if is_silent(statement):
                result.append(statement)
                continue
            node = opened or self.open()
            node.line = statement.lineno if self.graph.has_chains else 0
            result += [] if opened else self.report(node, syntax.start_of(statement))
            opened = None
            result.append(statement)
            result += COMPOUND.get(type(statement), Statements.simple)(self, statement, node) or []
        return result

    def opening(self, body: Body, kind: str, define: Callable[[], object]) -> Body:
        """A block whose header defines variables."""
        node = self.open(kind)
        define()
        self.define_now()
        return self.report(node, first_place(body)) + self.block(body, node)

    def ended(self, body: Body) -> Body:
        """With a last probe, where the next one could not tell whether the block has ended well."""
        nodes = self.graph.nodes
        if any(nodes[number].kind == ASSIGN for number in self.frontier):
            return body + self.report(self.open(), NOWHERE)
        return body

    def since(self, start: int) -> list[int]:
        """Where an exception can come from."""
        nodes = self.graph.nodes[start:] if self.graph.has_chains else []
        return [node.number for node in nodes if node.method == self.method and node.after]

    def simple(self, statement: Any, node: Node) -> None:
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
        self.close(node)
        if kind is ast.Break:
            self.breaks += self.frontier
        elif kind is ast.Continue:
            self.continues += self.frontier
        if kind in (ast.Return, ast.Raise, ast.Break, ast.Continue):
            self.frontier = []

    def definition(self, statement: Any, node: Node) -> None:
        statement.decorator_list = [*map(self.visit, statement.decorator_list)]
        if isinstance(statement, ast.ClassDef):
            statement.bases = [*map(self.visit, statement.bases)]
            statement.keywords = [*map(self.visit, statement.keywords)]
        else:
            statement.args.defaults = [*map(self.visit, statement.args.defaults)]
            statement.args.kw_defaults = [*map(self.visit, statement.args.kw_defaults)]
        self.define(statement.name, statement.lineno)
        self.close(node)

    def assertion(self, statement: ast.Assert, node: Node) -> None:
        self.is_in_assertion = True
        statement.test = self.visit(statement.test)
        self.is_in_assertion = False
        statement.msg = statement.msg and self.maybe(statement.msg)
        self.close(node)

    def condition(self, statement: ast.If, node: Node) -> None:
        statement.test = self.visit(statement.test)
        self.close(node)
        start = self.frontier
        statement.body = self.block(statement.body)
        taken, self.frontier = self.frontier, start
        statement.orelse = self.block(statement.orelse)
        self.frontier = taken + self.frontier

    def loop(self, statement: Any, head: Node, body: Callable[[], Body]) -> None:
        outer, leaving = (self.breaks, self.continues), self.frontier
        self.breaks, self.continues = [], []
        # Test code sends nothing from a loop but its tickets, and what it calls flushes for itself.
        check = (
            [syntax.flush_if_full(first_place(statement.body))]
            if self.graph.has_chains or self.has_ticket
            else []
        )
        statement.body = check + body()
        head.after = head.after + self.frontier + self.continues if self.graph.has_chains else []
        broken, (self.breaks, self.continues) = self.breaks, outer
        self.loops -= 1
        self.frontier = [] if is_always_true(getattr(statement, "test", None)) else leaving
        statement.orelse = self.block(statement.orelse)
        self.frontier = self.frontier + broken

    def while_loop(self, statement: ast.While, node: Node) -> None:
        self.loops += 1
        head = self.open()
        statement.test = self.visit(statement.test)
        self.close(head)
        if self.graph.has_chains and not is_always_true(statement.test):
            statement.test = syntax.before(
                syntax.probe(head.number, syntax.start_of(statement.test)), statement.test
            )
        self.loop(statement, head, lambda: self.block(statement.body))

    def for_loop(self, statement: ast.For | ast.AsyncFor, node: Node) -> Body:
        statement.iter = self.visit(statement.iter)
        self.close(node)
        self.loops += 1
        is_async = self.has_ticket and isinstance(statement, ast.AsyncFor)
        resume = self.resume(first_place(statement.body)) if is_async else []
        self.loop(
            statement,
            self.open(),
            lambda: resume + self.opening(statement.body, STATEMENT, lambda: self.visit(statement.target)),
        )
        if not is_async:
            return []
        statement.iter = self.leaving(statement.iter, AWAIT)
        statement.body.append(
            syntax.probe_statement(self.graph.add_node(AWAIT, self.method, []).number, NOWHERE)
        )
        statement.orelse[:0] = self.resume(first_place(statement.orelse)) if statement.orelse else []
        return self.resume(NOWHERE)

    def context(self, statement: ast.With | ast.AsyncWith, node: Node) -> Body:
        for item in statement.items:
            item.context_expr = self.visit(item.context_expr)
            if item.optional_vars and item is not statement.items[-1]:
                self.visit(item.optional_vars)
                self.define_now()
        self.close(node)
        start, last = len(self.graph.nodes), statement.items[-1]
        is_async = self.has_ticket and isinstance(statement, ast.AsyncWith)
        resume = self.resume(first_place(statement.body)) if is_async else []
        statement.body = resume + self.ended(
            self.opening(statement.body, STATEMENT, lambda: self.visit(last.optional_vars))
        )
        if is_async:
            last.context_expr = self.leaving(last.context_expr, AWAIT)
        # Few managers swallow an exception, and to assume that all do would list chains that cannot be.
        if any(word in ast.dump(last.context_expr) for word in ("suppress", "aises")):
            self.frontier = self.frontier + self.since(start)
        return self.resume(NOWHERE) + self.report(self.open(HANDLER), NOWHERE)

    def attempt(self, statement: ast.Try, node: Node) -> None:
        start, entry = len(self.graph.nodes), self.frontier
        jumps = len(self.breaks), len(self.continues)
        statement.body = self.block(statement.body)
        raised = entry + self.since(start)
        statement.orelse = self.block(statement.orelse)
        if statement.finalbody:
            (statement.orelse or statement.body).extend(self.ended([]))
        ends = self.frontier
        for handler in statement.handlers:
            self.frontier = raised
            body = self.opening(handler.body, HANDLER, lambda: self.caught(handler))  # noqa: B023
            handler.body = self.resume(first_place(handler.body)) + (
                self.ended(body) if statement.finalbody else body
            )
            ends = ends + self.frontier
        self.frontier = ends
        if statement.finalbody:
            self.frontier = ends + entry + self.since(start)
            at = first_place(statement.finalbody)
            statement.finalbody = self.resume(at) + self.opening(statement.finalbody, HANDLER, lambda: None)
            self.breaks += self.frontier if len(self.breaks) > jumps[0] else []
            self.continues += self.frontier if len(self.continues) > jumps[1] else []

    def caught(self, handler: ast.ExceptHandler) -> None:
        for name in ast.walk(handler.type) if handler.type else []:
            if isinstance(name, ast.Name):
                self.use(name.id, name.lineno)
        if handler.name:
            self.define(handler.name, handler.lineno)

    def match(self, statement: ast.Match, node: Node) -> None:
        statement.subject = self.visit(statement.subject)
        self.close(node)
        unmatched, ends = self.frontier, []
        for case in statement.cases:
            self.frontier = unmatched
            if case.guard and self.graph.has_chains:
                guard = self.open()
                self.captured(case.pattern)
                self.define_now()
                case.guard = syntax.before(
                    syntax.probe(guard.number, syntax.start_of(case.guard)), self.visit(case.guard)
                )
                self.close(guard)
                unmatched = unmatched + self.frontier
                case.body = self.block(case.body)
            else:
                case.body = self.opening(case.body, STATEMENT, lambda: self.captured(case.pattern))  # noqa: B023
                if isinstance(case.pattern, ast.MatchAs) and case.pattern.pattern is None:
                    unmatched = []
            ends += self.frontier
        self.frontier = ends + unmatched

    def captured(self, pattern: ast.pattern) -> None:
        for part in ast.walk(pattern):
            name = getattr(part, "name", None) or getattr(part, "rest", None)
            if isinstance(part, ast.Name):
                self.use(part.id, part.lineno)
            elif isinstance(part, ast.pattern) and name:
                self.define(name, part.lineno)


COMPOUND: dict[type, Callable[[Statements, Any, Node], Body | None]] = {
    ast.Assert: Statements.assertion,
    ast.If: Statements.condition,
    ast.While: Statements.while_loop,
    ast.Match: Statements.match,
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef], Statements.definition),
    **dict.fromkeys([ast.For, ast.AsyncFor], Statements.for_loop),
    **dict.fromkeys([ast.With, ast.AsyncWith], Statements.context),
    **dict.fromkeys([ast.Try, getattr(ast, "TryStar", ast.Try)], Statements.attempt),
}
