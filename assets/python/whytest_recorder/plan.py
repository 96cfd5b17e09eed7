"""Under `whytest run`: which of the collected tests run, and in what order.

The plan names the tests to skip, so a test that whytest does not know always runs.
"""

from __future__ import annotations

import json
from typing import Any

from _pytest.config import hookimpl

from .probes import PROBES
from .project import Project, escaped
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
        self.terms = json.loads(read_bytes(path))
        self.unneeded = set(self.terms["unneeded_files"])
        self.started = PROBES.now()

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        return self.project.name(str(collection_path)) in self.unneeded or None

    def pytest_collection_finish(self) -> None:
        self.started = PROBES.now()

    @hookimpl(trylast=True)
    def pytest_runtest_teardown(self, item: Any, nextitem: Any) -> None:
        if (
            nextitem
            and self.terms["budget"] is not None
            and PROBES.now() - self.started > self.terms["budget"]
        ):
            item.session.shouldstop = "whytest's budget is spent"

    def pytest_sessionfinish(self, session: Any) -> None:
        """That no test was left to run is no failure here."""
        session.exitstatus = 0 if session.exitstatus == 5 else session.exitstatus

    def narrow(self, config: Any, items: list[Any]) -> None:
        places = {test: place for place, (test, _) in enumerate(self.terms["order"])}
        skipped = set(self.terms["skip"])
        kept = self.in_shard([item for item in items if escaped(item.nodeid) not in skipped], places)
        kept.sort(key=lambda item: places.get(escaped(item.nodeid), -1))
        chosen = {id(item) for item in self.in_budget(kept, config)}
        dropped = [item for item in items if id(item) not in chosen]
        if self.terms["keep_order"]:
            items[:] = [item for item in items if id(item) in chosen]
        else:
            items[:] = grouped([item for item in kept if id(item) in chosen])
        if dropped:
            config.hook.pytest_deselected(items=dropped)

    def in_shard(self, items: list[Any], places: dict[str, int]) -> list[Any]:
        """whytest has dealt out the tests that it knows."""
        own, count = self.terms["shard"]
        new = sorted({escaped(item.nodeid) for item in items} - places.keys())
        others = {test for turn, test in enumerate(new) if turn % count != own - 1}
        return [item for item in items if escaped(item.nodeid) not in others]

    def in_budget(self, items: list[Any], config: Any) -> list[Any]:
        if self.terms["budget"] is None:
            return items
        left = self.terms["budget"] * getattr(config, "workerinput", {}).get("workercount", 1)
        seconds, fitting = dict(self.terms["order"]), []
        for item in items:
            if seconds.get(escaped(item.nodeid), 0) <= left:
                left -= seconds.get(escaped(item.nodeid), 0)
                fitting.append(item)
        return fitting
