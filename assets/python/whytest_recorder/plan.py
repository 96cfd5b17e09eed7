"""Under `whytest run`: which of the collected tests run, and in what order.

whytest makes the choice. This plugin applies it, and keeps the tests of a shared fixture together.
"""

from __future__ import annotations

import json
from typing import Any

from _pytest.config import ExitCode, hookimpl

from .channel import CHANNEL
from .probes import PROBES
from .project import Project
from .system import read_bytes

SCOPES = ("session", "package", "module", "class")


def has_shared_setup(item: Any, fixture: Any) -> bool:
    """pytest gives every unittest class a fixture, whether or not it sets anything up."""
    if "unittest_setUpClass" not in fixture.argname:
        return True
    methods = (getattr(item.cls, name, None) for name in ("setUpClass", "tearDownClass"))
    return any(getattr(method, "__module__", "") != "unittest.case" for method in methods)


def shared_fixtures(item: Any) -> list[tuple[object, ...]]:
    """What a test must run together with for its fixtures to be built once, the widest first."""
    declared = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values()
    fixtures = [fixture for overrides in declared for fixture in overrides if has_shared_setup(item, fixture)]
    cases = getattr(getattr(item, "callspec", None), "indices", {})
    groups: list[tuple[object, ...]] = []
    for scope in SCOPES:
        own = [fixture for fixture in fixtures if fixture.scope == scope]
        if own and scope != "session":
            homes = {"package": min(fixture.baseid for fixture in own), "module": item.path}
            groups.append((scope, homes.get(scope, item.parent.nodeid)))
        groups += sorted({(each.argname, cases[each.argname]) for each in own if each.argname in cases})
    return groups


def grouped(items: list[Any]) -> list[Any]:
    """Each group takes the place of its best test."""
    firsts: dict[tuple[object, ...], int] = {}
    keys = {}
    for place, item in enumerate(items):
        groups = shared_fixtures(item)
        keys[id(item)] = [firsts.setdefault((*groups[: n + 1],), place) for n in range(len(groups))] + [place]
    return sorted(items, key=lambda item: keys[id(item)])


class Plan:
    def __init__(self, path: str, project: Project) -> None:
        self.project = project
        settings = json.loads(read_bytes(path))
        self.unneeded = set(settings["unneeded_files"])
        self.files_to_describe: list[str] = settings["describe"]
        self.fail_fast: bool = settings["fail_fast"]
        self.keep_order: bool = settings["keep_order"]
        self.budget: float | None = settings["budget"]
        self.started = PROBES.now()

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        return self.project.name(str(collection_path)) in self.unneeded or None

    def pytest_collection_finish(self) -> None:
        self.started = PROBES.now()

    @hookimpl(trylast=True)
    def pytest_runtest_teardown(self, item: Any, nextitem: Any) -> None:
        if nextitem and self.budget is not None and PROBES.now() - self.started > self.budget:
            item.session.shouldstop = "whytest's budget is spent"

    def pytest_sessionfinish(self, session: Any) -> None:
        """That no test was left to run is no failure here."""
        if session.exitstatus == ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = ExitCode.OK

    def narrow(self, config: Any, items: list[Any]) -> None:
        workers = getattr(config, "workerinput", {}).get("workercount", 1)
        places: list[int] = json.loads(CHANNEL.ask(b"Q", str(workers), *(item.nodeid for item in items)))
        chosen = set(places)
        dropped = [item for place, item in enumerate(items) if place not in chosen]
        if self.keep_order:
            items[:] = [items[place] for place in sorted(places)]
        else:
            items[:] = grouped([items[place] for place in places])
        if dropped:
            config.hook.pytest_deselected(items=dropped)
