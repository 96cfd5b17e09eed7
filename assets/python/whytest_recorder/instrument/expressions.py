"""Finds the variables that an expression uses and defines, and probes the parts that may be skipped."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from . import syntax
from .graph import AWAIT, BRANCH, TOUCH, YIELD, Access, Graph, Node

SCALAR_FIELDS = {"ctx", "op", "ops", "attr", "arg", "conversion", "str"}


def parameters(arguments: ast.arguments) -> list[str]:
    every = [
        *arguments.posonlyargs,
        *arguments.args,
        arguments.vararg,
        *arguments.kwonlyargs,
        arguments.kwarg,
    ]
    return [argument.arg for argument in every if argument]


def callee(value: ast.expr) -> str:
    """The name of the function that `value` calls, or an empty string."""
    function = value.func if isinstance(value, ast.Call) else None
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


class ExpressionInstrumenter:
    """Instruments the expressions of one function."""

    def __init__(self, graph: Graph, method: int, entry: Node, has_coroutine_id: bool) -> None:
        self.graph = graph
        self.method = method
        self.has_coroutine_id = has_coroutine_id
        # `node` receives the accesses that are found. `frontier` has the nodes that can run just before the
        # next node.
        self.node = entry
        self.frontier = [entry.number]
        # The assignments that take effect when the current statement ends.
        self.pending_assignments: list[Access] = []
        # The lines that define each local variable, as far as the function has been visited.
        self.defined: dict[str, set[int]] = {}
        # The names that are declared `global` or `nonlocal`.
        self.nonlocals: set[str] = set()
        self.loop_depth = 0
        # Inside a lambda or a comprehension, `host` is the function's node that contains it, and `inner` maps
        # its own variables to the lines that define them. Elsewhere `inner` is None.
        self.host = entry
        self.inner: dict[str, int] | None = None
        # pytest builds its failure message from the shape of an assertion, so probes must not change that
        # shape.
        self.is_in_assertion = False

    def define(self, name: str, line: int) -> None:
        if self.graph.has_chains and name not in self.nonlocals:
            self.defined.setdefault(name, set()).add(line)
            self.pending_assignments.append((name, line, 0))

    def commit_assignments(self) -> None:
        """Makes the pending assignments take effect at the current node."""
        self.node.accesses += self.pending_assignments
        self.pending_assignments = []

    def use(self, name: str, line: int) -> None:
        lines, node, def_line = self.defined.get(name, ()), self.node, 0
        if self.inner is not None and name in self.inner:
            def_line = self.inner[name]
        elif not lines and (self.loop_depth == 0 or name in self.nonlocals):
            return
        elif self.inner is not None and len(lines) == 1:
            (def_line,) = lines
        elif self.inner is not None:
            # The variable has several definitions, and only the function's ordered probes show which ran
            # last.
            node = self.host
        if self.graph.has_chains and (name, def_line, line) not in node.accesses[-8:]:
            node.accesses.append((name, def_line, line))

    def enter_inner_scope(self, names: dict[str, int]) -> dict[str, int] | None:
        """Enters a lambda or a comprehension that defines `names`.

        Returns the `inner` to restore afterwards.
        """
        outer, self.inner = self.inner, {**(self.inner or {}), **names}
        if outer is None:
            self.host = self.node
        return outer

    def visit(self, node: Any) -> Any:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                self.use(node.id, node.lineno)
            elif type(node.ctx) is ast.Store:
                self.define(node.id, node.lineno)
        elif kind in VISITORS:
            return VISITORS[kind](self, node)
        elif kind is not ast.Constant and node is not None:
            for field in node._fields:
                if field not in SCALAR_FIELDS:
                    child = getattr(node, field)
                    if type(child) is list:
                        setattr(node, field, [*map(self.visit, child)])
                    else:
                        setattr(node, field, self.visit(child))
        return node

    def visit_optional(self, value: ast.expr, is_always_probed: bool = False) -> ast.expr:
        """Visits an expression that may be skipped, such as `b` in `a and b`, and probes it if it has
        accesses.
        """
        if not self.graph.has_chains:
            return self.visit(value)  # type: ignore[no-any-return]
        outer, is_inner = self.node, self.inner is not None
        if is_inner:
            branch = self.graph.add_node(TOUCH, self.method, [])
            branch.line = value.lineno
        else:
            branch = self.graph.add_node(BRANCH, self.method, self.frontier)
            self.frontier = [*self.frontier, branch.number]
        self.node = branch
        value = self.visit(value)
        self.node = outer
        branch.accesses = [access for access in branch.accesses if access not in outer.accesses]
        if not branch.accesses and not is_always_probed:
            return value  # type: ignore[no-any-return]
        method = "add_unordered" if is_inner else "append"
        return syntax.before(syntax.probe(branch.number, syntax.start_of(value), method), value)

    def visit_short_circuit(self, values: list[ast.expr]) -> list[ast.expr]:
        later = self.visit if self.is_in_assertion and self.inner is None else self.visit_optional
        return [self.visit(values[0]), *map(later, values[1:])]

    def visit_bool_op(self, node: ast.BoolOp) -> ast.expr:
        node.values = self.visit_short_circuit(node.values)
        return node

    def visit_compare(self, node: ast.Compare) -> ast.expr:
        node.left = self.visit(node.left)
        node.comparators = self.visit_short_circuit(node.comparators)
        return node

    def visit_if_expression(self, node: ast.IfExp) -> ast.expr:
        node.test = self.visit(node.test)
        node.body, node.orelse = self.visit_optional(node.body), self.visit_optional(node.orelse)
        return node

    def visit_walrus(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.visit(node.value)
        waiting, self.pending_assignments = self.pending_assignments, []
        self.define(node.target.id, node.target.lineno)
        if self.inner is None:
            self.commit_assignments()
        self.pending_assignments += waiting
        return node

    def visit_lambda(self, node: ast.Lambda) -> ast.expr:
        node.args.defaults = [*map(self.visit, node.args.defaults)]
        node.args.kw_defaults = [*map(self.visit, node.args.kw_defaults)]
        outer = self.enter_inner_scope(dict.fromkeys(parameters(node.args), node.lineno))
        node.body = self.visit_optional(node.body, is_always_probed=True)
        self.inner = outer
        return node

    def visit_comprehension(self, node: Any) -> Any:
        node.generators[0].iter = self.visit(node.generators[0].iter)
        outer = self.enter_inner_scope({})
        for index, loop in enumerate(node.generators):
            if index > 0:
                loop.iter = self.visit_optional(loop.iter)
            self.enter_inner_scope(
                {name.id: name.lineno for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
            )
            loop.ifs = [*map(self.visit_optional, loop.ifs)]
        for field in node._fields[:-1]:
            setattr(node, field, self.visit_optional(getattr(node, field)))
        self.inner = outer
        return node

    def probe_suspension(self, value: ast.expr, kind: str) -> ast.expr:
        """Adds a probe after `value`, which says that the function may now be suspended."""
        node, at = self.graph.add_node(kind, self.method, []), syntax.start_of(value)
        node.detail = callee(value) if kind == AWAIT else None
        return syntax.after(value, syntax.probe(node.number, at), at)

    def visit_yield_or_await(self, node: Any) -> Any:
        node.value = self.visit(node.value)
        if not self.has_coroutine_id or self.inner is not None or self.is_in_assertion:
            return node
        at = syntax.start_of(node)
        node.value = self.probe_suspension(
            node.value or ast.Constant(None, **at), YIELD if type(node) is ast.Yield else AWAIT
        )
        return syntax.after(node, syntax.report_coroutine_id(at), at)


VISITORS: dict[type, Callable[[ExpressionInstrumenter, Any], Any]] = {
    ast.BoolOp: ExpressionInstrumenter.visit_bool_op,
    ast.Compare: ExpressionInstrumenter.visit_compare,
    ast.IfExp: ExpressionInstrumenter.visit_if_expression,
    ast.NamedExpr: ExpressionInstrumenter.visit_walrus,
    ast.Lambda: ExpressionInstrumenter.visit_lambda,
    **dict.fromkeys(
        [ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp],
        ExpressionInstrumenter.visit_comprehension,
    ),
    **dict.fromkeys([ast.Yield, ast.YieldFrom, ast.Await], ExpressionInstrumenter.visit_yield_or_await),
}
