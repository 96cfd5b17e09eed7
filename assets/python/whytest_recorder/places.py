"""The places in which a running function of a library may store a result."""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any
from weakref import WeakValueDictionary, ref

from .objects import DEFINITIONS, SCALARS, attributes, capacity, class_attribute, identity

STORING_BY_NAME = {"setattr", "__setattr__", "__dict__"}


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
    """Some variables, as they were when the function called the project or opened its file."""

    def __init__(
        self,
        read: Callable[[], Mapping[str, Any]],
        assignable: set[str] | None,
        owner: ref[Any] | None = None,
    ) -> None:
        self.read = read
        # Those that the function can give another value. None for all.
        self.assignable = assignable
        # The object that has them, unless they last as long as the process.
        self.owner = owner
        self.before = self.shape()

    def shape(self) -> dict[str, tuple[int, int]]:
        items = list(self.read().items())
        # Python makes `__annotations__` when they are first asked for. `instrument/lazy.py` sees to them.
        return {
            name: (identity(type(value)), capacity(value))
            for name, value in items
            if value is not None and name != "__annotations__"
        }

    def is_filled(self) -> bool:
        """Whether a variable is new, has another type, or holds more. Counting or flagging is no filling."""
        for name, (kind, size) in self.shape().items():
            old_kind, old_size = self.before.get(name, (0, 0))
            if size > old_size if kind == old_kind else (self.assignable is None or name in self.assignable):
                return True
        return False


class FilledPlace(Place):
    """Stands for a variable that cannot be read later, and that the function is about to fill."""

    def __init__(self) -> None:
        self.owner = None

    def is_filled(self) -> bool:
        return True


def in_object(value: object, can: Abilities) -> list[Place]:
    """An object's attributes, and the dictionaries that all objects of its class share."""
    if type(value) in SCALARS or type(value) in (dict, list, tuple):
        return []
    try:
        owner = ref(value)
    except TypeError:
        return []

    def read() -> Mapping[str, Any]:
        own = attributes(owner())
        return own if can.sets_any_attribute else {name: own[name] for name in can.names if name in own}

    places = [Place(read, None if can.sets_any_attribute else can.attributes, owner)]
    shared = can.class_dictionaries(type(value))
    return [*places, Place(lambda: shared, set())] if shared else places


def in_table(value: object) -> list[Place]:
    """An object that takes items, such as a cache with a limited size."""
    try:
        owner = ref(value)
    except TypeError:
        return []
    return [Place(lambda: {"": owner()}, set(), owner)]


class Held:
    """Stands in for a weak reference to a dictionary, which takes none."""

    def __init__(self, value: object) -> None:
        self.value = value

    def read(self) -> Mapping[str, Any]:
        """The dictionary counts only while something besides this object keeps it alive."""
        return {"": self.value} if sys.getrefcount(self.value) > 2 else {}


# All places share one for each dictionary, or they would keep it alive for each other.
HELD: WeakValueDictionary[int, Held] = WeakValueDictionary()


def in_closure(value: object, is_assigned: bool) -> list[Place]:
    if type(value) is not dict and class_attribute(type(value), "__setitem__") is not None:
        return in_table(value)
    if type(value) is not dict:
        return [FilledPlace()] if is_assigned and value is None else []
    return [Place(HELD.setdefault(identity(value), Held(value)).read, set())]


def of_frame(frame: FrameType, can: Abilities) -> list[Place]:
    """In the globals that it names, its first two arguments, and the variables of the function around it."""
    code, module, places = can.code, frame.f_globals, []
    names = [
        name for name in code.co_names if name in module and not issubclass(type(module[name]), DEFINITIONS)
    ]
    if names or can.globals:
        places.append(Place(lambda: {name: module.get(name) for name in (*names, *can.globals)}, can.globals))
    for name in names:
        places += in_object(module[name], can)
    if code.co_argcount or code.co_freevars:
        variables = frame.f_locals
        for name in code.co_varnames[: min(code.co_argcount, 2)]:
            places += in_object(variables.get(name), can)
        for name in code.co_freevars:
            places += in_closure(variables.get(name), name in can.cells)
    return places
