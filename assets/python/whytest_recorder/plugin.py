"""The pytest plugin, which reports when each test and each piece of shared work begins and ends.

Shared work runs once for several tests: collecting a file, or building a fixture whose scope is wider than a
function. whytest counts the shared work's calls for every test that depends on it.
"""

from __future__ import annotations

import json
from collections.abc import Generator
from typing import Any, ClassVar

from _pytest.config import hookimpl

from . import children
from .channel import CHANNEL
from .collection import Collection, failure_text
from .holdings import values_of
from .judges import Judges, coverage_threshold
from .keepers import Keeper
from .loader import Loader
from .objects import attributes, identity
from .plan import Plan
from .probes import PROBES
from .project import escaped
from .report import final_report, native_packages
from .sharing import Sharing
from .stopwatch import Stopwatch
from .system import os

Wrapper = Generator[None, Any, None]
PLAN = "WHYTEST_PLAN"


@hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """Notes the state of the configuration file that pytest has just read. It may lie outside the project."""
    for _, library in early_config.pluginmanager.list_plugin_distinfo():
        Recording.sharing.callers.plugins.add(library.project_name.lower().replace("-", "_"))
    if early_config.inipath and not Recording.is_active:
        files = Recording.loader.files
        files.note_state(escaped(os.path.relpath(os.path.realpath(early_config.inipath), files.project.root)))


@hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    """Registers the plugins, unless a test has started this pytest. Such a run is part of that test."""
    if Recording.is_active or CHANNEL.is_child:
        return
    Recording.is_active = True
    plan = Plan(os.environ[PLAN], Recording.loader.project) if PLAN in os.environ else None
    config.pluginmanager.register(Recording(plan), "whytest")
    config.pluginmanager.register(Collection(plan), "whytest-collection")
    if plan:
        config.pluginmanager.register(plan, "whytest-plan")
        if plan.fail_fast:
            config.option.maxfail = 1


def fixture_name(fixture: Any) -> str:
    if fixture.baseid in ("", "."):
        return f"fixture {fixture.argname}"
    return f"fixture {fixture.baseid}::{fixture.argname}"


class Recording:
    """The hooks that follow one pytest session."""

    is_active: ClassVar[bool] = False
    loader: ClassVar[Loader]
    children: ClassVar[children.Children]
    sharing: ClassVar[Sharing]
    judges: Judges

    def __init__(self, plan: Plan | None) -> None:
        self.plan = plan
        # A stack with an entry for each open test or shared work: its stopwatch, and whether the stopwatch
        # below it was running and must be restarted.
        self.stopwatches = [(Stopwatch(), False)]
        self.outcome = ""
        self.is_interrupted = False
        self.reported_seconds = 0.0
        # The names of the open test and shared work, the innermost last.
        self.open = [""]

    def cross_boundary(self, step: int) -> None:
        is_test_ending = self.open[-1].startswith("test ") and not CHANNEL.is_child
        self.loader.files.report_leftovers(is_test_ending)
        PROBES.observe(self.sharing.cross_boundary, step, is_test_ending)

    def begin(self, name: str) -> None:
        """Starts a test or shared work, such as `test a.py::test_b` or `fixture database`."""
        self.stopwatches.append((Stopwatch(), self.stopwatches[-1][0].stop()))
        self.cross_boundary(1)
        self.open.append(name)
        PROBES.send(b"B", name, at_once=name.startswith("test "))

    def end(self, outcome: str = "") -> None:
        """Ends the test or shared work that began last. Only a test has an outcome."""
        stopwatch, was_running = self.stopwatches.pop()
        stopwatch.stop()
        self.cross_boundary(-1)
        self.open.pop()
        if not CHANNEL.is_child:
            self.children.report()
        self.loader.files.report_writes()
        # The stopwatch misses a test that ran in a fork, so fall back on the time that pytest reports.
        seconds = stopwatch.seconds() or (self.reported_seconds if outcome else 0.0)
        PROBES.send(b"D", outcome, f"{seconds:.6f}", at_once=outcome in ("failed", "error"))
        if was_running:
            self.stopwatches[-1][0].start()

    def begin_timed(self, name: str) -> None:
        self.begin(name)
        self.stopwatches[-1][0].start()

    def pytest_sessionstart(self) -> None:
        self.children.report()

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        self.begin(f"collect {collector.nodeid or '.'}")
        yield
        self.end()

    def pytest_collection_finish(self, session: Any) -> None:
        self.children.report()
        self.judges = Judges(session.config, self.sharing.callers)
        for name in self.judges.of_all:
            PROBES.note("judge", name)

    @hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        __tracebackhide__ = True
        if fixturedef.scope == "function":
            yield
            return
        # Finalizers run in reverse order, so this one and the one below enclose the fixture's teardown.
        fixturedef.addfinalizer(self.end)
        PROBES.depend_on(fixture_name(fixturedef))
        self.begin_timed(fixture_name(fixturedef))
        earlier = {*getattr(request, "_fixture_defs", {}).values()}
        result = yield
        # The fixture may have called `getfixturevalue` for a fixture that was already built.
        asks_by_name = "getfixturevalue" in getattr(
            getattr(fixturedef.func, "__code__", None), "co_names", ()
        )
        for other in getattr(request, "_fixture_defs", {}).values():
            if other.scope != "function" and (asks_by_name or other not in earlier):
                PROBES.depend_on(fixture_name(other))
        self.end()
        if not result.excinfo:
            PROBES.observe(self.watch_fixture, fixturedef, request, result.get_result())
        fixturedef.addfinalizer(lambda: self.begin_timed(fixture_name(fixturedef)))

    def watch_fixture(self, fixture: Any, request: Any, value: object) -> None:
        """Tests may leave a shared fixture changed, or what `setUpClass` has put on their class."""
        code, leftovers = getattr(fixture.func, "__code__", None), self.sharing.leftovers
        file = (code and self.loader.project.name(code.co_filename)) or ""
        added = leftovers.index(identity(fixture), {fixture.argname: value}, file) if file else []
        if fixture.scope == "class" and request.cls:
            home = self.loader.project.name(str(request.path)) or ""
            added += leftovers.index(identity(request.cls), attributes(request.cls), home)
        fixture.addfinalizer(lambda: leftovers.forget(added))
        # `setUpClass` and `setUpModule` return nothing, and store on their class or module.
        held = [value]
        if value is None and fixture.scope in ("class", "module"):
            held = values_of(attributes(request.cls if fixture.scope == "class" else request.module))
        self.sharing.caches.holdings.add(object(), held.copy)
        fixture.addfinalizer(held.clear)

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        os.environ[children.TESTING_VARIABLE] = "1"
        # Under --setup-only no report changes this outcome.
        self.outcome, self.reported_seconds = "unfinished", 0.0
        self.begin(f"test {item.nodeid}")
        for collector in item.listchain()[:-1]:
            PROBES.depend_on(f"collect {collector.nodeid or '.'}")
        file = self.loader.project.name(str(item.path))
        if file in self.loader.names:
            PROBES.depend_on(f"import {file}")
        elif file and os.path.isfile(item.path):
            # A plugin has made a test of the file, as one for a linter does.
            self.loader.files.read(file)
        result = yield
        self.end("unfinished" if result.excinfo else self.outcome)
        PROBES.forget_ended_threads()

    @hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self.stopwatches[-1][0].start()

    @hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        self.stopwatches[-1][0].start()

    @hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> None:
        # `declared` includes overridden fixtures, and `requested` includes those from `getfixturevalue`.
        declared = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values()
        requested = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
        for fixture in {*requested, *(fixture for overrides in declared for fixture in overrides)}:
            if fixture.scope != "function":
                PROBES.depend_on(fixture_name(fixture))
            self.sharing.keepers.enter_through(fixture)
            package = (getattr(fixture.func, "__module__", "") or "").partition(".")[0]
            if package in self.judges.of_fixtures and not getattr(fixture, "_autouse", False):
                PROBES.note("judge", package)
        self.stopwatches[-1][0].start()

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Wrapper:
        self.stopwatches[-1][0].stop()
        yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reported_seconds += report.duration
        is_subtest = hasattr(report, "context")
        if is_subtest:
            self.stopwatches[-1][0].start()
        if report.failed and len(self.stopwatches) > 1:
            PROBES.note("output", failure_text(report))
        if self.outcome in ("failed", "error") or (is_subtest and not report.failed):
            return
        if report.failed:
            self.outcome = "failed" if report.when == "call" else "error"
        elif hasattr(report, "wasxfail"):
            self.outcome = "xfailed" if report.skipped else "xpassed"
        elif report.skipped:
            self.outcome = "skipped"
        elif report.when == "call":
            self.outcome = "passed"

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.is_interrupted = excinfo.type is KeyboardInterrupt

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> Wrapper:
        yield
        if CHANNEL.is_child:
            return
        PROBES.observe(self.sharing.finish)
        PROBES.observe(self.sharing.keepers.link_packages)
        self.report_libraries(session.config)
        self.loader.files.report_writes()
        self.loader.list_unloaded(self.plan.files_to_describe if self.plan else [])
        PROBES.send(
            b"Z", json.dumps(final_report(session, self.loader.files, self.is_interrupted)), at_once=True
        )

    def report_libraries(self, config: Any) -> None:
        for package in native_packages():
            self.sharing.keepers.keep([Keeper(package)], "unseen", "native")
        settings = coverage_threshold(config)
        if settings is not None:
            PROBES.note("judge", "pytest-cov")
            name = settings and self.loader.project.name(os.path.abspath(settings))
            if name:
                self.loader.files.read(name)

    def pytest_unconfigure(self) -> None:
        Recording.is_active = False
