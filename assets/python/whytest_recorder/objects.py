"""Looks into objects without running any of their code, and without keeping them alive."""

from __future__ import annotations

from collections import deque
from itertools import islice
from types import BuiltinFunctionType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# Unlike `id`, this raises no audit event.
identity = object.__hash__

CONTAINERS: tuple[Any, ...] = (dict, list, set, deque)
SCALARS = frozenset({type(None), bool, int, str, bytes, float})
DEFINITIONS = (FunctionType, BuiltinFunctionType, ModuleType, type)
MOST_ITEMS = 200
NOTHING: Mapping[str, Any] = {}
bases_of = type.__dict__["__mro__"].__get__
members_of = type.__dict__["__dict__"].__get__


def attributes(value: object) -> Mapping[str, Any]:
    """As `vars`, but a proxy is not asked."""
    for base in bases_of(type(value)):
        descriptor = members_of(base).get("__dict__")
        if type(descriptor) in (GetSetDescriptorType, MemberDescriptorType):
            return descriptor.__get__(value)  # type: ignore[no-any-return]
    return NOTHING


def class_attribute(owner: type, name: str) -> object:
    for base in bases_of(owner):
        if name in members_of(base):
            return members_of(base)[name]
    return None


def container_type(value: object) -> Any:
    kind = type(value)
    if kind in SCALARS or not issubclass(kind, CONTAINERS):
        return None
    if issubclass(kind, dict):
        return dict
    return list if issubclass(kind, list) else set if issubclass(kind, set) else deque


def length(value: object) -> int:
    """The number of items in a built-in container, and otherwise 0."""
    container = container_type(value)
    return container.__len__(value) if container else 0


def capacity(value: object) -> int:
    """As `length`, but also for an object that wraps containers and takes items, as a cache class does."""
    if type(value) in SCALARS:
        return 0
    if container_type(value) or class_attribute(type(value), "__setitem__") is None:
        return length(value)
    # A proxy passes its items on, and what it holds itself has nothing to do with them.
    if class_attribute(type(value), "__getattr__") is not None:
        return 0
    return sum(map(length, list(attributes(value).values())))


def content(value: Any, depth: int = 3) -> object:
    """Something that compares equal for as long as the value and the containers in it stay the same."""
    kind = type(value)
    if kind in SCALARS:
        return repr(value) if kind is float else value
    if kind is not tuple and not issubclass(kind, CONTAINERS):
        return (identity(value),)
    container = tuple if kind is tuple else container_type(value)
    size = container.__len__(value)
    if depth == 0 or size == 0:
        return [size]
    # Copying is one step, so another thread cannot change the container meanwhile.
    if container is dict:
        pairs = list(islice(dict.items(value), MOST_ITEMS))
        return size, {key if type(key) in SCALARS else 0: content(item, depth - 1) for key, item in pairs}
    if container is set:
        return size, {item for item in list(islice(set.__iter__(value), MOST_ITEMS)) if type(item) in SCALARS}
    return size, [content(item, depth - 1) for item in list(islice(container.__iter__(value), MOST_ITEMS))]
