"""Reports the work that a library does for one test and may keep for the next, and the tests that go through it.

A *keeper* is a module of a library that was on the stack when the work was done. whytest has shared work for each,
and a test that later runs any function of that module relies on it.
"""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType
from typing import Any

from .callers import HELPER, LIBRARY, Callers, module_of, package_of
from .objects import members_of
from .probes import PROBES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

# From Python 3.12. Before, every test that imports a library counts as going through all its modules.
MONITORING: Any = getattr(sys, "monitoring", None)
# Python calls these no more once they have stored their result.
ONE_TIME_METHODS = ("__get__", "__getattr__", "__missing__")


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
        # Each keeper's name, by its file.
        self.by_file: dict[str, str] = {}
        # Those that the running test or import has not entered yet.
        self.unentered: dict[str, str] = {}
        self.packages: set[str] = set()
        self.sent: set[tuple[str, str, str]] = set()

    def on_start(self, code: CodeType, offset: int) -> object:
        file = code.co_filename
        if file in self.unentered:
            PROBES.depend_on(f"library {self.unentered.pop(file, '')}")
        return None if file in self.by_file else MONITORING.DISABLE

    def start_afresh(self) -> None:
        self.unentered = self.by_file.copy()

    def of_frame(self, frame: FrameType, outermost: FrameType) -> list[tuple[str, str]]:
        """The keeper that a frame would be, with its file, or with none if it stands for a whole package."""
        if not module_of(frame) or self.callers.kind(frame) == HELPER:
            return []
        code = frame.f_code
        if self.tool is None or code.co_name == "<module>" or outermost.f_code.co_name in ONE_TIME_METHODS:
            return [(package_of(frame), "")]
        return [(module_of(frame), code.co_filename)]

    def watch(self, keepers: list[tuple[str, str]]) -> None:
        """From now on, reports the tests that enter these modules."""
        self.packages.update(name for name, file in keepers if not file)
        new = {file: name for name, file in keepers if file and file not in self.by_file}
        if new:
            self.by_file.update(new)
            MONITORING.set_events(self.tool, MONITORING.events.PY_START)
            MONITORING.restart_events()

    def keep(self, keepers: list[tuple[str, str]], key: str, value: str) -> None:
        """Adds a note to the work of each keeper."""
        self.watch(keepers)
        for name, _ in keepers:
            if (name, key, value) not in self.sent:
                self.sent.add((name, key, value))
                PROBES.note("kept", f"{name}\0{key}\0{value}")

    def enter_through(self, fixture: Any) -> None:
        """Without monitoring, a plugin's fixture may lead into any library, though the test imports none."""
        module = getattr(fixture.func, "__module__", "")
        is_asked_for = not getattr(fixture, "_autouse", fixture.argname.startswith("_"))
        if self.tool is None and is_asked_for and module.partition(".")[0] in self.callers.plugins:
            for package in self.packages:
                PROBES.depend_on(f"library {package}")

    def link_packages(self) -> None:
        """Without monitoring, a library that uses a keeper leads into it."""
        if self.tool is not None or not self.packages:
            return
        for name, module in list(sys.modules.items()):
            package = name.partition(".")[0]
            if type(module) is not ModuleType:
                continue
            if self.callers.kind_of_module(name, vars(module).get("__file__")) == LIBRARY:
                for used in ({package_of_value(value) for value in list(vars(module).values())} & self.packages) - {package}:
                    if used not in sys.stdlib_module_names:
                        self.keep([(package, "")], "inherit", f"library {used}")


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
