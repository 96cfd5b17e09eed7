"""Uses of earlier work that run none of the project's code: a hit in an `lru_cache`, or a loaded module."""

from __future__ import annotations

import functools
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any
from weakref import ref

from .probes import PROBES
from .project import Project
from .system import os

MOST_WRAPPERS = 6


def watch_dynamic_imports(project: Project) -> None:
    """`importlib.import_module` makes this check first, also for a module that is loaded."""
    machinery: Any = sys.modules["_frozen_importlib"]
    usual = machinery._sanity_check

    def check(name: str, package: str, level: int) -> None:
        usual(name, package, level)
        whole = f"{package.rsplit('.', level - 1)[0]}.{name}" if level else name
        module = sys.modules.get(whole)
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        file = project.name(path) if isinstance(path, str) else None
        if file:
            PROBES.note("inherit", f"import {file}")
        elif whole.partition(".")[0] not in sys.stdlib_module_names:
            PROBES.note("import", whole)

    machinery._sanity_check = check


def functions_behind(target: Any, depth: int = 0) -> list[FunctionType]:
    """The `def`s that calling it runs first, as far as that shows without running anything."""
    kind, inner, own = type(target), [], []
    if kind is MethodType:
        inner = [target.__func__]
    elif kind is functools.partial:
        inner = [target.func]
    elif issubclass(kind, type):
        inner = [vars(base).get(name) for base in target.__mro__ for name in ("__init__", "__post_init__")]
    elif kind is FunctionType and target.__code__.co_name == "<lambda>":
        inner = [target.__globals__.get(name) for name in target.__code__.co_names]
    elif kind is FunctionType:
        inner, own = [vars(target).get("__wrapped__")], [target]
    return own + [
        found for each in inner if depth < MOST_WRAPPERS for found in functions_behind(each, depth + 1)
    ]


class Caches:
    """The project's `lru_cache`s. One has been used if its counts have moved."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.watched: list[tuple[ref[Any], list[str], list[object]]] = []

    def install(self) -> None:
        usual = functools.update_wrapper

        @functools.wraps(usual)
        def update_wrapper(wrapper: Any, wrapped: Any, *rest: Any, **keywords: Any) -> Any:
            if type(wrapper) is functools._lru_cache_wrapper:
                self.watch(wrapper, wrapped)
            return usual(wrapper, wrapped, *rest, **keywords)

        functools.update_wrapper = update_wrapper
        PROBES.on_flush = self.report
        os.register_at_fork(before=self.before_fork)

    def watch(self, cache: Any, function: Any) -> None:
        codes = [found.__code__ for found in functions_behind(function)]
        names = [(self.project.name(code.co_filename), code.co_firstlineno) for code in codes]
        places = [f"{name}:{line}" for name, line in names if name]
        for place in places:
            PROBES.note("cache", place)
        if places:
            self.watched.append((ref(cache), places, [cache.cache_info()]))

    def report(self) -> None:
        for entry in self.watched[:]:
            cache, places, last = entry[0](), entry[1], entry[2]
            counts = cache and functools._lru_cache_wrapper.cache_info(cache)
            if cache is None and entry in self.watched:
                self.watched.remove(entry)
            if counts != last[0]:
                last[0] = counts
                for place in places:
                    PROBES.note("hit", place)

    def before_fork(self) -> None:
        """The child may use all that they hold."""
        for cache, places, _ in self.watched:
            for place in places if cache() else ():
                PROBES.note("hit", place)
