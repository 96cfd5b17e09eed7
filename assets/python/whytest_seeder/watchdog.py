"""Ends a test that computes for far too long. whytest itself ends one that only waits."""

from __future__ import annotations

import gc
import sys
from os import _exit
from resource import RUSAGE_SELF, getrusage
from signal import ITIMER_PROF, SIGPROF, setitimer, signal
from time import process_time

# A test may take so many times its own time, and a grace besides.
SLOWDOWN = 10
# In seconds. Once a fault is known to hang one test, the others get less.
SHORT_GRACE = 0.05
TICK = 0.01
AGAIN = 0.5
# What a test that is overdue may add to the process.
MOST_BYTES = 1 << 30


class Hang(BaseException):
    pass


def peak_bytes() -> int:
    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class Watchdog:
    """It counts processor time, so that a busy machine makes no test look hung."""

    def __init__(self, grace: float) -> None:
        self.grace = grace
        self.usual: float | None = None
        self.deadline = 0.0
        self.most_bytes = 0
        self.has_barked = False

    def expect(self, usual: float | None) -> None:
        """With no usual time, a test has no limit."""
        if self.has_barked:
            # Going through a hang's garbage must not make the next test look hung.
            vars(sys).update(last_exc=None, last_value=None, last_traceback=None)
            gc.collect()
            gc.freeze()
        self.usual, self.has_barked = usual, False

    def start(self) -> None:
        if self.usual is not None:
            self.deadline = process_time() + SLOWDOWN * self.usual + self.grace
            self.most_bytes = 0
            signal(SIGPROF, self.tick)
            setitimer(ITIMER_PROF, 2 * self.usual + SHORT_GRACE, TICK)

    def stop(self) -> None:
        setitimer(ITIMER_PROF, 0)

    def tick(self, *_: object) -> None:
        self.most_bytes = self.most_bytes or peak_bytes() + MOST_BYTES
        if peak_bytes() > self.most_bytes:
            _exit(1)
        if process_time() > self.deadline:
            # pytest needs time to take the exception in. A test that swallows it gets another.
            self.grace, self.deadline, self.has_barked = SHORT_GRACE, process_time() + AGAIN, True
            raise Hang
