"""Watches whether a library stores something while it runs the project's code or reads its files.

A library calls a view in every test that needs it, and a schema hook only in the first. What tells them
apart is that after the hook, some function of the library has filled a place that outlives the test.
"""

from __future__ import annotations

import functools
import gc
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple
from weakref import ref

from . import places
from .callers import HELPER, Callers
from .keepers import Keeper, Keepers
from .leftovers import Leftovers, Variable
from .objects import bases_of, identity, members_of
from .places import Abilities, FilledPlace, Place
from .probes import PROBES

# A way through a library that has stored nothing so many times is watched no longer.
TRIES = 3

# The identities of the code of some frames, from the innermost out.
Way = tuple[int, ...]


def way_of(frames: list[FrameType]) -> Way:
    return tuple([identity(frame.f_code) for frame in frames])


def is_test_class(value: object) -> bool:
    bases = bases_of(value) if issubclass(type(value), type) else ()
    return any(members_of(base).get("__module__") == "unittest.case" for base in bases)


def test_classes() -> list[type]:
    case = sys.modules.get("unittest.case")
    found: list[type] = [case.TestCase] if case else []
    for kind in found:
        found += type.__subclasses__(kind)
    return found


class Claim(NamedTuple):
    """A note that goes to some keepers, if a place turns out to be filled."""

    # The module of the function that fills the place; that function; and its caller.
    module: list[Keeper]
    functions: list[Keeper]
    key: str
    value: str
    way: Way
    # Whether the place must be seen to outlive the test. Otherwise the innermost filled place counts.
    needs_proof: bool = False


# The places of a frame, and what rests on them.
Watched = tuple[list[Place], Claim]


class Stores:
    def __init__(
        self, callers: Callers, keepers: Keepers, leftovers: Leftovers, numbers: Iterator[int]
    ) -> None:
        self.callers = callers
        self.keepers = keepers
        self.leftovers = leftovers
        self.numbers = numbers
        # How often each way has been watched, unless it has stored something.
        self.vain_tries: dict[Way, int] = {}
        self.storing_ways: set[Way] = set()
        self.abilities: dict[int, Abilities] = {}
        # What the running test may have left in each frame's places.
        self.open: list[Watched] = []
        # The objects that were filled and may be garbage, by identity, with what rests on each.
        self.doubtful: dict[int, tuple[ref[Any], list[Claim]]] = {}
        # Those of them that a module or a fixture holds, and the variables that did when this test began.
        self.with_home: set[int] = set()
        self.homes_at_start: dict[int, Variable] = {}
        # The `lru_cache` around each function, by the identity of its code.
        self.lru_caches: dict[int, ref[Any]] = {}
        # Those that hold work of the project, each with its keepers and its last count of hits.
        self.filled_caches: dict[int, tuple[ref[Any], list[Keeper], list[int]]] = {}

    def on_callback(self, caller: FrameType | None) -> None:
        """A function of the project has been called from this frame."""
        frames, _ = self.callers.between(caller)
        way = way_of(frames)
        if self.vain_tries.get(way, 0) >= TRIES:
            return
        # A descriptor such as `cached_property` is the function's own cache, which whytest follows.
        if any(self.callers.kind(frame) != HELPER and frame.f_code.co_name != "__get__" for frame in frames):
            number = str(next(self.numbers))
            PROBES.note("callback", number)
            self.try_watching(frames, "callback", number)
        else:
            self.vain_tries[way] = TRIES

    def try_watching(self, frames: list[FrameType], key: str, value: str) -> None:
        """For what happens again and again, and is seldom kept."""
        way = way_of(frames)
        if self.vain_tries.get(way, 0) < TRIES:
            self.open += self.look_at(frames, way, key, value, needs_proof=True).values()

    def look_at(
        self, frames: list[FrameType], way: Way, key: str, value: str, needs_proof: bool = False
    ) -> dict[FrameType, Watched]:
        """A note goes to the module of each frame that stores something, and to that frame's caller."""
        watched: dict[FrameType, Watched] = {}
        caller: list[Keeper] = []
        for frame in reversed(frames):
            own, module = self.keepers.of_frame(frame, frames[-1])
            if own:
                claim = Claim(module, own + caller, key, value, way, needs_proof)
                is_import = frame.f_code.co_name == "<module>"
                watched[frame] = ([] if is_import else self.places_of(frame, claim.module), claim)
                caller = own
        return watched

    def places_of(self, frame: FrameType, keepers: list[Keeper]) -> list[Place]:
        code = identity(frame.f_code)
        if code not in self.abilities:
            self.abilities[code] = Abilities(frame.f_code)
        found = places.of_frame(frame, self.abilities[code])
        for place in found:
            if place.owner and identity(place.owner()) in self.doubtful:
                self.confirm(place.owner())
        if code in self.lru_caches:
            self.filled_caches.setdefault(code, (self.lru_caches[code], keepers, [0]))
            found.append(FilledPlace())
        return found

    def confirm(self, value: object) -> None:
        """An object that is met in a later test was no garbage."""
        owner, claims = self.doubtful.pop(identity(value))
        for claim in claims if owner() is value else []:
            self.keepers.keep(claim.module + claim.functions, claim.key, claim.value)

    def settle(self, was_in_fixture: bool = False) -> None:
        """Decides on what has happened since the last call."""
        watched, self.open = self.open, []
        forgotten = {claim.value for _, claim in watched if claim.key == "callback"}
        # Of the frames that have stored something while a file was read, the innermost holds that file.
        held: set[tuple[str, Way]] = set()
        for own, claim in reversed(watched):
            for place in own:
                # What `setUpClass` puts on its class is that fixture's work, on which the class's tests rely.
                if was_in_fixture and place.owner and is_test_class(place.owner()):
                    continue
                if (place.owner is None or (claim.value, claim.way) not in held) and place.filled():
                    if not claim.needs_proof:
                        held.add((claim.value, claim.way))
                    forgotten.discard(claim.value)
                    self.storing_ways.add(claim.way)
                    self.grant(claim, place)
        for way in {claim.way for _, claim in watched if claim.needs_proof} - self.storing_ways:
            self.vain_tries[way] = self.vain_tries.get(way, 0) + 1
        if forgotten:
            PROBES.note("forget", " ".join(forgotten))

    def grant(self, claim: Claim, place: Place) -> None:
        owner = None if place.owner is None else place.owner()
        is_class = issubclass(type(owner), type)
        if is_class or self.leftovers.is_lasting(owner):
            claim = claim._replace(module=claim.module + self.keepers.modules_of_class(owner))
            if not is_class:
                self.with_home.add(identity(owner))
        if place.owner is None or is_class or not claim.needs_proof:
            self.keepers.keep(claim.module + claim.functions, claim.key, claim.value)
            return
        self.keepers.watch(claim.module + claim.functions)
        known = self.doubtful.get(identity(owner))
        if known is None or known[0]() is not owner:
            known = self.doubtful[identity(owner)] = (place.owner, [])
        known[1].append(claim)

    def begin_test(self) -> None:
        homes, keys, self.with_home = self.leftovers.homes, self.with_home, set()
        self.homes_at_start = {key: homes[key] for key in keys if key in homes}

    def end_test(self) -> None:
        """An object that has stayed in its variable for a whole later test may have served that test."""
        for key, home in self.homes_at_start.items():
            if key in self.doubtful and identity(home.value()) == key:
                self.confirm(home.value())

    def finish(self) -> None:
        """An object that is still alive may have served later tests, or have leaked. Its functions count."""
        self.settle()
        self.begin_test()
        self.end_test()
        if any(owner() is not None for owner, _ in self.doubtful.values()):
            gc.collect()
        # Django leaves its last client on each test class. What tests share there is followed as state.
        left_behind = {identity(value) for kind in test_classes() for value in members_of(kind).values()}
        for owner, claims in self.doubtful.values():
            for claim in claims if owner() is not None and identity(owner()) not in left_behind else []:
                self.keepers.keep(claim.functions, claim.key, claim.value)

    def report_hits(self) -> None:
        """A hit in a library's `lru_cache` runs no function, and so enters no module."""
        for owner, keepers, last in list(self.filled_caches.values()):
            cache = owner()
            hits = cache and functools._lru_cache_wrapper.cache_info(cache).hits
            if hits and hits != last[0]:
                last[0] = hits
                for keeper in keepers:
                    PROBES.depend_on(f"library {keeper.name}")
