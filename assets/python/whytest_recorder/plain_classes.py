"""Finds the classes of libraries that only make a value, as `Version` does.

One that registers its objects, as a class of metrics does, must keep a reference to them.
"""

from __future__ import annotations

import sys
from typing import Any
from weakref import getweakrefcount

from .objects import DEFINITIONS, SCALARS, members_of

# Each is a package and the name of a class, with a space between.
PLAIN_CLASSES: set[str] = set()


def references(variables: dict[str, Any], name: str) -> int:
    return sys.getrefcount(variables[name]) + getweakrefcount(variables[name])


ONLY_ITS_VARIABLE = references({"new": object()}, "new")


def note_plain_classes(module: dict[str, Any]) -> None:
    """`module` has the globals of an import that is ending."""
    for name in list(module):
        kind = type(module[name])
        if kind in SCALARS or issubclass(kind, DEFINITIONS) or references(module, name) > ONLY_ITS_VARIABLE:
            continue
        home = members_of(kind).get("__module__")
        if type(home) is str:
            PLAIN_CLASSES.add(f"{home.partition('.')[0]} {kind.__name__}")
