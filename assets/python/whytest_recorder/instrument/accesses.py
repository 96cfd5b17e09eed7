"""Lists what one function reads, stores and calls, and under which conditions. `fills.py` needs that."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from ..sites import CALL, DICT, ITEM
from .expressions import callee, parameters

Function = ast.FunctionDef | ast.AsyncFunctionDef
# A name and the steps from it, as `("self", "rows", ITEM, "total")` for `self.rows[0].total`.
Path = tuple[str, ...]

STORING_METHODS = {"set", "setdefault", "put", "add", "update", "append", "extend", "insert", "store"}
NEW_CONTAINERS = (ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp)
CONSTRUCTORS = {"dict", "list", "set", "defaultdict", "OrderedDict", "deque", "sorted"}
# The field of each kind of node that decides what runs next. `with suppress(KeyError)` counts as a `try`.
DECIDING_FIELDS = {
    **dict.fromkeys([ast.If, ast.IfExp, ast.While], "test"),
    **dict.fromkeys([ast.Try, ast.With], "body"),
    ast.Match: "subject",
    ast.BoolOp: "values",
}


def path_of(node: ast.AST) -> Path:
    """Empty if the expression does not start from a name."""
    if type(node) is ast.Name:
        return (node.id,)
    if type(node) is ast.Attribute:
        return extended(node.value, node.attr)
    if type(node) is ast.Subscript:
        return extended(node.value, ITEM)
    if type(node) is not ast.Call:
        return ()
    function = getattr(node.func, "id", "")
    if function in ("type", "vars") and len(node.args) == 1:
        return extended(node.args[0], DICT if function == "vars" else "__class__")
    if function in ("getattr", "hasattr") and len(node.args) > 1:
        return extended(node.args[0], attribute_named(node.args[1]))
    return extended(node.func, CALL)


def extended(node: ast.AST, step: str) -> Path:
    path = path_of(node)
    return (*path, step) if path else ()


def attribute_named(name: ast.expr) -> str:
    return name.value if type(name) is ast.Constant and type(name.value) is str else DICT


def checked_paths(test: ast.AST) -> list[Path]:
    """What a condition looks at: `a.b` and `c`, in `a.b is None or key not in c`."""
    if type(test) is ast.BoolOp:
        return [path for value in test.values for path in checked_paths(value)]
    if type(test) is ast.UnaryOp:
        return checked_paths(test.operand)
    if type(test) is ast.NamedExpr:
        return checked_paths(test.value)
    if type(test) is ast.Compare:
        is_lookup = type(test.ops[0]) in (ast.In, ast.NotIn)
        return checked_paths(test.comparators[0] if is_lookup else test.left)
    if type(test) is ast.Call and getattr(test.func, "id", "") == "len" and test.args:
        return checked_paths(test.args[0])
    path = path_of(test)
    return [path] if path and path[1:2] != (CALL,) else []


class Moment(NamedTuple):
    """What has come before a store or a call."""

    # How many names have been checked.
    checked: int
    # The last line that may be skipped together with it.
    last_line: int
    # The conditions under which it runs.
    checks: tuple[ast.expr, ...]


class Store(NamedTuple):
    path: Path
    # Whether the path's last step gets a value, as opposed to something being put into that value.
    is_assignment: bool
    # The node whose `value` is the object stored to, or the value of a bare name. For `setattr`, the call.
    node: Any
    moment: Moment


class Accesses:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.parameters = parameters(function.args)
        # The names and attributes that are read, in order.
        self.reads: list[str] = []
        # Those that decide what runs, each with the line that reads it.
        self.checked: dict[str, int] = {}
        # For each local variable, the names from which its values are made, with their lines.
        self.sources: dict[str, dict[str, int]] = {}
        self.stores: list[Store] = []
        # Each with whether its result is dropped.
        self.calls: list[tuple[ast.Call, bool, Moment]] = []
        # What each bare name is bound to. None stands for anything but a plain assignment.
        self.bindings: dict[str, list[ast.expr | None]] = {}
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.has_returned = False
        self.line = self.last_line = 0
        self.checks: tuple[ast.expr, ...] = ()
        for statement in function.body:
            self.last_line = (function if self.has_returned else statement).end_lineno or 0
            self.visit(statement)

    def is_local(self, name: str) -> bool:
        is_bound = name in self.parameters or name in self.bindings
        return is_bound and name not in self.globals and name not in self.nonlocals

    def is_new_container(self, name: str) -> bool:
        if name in self.parameters:
            return name == getattr(self.function.args.kwarg, "arg", "") and name not in self.bindings
        return self.is_local(name) and all(
            isinstance(value, NEW_CONTAINERS) or (value and callee(value) in CONSTRUCTORS)
            for value in self.bindings[name]
        )

    def moment(self) -> Moment:
        last_line = self.function.end_lineno or 0 if self.has_returned else self.last_line
        return Moment(len(self.checked), last_line, self.checks)

    def names_in(self, nodes: list[Any]) -> dict[str, int]:
        """Visits the nodes, and returns what they read, also by way of local variables."""
        found: dict[str, int] = {}
        for node in nodes:
            start, line = len(self.reads), node.lineno if isinstance(node, ast.stmt) else self.line
            self.visit(node)
            for name in self.reads[start:]:
                found = {name: line, **self.sources.get(name, {}), **found}
        return found

    def visit(self, node: Any, is_dropped: bool = False) -> None:
        kind = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Load:
                self.reads.append(node.id)
            else:
                self.bind(node.id)
        elif kind is ast.Attribute:
            self.reads.append(node.attr)
            self.visit(node.value)
        elif kind is ast.Call:
            self.visit_call(node, is_dropped)
        elif kind not in (ast.Constant, ast.Lambda):
            self.line = node.lineno if isinstance(node, ast.stmt) else self.line
            self.visit_other(node, kind, is_dropped)

    def visit_other(self, node: Any, kind: type, is_dropped: bool) -> None:
        if kind is ast.Expr or kind is ast.Await:
            self.visit(node.value, is_dropped or kind is ast.Expr)
        elif kind in (ast.Assign, ast.AnnAssign, ast.NamedExpr):
            sources = self.names_in([node.value] if node.value else [])
            for target in (getattr(node, "targets", None) or [node.target]) if node.value else ():
                self.assign(target, node, sources)
        elif kind is ast.For:
            sources = self.names_in([node.iter])
            for name in (part.id for part in ast.walk(node.target) if type(part) is ast.Name):
                self.bind(name, None, sources)
            for statement in (*node.body, *node.orelse):
                self.visit(statement)
        elif kind in DECIDING_FIELDS and (
            kind is not ast.With or callee(node.items[0].context_expr) == "suppress"
        ):
            self.visit_branch(node, DECIDING_FIELDS[kind])
        elif kind is ast.Global or kind is ast.Nonlocal:
            (self.globals if kind is ast.Global else self.nonlocals).update(node.names)
        elif isinstance(node, Function | ast.ClassDef):
            self.bind(node.name)
        elif kind is ast.alias:
            self.bind(node.asname or node.name.partition(".")[0])
        elif kind is not ast.Assert:
            # pytest builds its message from the shape of an assertion, so no probe may go there.
            if getattr(node, "name", None):
                self.bind(node.name)
            for child in ast.iter_child_nodes(node):
                self.visit(child)
            self.has_returned |= kind is ast.Return

    def visit_branch(self, node: Any, field: str) -> None:
        deciding, outer = getattr(node, field), self.checks
        deciding = deciding[:-1] if field == "values" else deciding if field == "body" else [deciding]
        names = self.names_in(deciding)
        if field != "body" or getattr(node, "handlers", True):
            self.checked.update({name: line for name, line in names.items() if name not in self.checked})
        if type(node) is ast.If:
            self.checks += (node.test,)
        for child in ast.iter_child_nodes(node):
            if child not in deciding:
                self.visit(child)
        if type(node) is ast.If and not isinstance(node.body[-1], ast.Return | ast.Continue):
            self.checks = outer

    def bind(self, name: str, value: ast.expr | None = None, sources: dict[str, int] | None = None) -> None:
        self.bindings.setdefault(name, []).append(value)
        if sources:
            self.sources[name] = {**sources, **self.sources.get(name, {})}

    def assign(self, target: ast.expr, statement: Any, sources: dict[str, int]) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self.assign(part.value if type(part) is ast.Starred else part, statement, sources)
        elif type(target) is ast.Name:
            is_alone = getattr(statement, "targets", [target]) == [target]
            self.bind(target.id, statement.value if is_alone else None, sources)
            self.store((target.id,), True, statement)
        elif type(target) is ast.Attribute:
            self.store(path_of(target), True, target)
        elif type(target) is ast.Subscript:
            self.store(path_of(target.value), False, target)

    def store(self, path: Path, is_assignment: bool, node: ast.AST) -> None:
        if path:
            self.stores.append(Store(path, is_assignment, node, self.moment()))

    def visit_call(self, call: ast.Call, is_dropped: bool) -> None:
        for argument in (*call.args, *call.keywords):
            self.visit(argument)
        function, method = getattr(call.func, "id", ""), getattr(call.func, "attr", "")
        is_setting = function == "setattr" or method == "__setattr__"
        if is_setting and len(call.args) == 3 and type(call.args[0]) is not ast.Starred:
            name = attribute_named(call.args[1])
            self.store(extended(call.args[0], name), name != DICT, call)
        elif method in STORING_METHODS and type(call.func) is ast.Attribute:
            self.store(path_of(call.func.value), False, call.func)
            if not is_dropped:
                self.visit(call.func)
        else:
            if function in ("getattr", "hasattr", "vars") and path_of(call):
                self.reads.append(path_of(call)[-1])
            self.visit(call.func)
            self.calls.append((call, is_dropped, self.moment()))
