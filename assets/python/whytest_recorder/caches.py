"""Decides which sites have filled a cache: what they stored is still there when their test has ended.

An object that a module or a shared fixture holds is known to last. Any other may be garbage that has not been
collected yet, so the decision waits until it is met again or has survived a full collection.
"""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import ref

from . import sites
from .callers import LIBRARY, Callers
from .holdings import Holdings, values_of
from .objects import SCALARS, bases_of, class_attribute, identity, members_of
from .paths import UNKNOWN, follow, is_blank, state_at
from .probes import PROBES, Events
from .sites import Site

DEEPEST_CONSTRUCTOR = 3
PLAIN_METHODS = (FunctionType, property, classmethod, staticmethod)


class Spot(NamedTuple):
    """Where a site was about to store, and what was there."""

    # Gives the object from which the steps start. None if that takes no weak reference.
    owner: Callable[[], Any] | None
    steps: tuple[str, ...]
    before: object
    # Whether it lasts for certain; whether it was there before the test; whether it held such as a number.
    is_global: bool = False
    is_older: bool = False
    is_scalar: bool = False


class Doubt(NamedTuple):
    """The objects that one site has filled in one test, and that may be garbage."""

    owners: list[Callable[[], Any]]
    full_collections: int


class Variable:
    """What is known of a cache whose users are reported."""

    def __init__(self) -> None:
        self.fillers: set[str] = set()
        self.sites: list[int] = []
        # Such states as None and False, as found before a fill and after one. A `dirty` flag has both.
        self.blanks_before: set[object] = set()
        self.blanks_after: set[object] = set()


def full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])


def weak(value: object, on_death: Callable[[Any], object] | None = None) -> ref[Any] | None:
    try:
        return ref(value, on_death)
    except TypeError:
        return None


def is_described(value: object, name: str) -> bool:
    """Whether a method has become a descriptor of another kind, as under `cached_property`."""
    bases = (*bases_of(type(value)), *(bases_of(value) if issubclass(type(value), type) else ()))
    kinds = [type(members_of(base)[name]) for base in bases if name in members_of(base)]
    return not kinds or any(kind not in PLAIN_METHODS for kind in kinds)


def is_being_built(value: object, frame: FrameType | None) -> bool:
    """Whether the object's own constructor has led here. That work counts for whoever makes the object."""
    for _ in range(DEEPEST_CONSTRUCTOR):
        frame = frame and frame.f_back
        if frame and frame.f_code.co_name == "__init__" and frame.f_code.co_argcount:
            is_new = class_attribute(type(value), "__new__") is object.__new__
            return is_new and frame.f_locals.get(frame.f_code.co_varnames[0]) is value
    return False


def calls_function_of_module(chain: list[object], steps: tuple[str, ...]) -> bool:
    """As `os.access()` does. If that function is another one later, a test had patched it."""
    is_call = steps[len(chain) - 1 : len(chain)] == (sites.CALL,)
    return is_call and len(chain) > 1 and type(chain[-2]) is ModuleType


class Caches:
    def __init__(self, callers: Callers, numbers: Iterator[int]) -> None:
        self.callers = callers
        # Numbers the work that whytest sets aside.
        self.numbers = numbers
        self.holdings = Holdings()
        # By the site's probe, the owner's identity and the number of steps.
        self.spots: dict[tuple[int, int, int], Spot] = {}
        self.flags: dict[tuple[int, tuple[str, ...]], Spot] = {}
        self.doubts: dict[int, Doubt] = {}
        # The doubts about each object, by its identity.
        self.doubted: dict[int, list[int]] = {}
        self.collections = full_collections()
        self.variables: defaultdict[str, Variable] = defaultdict(Variable)
        # The sites of all variables that have been filled.
        self.guarded: set[int] = set()

    def remember(self, key: object, value: object) -> bool:
        """Has the probe skip this key for as long as the value lives. Returns whether that can be told."""
        reference = Events.met[key] = weak(value, partial(Events.met.pop, key))
        return reference is not None

    def storing(self, key: tuple[int, int, int], root: object, holder: object, frame: FrameType) -> None:
        number = key[0]
        site = PROBES.sites[number]
        if not self.remember(key, holder):
            self.remember(key, root)
        if site.action == sites.DESCRIBED:
            if is_described(root, site.steps[0]):
                self.add(number, root, Spot(weak(root), (), UNKNOWN))
        elif site.action == sites.WRAPPED:
            # The project's own wrappers have sites, and a descriptor stores for its object.
            caller = frame.f_back
            if caller and self.callers.kind(caller) == LIBRARY and caller.f_code.co_name != "__get__":
                self.add(number, None, Spot(lambda: None, (), UNKNOWN, is_global=True))
        elif site.action == sites.ASSIGNS and len(site.steps) == 1 and is_being_built(root, frame):
            # The object may yet be filled in earnest.
            Events.met.pop(key, None)
        else:
            self.watch(number, site, frame.f_globals if site.is_global else root, holder, frame.f_globals)

    def watch(self, number: int, site: Site, root: object, holder: object, module: object) -> None:
        steps = site.steps
        chain = follow(root, steps)
        if site.depth >= 0 and (len(chain) <= site.depth or chain[site.depth] is not holder):
            # The path leads through a property or a call.
            root, steps = holder, steps[site.depth :]
            chain = follow(root, steps)
        if site.action == sites.CALLS and calls_function_of_module(chain, steps):
            return
        before = state_at(chain, steps, site.action)
        if site.users == sites.REPORTED and before is not UNKNOWN and is_blank(chain[-1]):
            self.variables[site.variable].blanks_before.add(before)
        is_scalar = before is not UNKNOWN and type(chain[-1]) in SCALARS
        if root is module:
            self.add(number, root, Spot(lambda: root, steps, before, True, is_scalar=is_scalar))
            return
        # What is stored lasts if the object that takes it does, or one that holds that object.
        is_older = bool(site.maker) and number + site.maker not in Events.entered
        last = min(len(chain) - 1, len(steps) - (site.action == sites.ASSIGNS))
        for place in range(last, -1, -1):
            owner = weak(chain[place])
            self.add(number, chain[place], Spot(owner, steps[place:], before, False, is_older, is_scalar))
            if owner and (site.action != sites.CALLS or place < last):
                return

    def add(self, number: int, owner: object, spot: Spot) -> None:
        key = number, identity(owner), len(spot.steps)
        if spot.owner and spot.is_scalar:
            # A flag that one site has raised is no news to the next.
            first = self.flags.setdefault((key[1], spot.steps), spot)
            spot = first if first.owner and first.owner() is owner else spot
        known = self.spots.get(key)
        if known is None or (known.owner and known.owner() is None):
            self.spots[key] = spot
        # A reference to an object that has died gives None too.
        for doubt in self.doubted.pop(key[1], ()) if owner is not None else ():
            if doubt in self.doubts and any(each() is owner for each in self.doubts[doubt].owners):
                self.resolve(doubt)

    def meet(self, number: int, root: object) -> None:
        """A site's function is entered. Its test relies on the cache, unless it finds that empty."""
        site = PROBES.sites[number]
        key = site.variable, site.steps, identity(root)
        if key in Events.met:
            return
        variable, chain = self.variables[site.variable], follow(root, site.steps)
        state = state_at(chain, site.steps, site.action) if len(chain) > len(site.steps) else UNKNOWN
        if state not in variable.blanks_before or state in variable.blanks_after:
            Events.filled.difference_update(variable.sites)
            for method in variable.fillers:
                PROBES.depend_on(f"cache {method}")
        elif not self.remember(key, root):
            del Events.met[key]

    def settle(self) -> None:
        """Decides on what has been stored since the last call. No test or shared work is open around it."""
        spots, self.spots = self.spots, {}
        self.flags.clear()
        Events.met.clear()
        filled: set[int] = set()
        waiting = {key: spot for key, spot in spots.items() if not spot.owner or self.is_changed(key, spot)}
        # A cache that is filled may hold the owners of others.
        while self.take_lasting(waiting, filled):
            pass
        self.holdings.let_go()
        doubtful: dict[int, list[Callable[[], Any]]] = {}
        for (number, _, _), spot in waiting.items():
            if not spot.owner and spot.is_older:
                filled.add(number)
            elif spot.owner and spot.owner() is not None:
                doubtful.setdefault(number, []).append(spot.owner)
        for number in sorted(filled):
            site = PROBES.sites[number]
            PROBES.note("filled", f"{number}\0{site.users}")
            if site.users == sites.REPORTED:
                self.guard(site)
        Events.filled.update(self.guarded)
        self.resolve_survivors()
        for number in doubtful.keys() - filled:
            self.doubt(number, doubtful[number])

    def guard(self, site: Site) -> None:
        variable = self.variables[site.variable]
        if site.method not in variable.fillers:
            variable.fillers.add(site.method)
            variable.sites = [
                number for number, each in PROBES.sites.items() if each.variable == site.variable
            ]
            self.guarded.update(variable.sites)

    def is_changed(self, key: tuple[int, int, int], spot: Spot, found: object = None) -> bool:
        owner = spot.owner() if spot.owner else found
        if owner is None and not spot.is_global:
            return False
        action = PROBES.sites[key[0]].action
        return spot.before is UNKNOWN or spot.before != state_at(
            follow(owner, spot.steps), spot.steps, action
        )

    def take_lasting(self, waiting: dict[tuple[int, int, int], Spot], filled: set[int]) -> bool:
        """Takes out the spots whose owners are known to last. Returns whether any was filled."""
        if not all(spot.is_global for spot in waiting.values()):
            self.holdings.catch_up()
        is_any_filled = False
        for key, spot in list(waiting.items()):
            found = None if spot.is_global else self.holdings.find(key[1])
            if spot.is_global or found is not None:
                del waiting[key]
                if spot.owner or self.is_changed(key, spot, found):
                    is_any_filled = True
                    filled.add(key[0])
                    self.hold(key, spot)
        return is_any_filled

    def hold(self, key: tuple[int, int, int], spot: Spot) -> None:
        """Learns what a cache that has been filled now holds."""
        owner = spot.owner or partial(self.holdings.at, self.holdings.way_to(key[1]))
        site, chain = PROBES.sites[key[0]], follow(owner(), spot.steps)
        if site.users == sites.REPORTED and is_blank(chain[-1]):
            self.variables[site.variable].blanks_after.add(state_at(chain, spot.steps, site.action))

        def stored() -> list[Any]:
            value = follow(owner(), spot.steps)[-1]
            if spot.is_global and value is owner():
                return values_of(value or {})
            # The value itself may be known already, and then would not be looked into.
            return [*self.holdings.parts(value), value]

        self.holdings.add(key[1:] + spot.steps, stored)

    def doubt(self, number: int, owners: list[Callable[[], Any]]) -> None:
        doubt, users = next(self.numbers), PROBES.sites[number].users
        # No test is reported until the doubt is resolved.
        PROBES.note("filled", f"{number}\0{sites.CALLERS if users == sites.REPORTED else users}\0{doubt}")
        self.doubts[doubt] = Doubt(owners, full_collections())
        for owner in owners:
            self.doubted.setdefault(identity(owner()), []).append(doubt)

    def resolve(self, doubt: int) -> None:
        del self.doubts[doubt]
        PROBES.note("lasts", str(doubt))

    def resolve_survivors(self) -> None:
        collections = full_collections()
        if collections == self.collections:
            return
        self.collections, dead = collections, []
        for doubt, (owners, before) in list(self.doubts.items()):
            if all(owner() is None for owner in owners):
                dead.append(str(doubt))
                del self.doubts[doubt]
            elif before < collections:
                self.resolve(doubt)
        self.doubted = {own: doubts for own, doubts in self.doubted.items() if doubts[-1] in self.doubts}
        if dead:
            PROBES.note("forget", " ".join(dead))

    def finish(self) -> None:
        self.settle()
        if any(owner() is not None for owners, _ in self.doubts.values() for owner in owners):
            gc.collect()
            self.resolve_survivors()
