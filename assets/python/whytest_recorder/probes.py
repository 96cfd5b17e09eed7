"""Collects the events that probes produce, and sends them to whytest.

A probe is the call `EVENTS.append(n)` in instrumented code, and an event is the number `n`. `EVENTS` is a
constant in that code, so no namespace gains a name. It is a list, so a probe is one call to C and adds no
frame. To change what probes do, such as when a second thread starts, its class is switched.
"""

from __future__ import annotations

from _struct import pack
from _thread import _count as count_threads
from _thread import _local, get_ident
from bisect import bisect_right
from itertools import count
from operator import attrgetter
from sys import _getframe
from time import perf_counter

from .channel import CHANNEL
from .sites import Site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# An event from this number up is a coroutine id: it says which generator or coroutine is running. Lower
# numbers are probes.
FIRST_COROUTINE_ID = 1 << 31
ALL_PROBES = range(FIRST_COROUTINE_ID)
# As in `objects.py`, which a child process need not import.
identity = object.__hash__

# The names of the variables that some code changes; of those whose values it may pass on to be changed;
# and each `a.b` that it assigns to.
Writes = tuple[tuple[str, ...], tuple[str, ...], tuple[tuple[str, str], ...]]


class Observer:
    """Is told of the moments at which work may be shared between tests. This one ignores them."""

    # How many tests and pieces of shared work are open. All tests rely on what happens outside those.
    depth = 0

    def first_entry(self, probe: int, frame: FrameType) -> None:
        """A function is entered for the first time in a test or an import."""

    def import_begins(self, probe: int, frame: FrameType) -> None:
        pass

    def import_ends(self, frame: FrameType) -> None:
        pass

    def asked(self, key: str, value: str, frame: FrameType | None) -> None:
        """The code in `frame` has caused this note."""

    def opens(self, path: str) -> None:
        """A file outside the project is opened."""

    def storing(self, key: tuple[int, int, int], root: object, holder: object, frame: FrameType) -> None:
        """A site is about to store. The key is its probe and the identities of the two objects."""

    def meet(self, number: int, root: object) -> None:
        """A function is entered whose site has filled a cache."""

    def report_hits(self) -> None:
        """Reports the caches that have been used since the last call."""


class Events(list[int]):
    """The class of `EVENTS` while there is one thread."""

    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    __repr__ = object.__repr__

    # The probes passed in lambdas and comprehensions, whose order does not matter.
    unordered: set[int] = set()  # noqa: RUF012
    add_unordered: Any = unordered.add
    # The entry probes that the running test or import has passed.
    entered: Any = set()  # noqa: RUF012
    frame: Any = _getframe
    # What the running test's sites need not report again, and the sites whose caches have been filled.
    met: dict[object, object] = {}  # noqa: RUF012
    filled: Any = set()  # noqa: RUF012

    def flush(self) -> None:
        try:
            PROBES.observer.report_hits()
            PROBES.send()
        except RecursionError:
            pass

    def enter(self, probe: int) -> None:
        self.entered.add(probe)
        try:
            PROBES.observe(PROBES.observer.first_entry, probe, _getframe(1))
        except RecursionError:
            pass

    def storing(self, site: list[Any], holder: object) -> object:
        """`site` is a probe and the object from which its path starts."""
        key = site[0], identity(site[1]), identity(holder)
        if key not in self.met:
            try:
                PROBES.observe(PROBES.observer.storing, key, site[1], holder, _getframe(1))
            except RecursionError:
                pass
        return holder

    def meet(self, probe: int, root: object) -> None:
        try:
            PROBES.observe(PROBES.observer.meet, probe, root)
        except RecursionError:
            pass

    def begin_import(self, probe: int) -> None:
        PROBES.observe(PROBES.observer.import_begins, probe, _getframe(1))
        self.flush()

    def end_import(self) -> None:
        PROBES.observe(PROBES.observer.import_ends, _getframe(1))
        self.flush()

    def as_import(self, start: int, end: int, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps a function between the two probes of a module's import. `instrument/lazy.py` says why."""

        def call(*arguments: Any, **keywords: Any) -> Any:
            self.append(start)
            try:
                return function(*arguments, **keywords)
            finally:
                self.append(end)

        return call

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """Pickles as a stub that ignores all probes, so pickled code runs where there is no recorder."""
        from collections import OrderedDict
        from typing import cast

        PROBES.note("incomplete", "it sends code to another process")
        ignore = set[int]().discard
        members = {
            "append": ignore,
            "add_unordered": ignore,
            "frame": int,
            "flush": int,
            "entered": ALL_PROBES,
            "storing": cast,
            "filled": (),
        }
        return OrderedDict, (), members


EVENTS: Events = Events()
MAIN_THREAD = get_ident()
THREAD_NUMBERS = count(1)
EVENTS_BY_THREAD: dict[int, list[int]] = {0: EVENTS}


class ThreadLog(_local):
    """Gives each thread its own list of events. The main thread's list is `EVENTS` itself."""

    def __init__(self) -> None:
        events = EVENTS if get_ident() == MAIN_THREAD else []
        self.number = 0 if events is EVENTS else next(THREAD_NUMBERS)
        self.append = list.append.__get__(events)
        self.size = list.__len__.__get__(events)
        EVENTS_BY_THREAD[self.number] = events


class ThreadedEvents(Events):
    """The class of `EVENTS` while there are several threads."""

    __slots__ = ()
    thread = ThreadLog()
    append: Any = property(attrgetter("thread.append"))
    __len__: Any = property(attrgetter("thread.size"))


class FirstRuns(dict[int, None]):
    """Looking up a probe reports it the first time, and stays in C after that."""

    def __missing__(self, number: int) -> None:
        self[number] = None
        PROBES.report_first_run(number)


class ChildEvents(Events):
    """The class of `EVENTS` in a child process.

    A child reports only the first run of each method, and does so at once, because it may be killed.
    """

    __slots__ = ()
    first_runs = FirstRuns()
    append: Any = first_runs.__getitem__
    add_unordered: Any = first_runs.__getitem__
    entered: Any = ALL_PROBES
    frame: Any = int
    filled: Any = ()

    def storing(self, site: list[Any], holder: object) -> object:
        return holder


class Probes:
    """Numbers the probes of each file, and sends events and other messages in the order they happened."""

    def __init__(self) -> None:
        # The tuple hides the clock from libraries such as freezegun, which replace it wherever they find it.
        self.clock: tuple[Callable[[], float]] = (perf_counter,)
        # The seconds spent in the recorder, which no test's time includes.
        self.overhead = 0.0
        self.events_sent = 0
        self.is_sending = False
        self.last_thread = 0
        self.threads_before = 0
        self.first_probes = [0]
        self.probe_owners: list[list[str]] = []
        self.reported: set[str] = set()
        self.observer = Observer()
        # By the probe at the start of a function or a module.
        self.writes: dict[int, Writes] = {}
        self.sites: dict[int, Site] = {}

    def now(self) -> float:
        return self.clock[0]()

    def add_file(self, module: str, state: str, description: str, probe_owners: list[str]) -> int:
        """Describes a file to whytest, and returns the number of the file's first probe.

        `probe_owners` has the id of each probe's method, or the file's path for a probe outside all methods.
        """
        with CHANNEL.lock:
            # An error in a conftest ends pytest before any hook is called.
            self.send(b"F", module, state, description, at_once=module.endswith("conftest"))
            CHANNEL.declarations.append((b"F", (module, state, description)))
            self.probe_owners.append(probe_owners)
            self.first_probes.append(self.first_probes[-1] + len(probe_owners))
            return self.first_probes[-2]

    def note(self, key: str, value: str) -> None:
        self.send(b"N", key, value)

    def declare_cache(self, location: str) -> None:
        self.note("cache", location)
        CHANNEL.declarations.append((b"N", ("cache", location)))

    def note_asked(self, key: str, value: str, frame: FrameType | None) -> None:
        """Notes something that the code in `frame` has asked for, and that a library there may keep."""
        self.note(key, value)
        self.observe(self.observer.asked, key, value, frame)

    def observe(self, look: Callable[..., None], *arguments: object) -> None:
        """No error of the observer may reach the code under test."""
        started, overhead = self.now(), self.overhead
        try:
            look(*arguments)
        except RuntimeError:
            # The stack is nearly full, or another thread has changed what it was looking at.
            pass
        except Exception as error:
            self.note("incomplete", f"following what it shares raised {type(error).__name__}")
        self.overhead = overhead + self.now() - started

    def depend_on(self, shared_work: str) -> None:
        """Notes that the running test or shared work depends on other shared work, such as `import a.py`."""
        self.note("inherit", shared_work)

    def send(self, tag: bytes = b"", *fields: str, at_once: bool = False) -> None:
        with CHANNEL.lock:
            # A finalizer or a signal handler can call this method again while it is running.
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
        """Sends the current thread's events last, as whytest assigns the next message to that thread."""
        current = ThreadedEvents.thread.number if type(EVENTS) is ThreadedEvents else 0
        for number, events in sorted(EVENTS_BY_THREAD.copy().items(), key=lambda entry: entry[0] == current):
            chunk = list.copy(events)
            if chunk or (number == current != self.last_thread):
                payload = pack(f"<{len(chunk) + 1}I", number, *chunk)
                CHANNEL.send(b"E", payload)
                del events[: len(chunk)]
                self.last_thread = number
                self.events_sent += len(chunk)
        if Events.unordered:
            unordered = Events.unordered.copy()
            Events.unordered -= unordered
            CHANNEL.send(b"T", pack(f"<{len(unordered)}I", *unordered))

    def expect_thread(self) -> None:
        """Switches to one list for each thread, just before a new thread starts."""
        if type(EVENTS) is Events:
            self.threads_before = count_threads()
            EVENTS.__class__ = ThreadedEvents

    def forget_ended_threads(self) -> None:
        """Switches back to the faster single list, once the new threads have ended."""
        if (
            type(EVENTS) is ThreadedEvents
            and count_threads() <= self.threads_before
            and get_ident() == MAIN_THREAD
        ):
            self.send()
            EVENTS.__class__ = Events  # type: ignore[assignment]
            for number in list(EVENTS_BY_THREAD)[1:]:
                del EVENTS_BY_THREAD[number]

    def forget_events(self) -> None:
        """After a fork, what has not been sent is the parent's to send."""
        self.is_sending, self.last_thread = False, 0
        for events in EVENTS_BY_THREAD.values():
            list.clear(events)

    def report_first_runs(self) -> None:
        """Switches to what a child process reports."""
        self.is_sending = False
        self.observer = Observer()
        self.reported.clear()
        ChildEvents.first_runs.clear()
        list.clear(EVENTS)
        EVENTS.__class__ = ChildEvents

    def report_first_run(self, number: int) -> None:
        if number < self.first_probes[-1]:
            file = bisect_right(self.first_probes, number) - 1
            owner = self.probe_owners[file][number - self.first_probes[file]]
            if owner not in self.reported:
                self.reported.add(owner)
                if "::" in owner:
                    self.note("run", owner)
                else:
                    self.depend_on(f"import {owner}")
                    # The child's main program is not known.
                    self.note("names", owner)


PROBES = Probes()
