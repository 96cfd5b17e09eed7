"""Watches whether a library stores something while it runs the project's code or reads its files.

A library calls a view in every test that needs it, and a schema hook only in the first. What tells them apart is that
after the hook, some frame of the library has filled a place that outlives the test.
"""

from __future__ import annotations

import functools
import gc
import sys
from collections.abc import Callable, Mapping
from dis import opmap
from types import CodeType, FrameType
from typing import Any
from weakref import ref

from .callers import HELPER, Callers
from .keepers import Keepers
from .objects import DEFINITIONS, SCALARS, attributes, capacity, class_attribute, identity
from .probes import PROBES

Shape = dict[str, tuple[int, int]]
# A note's key and value, and the keepers that it would go to.
Claim = tuple[str, str, list[tuple[str, str]]]


def shape(variables: Mapping[str, Any]) -> Shape:
    """The type and size of each variable that holds something."""
    items = list(variables.items())
    return {name: (identity(type(value)), capacity(value)) for name, value in items if value is not None}


class Place:
    """Some variables in which a frame may store a result."""

    def __init__(self, read: Callable[[], Mapping[str, Any] | None], owner: ref[Any] | None = None) -> None:
        # Gives None once the variables are gone.
        self.read = read
        # The object that has them, unless they last as long as the process.
        self.owner = owner
        self.before = shape(read() or {})
        self.verdict: bool | None = None

    def is_filled(self) -> bool:
        """Whether a variable is new, has another type, or holds more. Counting or flagging is no filling."""
        if self.verdict is None:
            now = shape(self.read() or {})
            before = self.before
            self.verdict = now != before and any(
                name not in before or before[name][0] != kind or before[name][1] < size
                for name, (kind, size) in now.items()
            )
        return self.verdict


class FilledPlace(Place):
    """Stands for a variable that cannot be read later, and that a frame is about to fill."""

    def __init__(self) -> None:
        self.owner = None
        self.verdict = True


def attributes_of(owner: ref[Any]) -> Mapping[str, Any] | None:
    value = owner()
    return None if value is None else attributes(value)


def still_shared(cell: list[object]) -> Mapping[str, Any] | None:
    """The dictionary in `cell`, unless only that keeps it alive."""
    return {"": cell[0]} if sys.getrefcount(cell[0]) > 2 else None


class Stores:
    def __init__(self, callers: Callers, keepers: Keepers, is_lasting: Callable[[object], bool]) -> None:
        self.callers = callers
        self.keepers = keepers
        self.is_lasting = is_lasting
        self.callbacks = 0
        # The places that are watched during this test, by object or by code.
        self.places: dict[int, list[Place]] = {}
        # Each note that a library may have kept, with the places of each frame and the keepers from there outwards.
        self.open: list[tuple[str, str, list[list[Place]], list[list[tuple[str, str]]]]] = []
        # The objects that were filled and may be garbage, by identity, with what rests on each.
        self.doubtful: dict[int, tuple[ref[Any], list[Claim]]] = {}
        # The `lru_cache` around each function, by the identity of its code.
        self.lru_caches: dict[int, ref[Any]] = {}
        # Those that hold work of the project, each with its keepers and its last count of hits.
        self.filled_caches: dict[int, tuple[ref[Any], list[str], list[int]]] = {}

    def on_callback(self, caller: FrameType | None) -> None:
        """A function of the project has been called from this frame."""
        frames, _ = self.callers.between(caller)
        if any(self.callers.kind(frame) != HELPER for frame in frames):
            self.callbacks += 1
            PROBES.note("callback", str(self.callbacks))
            self.watch(frames, "callback", str(self.callbacks))

    def watch(self, frames: list[FrameType], key: str, value: str) -> None:
        places = [self.places_of(frame) if self.callers.kind(frame) != HELPER else [] for frame in frames]
        keepers = [self.keepers.of_frame(frame, frames[-1]) for frame in frames]
        for frame, own in zip(frames, places, strict=True):
            if self.watch_cache(frame, frames[-1]):
                own.append(FilledPlace())
        self.open.append((key, value, places, keepers))

    def places_of(self, frame: FrameType) -> list[Place]:
        """The frame's first arguments, the globals that it names, and the variables of the function around it."""
        code = frame.f_code
        if identity(code) not in self.places:
            self.places[identity(code)] = self.global_places(frame, code)
        found = self.places[identity(code)][:]
        if code.co_argcount or code.co_freevars:
            variables = frame.f_locals
            for name in code.co_varnames[: min(code.co_argcount, 2)]:
                found += self.object_places(variables.get(name), code)
            for name in code.co_freevars:
                value = variables.get(name)
                if type(value) is dict:
                    found.append(Place(functools.partial(still_shared, [value])))
                elif value is None and opmap["STORE_DEREF"] in code.co_code[::2] and not code.co_cellvars:
                    found.append(FilledPlace())
        return found

    def global_places(self, frame: FrameType, code: CodeType) -> list[Place]:
        module = frame.f_globals
        names = [name for name in code.co_names if name in module and not issubclass(type(module[name]), DEFINITIONS)]
        if not names:
            return []
        found = [Place(lambda: {name: module.get(name) for name in names})]
        return found + [place for name in names for place in self.object_places(module[name], code)]

    def object_places(self, value: object, code: CodeType) -> list[Place]:
        if type(value) in SCALARS or type(value) in (dict, list, tuple):
            return []
        key = identity(value)
        if key not in self.places or self.places[key][0].owner() is not value:  # type: ignore[misc]
            try:
                owner = ref(value)
            except TypeError:
                return []
            self.places[key] = [Place(functools.partial(attributes_of, owner), owner)]
            self.confirm(key, value)
        return self.places[key] + self.class_places(type(value), code)

    def class_places(self, owner: type, code: CodeType) -> list[Place]:
        """The dictionaries that a method names, and that all objects of its class share."""
        key = identity(owner) ^ identity(code) << 1
        if key not in self.places:
            shared = {name: class_attribute(owner, name) for name in code.co_names}
            shared = {name: value for name, value in shared.items() if issubclass(type(value), dict)}
            self.places[key] = [Place(lambda: shared)] if shared else []
        return self.places[key]

    def confirm(self, key: int, value: object) -> None:
        """An object that is met in a later test was no garbage."""
        owner, claims = self.doubtful.pop(key, (None, []))
        for note, text, keepers in claims if owner and owner() is value else []:
            self.keepers.keep(keepers, note, text)

    def settle(self) -> None:
        """Decides on what has happened since the last call."""
        notes, self.open, self.places, forgotten = self.open, [], {}, []
        for key, value, places, keepers in notes:
            is_claimed = False
            for depth, own in enumerate(places):
                for place in own:
                    if place.is_filled():
                        is_claimed = True
                        self.claim(place, (key, value, [keeper for group in keepers[depth:] for keeper in group]))
            if key == "callback" and not is_claimed:
                forgotten.append(value)
        if forgotten:
            PROBES.note("forget", " ".join(forgotten))

    def claim(self, place: Place, claim: Claim) -> None:
        key, value, keepers = claim
        owner = place.owner and place.owner()
        if place.owner is None or self.is_lasting(owner):
            self.keepers.keep(keepers, key, value)
        elif owner is not None:
            self.keepers.watch(keepers)
            known = self.doubtful.get(identity(owner))
            if known is None or known[0]() is not owner:
                known = self.doubtful[identity(owner)] = (place.owner, [])
            known[1].append(claim)

    def finish(self) -> None:
        """An object that is still alive when all tests have run was no garbage either."""
        self.settle()
        if any(owner() is not None for owner, _ in self.doubtful.values()):
            gc.collect()
        for key, (owner, _) in list(self.doubtful.items()):
            if owner() is not None:
                self.confirm(key, owner())

    def watch_cache(self, frame: FrameType, outermost: FrameType) -> bool:
        """Watches the `lru_cache` that the frame is filling, if it is filling one."""
        key = identity(frame.f_code)
        if key not in self.lru_caches or self.callers.kind(frame) == HELPER:
            return False
        keepers = [name for name, _ in self.keepers.of_frame(frame, outermost)]
        self.filled_caches.setdefault(key, (self.lru_caches[key], keepers, [0]))
        return True

    def report_hits(self) -> None:
        """A hit in a library's `lru_cache` runs no function, and so enters no module."""
        for owner, keepers, last in list(self.filled_caches.values()):
            cache = owner()
            hits = cache and functools._lru_cache_wrapper.cache_info(cache).hits
            if hits and hits != last[0]:
                last[0] = hits
                for name in keepers:
                    PROBES.depend_on(f"library {name}")
