"""The pieces of syntax that probes are made of.

A probe takes the line of the code that follows it, or none, so that tracebacks and coverage see no new line.
"""

from __future__ import annotations

import ast
from typing import Any

from .. import placeholders

# Events are sent when a function or a loop finds more than this many waiting.
BATCH = 8192
# Holds a generator's ticket. pytest hides locals that start so, as its own do.
TICKET = "@whytest"
LOAD, STORE = ast.Load(), ast.Store()

Place = dict[str, Any]
NOWHERE: Place = {"lineno": -1, "end_lineno": -1, "col_offset": -1, "end_col_offset": -1}


def start_of(node: ast.stmt | ast.expr | ast.pattern) -> Place:
    decorators = getattr(node, "decorator_list", None)
    first = decorators[0] if decorators else node
    line, column = first.lineno, first.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def call(method: str, arguments: list[ast.expr], at: Place) -> ast.expr:
    return ast.Call(
        ast.Attribute(ast.Constant(placeholders.EVENTS, **at), method, LOAD, **at), arguments, [], **at
    )


def probe(number: int, at: Place, method: str = "append") -> ast.expr:
    return call(method, [ast.Constant(placeholders.PROBE + number, **at)], at)


def probe_statement(number: int, at: Place) -> ast.stmt:
    return ast.Expr(probe(number, at), **at)


def flush(at: Place) -> ast.stmt:
    return ast.Expr(call("flush", [], at), **at)


def flush_if_full(at: Place) -> ast.stmt:
    # The compiler warns of a call to a constant, but not to a choice between two, which it folds away.
    length = ast.Constant(placeholders.LENGTH, **at)
    choice = ast.IfExp(ast.Constant(True, **at), length, length, **at)
    size = ast.Call(choice, [ast.Constant(placeholders.EVENTS, **at)], [], **at)
    return ast.If(ast.Compare(size, [ast.Gt()], [ast.Constant(BATCH, **at)], **at), [flush(at)], [], **at)


def take_ticket(at: Place) -> ast.stmt:
    return ast.Assign([ast.Name(TICKET, STORE, **at)], call("ticket", [], at), **at)


def show_ticket(at: Place) -> ast.expr:
    return call("append", [ast.Name(TICKET, LOAD, **at)], at)


def before(report: ast.expr, value: ast.expr) -> ast.expr:
    """`report or value`. A report is None, and the value is not tested."""
    return ast.copy_location(ast.BoolOp(ast.Or(), [report, value]), value)


def after(value: ast.expr, report: ast.expr, at: Place) -> ast.expr:
    """`(value, report)[0]`."""
    return ast.Subscript(ast.Tuple([value, report], LOAD, **at), ast.Constant(0, **at), LOAD, **at)


def guarded(body: list[ast.stmt], last: list[ast.stmt], at: Place) -> ast.stmt:
    return ast.Try(body or [ast.Pass(**at)], [], [], last, **at)
