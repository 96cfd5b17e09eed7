"""Knows which objects the project's modules, shared fixtures and caches hold, and so outlive a test.

It keeps only identities, so it keeps nothing alive. It follows the way to an object again before it answers.
"""

from __future__ import annotations

from collections.abc import Callable
from gc import get_referents
from itertools import compress, repeat
from operator import is_
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from .callers import RUNNERS
from .objects import SCALARS, identity, members_of

# How many objects are learnt from a module, and from anything else.
MOST_IN_MODULE = 100_000
MOST_IN_VALUE = 1_000
DEAD_ENDS = (*SCALARS, ModuleType, CodeType, FrameType, BuiltinFunctionType)

# Gives the objects from which a search starts.
Root = Callable[[], list[Any]]
# An object's identity, and the way to its holder or else the root.
Way = tuple[int, Any]


def values_of(variables: Any) -> list[Any]:
    """Leaves out such as `__builtins__` and `__loader__`, which lead everywhere."""
    return [value for name, value in list(variables.items()) if type(name) is not str or name[-2:] != "__"]


def by_identity(values: list[Any]) -> dict[int, Any]:
    return dict(zip(map(identity, values), values, strict=True))


def dictionaries_in(values: list[Any]) -> list[Any]:
    return list(compress(values, map(is_, map(type, values), repeat(dict))))


class Holdings:
    def __init__(self) -> None:
        self.in_modules: dict[int, Way] = {}
        self.in_values: dict[int, Way] = {}
        self.modules: set[str] = set()
        # The roots that have not been searched yet. A search waits until its answer is needed.
        self.new_modules: list[Root] = []
        self.new_values: dict[object, Root] = {}
        # What each of those gave last time. A cache that has grown is searched only for its new items.
        self.starts: dict[object, set[int]] = {}
        # Whether to look into objects of a type, by its identity.
        self.is_followed = dict.fromkeys(map(identity, DEAD_ENDS), False)
        # Until `let_go`, each way and what lies at its end, by identity. A large cache is slow to list.
        self.contents: dict[int, tuple[Any, dict[int, Any]]] = {}

    def add_module(self, variables: dict[str, Any]) -> None:
        self.modules.add(variables.get("__name__", ""))
        self.new_modules.append(lambda: values_of(variables))

    def add(self, key: object, root: Root) -> None:
        self.new_values[key] = root

    def catch_up(self) -> None:
        while self.new_modules:
            root = self.new_modules.pop()
            self.search(root, root(), self.in_modules, MOST_IN_MODULE)
        while self.new_values:
            key, root = self.new_values.popitem()
            found: dict[int, Way] = {}
            starts, old = by_identity(root()), self.starts.get(key, set())
            self.starts[key] = set(starts)
            self.search(root, [starts[own] for own in self.starts[key] - old], found, MOST_IN_VALUE)
            self.in_values.update(found)

    def parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind is FunctionType:
            outer = value.__globals__, value.__builtins__
            return [part for part in get_referents(value) if part is not outer[0] and part is not outer[1]]
        if issubclass(kind, type):
            module = members_of(value).get("__module__")
            return list(members_of(value).values()) if type(module) is str and module in self.modules else []
        return get_referents(value)

    def search(self, root: Root, starts: list[Any], found: dict[int, Way], most: int) -> None:
        is_followed, known, most = self.is_followed, self.in_modules, len(found) + most
        queue: list[tuple[Any, Any]] = [(starts, root)]
        for holder, way in queue:
            for value in self.parts(holder):
                kind = identity(type(value))
                if kind not in is_followed:
                    module = members_of(type(value)).get("__module__")
                    is_followed[kind] = type(module) is not str or module.partition(".")[0] not in RUNNERS
                if is_followed[kind] and (own := identity(value)) not in found and own not in known:
                    found[own] = (own, way)
                    queue.append((value, found[own]))
            if len(found) > most:
                return

    def find(self, own: int) -> object:
        """The object with this identity, if it is still held where it was. Otherwise None."""
        for ways in (self.in_modules, self.in_values):
            if own in ways:
                value = self.at(ways[own])
                if value is not None:
                    return value
                del ways[own]
        return None

    def way_to(self, own: int) -> Way:
        return self.in_modules.get(own) or self.in_values[own]

    def at(self, way: Any) -> object:
        steps = []
        while type(way) is tuple:
            steps.append(way)
            way = way[1]
        value: object = None
        for own, outer in reversed(steps):
            key = identity(outer)
            if key not in self.contents:
                self.contents[key] = outer, by_identity(outer() if outer is way else self.parts(value))
            parts = self.contents[key][1]
            if own not in parts:
                # An object's attributes move into a dictionary when that is first asked for.
                parts = by_identity(get_referents(*dictionaries_in(list(parts.values()))))
            value = parts.get(own)
        return value

    def let_go(self) -> None:
        """Call this before the project's code runs again."""
        self.contents.clear()
