"""The object that instrumented code reports to.

It is a constant in that code, so no namespace gains a name. It is a list, so a report is a call to C
and adds no frame. Its class is switched to change what a report does.
"""

from __future__ import annotations

from _struct import pack
from _thread import _count as count_threads
from _thread import _local, get_ident
from bisect import bisect_right
from itertools import chain, count, repeat
from operator import attrgetter
from time import perf_counter

from .channel import CHANNEL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Numbers from here up name one generator or coroutine; those below name a probe.
FIRST_TICKET = 1 << 31


class Events(list[int]):
    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    __repr__ = object.__repr__

    touches: set[int] = set()  # noqa: RUF012
    touch: Any = touches.add
    ticket: Any = chain.from_iterable(repeat(range(FIRST_TICKET, 2 * FIRST_TICKET))).__next__

    def flush(self) -> None:
        try:
            PROBES.on_flush()
            PROBES.send()
        except RecursionError:
            pass

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """Code that is pickled whole gets a stand-in, which needs no recorder where it arrives."""
        from collections import OrderedDict

        PROBES.note("incomplete", "it sends code to another process")
        ignore = set[int]().discard
        return OrderedDict, (), {"append": ignore, "touch": ignore, "ticket": int, "flush": int}


EVENTS: Events = Events()
MAIN_THREAD = get_ident()
LANE_NUMBERS = count(1)
LANES: dict[int, list[int]] = {0: EVENTS}


class Lane(_local):
    """The events of one thread."""

    def __init__(self) -> None:
        events = EVENTS if get_ident() == MAIN_THREAD else []
        self.number = 0 if events is EVENTS else next(LANE_NUMBERS)
        self.append = list.append.__get__(events)
        self.size = list.__len__.__get__(events)
        LANES[self.number] = events


class ThreadedEvents(Events):
    __slots__ = ()
    lane = Lane()
    append: Any = property(attrgetter("lane.append"))
    __len__: Any = property(attrgetter("lane.size"))


class FirstRuns(dict[int, None]):
    def __missing__(self, number: int) -> None:
        self[number] = None
        PROBES.report_first_run(number)


class ChildEvents(Events):
    """A child process tells only what it runs, and at once, since it may be killed."""

    __slots__ = ()
    first_runs = FirstRuns()
    append: Any = first_runs.__getitem__
    touch: Any = first_runs.__getitem__
    ticket: Any = FIRST_TICKET.__int__


class Probes:
    """Numbers the probes of each file, and sends their events in order with all other messages."""

    def __init__(self) -> None:
        # A tuple hides the clock from libraries that replace it wherever they find it.
        self.clock: tuple[Callable[[], float]] = (perf_counter,)
        self.overhead = 0.0
        self.events_sent = 0
        self.is_sending = False
        self.last_lane = 0
        self.idle_threads = 0
        self.bases = [0]
        self.owners: list[list[str]] = []
        self.reported: set[str] = set()
        self.on_flush: Callable[[], object] = int

    def now(self) -> float:
        return self.clock[0]()

    def add_file(self, module: str, state: str, description: str, owners: list[str]) -> int:
        """Returns the number of its first probe. `owners` has the method of each."""
        with CHANNEL.lock:
            # An error in a conftest ends pytest before any hook is called.
            self.send(b"F", module, state, description, at_once=module.endswith("conftest"))
            self.owners.append(owners)
            self.bases.append(self.bases[-1] + len(owners))
            return self.bases[-2]

    def note(self, key: str, value: str) -> None:
        self.send(b"N", key, value)

    def send(self, tag: bytes = b"", *fields: str, at_once: bool = False) -> None:
        with CHANNEL.lock:
            # A finalizer or a signal handler can bring this thread here again.
            if self.is_sending:
                return
            started, self.is_sending = self.now(), True
            try:
                if not CHANNEL.is_child:
                    self.send_events()
                if tag:
                    CHANNEL.send_text(tag, *fields)
                if at_once:
                    CHANNEL.push()
            finally:
                self.is_sending = False
                self.overhead += self.now() - started

    def send_events(self) -> None:
        """This thread's go last, so that a message is known to be its own."""
        own = ThreadedEvents.lane.number if type(EVENTS) is ThreadedEvents else 0
        for number, events in sorted(LANES.copy().items(), key=lambda lane: lane[0] == own):
            chunk = list.copy(events)
            if chunk or (number == own != self.last_lane):
                payload = pack(f"<{len(chunk) + 1}I", number, *chunk)
                CHANNEL.send(b"E", payload)
                del events[: len(chunk)]
                self.last_lane = number
                self.events_sent += len(chunk)
        if Events.touches:
            touches = Events.touches.copy()
            Events.touches -= touches
            CHANNEL.send(b"T", pack(f"<{len(touches)}I", *touches))

    def expect_thread(self) -> None:
        if type(EVENTS) is Events:
            self.idle_threads = count_threads()
            EVENTS.__class__ = ThreadedEvents

    def forget_ended_threads(self) -> None:
        if (
            type(EVENTS) is ThreadedEvents
            and count_threads() <= self.idle_threads
            and get_ident() == MAIN_THREAD
        ):
            self.send()
            EVENTS.__class__ = Events  # type: ignore[assignment]
            for number in list(LANES)[1:]:
                del LANES[number]

    def report_first_runs(self) -> None:
        self.is_sending = False
        self.reported.clear()
        ChildEvents.first_runs.clear()
        list.clear(EVENTS)
        EVENTS.__class__ = ChildEvents

    def report_first_run(self, number: int) -> None:
        if number < self.bases[-1]:
            file = bisect_right(self.bases, number) - 1
            owner = self.owners[file][number - self.bases[file]]
            if owner not in self.reported:
                self.reported.add(owner)
                self.note(*(("run", owner) if "::" in owner else ("inherit", f"import {owner}")))


PROBES = Probes()
