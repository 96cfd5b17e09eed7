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
        self.collection_start = 0.0
        self.most_bytes = 0
        self.has_barked = False

    def expect(self, usual: float | None) -> None:
        """With no usual time, a test has no limit."""
        self.usual, self.has_barked = usual, False

    def start(self) -> None:
        if self.usual is not None:
            self.deadline = process_time() + SLOWDOWN * self.usual + self.grace
            self.collection_start, self.most_bytes = 0.0, 0
            signal(SIGPROF, self.tick)
            setitimer(ITIMER_PROF, 2 * self.usual + SHORT_GRACE, TICK)

    def stop(self) -> None:
        setitimer(ITIMER_PROF, 0)

    def spare_collections(self, phase: str, _: object) -> None:
        """The garbage of one hang must not make the next test look hung."""
        if phase == "start":
            self.collection_start = process_time()
        else:
            self.deadline, self.collection_start = self.deadline + process_time() - self.collection_start, 0.0

    def tick(self, *_: object) -> None:
        self.most_bytes = self.most_bytes or peak_bytes() + MOST_BYTES
        if peak_bytes() > self.most_bytes:
            _exit(1)
        if process_time() > self.deadline and not self.collection_start:
            if self.spare_collections not in gc.callbacks:
                gc.callbacks.append(self.spare_collections)
            self.grace, self.has_barked = SHORT_GRACE, True
            raise Hang
