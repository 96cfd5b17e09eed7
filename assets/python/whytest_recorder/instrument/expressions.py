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
    function = value.func if isinstance(value, ast.Call) else None
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


class Expressions:
    """Those of one function."""

    def __init__(self, graph: Graph, method: int, entry: Node, has_ticket: bool) -> None:
        self.graph = graph
        self.method = method
        self.has_ticket = has_ticket
        # The node that accesses go to, and those that control can come from.
        self.node = entry
        self.frontier = [entry.number]
        # What the statement assigns when it ends.
        self.assigned: list[Access] = []
        self.defined: dict[str, set[int]] = {}
        self.foreign: set[str] = set()
        self.loops = 0
        # In a lambda or a comprehension: the node that holds it, and its own variables with their lines.
        self.host = entry
        self.inner: dict[str, int] | None = None
        # pytest builds its message from the shape of an assertion.
        self.is_in_assertion = False

    def define(self, name: str, line: int) -> None:
        if self.graph.has_chains and name not in self.foreign:
            self.defined.setdefault(name, set()).add(line)
            self.assigned.append((name, line, 0))

    def define_now(self) -> None:
        self.node.accesses += self.assigned
        self.assigned = []

    def use(self, name: str, line: int) -> None:
        lines, node, def_line = self.defined.get(name, ()), self.node, 0
        if self.inner is not None and name in self.inner:
            def_line = self.inner[name]
        elif not lines and (self.loops == 0 or name in self.foreign):
            return
        elif self.inner is not None and len(lines) == 1:
            (def_line,) = lines
        elif self.inner is not None:
            # Only the function's own probes know which definition is the last.
            node = self.host
        if self.graph.has_chains and (name, def_line, line) not in node.accesses[-8:]:
            node.accesses.append((name, def_line, line))

    def go_inside(self, names: dict[str, int]) -> dict[str, int] | None:
        """Returns what `inner` is to be afterwards."""
        outer, self.inner = self.inner, {**(self.inner or {}), **names}
        self.host = self.node if outer is None else self.host
        return outer

    def visit(self, node: Any) -> Any:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                self.use(node.id, node.lineno)
            elif type(node.ctx) is ast.Store:
                self.define(node.id, node.lineno)
        elif kind in SPECIAL:
            return SPECIAL[kind](self, node)
        elif kind is not ast.Constant and node is not None:
            for field in node._fields:
                if field not in SCALAR_FIELDS:
                    child = getattr(node, field)
                    setattr(
                        node, field, [*map(self.visit, child)] if type(child) is list else self.visit(child)
                    )
        return node

    def maybe(self, value: ast.expr, is_always_probed: bool = False) -> ast.expr:
        """For an expression that may not run when its statement does."""
        if not self.graph.has_chains:
            return self.visit(value)  # type: ignore[no-any-return]
        outer, is_inner = self.node, self.inner is not None
        branch = self.node = self.graph.add_node(
            TOUCH if is_inner else BRANCH, self.method, [] if is_inner else self.frontier
        )
        self.frontier = self.frontier if is_inner else [*self.frontier, branch.number]
        value = self.visit(value)
        self.node = outer
        branch.accesses = [access for access in branch.accesses if access not in outer.accesses]
        if not branch.accesses and not is_always_probed:
            return value  # type: ignore[no-any-return]
        return syntax.before(
            syntax.probe(branch.number, syntax.start_of(value), "touch" if is_inner else "append"), value
        )

    def short_circuit(self, values: list[ast.expr]) -> list[ast.expr]:
        later = self.visit if self.is_in_assertion and self.inner is None else self.maybe
        return [self.visit(values[0]), *map(later, values[1:])]

    def boolean(self, node: ast.BoolOp) -> ast.expr:
        node.values = self.short_circuit(node.values)
        return node

    def comparison(self, node: ast.Compare) -> ast.expr:
        node.left = self.visit(node.left)
        node.comparators = self.short_circuit(node.comparators)
        return node

    def choice(self, node: ast.IfExp) -> ast.expr:
        node.test = self.visit(node.test)
        node.body, node.orelse = self.maybe(node.body), self.maybe(node.orelse)
        return node

    def walrus(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.visit(node.value)
        waiting, self.assigned = self.assigned, []
        self.define(node.target.id, node.target.lineno)
        if self.inner is None:
            self.define_now()
        self.assigned += waiting
        return node

    def anonymous(self, node: ast.Lambda) -> ast.expr:
        node.args.defaults = [*map(self.visit, node.args.defaults)]
        node.args.kw_defaults = [*map(self.visit, node.args.kw_defaults)]
        outer = self.go_inside(dict.fromkeys(parameters(node.args), node.lineno))
        node.body = self.maybe(node.body, is_always_probed=True)
        self.inner = outer
        return node

    def comprehension(self, node: Any) -> Any:
        node.generators[0].iter = self.visit(node.generators[0].iter)
        outer = self.go_inside({})
        for index, loop in enumerate(node.generators):
            loop.iter = self.maybe(loop.iter) if index else loop.iter
            self.go_inside(
                {name.id: name.lineno for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
            )
            loop.ifs = [*map(self.maybe, loop.ifs)]
        for field in node._fields[:-1]:
            setattr(node, field, self.maybe(getattr(node, field)))
        self.inner = outer
        return node

    def leaving(self, value: ast.expr, kind: str) -> ast.expr:
        """The value, and then a report that the function may be suspended."""
        node, at = self.graph.add_node(kind, self.method, []), syntax.start_of(value)
        node.detail = callee(value) if kind == AWAIT else None
        return syntax.after(value, syntax.probe(node.number, at), at)

    def suspension(self, node: Any) -> Any:
        node.value = self.visit(node.value)
        if not self.has_ticket or self.inner is not None or self.is_in_assertion:
            return node
        at = syntax.start_of(node)
        node.value = self.leaving(
            node.value or ast.Constant(None, **at), YIELD if type(node) is ast.Yield else AWAIT
        )
        return syntax.after(node, syntax.show_ticket(at), at)


SPECIAL: dict[type, Callable[[Expressions, Any], Any]] = {
    ast.BoolOp: Expressions.boolean,
    ast.Compare: Expressions.comparison,
    ast.IfExp: Expressions.choice,
    ast.NamedExpr: Expressions.walrus,
    ast.Lambda: Expressions.anonymous,
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], Expressions.comprehension),
    **dict.fromkeys([ast.Yield, ast.YieldFrom, ast.Await], Expressions.suspension),
}
