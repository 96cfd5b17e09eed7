"""A test's time, without the recorder's."""

from __future__ import annotations

from collections.abc import Callable

from .probes import EVENTS, PROBES

# However many events there are, their estimated cost takes no more of a time than this.
MOST_DEDUCTED = 0.85
ROUNDS = 500


def seconds_per_event() -> float:
    """From a small function, as it is and with its probes."""

    class Scratch(list[int]):
        __slots__ = ()

    events = Scratch()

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

    def trial(function: Callable[[int], int]) -> float:
        events.clear()
        started = PROBES.now()
        for value in range(ROUNDS):
            function(value)
        return PROBES.now() - started

    slow, quick = (min(trial(function) for _ in range(8)) for function in (probed, plain))
    return max(slow - quick, 0.0) / (ROUNDS * 2)


SECONDS_PER_EVENT = seconds_per_event()


def reading() -> tuple[float, int]:
    return PROBES.now() - PROBES.overhead, PROBES.events_sent + list.__len__(EVENTS)


class Stopwatch:
    def __init__(self) -> None:
        self.elapsed = 0.0
        self.events = 0
        self.started: tuple[float, int] | None = None

    def start(self) -> None:
        self.started = reading()

    def stop(self) -> bool:
        """Tells whether it was running."""
        if self.started is None:
            return False
        time, events = reading()
        self.elapsed += max(time - self.started[0], 0.0)
        self.events += events - self.started[1]
        self.started = None
        return True

    def seconds(self) -> float:
        return self.elapsed - min(self.events * SECONDS_PER_EVENT, self.elapsed * MOST_DEDUCTED)
