"""Makes the calls in annotations count as part of their module's import.

From Python 3.14, the `limit()` in `def f(a: Annotated[int, limit()])` runs when the annotations are first
read, and its result is kept. Without this, only the first test to read them would be seen to depend on it.
The same holds for `type Age = ...` from Python 3.12.
"""

from __future__ import annotations

import ast
import sys

from .. import placeholders
from . import syntax

# Their bodies hold no definition that lasts as long as the module.
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def lazy_expressions(tree: ast.Module) -> list[ast.expr]:
    """Finds those of the module's and its classes' expressions that Python evaluates on first use."""
    futures = (line for line in tree.body if isinstance(line, ast.ImportFrom) and line.module == "__future__")
    are_strings = any(alias.name == "annotations" for line in futures for alias in line.names)
    annotations_are_lazy = sys.version_info >= (3, 14) and not are_strings
    found: list[ast.expr | None] = []
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if sys.version_info >= (3, 12) and isinstance(node, ast.TypeAlias):
            found.append(node.value)
        elif isinstance(node, ast.AnnAssign | ast.arg) and annotations_are_lazy:
            found.append(node.annotation)
        elif isinstance(node, FUNCTIONS):
            if annotations_are_lazy:
                found.append(node.returns)
                pending.append(node.args)
        elif not isinstance(node, ast.expr):
            pending += ast.iter_child_nodes(node)
    return [expression for expression in found if expression]


def instrument_annotations(tree: ast.Module, import_start: int, import_end: int) -> None:
    """Turns each `f(...)` in them into `EVENTS.as_import(import_start, import_end, f)(...)`."""
    for expression in lazy_expressions(tree):
        for call in [node for node in ast.walk(expression) if isinstance(node, ast.Call)]:
            at = syntax.start_of(call)
            probes = [
                ast.Constant(placeholders.PROBE + number, **at) for number in (import_start, import_end)
            ]
            call.func = syntax.call("as_import", [*probes, call.func], at)
