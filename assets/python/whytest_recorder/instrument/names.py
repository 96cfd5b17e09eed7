"""Finds the variables that a function or a module's own code names, and those that it changes."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ..probes import Writes

MUTATORS = {
    *("append", "appendleft", "add", "insert", "extend", "update", "setdefault"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse"),
}


def parts(node: ast.expr) -> list[str]:
    """`c`, `b` and `a`, of `a.b[0].c`."""
    found = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            found.append(node.attr)
        node = node.value
    return [*found, node.id] if isinstance(node, ast.Name) else found


class Names:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.named: set[str] = set()
        # The receivers and the arguments of calls.
        self.used: set[str] = set()
        self.changed: set[str] = set()
        self.set_on_others: set[str] = set()
        self.assignments: set[tuple[str, str]] = set()
        pending: list[ast.AST] = [*body]
        while pending:
            node = pending.pop()
            if type(node) is ast.Name:
                self.named.add(node.id)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                pending += node.decorator_list
                self.used.update(name for each in node.decorator_list for name in parts(each)[1:2])
            elif type(node) is not ast.Constant:
                self.visit(node)
                pending += ast.iter_child_nodes(node)

    def visit(self, node: ast.AST) -> None:
        if type(node) is ast.Attribute:
            self.named.add(node.attr)
            if type(node.ctx) is not ast.Load:
                self.changed.add(node.attr)
                if getattr(node.value, "id", "") != "self":
                    self.set_on_others.add(node.attr)
                if type(node.value) is ast.Name:
                    self.assignments.add((node.value.id, node.attr))
            elif node.attr in MUTATORS:
                self.changed.update(parts(node.value)[:1])
        elif type(node) is ast.Subscript and type(node.ctx) is not ast.Load:
            self.changed.update(parts(node.value)[:1])
        elif type(node) is ast.Call:
            receivers = [node.func.value] if type(node.func) is ast.Attribute else []
            self.used.update(name for value in receivers for name in parts(value)[:1])
            self.used.update(value.id for value in node.args if type(value) is ast.Name)
        elif type(node) is ast.Global:
            self.changed.update(node.names)

    def writes(self, passed_on: Iterable[str]) -> Writes:
        return tuple(self.changed), tuple(passed_on), tuple(self.assignments)


def of_module(module: ast.Module) -> Writes:
    names = Names(module.body)
    return names.writes(names.used)


def of_function(function: ast.FunctionDef | ast.AsyncFunctionDef, source: str, is_test_code: bool) -> Writes:
    """Test code is taken to be free with whatever it names."""
    names = Names(function.body)
    # What a constructor gives its object is new, unless `__new__` may have handed it an old one.
    if function.name == "__init__" and "def __new__(cls" not in source:
        own = {name for owner, name in names.assignments if owner == "self"}
        names.changed -= own - names.set_on_others
    return names.writes(names.named if is_test_code else ())
