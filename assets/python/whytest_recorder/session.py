"""Reports when each test and each piece of shared work begins and ends, whatever the runner.

Shared work runs once for several tests: collecting a file, or building a fixture that outlasts one test.
whytest counts the shared work's calls for every test that depends on it.
"""

from __future__ import annotations

import json

from .channel import CHANNEL
from .children import TESTING_VARIABLE
from .keepers import Keeper
from .plan import Plan
from .probes import PROBES
from .report import environment_report, native_packages
from .stopwatch import Stopwatch
from .system import os
from .watcher import Watcher

# These decide what an installed copy of the project holds.
PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "MANIFEST.in")


class Session:
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.files = watcher.files
        self.sharing = watcher.sharing
        self.children = watcher.children()
        self.plan = Plan.find()
        # A stack with an entry for each open test or shared work: its stopwatch, and whether the stopwatch
        # below it was running and must be restarted.
        self.stopwatches = [(Stopwatch(), False)]
        # The names of the open test and shared work, the innermost last.
        self.open = [""]
        for name in PACKAGING_FILES if watcher.project.copies else ():
            self.files.read(name)
        if watcher.project.has_built_files:
            PROBES.note("unseen", "program")

    @property
    def stopwatch(self) -> Stopwatch:
        return self.stopwatches[-1][0]

    def cross_boundary(self, step: int) -> None:
        is_test_ending = self.open[-1].startswith("test ") and not CHANNEL.is_child
        self.files.report_leftovers(is_test_ending)
        PROBES.observe(
            self.sharing.cross_boundary, step, is_test_ending, self.open[-1].startswith("fixture ")
        )

    def begin(self, name: str) -> None:
        """Starts a test or shared work, such as `test a.py::test_b` or `fixture database`."""
        is_test = name.startswith("test ")
        if is_test and TESTING_VARIABLE not in os.environ:
            os.environ[TESTING_VARIABLE] = "1"
        self.stopwatches.append((Stopwatch(), self.stopwatch.stop()))
        self.cross_boundary(1)
        if is_test:
            self.sharing.begin_test()
        self.open.append(name)
        PROBES.send(b"B", name, at_once=is_test)

    def begin_timed(self, name: str) -> None:
        self.begin(name)
        self.stopwatch.start()

    def end(self, outcome: str = "", reported_seconds: float = 0.0) -> None:
        """Ends the test or shared work that began last. Only a test has an outcome."""
        stopwatch, was_running = self.stopwatches.pop()
        stopwatch.stop()
        self.cross_boundary(-1)
        self.open.pop()
        if not CHANNEL.is_child:
            self.children.report()
        self.files.report_writes()
        # The stopwatch misses a test that ran in a fork, so fall back on the time that the runner reports.
        seconds = stopwatch.seconds() or reported_seconds
        PROBES.send(b"D", outcome, f"{seconds:.6f}", at_once=outcome in ("failed", "error"))
        if was_running:
            self.stopwatch.start()

    def abandon(self) -> None:
        """Ends all that is open. A test that is cut short has no result."""
        while len(self.open) > 1:
            self.end("unfinished")

    def finish(self, report: dict[str, object]) -> None:
        """Sends the last message. `report` has what only the runner can tell."""
        PROBES.observe(self.sharing.finish)
        PROBES.observe(self.sharing.keepers.link_packages)
        for package in native_packages():
            self.sharing.keepers.keep([Keeper(package)], "unseen", "native")
        self.files.report_writes()
        plan = self.plan
        self.watcher.loader.list_unloaded(
            plan.files_to_describe if plan else [], plan.undescribed if plan else None
        )
        PROBES.send(b"Z", json.dumps(environment_report(self.files) | report), at_once=True)
