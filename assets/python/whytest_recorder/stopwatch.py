"""A test's time, without the recorder's."""

from __future__ import annotations

from .probes import EVENTS, PROBES

# However many events there are, their estimated cost takes no more of a time than this.
MOST_DEDUCTED = 0.75


def seconds_per_event() -> float:
    class Scratch(list[int]):
        __slots__ = ()

    def trial(rounds: int) -> float:
        events = Scratch()
        started = PROBES.now()
        for _ in range(rounds):
            events.append(1)
            events.append(2)
            events.append(3)
        return (PROBES.now() - started) / len(events)

    return min(trial(500) for _ in range(10))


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
