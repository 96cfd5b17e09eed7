"""Runs the tests of one trial in a fork of pytest, and reports each test's result to whytest."""

from __future__ import annotations

import atexit
import sys
from collections import defaultdict
from collections.abc import Generator
from json import dumps
from os import _exit, getpid
from socket import socket
from time import perf_counter
from typing import Any

from _pytest.config import hookimpl

from .watchdog import Watchdog

Wrapper = Generator[None, Any, None]

# These options make every test run once, in this process, without writing a report. The options of plugins
# that are not installed are skipped.
OPTIONS: dict[str, object] = {
    "basetemp": None,
    "continue_on_collection_errors": True,
    "dist": "no",
    "htmlpath": None,
    "lf": False,
    "maxfail": 0,
    "numprocesses": 0,
    "randomly_seed": 0,
    "stepwise": False,
    "tbstyle": "native",
    "testmon": False,
    "tx": [],
    "usepdb": False,
    "xmlpath": None,
}


def send(connection: socket, event: str, **fields: object) -> None:
    """Sends a line of JSON. The leading line break ends any line that a killed process left unfinished."""
    connection.sendall(f"\n{dumps({'event': event, **fields})}\n".encode())


class Trial:
    def __init__(self, connection: socket, request: dict[str, Any]) -> None:
        self.connection = connection
        self.process = getpid()
        self.request = request
        self.unneeded = set(request["unneeded_files"])
        self.numbers = {test: number for number, (test, _) in enumerate(request["tests"])}
        self.watchdog = Watchdog(request["grace"])
        self.has_failed = False

    def report(self, event: str, **fields: object) -> None:
        """Sends an event, unless this process is a fork that a test has made."""
        try:
            if getpid() == self.process:
                send(self.connection, event, **fields)
        except OSError:
            _exit(1)

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        options = vars(config.option)
        options.update({name: value for name, value in OPTIONS.items() if name in options})
        yield

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        return str(collection_path) in self.unneeded or None

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.report("broken", collector=report.nodeid)

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        yield
        self.match_renamed_cases([item.nodeid for item in items])
        items[:] = [item for item in items if item.nodeid in self.numbers]
        if self.request["is_reversed"]:
            items.reverse()
        self.report("collected", tests=[self.numbers[item.nodeid] for item in items])

    def match_renamed_cases(self, collected: list[str]) -> None:
        """Matches new parametrized cases to missing ones, as a fault may turn `test[3]` into `test[4]`."""
        gone = defaultdict(list)
        present = set(collected)
        known = {*self.numbers, *self.request["other_cases"]}
        for test, number in self.numbers.items():
            if test not in present:
                gone[test.partition("[")[0]].append(number)
        for test in collected:
            if test not in known and (numbers := gone[test.partition("[")[0]]):
                self.numbers[test] = numbers.pop(0)

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        number, started, self.has_failed = self.numbers[item.nodeid], perf_counter(), False
        self.report("start", test=number)
        self.watchdog.prepare(self.request["tests"][number][1])
        result = yield
        hangs = self.watchdog.has_fired
        if not result.excinfo:
            failed = self.has_failed or hangs
            self.report("result", test=number, failed=failed, hangs=hangs, seconds=perf_counter() - started)

    @hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Wrapper:
        self.watchdog.start()
        yield
        self.watchdog.stop()

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.has_failed |= report.failed
        # A test that is marked xfail counts as an expected failure even if it hangs.
        self.watchdog.has_fired &= not hasattr(report, "wasxfail")

    @hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        """Exits at once.

        A normal shutdown is slow, and would wait for any thread that a fault keeps alive.
        """
        try:
            atexit._run_exitfuncs()
            sys.stdout.flush()
        finally:
            _exit(0)
