"""Finds a module's functions and imports, and adds the probes at the start and end of each scope."""

from __future__ import annotations

import ast
import re

from . import names, syntax
from .expressions import parameters
from .graph import ENTER, EXIT, IMPORT, IMPORTED, STEP, Graph
from .lazy import instrument_annotations
from .statements import Body, StatementInstrumenter, first_position
from .syntax import NO_POSITION

Function = ast.FunctionDef | ast.AsyncFunctionDef
BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
IMPORTS_BY_NAME = re.compile(r"""(?:__import__|importorskip)\(\s*["']([\w.]+)""")


def instrument_module(tree: ast.Module, graph: Graph) -> None:
    start, end = graph.add_node(IMPORT, None, []), graph.add_node(IMPORTED, None, [])
    graph.note_writes(start.number, names.of_module(tree))
    instrument_annotations(tree, start.number, end.number)
    visit_scope(tree, "", None, graph)
    for call in IMPORTS_BY_NAME.finditer(graph.source):
        line = graph.source.count("\n", 0, call.start()) + 1
        enclosing = [index for index, (_, first, last) in enumerate(graph.methods) if first <= line <= last]
        graph.imports.append((call[1], max(enclosing, default=None)))
    head = int(has_docstring(tree.body))
    while head < len(tree.body) and getattr(tree.body[head], "module", None) == "__future__":
        head += 1
    at = first_position(tree.body[head:])
    last = [
        ast.Expr(syntax.call("end_import", [], NO_POSITION), **NO_POSITION),
        syntax.probe_statement(end.number, NO_POSITION),
    ]
    first = [
        ast.Expr(syntax.probe(start.number, at, "begin_import"), **at),
        syntax.probe_statement(start.number, at),
    ]
    done = syntax.probe_statement(graph.add_node(STEP, None, []).number, NO_POSITION)
    tree.body[head:] = [*first, syntax.try_finally([*with_steps(tree.body[head:], graph), done], last, at)]


def with_steps(body: Body, graph: Graph) -> Body:
    """Puts a probe before each statement that runs at import, also within `if` and `class`."""
    result: Body = []
    for statement in body:
        # A docstring must stay first.
        if not has_docstring([statement]):
            node, at = graph.add_node(STEP, None, []), syntax.start_of(statement)
            node.line = at["lineno"]
            result.append(syntax.probe_statement(node.number, at))
        result.append(statement)
        if isinstance(statement, ast.If):
            statement.body, statement.orelse = (
                with_steps(statement.body, graph),
                with_steps(statement.orelse, graph),
            )
        elif isinstance(statement, ast.ClassDef):
            # Its bases and decorators get to work after its body.
            again = syntax.probe_statement(node.number, NO_POSITION)
            statement.body = [*with_steps(statement.body, graph), again]
    return result


def has_docstring(body: Body) -> bool:
    first = body[0].value if body and isinstance(body[0], ast.Expr) else None
    return isinstance(first, ast.Constant) and isinstance(first.value, str)


def visit_scope(parent: ast.AST, prefix: str, method: int | None, graph: Graph) -> None:
    """Instruments the functions under `parent`, and lists its imports. `method` is the enclosing one."""
    test = parent.test if isinstance(parent, ast.If) else None
    is_type_checking_only = "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))
    for field in BLOCK_FIELDS:
        imports = len(graph.imports)
        for child in getattr(parent, field, ()):
            if isinstance(child, Function):
                index = graph.add_method(prefix + child.name, child.lineno, child.end_lineno or child.lineno)
                visit_scope(child, f"{prefix}{child.name}.<locals>.", index, graph)
                instrument_function(child, index, graph)
            elif isinstance(child, ast.ClassDef):
                visit_scope(child, f"{prefix}{child.name}.", method, graph)
            elif isinstance(child, ast.Import):
                graph.imports += [(alias.name, method) for alias in child.names]
            elif isinstance(child, ast.ImportFrom):
                package = "." * child.level + (f"{child.module}." if child.module else "")
                graph.imports += [(package + alias.name, method) for alias in child.names]
            elif hasattr(child, "body") or hasattr(child, "cases"):
                visit_scope(child, prefix, method, graph)
        if is_type_checking_only and field == "body":
            del graph.imports[imports:]


def is_generator(function: Function) -> bool:
    pending: list[ast.AST] = [*function.body]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, Function | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return False


def instrument_function(function: Function, method: int, graph: Graph) -> None:
    text = "\n".join(graph.lines[function.lineno - 1 : function.end_lineno])
    has_coroutine_id = isinstance(function, ast.AsyncFunctionDef) or (
        "yield" in text and is_generator(function)
    )
    entry, exit_node = graph.add_node(ENTER, method, []), graph.add_node(EXIT, method, [])
    graph.note_writes(
        entry.number, names.of_function(function, graph.source, is_test_code=not graph.has_chains)
    )
    head = int(has_docstring(function.body))
    body = function.body[head:]
    at = first_position(body)
    if graph.has_chains or has_coroutine_id:
        statements = StatementInstrumenter(graph, method, entry, has_coroutine_id)
        for name in parameters(function.args):
            statements.define(name, function.lineno)
        statements.commit_assignments()
        body = statements.function_body(body)
    first = [
        syntax.flush_if_full(at),
        syntax.report_first_entry(entry.number, at),
        syntax.probe_statement(entry.number, at),
    ]
    last = [syntax.probe_statement(exit_node.number, NO_POSITION)]
    if has_coroutine_id:
        first.append(ast.Expr(syntax.report_coroutine_id(at), **at))
        last.insert(0, ast.Expr(syntax.report_coroutine_id(NO_POSITION), **NO_POSITION))
    function.body[head:] = [*first, syntax.try_finally(body, last, at)]
