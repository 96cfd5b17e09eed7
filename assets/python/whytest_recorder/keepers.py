"""Reports the work that a library may keep for later tests, and the tests that go through it.

A *keeper* is a function, a module or a package of a library that was on the stack when the work was done.
whytest has shared work for each, on which a test relies if it later enters the keeper.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .callers import HELPER, LIBRARY, Callers, module_of, package_of
from .objects import attributes, bases_of, identity, members_of
from .probes import PROBES

# From Python 3.12. Before, every keeper is a package.
MONITORING: Any = getattr(sys, "monitoring", None)
# Python calls these no more once they have stored their result.
ONE_TIME_METHODS = ("__get__", "__getattr__", "__missing__")


# The identity of a function's code; a module's file; or that file and a variable that a function names.
Entry = int | str | tuple[str, str]


class Keeper(NamedTuple):
    name: str
    # A package has none. A test enters that by importing it.
    entry: Entry | None = None


def free_tool() -> int | None:
    """Debuggers, coverage and profilers have the ids up to 2."""
    free = [tool for tool in (4, 3) if MONITORING and MONITORING.get_tool(tool) is None]
    return free[0] if free else None


class Keepers:
    def __init__(self, callers: Callers) -> None:
        self.callers = callers
        self.tool = free_tool()
        if self.tool is not None:
            MONITORING.use_tool_id(self.tool, "whytest")
            MONITORING.register_callback(self.tool, MONITORING.events.PY_START, self.on_start)
        self.by_entry: dict[Entry, str] = {}
        # The variables among those entries, by file.
        self.variables: dict[str, set[str]] = {}
        # What is told of each call of a function, and which of those functions are known to be loaders.
        self.call_watchers: dict[int, Callable[[FrameType], None]] = {}
        self.loaders: set[int] = set()
        # The entries that the running test or import has passed.
        self.entered: set[Entry] = set()
        self.packages: set[str] = set()
        self.sent: set[tuple[str, str, str]] = set()
        self.has_test_begun = False
        # Caches `of_frame`. The code is kept, so that no other gets its identity.
        self.known_frames: dict[object, tuple[tuple[list[Keeper], list[Keeper]], CodeType]] = {}

    def work_of(self, name: str) -> str:
        """What runs before the first test, as most imports do, cannot use what tests leave in a keeper."""
        return name if self.has_test_begun else f"{name} at the start"

    def on_start(self, code: CodeType, offset: int) -> object:
        function = identity(code)
        if function in self.call_watchers:
            PROBES.observe(self.call_watchers[function], sys._getframe(1))
        if function in self.entered:
            return None
        entries: list[Entry] = [function]
        # Making an object is no use of what its module has stored. A test's setup makes many in vain.
        if code.co_name != "__init__":
            file = code.co_filename
            entries.append(file)
            if file in self.variables and function not in self.loaders:
                entries += [(file, name) for name in self.variables[file] if name in code.co_names]
        watched = [entry for entry in entries if entry in self.by_entry]
        if not watched and function not in self.call_watchers:
            return MONITORING.DISABLE
        for entry in watched:
            if entry not in self.entered:
                PROBES.depend_on(f"library {self.work_of(self.by_entry[entry])}")
        self.entered.update(entries)
        return None

    def function_of(self, frame: FrameType, outermost: FrameType) -> list[Keeper]:
        """The narrowest keeper that stands for a frame, if any does."""
        return self.of_frame(frame, outermost)[0]

    def of_frame(self, frame: FrameType, outermost: FrameType) -> tuple[list[Keeper], list[Keeper]]:
        """The frame's function and its module. What one function has stored, any other there may hand out."""
        code = frame.f_code
        key = identity(code), frame is outermost, outermost.f_code.co_name in ONE_TIME_METHODS
        if key not in self.known_frames:
            own, whole = self.find_function(frame, outermost), Keeper(module_of(frame), code.co_filename)
            modules = [keeper if keeper.entry is None else whole for keeper in own]
            self.known_frames[key] = (own, modules), code
        return self.known_frames[key][0]

    def find_function(self, frame: FrameType, outermost: FrameType) -> list[Keeper]:
        code = frame.f_code
        is_generated = not module_of(frame) or not code.co_filename.endswith(".py")
        # These serve all kinds of callers, and the one that holds the result is further out.
        is_plumbing = code.co_name == "exec_module" or (
            code.co_name in ONE_TIME_METHODS and frame is not outermost
        )
        if is_generated or is_plumbing or self.callers.kind(frame) == HELPER:
            return []
        if self.tool is None or code.co_name == "<module>" or outermost.f_code.co_name in ONE_TIME_METHODS:
            return [Keeper(package_of(frame))]
        name = getattr(code, "co_qualname", code.co_name).replace(".<locals>", "")
        return [Keeper(f"{module_of(frame)}.{name}", identity(code))]

    def modules_of_class(self, value: object) -> list[Keeper]:
        """What an object or a class holds, any of its methods may hand out."""
        found = []
        for base in bases_of(value if issubclass(type(value), type) else type(value)):
            name = members_of(base).get("__module__")
            file = attributes(sys.modules.get(name)).get("__file__") if type(name) is str else None
            if type(file) is str and self.callers.kind_of_module(name, file) == LIBRARY:
                found.append(Keeper(name.partition(".")[0]) if self.tool is None else Keeper(name, file))
                constructor = members_of(base).get("__init__")
                if (
                    self.tool is not None
                    and type(constructor) is FunctionType
                    and issubclass(type(value), type)
                ):
                    found.append(Keeper(f"{name}.{constructor.__qualname__}", identity(constructor.__code__)))
        return found

    def watch(self, keepers: list[Keeper]) -> None:
        """From now on, reports the tests that enter these."""
        self.packages.update(name for name, entry in keepers if entry is None)
        new = {entry: name for name, entry in keepers if entry is not None and entry not in self.by_entry}
        if new:
            self.by_entry.update(new)
            for file, variable in (entry for entry in new if isinstance(entry, tuple)):
                self.variables.setdefault(file, set()).add(variable)
            self.restart()

    def watch_calls(self, function: int, watcher: Callable[[FrameType], None]) -> None:
        if function not in self.call_watchers:
            self.call_watchers[function] = watcher
            if function not in self.by_entry:
                self.restart()

    def restart(self) -> None:
        """Has Python report every function once more."""
        MONITORING.set_events(self.tool, MONITORING.events.PY_START)
        MONITORING.restart_events()

    def keep(self, keepers: list[Keeper], key: str, value: str) -> None:
        """Adds a note to the work of each keeper."""
        self.watch(keepers)
        for name, entry in keepers:
            self.add_note(name, key, value, is_package=entry is None)

    def add_note(self, keeper: str, key: str, value: str, is_package: bool = False) -> None:
        for name in [keeper] if is_package else [keeper, self.work_of(keeper)]:
            if (name, key, value) not in self.sent:
                self.sent.add((name, key, value))
                PROBES.note("kept", f"{name}\0{key}\0{value}")

    def enter_through(self, fixture: Any) -> None:
        """Without monitoring, a plugin's fixture may lead into any library, though the test imports none."""
        module = getattr(fixture.func, "__module__", "") or ""
        is_asked_for = not getattr(fixture, "_autouse", fixture.argname.startswith("_"))
        if self.tool is None and is_asked_for and module.partition(".")[0] in self.callers.plugins:
            for package in self.packages:
                PROBES.depend_on(f"library {package}")

    def link_packages(self) -> None:
        """Without monitoring, a library that uses a keeper leads into it."""
        keepers = self.packages - sys.stdlib_module_names
        for name, module in list(sys.modules.items()) if self.tool is None and keepers else []:
            variables = vars(module) if type(module) is ModuleType else {}
            if variables and self.callers.kind_of_module(name, variables.get("__file__")) == LIBRARY:
                package = name.partition(".")[0]
                for used in keepers.intersection(map(package_of_value, list(variables.values()))) - {package}:
                    self.keep([Keeper(package)], "inherit", f"library {used}")


def package_of_value(value: Any) -> str:
    """The package that a module, class or function comes from."""
    kind = type(value)
    if kind is ModuleType:
        name = vars(value).get("__name__")
    elif issubclass(kind, type):
        name = members_of(value).get("__module__")
    else:
        name = value.__module__ if kind is FunctionType else None
    return name.partition(".")[0] if type(name) is str else ""
