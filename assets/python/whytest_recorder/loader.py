"""Gives the import system instrumented code for the project's files.

On any error the usual loader takes over, so that the error comes with its usual traceback.
"""

from __future__ import annotations

import gc
import sys
from _frozen_importlib_external import SourceFileLoader, SourceLoader, cache_from_source

from .cache import cached
from .files import Files
from .placeholders import link
from .probes import EVENTS, PROBES
from .system import os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast import Module
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .cache import Instrumented


class Recipe:
    """How a file is compiled. `key` tells recipes apart, and `opaque` and `listed` make no code."""

    def __init__(self, key: str, is_test: bool = False) -> None:
        self.key = key
        self.is_test = is_test

    def is_compiled(self, path: str) -> bool:
        """Python warns of a file's syntax only when it has no compiled form of it."""
        return self.key == "listed" or os.path.exists(cache_from_source(path))

    def rewrite(self, tree: Module, source: bytes, path: str) -> None:
        pass


class Loader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.project = files.project
        self.names: set[str] = set()
        self.bases: dict[tuple[str, str], int] = {}

    def load(self, path: str, module: str, recipe: Recipe) -> CodeType | None:
        started, overhead = PROBES.now(), PROBES.overhead
        name = self.project.name(os.path.abspath(path))
        if name is None or not self.project.is_recorded(name):
            return None
        try:
            code, description, owners = self.instrument(path, name, recipe)
        except (OSError, SyntaxError, ValueError):
            self.files.read(name)
            PROBES.send(at_once=True)
            return None
        except Exception:
            PROBES.note("incomplete", f"it imports {name}, which could not be given probes")
            return None
        if (module, description) not in self.bases:
            state = "opaque" if code is None else "loaded"
            self.bases[module, description] = PROBES.add_file(module, state, description, owners)
        self.names.add(name)
        if code is None:
            PROBES.note("inherit", f"import {name}")
            self.files.saw(name)
        else:
            code = link(code, path, EVENTS, self.bases[module, description])
        PROBES.overhead = overhead + PROBES.now() - started
        return code

    def instrument(self, path: str, name: str, recipe: Recipe) -> Instrumented:
        source = read_bytes(path)
        is_test = recipe.is_test or self.project.is_test_code(name)

        def make() -> Instrumented:
            from .instrument import instrument

            rewrite = None if recipe.key in ("opaque", "listed") else recipe.rewrite
            # Syntax trees hold no cycles, and searching them for some takes a third of the time.
            was_collecting = gc.isenabled()
            gc.disable()
            try:
                return instrument(
                    source, path, name, rewrite, is_test=is_test, is_quiet=recipe.is_compiled(path)
                )
            finally:
                if was_collecting:
                    gc.enable()

        return cached(path, (source, name, recipe.key, is_test), make)

    def list_unloaded(self, wanted: list[str]) -> None:
        for name in sorted({*self.project.files_beside(self.names), *wanted} - self.names):
            if not os.path.isfile(self.project.path(name)):
                continue
            try:
                _, description, owners = self.instrument(self.project.path(name), name, Recipe("listed"))
            except (OSError, SyntaxError, ValueError, RecursionError):
                continue
            PROBES.add_file("", "listed", description, owners)


class GetCode:
    """Stands in for a loader's `get_code`. Working before the call keeps its frames out of tracebacks."""

    def __init__(self, own: Loader, on_pytest: Callable[[Loader], None]) -> None:
        self.own = own
        self.on_pytest = on_pytest
        self.is_waiting = True

    def join(self) -> None:
        if self.is_waiting:
            self.is_waiting = False
            self.on_pytest(self.own)

    def run_and_join(self, code: CodeType, name: str) -> CodeType:
        """From pytest 9.1, its script starts from this module, and imports `pytest` too late."""
        exec(code, vars(sys.modules[name]))
        self.join()
        return compile("", code.co_filename, "exec")

    def install(self) -> None:
        SourceFileLoader.get_code = self  # type: ignore[assignment, method-assign]

    def __get__(self, loader: Any, owner: Any) -> Any:
        usual = SourceLoader.get_code.__get__(loader, owner)
        if loader is None:
            return usual
        if loader.name == "pytest":
            self.join()
        elif loader.name == "_pytest.config" and self.is_waiting and "_pytest.assertion" not in sys.modules:
            return lambda name: self.run_and_join(usual(name), name)
        is_plain = owner.source_to_code is SourceLoader.source_to_code
        code = self.own.load(loader.path, loader.name, Recipe("plain" if is_plain else "opaque"))
        return usual if code is None else lambda name: code
