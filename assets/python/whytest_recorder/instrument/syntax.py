"""Builds the syntax tree nodes that probes are made of.

A probe takes the line of the code that follows it, or none, so that tracebacks and coverage see no new line.
"""

from __future__ import annotations

import ast
from typing import Any

from .. import placeholders

# Events are sent when a function or a loop finds more than this many waiting.
BATCH_SIZE = 8192
FIRST_COROUTINE_ID = 1 << 31
LOAD, STORE = ast.Load(), ast.Store()

Position = dict[str, Any]
NO_POSITION: Position = {"lineno": -1, "end_lineno": -1, "col_offset": -1, "end_col_offset": -1}


def start_of(node: ast.stmt | ast.expr | ast.pattern) -> Position:
    decorators = getattr(node, "decorator_list", None)
    first = decorators[0] if decorators else node
    line, column = first.lineno, first.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def call(method: str, arguments: list[ast.expr], at: Position) -> ast.expr:
    """Builds `EVENTS.method(*arguments)`."""
    return ast.Call(
        ast.Attribute(ast.Constant(placeholders.EVENTS, **at), method, LOAD, **at), arguments, [], **at
    )


def probe(number: int, at: Position, method: str = "append") -> ast.expr:
    return call(method, [ast.Constant(placeholders.PROBE + number, **at)], at)


def probe_statement(number: int, at: Position) -> ast.stmt:
    return ast.Expr(probe(number, at), **at)


def flush(at: Position) -> ast.stmt:
    return ast.Expr(call("flush", [], at), **at)


def flush_if_full(at: Position) -> ast.stmt:
    # The compiler warns about calling a constant. `(len if True else len)(...)` gets no warning, and compiles
    # to the same code.
    length = ast.Constant(placeholders.LENGTH, **at)
    choice = ast.IfExp(ast.Constant(True, **at), length, length, **at)
    size = ast.Call(choice, [ast.Constant(placeholders.EVENTS, **at)], [], **at)
    return ast.If(
        ast.Compare(size, [ast.Gt()], [ast.Constant(BATCH_SIZE, **at)], **at), [flush(at)], [], **at
    )


def report_first_entry(number: int, at: Position) -> ast.stmt:
    """Builds `if n not in EVENTS.entered: EVENTS.enter(n)`."""
    entered = ast.Attribute(ast.Constant(placeholders.EVENTS, **at), "entered", LOAD, **at)
    is_first = ast.Compare(ast.Constant(placeholders.PROBE + number, **at), [ast.NotIn()], [entered], **at)
    return ast.If(is_first, [ast.Expr(probe(number, at, "enter"), **at)], [], **at)


def report_coroutine_id(at: Position) -> ast.expr:
    """Builds the event that says which generator or coroutine is running now.

    The id comes from the address of its frame, as a variable to hold one would show among its locals.
    """
    address = ast.Call(ast.Attribute(call("frame", [], at), "__hash__", LOAD, **at), [], [], **at)
    first = ast.Constant(FIRST_COROUTINE_ID, **at)
    return call("append", [ast.BinOp(ast.BinOp(address, ast.Mod(), first, **at), ast.Add(), first, **at)], at)


def before(report: ast.expr, value: ast.expr) -> ast.expr:
    """Builds `report or value`, which runs the probe first.

    A probe returns None, so the result is `value`.
    """
    return ast.copy_location(ast.BoolOp(ast.Or(), [report, value]), value)


def after(value: ast.expr, report: ast.expr, at: Position) -> ast.expr:
    """Builds `(value, report)[0]`, which runs the probe after `value`."""
    return ast.Subscript(ast.Tuple([value, report], LOAD, **at), ast.Constant(0, **at), LOAD, **at)


def try_finally(body: list[ast.stmt], last: list[ast.stmt], at: Position) -> ast.stmt:
    """Builds `try: body` with `finally: last`."""
    return ast.Try(body or [ast.Pass(**at)], [], [], last, **at)
