"""Finds a module's functions and imports, and has each function and the module report its start and end."""

from __future__ import annotations

import ast
import re

from . import syntax
from .expressions import parameters
from .graph import ENTER, EXIT, IMPORT, IMPORTED, Graph
from .statements import Body, Statements, first_place
from .syntax import NOWHERE

Function = ast.FunctionDef | ast.AsyncFunctionDef
BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
IMPORTS_BY_NAME = re.compile(r"""(?:__import__|importorskip)\(\s*["']([\w.]+)""")
READS_LOCALS = re.compile(r"\b(locals|vars|dir)\(\s*\)|f_locals")


def instrument_module(tree: ast.Module, graph: Graph) -> None:
    start, end = graph.add_node(IMPORT, None, []), graph.add_node(IMPORTED, None, [])
    search(tree, "", None, graph)
    for call in IMPORTS_BY_NAME.finditer(graph.source):
        line = graph.source.count("\n", 0, call.start()) + 1
        around = [index for index, (_, first, last) in enumerate(graph.methods) if first <= line <= last]
        graph.imports.append((call[1], max(around, default=None)))
    head = int(has_docstring(tree.body))
    while head < len(tree.body) and getattr(tree.body[head], "module", None) == "__future__":
        head += 1
    at = first_place(tree.body[head:])
    last = [syntax.flush(NOWHERE), syntax.probe_statement(end.number, NOWHERE)]
    first = [syntax.flush(at), syntax.probe_statement(start.number, at)]
    tree.body[head:] = [*first, syntax.guarded(tree.body[head:], last, at)]


def has_docstring(body: Body) -> bool:
    first = body[0].value if body and isinstance(body[0], ast.Expr) else None
    return isinstance(first, ast.Constant) and isinstance(first.value, str)


def search(parent: ast.AST, prefix: str, method: int | None, graph: Graph) -> None:
    test = parent.test if isinstance(parent, ast.If) else None
    is_for_checkers = "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))
    for field in BLOCK_FIELDS:
        imports = len(graph.imports)
        for child in getattr(parent, field, ()):
            if isinstance(child, Function):
                own = graph.add_method(prefix + child.name, child.lineno, child.end_lineno or child.lineno)
                search(child, f"{prefix}{child.name}.<locals>.", own, graph)
                instrument_function(child, own, graph)
            elif isinstance(child, ast.ClassDef):
                search(child, f"{prefix}{child.name}.", method, graph)
            elif isinstance(child, ast.Import):
                graph.imports += [(alias.name, method) for alias in child.names]
            elif isinstance(child, ast.ImportFrom):
                package = "." * child.level + (f"{child.module}." if child.module else "")
                graph.imports += [(package + alias.name, method) for alias in child.names]
            elif hasattr(child, "body") or hasattr(child, "cases"):
                search(child, prefix, method, graph)
        if is_for_checkers and field == "body":
            del graph.imports[imports:]


def is_generator(function: Function) -> bool:
    ahead: list[ast.AST] = [*function.body]
    while ahead:
        node = ahead.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, Function | ast.Lambda):
            ahead += ast.iter_child_nodes(node)
    return False


def instrument_function(function: Function, method: int, graph: Graph) -> None:
    text = "\n".join(graph.lines[function.lineno - 1 : function.end_lineno])
    is_resumable = isinstance(function, ast.AsyncFunctionDef) or ("yield" in text and is_generator(function))
    has_ticket = is_resumable and not READS_LOCALS.search(text)
    entry, leaving = graph.add_node(ENTER, method, []), graph.add_node(EXIT, method, [])
    head = int(has_docstring(function.body))
    body = function.body[head:]
    at = first_place(body)
    if graph.has_chains or has_ticket:
        statements = Statements(graph, method, entry, has_ticket)
        for name in parameters(function.args):
            statements.define(name, function.lineno)
        statements.define_now()
        body = statements.function_body(body)
    first = [syntax.flush_if_full(at), syntax.probe_statement(entry.number, at)]
    last = [syntax.probe_statement(leaving.number, NOWHERE)]
    if has_ticket:
        first += [syntax.take_ticket(at), ast.Expr(syntax.show_ticket(at), **at)]
        last.insert(0, ast.Expr(syntax.show_ticket(NOWHERE), **NOWHERE))
    function.body[head:] = [*first, syntax.guarded(body, last, at)]
