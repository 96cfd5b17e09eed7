"""Interrupts a test that uses far too much processor time. whytest itself ends a test that only waits."""

from __future__ import annotations

import gc
import sys
from os import _exit
from resource import RUSAGE_SELF, getrusage
from signal import ITIMER_PROF, SIGPROF, setitimer, signal
from time import process_time

# A test may take this many times its usual time, plus a grace period.
MAX_SLOWDOWN = 10
# The grace period once the fault has hung one test, so that the remaining tests time out sooner.
SHORT_GRACE_SECONDS = 0.05
TICK_SECONDS = 0.01
RETRY_SECONDS = 0.5
# How much more memory a test may take after it has exceeded twice its usual time.
MAX_EXTRA_BYTES = 1 << 30


class Hang(BaseException):
    pass


def peak_bytes() -> int:
    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class Watchdog:
    """A timer on processor time, so that a busy machine does not make a test look hung."""

    def __init__(self, grace: float) -> None:
        self.grace = grace
        self.usual_seconds: float | None = None
        self.deadline = 0.0
        self.max_bytes = 0
        self.has_fired = False

    def prepare(self, usual_seconds: float | None) -> None:
        """Sets the limit for the next test. A test with no usual time has no limit."""
        if self.has_fired:
            # Collect the hung test's garbage now, so that this work does not make the next test look hung.
            vars(sys).update(last_exc=None, last_value=None, last_traceback=None)
            gc.collect()
            gc.freeze()
        self.usual_seconds, self.has_fired = usual_seconds, False

    def start(self) -> None:
        if self.usual_seconds is not None:
            self.deadline = process_time() + MAX_SLOWDOWN * self.usual_seconds + self.grace
            self.max_bytes = 0
            signal(SIGPROF, self.tick)
            setitimer(ITIMER_PROF, 2 * self.usual_seconds + SHORT_GRACE_SECONDS, TICK_SECONDS)

    def stop(self) -> None:
        setitimer(ITIMER_PROF, 0)

    def tick(self, *_: object) -> None:
        self.max_bytes = self.max_bytes or peak_bytes() + MAX_EXTRA_BYTES
        if peak_bytes() > self.max_bytes:
            _exit(1)
        if process_time() > self.deadline:
            # Give pytest time to handle the exception. If the test swallows it, it is raised again.
            self.deadline = process_time() + RETRY_SECONDS
            self.grace = SHORT_GRACE_SECONDS
            self.has_fired = True
            raise Hang
