"""Follows a site's path through objects, and tells its state, without running any of their code."""

from __future__ import annotations

from itertools import islice
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from .objects import (
    DEFINITIONS,
    MOST_ITEMS,
    SCALARS,
    attributes,
    bases_of,
    class_attribute,
    container_type,
    identity,
    length,
    members_of,
)
from .sites import ASSIGNS, CALL, CALLS, DICT, HIDES, ITEM

MISSING, UNKNOWN = object(), object()
EMPTY = "empty"
PLAIN_SETTERS = [class_attribute(kind, "__setattr__") for kind in (object, type, ModuleType)]


def inherited(owner: type, name: str) -> object:
    for base in bases_of(owner):
        members = members_of(base)
        if name in members:
            return members[name]
    return MISSING


def attribute(value: Any, name: str) -> object:
    """An attribute's value, `MISSING`, or `UNKNOWN` if only a call could tell."""
    kind = type(value)
    if name == DICT:
        return value
    if name == "__class__":
        return kind
    if kind is dict:
        # Only a module's variables are asked for by name.
        return value.get(name, UNKNOWN if name in (ITEM, CALL) or hasattr(dict, name) else MISSING)
    is_class = issubclass(kind, type)
    if not is_class and name in (own := attributes(value)):
        return own[name]
    shared: Any = inherited(kind, name)
    if type(shared) is MemberDescriptorType or (
        type(shared) is GetSetDescriptorType and name == "cell_contents"
    ):
        try:
            return shared.__get__(value)
        except (AttributeError, ValueError):
            return MISSING
    if is_class:
        shared = inherited(value, name)
    if name in (ITEM, CALL) or (shared is not MISSING and inherited(type(shared), "__get__") is not MISSING):
        return UNKNOWN
    # An object with a `__setattr__` of its own, such as a `threading.local`, may keep it anywhere.
    setter = inherited(kind, "__setattr__")
    is_plain = any(setter is plain for plain in PLAIN_SETTERS) or issubclass(kind, BaseException)
    return shared if is_plain else UNKNOWN


def follow(root: object, steps: tuple[str, ...]) -> list[object]:
    """The root and the value after each step, as far as they can be followed."""
    chain = [root]
    for step in steps:
        value = UNKNOWN if chain[-1] is MISSING else attribute(chain[-1], step)
        if value is UNKNOWN:
            break
        chain.append(value)
    return chain


def items_state(value: Any, container: Any) -> object:
    size = container.__len__(value)
    if not size:
        return EMPTY
    items = dict.values(value) if container is dict else container.__iter__(value)
    # A full cache drops an item for each that it gains, and the newest comes last.
    last = next(container.__reversed__(value)) if size > MOST_ITEMS and container is not set else None
    return size, identity(last), hash(tuple(map(identity, islice(items, MOST_ITEMS))))


def value_state(value: object) -> object:
    if type(value) in SCALARS:
        return type(value), value
    size = length(value)
    return EMPTY if not size and container_type(value) else (identity(value), size)


def inner_state(value: object) -> object:
    """Changes when something is put into a container, an object, or a container of an object."""
    if type(value) in SCALARS or value is MISSING:
        return value_state(value)
    container = container_type(value)
    if container and type(value) is container:
        return items_state(value, container)
    if issubclass(type(value), DEFINITIONS) and not issubclass(type(value), type):
        return identity(value), len(attributes(value))
    own = list(attributes(value).values())
    state = container and items_state(value, container)
    return (identity(value), state, hash(tuple(map(identity, own))), sum(map(length, own))) if own else state


def state_at(chain: list[object], steps: tuple[str, ...], action: str) -> object:
    """Compares equal while nothing is stored at the end of a chain. `UNKNOWN` if a store would not show."""
    is_whole, last = len(chain) > len(steps), chain[-1]
    if action == CALLS:
        return inner_state(last) or (identity(last),)
    if action == HIDES or not is_whole:
        return UNKNOWN
    if action == ASSIGNS:
        return value_state(last)
    is_visible = container_type(last) or steps[-1:] == (DICT,) or last is None or last is MISSING
    return inner_state(last) if is_visible else UNKNOWN


def is_blank(value: object) -> bool:
    """Whether a value may stand for a cache that is not filled yet."""
    return value is None or value is False or type(value) is object or value_state(value) is EMPTY
