"""A pytest plugin that writes results as `whytest run --format jsonl` does, to the file REPLAY_RESULTS."""

import json
import os

import pytest

RESULTS = open(os.environ["REPLAY_RESULTS"], "a", encoding="utf-8", buffering=1)  # noqa: SIM115


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed or report.when == "setup":
        write(report)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if not report.passed:
        write(report)


def write(report: pytest.TestReport | pytest.CollectReport) -> None:
    print(json.dumps({"test": report.nodeid, "outcome": report.outcome}), file=RESULTS)
