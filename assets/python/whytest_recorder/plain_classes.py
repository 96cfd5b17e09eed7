"""Finds the classes of libraries that keep no hold of their objects, or of their subclasses.

Making a `Version` only makes a value. A class of metrics registers its objects, and so refers to each.
"""

from __future__ import annotations

import sys
from abc import ABCMeta
from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import getweakrefcount

from .objects import DEFINITIONS, SCALARS, attributes, bases_of, members_of
from .system import read_bytes

# Each is a package, the name of a class, and `object` or `base`, with spaces between.
PLAIN_CLASSES: set[str] = set()


def references(variables: dict[str, Any], name: str) -> int:
    return sys.getrefcount(variables[name]) + getweakrefcount(variables[name])


ONLY_ITS_VARIABLE = references({"new": object()}, "new")


def module_of(kind: type) -> str:
    name = members_of(kind).get("__module__")
    return name if type(name) is str else "builtins"


@cache
def lists_subclasses(module: str) -> bool:
    file = attributes(sys.modules.get(module)).get("__file__")
    return type(file) is not str or not file.endswith(".py") or b"__subclasses__" in read_bytes(file)


def learns_of_subclasses(base: type) -> bool:
    own = [
        each for each in bases_of(base) if module_of(each).partition(".")[0] not in sys.stdlib_module_names
    ]
    return type(base) not in (type, ABCMeta) or any(
        "__init_subclass__" in members_of(each) or lists_subclasses(module_of(each)) for each in own
    )


def note(kind: type, role: str) -> None:
    PLAIN_CLASSES.add(f"{module_of(kind).partition('.')[0]} {kind.__name__} {role}")


def note_plain_classes(module: dict[str, Any], is_library: Callable[[str], bool]) -> None:
    """`module` has the globals of an import that is ending."""
    for name in list(module):
        kind = type(module[name])
        if issubclass(kind, type) and module_of(module[name]) == module.get("__name__"):
            for base in bases_of(module[name]):
                if is_library(module_of(base)) and not learns_of_subclasses(base):
                    note(base, "base")
        elif kind not in SCALARS and not issubclass(kind, DEFINITIONS):
            is_held_elsewhere = references(module, name) > ONLY_ITS_VARIABLE
            if not is_held_elsewhere and is_library(module_of(kind)):
                note(kind, "object")
