"""The places in which a running function of a library may store a result."""

from __future__ import annotations

import dis
import sys
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any
from weakref import WeakValueDictionary, ref

from .objects import DEFINITIONS, SCALARS, attributes, capacity, class_attribute, identity

STORING_BY_NAME = {"setattr", "__setattr__", "__dict__"}
PLAIN_DATA = SCALARS | {dict, list, tuple}


class Abilities:
    """What a function can store to, by its bytecode."""

    def __init__(self, code: CodeType) -> None:
        # Kept, so that no other code gets its identity.
        self.code = code
        stores = [
            (step.opname, step.argval)
            for step in dis.get_instructions(code)
            if step.opname.startswith("STORE_")
        ]
        # A descriptor such as `cached_property` stores the result under the function's name.
        self.attributes = {name for kind, name in stores if kind == "STORE_ATTR"} | {code.co_name}
        self.globals = {name for kind, name in stores if kind == "STORE_GLOBAL"}
        self.cells = {name for kind, name in stores if kind == "STORE_DEREF" and name in code.co_freevars}
        self.sets_any_attribute = not STORING_BY_NAME.isdisjoint(code.co_names)
        self.names = (*code.co_names, code.co_name)
        self.first_arguments = code.co_varnames[: min(code.co_argcount, 2)]
        self.free_variables = code.co_freevars
        self.dictionaries: dict[int, dict[str, object]] = {}

    def class_dictionaries(self, owner: type) -> dict[str, object]:
        """Those attributes of a class that the function names and that are dictionaries."""
        if identity(owner) not in self.dictionaries:
            named = {name: class_attribute(owner, name) for name in self.names}
            self.dictionaries[identity(owner)] = {
                name: each for name, each in named.items() if issubclass(type(each), dict)
            }
        return self.dictionaries[identity(owner)]


class Place:
    """Some variables, as they were when the function called the project or opened its file.

    A test may make thousands. Each is one object, as more would keep the garbage collector busy.
    """

    __slots__ = ("before",)
    # The object that has the variables, unless they last as long as the process.
    owner: ref[Any] | None = None

    def __init__(self) -> None:
        self.before = self.shape()

    def variables(self) -> Iterable[tuple[str, object]]:
        return ()

    def can_assign(self, name: str) -> bool:
        return False

    def shape(self) -> dict[str, tuple[int, int]]:
        # Python makes `__annotations__` when they are first asked for. `instrument/lazy.py` sees to them.
        return {
            name: (identity(type(value)), 0 if type(value) in SCALARS else capacity(value))
            for name, value in self.variables()
            if value is not None and name != "__annotations__"
        }

    def filled(self) -> list[str]:
        """The variables that are new, have another type, or hold more. Counting or flagging is no filling."""
        names = []
        for name, (kind, size) in self.shape().items():
            old_kind, old_size = self.before.get(name, (0, 0))
            if size > old_size if kind == old_kind else self.can_assign(name):
                names.append(name)
        return names


class FilledPlace(Place):
    """Stands for a variable that cannot be read later, and that the function is about to fill."""

    __slots__ = ()

    def filled(self) -> list[str]:
        return [""]


class Globals(Place):
    __slots__ = ("can", "module", "names")

    def __init__(self, module: dict[str, object], names: tuple[str, ...], can: Abilities) -> None:
        self.module, self.names, self.can = module, names, can
        super().__init__()

    def variables(self) -> Iterable[tuple[str, object]]:
        return [(name, self.module.get(name)) for name in self.names]

    def can_assign(self, name: str) -> bool:
        return name in self.can.globals


class Attributes(Place):
    __slots__ = ("can", "owner")
    owner: ref[Any]

    def __init__(self, owner: ref[Any], can: Abilities) -> None:
        self.owner, self.can = owner, can
        super().__init__()

    def variables(self) -> Iterable[tuple[str, object]]:
        own = attributes(self.owner())
        if self.can.sets_any_attribute:
            return list(own.items())
        return [(name, own[name]) for name in self.can.names if name in own]

    def can_assign(self, name: str) -> bool:
        return self.can.sets_any_attribute or name in self.can.attributes


class ClassDictionaries(Place):
    """Those that all objects of a class share."""

    __slots__ = ("by_name",)

    def __init__(self, by_name: dict[str, object]) -> None:
        self.by_name = by_name
        super().__init__()

    def variables(self) -> Iterable[tuple[str, object]]:
        return self.by_name.items()


class Table(Place):
    """An object that takes items, such as a cache with a limited size."""

    __slots__ = ("owner",)
    owner: ref[Any]

    def __init__(self, owner: ref[Any]) -> None:
        self.owner = owner
        super().__init__()

    def variables(self) -> Iterable[tuple[str, object]]:
        return [("", self.owner())]


class Held:
    """Stands in for a weak reference to a dictionary, which takes none."""

    def __init__(self, value: object) -> None:
        self.value = value


# All places share one for each dictionary, or they would keep it alive for each other.
HELD: WeakValueDictionary[int, Held] = WeakValueDictionary()


class Dictionary(Place):
    """It counts only while something besides the recorder keeps it alive."""

    __slots__ = ("held",)

    def __init__(self, value: object) -> None:
        self.held = HELD.setdefault(identity(value), Held(value))
        super().__init__()

    def variables(self) -> Iterable[tuple[str, object]]:
        return [("", self.held.value)] if sys.getrefcount(self.held.value) > 2 else []


def weak(value: object) -> ref[Any] | None:
    try:
        return ref(value)
    except TypeError:
        return None


def in_object(value: object, can: Abilities) -> list[Place]:
    if type(value) in PLAIN_DATA or (owner := weak(value)) is None:
        return []
    shared = can.class_dictionaries(type(value))
    return [Attributes(owner, can), ClassDictionaries(shared)] if shared else [Attributes(owner, can)]


def in_closure(value: object, is_assigned: bool) -> list[Place]:
    if type(value) is dict:
        return [Dictionary(value)]
    if class_attribute(type(value), "__setitem__") is not None:
        return [] if (owner := weak(value)) is None else [Table(owner)]
    return [FilledPlace()] if is_assigned and value is None else []


def of_frame(frame: FrameType, can: Abilities) -> list[Place]:
    """In the globals that it names, its first two arguments, and the variables of the function around it."""
    code, module = can.code, frame.f_globals
    places: list[Place] = []
    names = [
        name for name in code.co_names if name in module and not issubclass(type(module[name]), DEFINITIONS)
    ]
    if names or can.globals:
        places.append(Globals(module, (*names, *can.globals), can))
    for name in names:
        places += in_object(module[name], can)
    if can.first_arguments or can.free_variables:
        variables = frame.f_locals
        for name in can.first_arguments:
            places += in_object(variables.get(name), can)
        for name in can.free_variables:
            places += in_closure(variables.get(name), name in can.cells)
    return places
