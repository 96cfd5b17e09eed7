"""Measures how long a test takes, without the time that the recorder adds."""

from __future__ import annotations

from collections.abc import Callable

from .probes import EVENTS, PROBES

# The estimated cost of the probes is deducted from a test's time, but never more than this share of it.
MAX_DEDUCTED_SHARE = 0.85
ROUNDS = 500


def seconds_per_event() -> float:
    """Estimates the cost of one probe, by timing a small function with and without probes."""

    class FakeEvents(list[int]):
        __slots__ = ()

    events = FakeEvents()

    def plain(value: int) -> int:
        return value

    def probed(value: int) -> int:
        if len(events) > ROUNDS * 2:
            return 0
        events.append(1)
        try:
            return value
        finally:
            events.append(2)

    def measure(function: Callable[[int], int]) -> float:
        events.clear()
        started = PROBES.now()
        for value in range(ROUNDS):
            function(value)
        return PROBES.now() - started

    slow = min(measure(probed) for _ in range(8))
    quick = min(measure(plain) for _ in range(8))
    return max(slow - quick, 0.0) / (ROUNDS * 2)


SECONDS_PER_EVENT = seconds_per_event()


def reading() -> tuple[float, int]:
    """The time without the recorder's measured work, and the number of events so far."""
    return PROBES.now() - PROBES.overhead, PROBES.events_sent + list.__len__(EVENTS)


class Stopwatch:
    def __init__(self) -> None:
        self.elapsed = 0.0
        self.events = 0
        self.started: tuple[float, int] | None = None

    def start(self) -> None:
        self.started = reading()

    def stop(self) -> bool:
        """Returns whether the stopwatch was running."""
        if self.started is None:
            return False
        time, events = reading()
        self.elapsed += max(time - self.started[0], 0.0)
        self.events += events - self.started[1]
        self.started = None
        return True

    def seconds(self) -> float:
        return self.elapsed - min(self.events * SECONDS_PER_EVENT, self.elapsed * MAX_DEDUCTED_SHARE)
