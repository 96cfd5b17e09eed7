"""A pytest plugin that notes each test or collector that fails, in the file that FAILURES names."""

import json
import os
from typing import Any


def note(name: str) -> None:
    with open(os.environ["FAILURES"], "a", encoding="utf-8") as file:
        print(json.dumps(name), file=file)


def pytest_sessionstart() -> None:
    open(os.environ["FAILURES"], "w", encoding="utf-8").close()


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        note(report.nodeid)


pytest_collectreport = pytest_runtest_logreport
