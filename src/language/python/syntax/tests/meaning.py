"""Reads a JSON list of programs. Prints what each one means to Python, or null if it does not compile."""

import ast
import json
import sys
import warnings


def is_string(statement):
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def drop_idle_statements(scope):
    """Drops each `pass`, and each bare string but the docstring, from a module and its classes."""
    docstring = [first for first in scope.body[:1] if is_string(first)]
    scope.body = docstring + [one for one in scope.body if not (is_string(one) or isinstance(one, ast.Pass))]
    for statement in scope.body:
        if isinstance(statement, ast.ClassDef):
            drop_idle_statements(statement)


def meaning(source):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            compile(source, "twin.py", "exec")
        except (SyntaxError, UnicodeError):
            return None
        tree = ast.parse(source)
    drop_idle_statements(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None  # The `u` of `u"a"`.
    escapes = sorted(str(one.message) for one in caught if "escape sequence" in str(one.message))
    return ast.dump(tree) + "".join(escapes)


json.dump([meaning(source) for source in json.load(sys.stdin.buffer)], sys.stdout)
