"""Reports when a test reuses earlier work without running any of the project's code.

No probe is passed on a hit in an `lru_cache`, or when `import_module` returns a module that is already
loaded. The test still depends on the code that produced the value or the module.
"""

from __future__ import annotations

import functools
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any
from weakref import ref

from .probes import PROBES
from .project import Project
from .system import os

MAX_WRAPPER_DEPTH = 6


def watch_dynamic_imports(project: Project) -> None:
    """Wraps `_sanity_check`, which `importlib.import_module` calls even for a module that is loaded."""
    bootstrap: Any = sys.modules["_frozen_importlib"]
    original = bootstrap._sanity_check

    def check(name: str, package: str, level: int) -> None:
        original(name, package, level)
        absolute_name = f"{package.rsplit('.', level - 1)[0]}.{name}" if level else name
        module = sys.modules.get(absolute_name)
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        file = project.name(path) if isinstance(path, str) else None
        if file:
            PROBES.depend_on(f"import {file}")
        elif absolute_name.partition(".")[0] not in sys.stdlib_module_names:
            PROBES.note("import", absolute_name)

    bootstrap._sanity_check = check


def underlying_functions(target: Any, depth: int = 0) -> list[FunctionType]:
    """The functions that a call of `target` runs first, as far as inspection shows.

    For example, a class gives its `__init__`, and a `partial` gives the function that it wraps.
    """
    kind, inner, functions = type(target), [], []
    if kind is MethodType:
        inner = [target.__func__]
    elif kind is functools.partial:
        inner = [target.func]
    elif issubclass(kind, type):
        inner = [vars(base).get(name) for base in target.__mro__ for name in ("__init__", "__post_init__")]
    elif kind is FunctionType and target.__code__.co_name == "<lambda>":
        inner = [target.__globals__.get(name) for name in target.__code__.co_names]
    elif kind is FunctionType:
        functions.append(target)
        inner = [vars(target).get("__wrapped__")]
    if depth < MAX_WRAPPER_DEPTH:
        for wrapped in inner:
            functions += underlying_functions(wrapped, depth + 1)
    return functions


class LruCacheTracker:
    """Watches the project's `lru_cache`s. A cache has been used if its `cache_info()` has changed."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # For each cache: a weak reference, its functions as `file:line`, and a list that holds its last
        # `cache_info()`.
        self.watched: list[tuple[ref[Any], list[str], list[object]]] = []

    def install(self) -> None:
        """Wraps `update_wrapper`, which `lru_cache` calls for each new cache."""
        original = functools.update_wrapper

        @functools.wraps(original)
        def update_wrapper(wrapper: Any, wrapped: Any, *rest: Any, **keywords: Any) -> Any:
            if type(wrapper) is functools._lru_cache_wrapper:
                self.watch(wrapper, wrapped)
            return original(wrapper, wrapped, *rest, **keywords)

        functools.update_wrapper = update_wrapper
        PROBES.before_flush = self.report
        os.register_at_fork(before=self.before_fork)

    def watch(self, cache: Any, function: Any) -> None:
        codes = [found.__code__ for found in underlying_functions(function)]
        names = [(self.project.name(code.co_filename), code.co_firstlineno) for code in codes]
        locations = [f"{name}:{line}" for name, line in names if name]
        for location in locations:
            PROBES.note("cache", location)
        if locations:
            self.watched.append((ref(cache), locations, [cache.cache_info()]))

    def report(self) -> None:
        for entry in self.watched[:]:
            cache, locations, last = entry[0](), entry[1], entry[2]
            counts = cache and functools._lru_cache_wrapper.cache_info(cache)
            if cache is None and entry in self.watched:
                self.watched.remove(entry)
            if counts != last[0]:
                last[0] = counts
                for location in locations:
                    PROBES.note("hit", location)

    def before_fork(self) -> None:
        """Counts every cache as hit, since the forked child may use any value in it."""
        for cache, locations, _ in self.watched:
            if cache():
                for location in locations:
                    PROBES.note("hit", location)
