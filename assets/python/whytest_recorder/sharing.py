"""Follows, in the process that runs the tests, how one test's work can reach another."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import count
from types import FrameType

from .caches import Caches
from .callers import LIBRARY, PROJECT, Callers, module_of
from .computed_names import note_names
from .keepers import Keepers
from .leftovers import Leftovers
from .named_files import NamedFiles
from .objects import attributes
from .plain_classes import note_plain_classes
from .probes import PROBES, Events, Observer
from .stores import Stores, Way, way_of


class Sharing(Observer):
    def __init__(self, callers: Callers) -> None:
        self.callers = callers
        self.leftovers = Leftovers()
        self.keepers = Keepers(callers)
        numbers = count(1)
        self.stores = Stores(callers, self.keepers, self.leftovers, numbers)
        self.named_files = NamedFiles(callers, self.keepers, self.stores)
        self.caches = Caches(callers, numbers)
        self.storing, self.meet = self.caches.storing, self.caches.meet  # type: ignore[method-assign]
        self.opens = self.named_files.on_open  # type: ignore[method-assign]
        self.asked_before: set[tuple[str, str, Way]] = set()
        self.hit_reporters: list[Callable[[], None]] = [
            self.stores.report_hits,
            self.named_files.report_new_names,
        ]

    def report_hits(self) -> None:
        for report in self.hit_reporters:
            report()

    def start_afresh(self) -> None:
        self.report_hits()
        self.keepers.entered.clear()
        Events.entered.clear()

    def begin_test(self) -> None:
        self.keepers.has_test_begun = True
        self.stores.begin_test()

    def cross_boundary(self, step: int, is_test_ending: bool, was_in_fixture: bool) -> None:
        """A test or some shared work begins or ends."""
        self.depth += step
        self.start_afresh()
        if self.depth in (0, step):
            self.caches.settle()
        self.named_files.settle()
        self.stores.settle(was_in_fixture)
        if is_test_ending and step < 0:
            self.stores.end_test()
        self.leftovers.start_afresh(is_test_ending)

    def finish(self) -> None:
        self.caches.finish()
        self.named_files.settle()
        self.stores.finish()

    def first_entry(self, probe: int, frame: FrameType) -> None:
        if probe in PROBES.writes:
            self.leftovers.expect(PROBES.writes[probe], frame.f_globals)
        caller = frame.f_back
        if (
            not self.depth
            or not caller
            or (self.callers.kind(caller) == PROJECT and not self.callers.is_lent_lambda(caller))
        ):
            return
        # A test's own function is called for no other test.
        if not frame.f_code.co_name.startswith("test"):
            self.stores.on_callback(caller)

    def import_begins(self, probe: int, frame: FrameType) -> None:
        file = self.callers.project.name(frame.f_code.co_filename)
        if file:
            self.asked("inherit", f"import {file}", frame.f_back)
            note_names(self.callers, file, frame.f_code.co_names, frame.f_back)
        self.start_afresh()
        self.leftovers.begin_import(file or "")
        self.leftovers.expect(PROBES.writes.get(probe, ((), (), ())), frame.f_globals)

    def is_library(self, module: str) -> bool:
        file = attributes(sys.modules.get(module)).get("__file__")
        return self.callers.kind_of_module(module, file) != PROJECT

    def import_ends(self, frame: FrameType) -> None:
        note_plain_classes(frame.f_globals, self.is_library)
        self.caches.holdings.add_module(frame.f_globals)
        self.leftovers.end_import(frame.f_globals, self.callers.project.name(frame.f_code.co_filename) or "")
        self.start_afresh()

    def asked(self, key: str, value: str, frame: FrameType | None) -> None:
        """Any library on the stack may keep what it asks for. Python's own modules must be seen to."""
        if not self.depth:
            return
        frames, _ = self.callers.between(frame)
        # A module that looks into `sys.modules` itself is seen to do so each time: see `reuse.py`.
        if key in ("inherit", "names"):
            askers = {module_of(each) for each in frames if "_initializing" in each.f_code.co_consts}
            frames = [each for each in frames if module_of(each) not in askers]
        is_file = key in ("read", "path")
        if is_file and self.named_files.through_known_loader(key, value, frames):
            return
        way = way_of(frames)
        if (key, value, way) in self.asked_before:
            return
        self.asked_before.add((key, value, way))
        of_libraries = [each for each in frames if self.callers.kind(each) == LIBRARY]
        keepers = [keeper for each in of_libraries for keeper in self.keepers.function_of(each, frames[-1])]
        if is_file and self.named_files.through_possible_loader(key, value, frames, keepers):
            return
        self.keepers.keep(keepers, key, value)
        if key in ("read", "inherit") or (of_libraries and key != "import"):
            self.stores.open += self.stores.look_at(frames, way, key, value).values()
