"""Reports what a test or an import leaves changed: the project's variables, the environment, and files.

Only the variables that the running code names are compared, so the cost follows the test and not the project.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextvars import copy_context
from types import ModuleType
from typing import Any

from .objects import DEFINITIONS, SCALARS, attributes, container_type, content, identity, length
from .probes import PROBES, Writes

# A name that more places have, such as `logger`, says nothing about which of them is meant.
MOST_NAMESAKES = 30
DEEPEST_OBJECT = 2
ENVIRONMENT: dict[bytes, bytes] = getattr(os.environ, "_data", {})
OWN_VARIABLES = (b"PYTEST_CURRENT_TEST", b"WHYTEST_")


class Variable:
    """A global, or an attribute of a class or an object that outlasts a test."""

    __slots__ = ("file", "name", "variables")

    def __init__(self, variables: Mapping[str, Any], name: str, file: str) -> None:
        self.variables = variables
        self.name = name
        # Empty if it belongs to a library.
        self.file = file

    def value(self) -> object:
        return self.variables.get(self.name)

    def state(self, is_import: bool) -> object:
        """An import may register something with any object. In a test, objects also fill their own caches."""
        value = self.variables.get(self.name)
        if is_import and is_object(value):
            return identity(value), sum(map(length, list(attributes(value).values())))
        return content(value)


def is_object(value: object) -> bool:
    return (
        type(value) not in SCALARS and not issubclass(type(value), DEFINITIONS) and not container_type(value)
    )


def context_values() -> set[tuple[int, int]]:
    """The identity of each context variable that is set, and that of its value."""
    return {(identity(variable), identity(value)) for variable, value in copy_context().items()}


class Watch:
    """The variables that a test or an import may change, as they were before."""

    def __init__(self, imported_file: str | None = None) -> None:
        self.imported_file = imported_file
        self.is_import = imported_file is not None
        # For each name, whether it may get another value, and not only have its value changed.
        self.names: dict[str, bool] = {}
        self.before: dict[object, tuple[Variable, int, object]] = {}
        self.environment = ENVIRONMENT.copy()
        self.context = context_values()

    def add(self, key: object, variable: Variable) -> None:
        # A module that is loaded again changes only its own variables.
        if key not in self.before and variable.file != self.imported_file:
            self.before[key] = variable, identity(variable.value()), variable.state(self.is_import)

    def add_namesakes(self, name: str, variables: dict[int, Variable]) -> None:
        is_assigned = self.names[name]
        for owner, variable in list(variables.items()) if len(variables) <= MOST_NAMESAKES else []:
            value = variable.value()
            if is_assigned or container_type(value) or (self.is_import and is_object(value)):
                self.add((owner, name), variable)


class Leftovers:
    def __init__(self) -> None:
        # For each name, the variables that have it, by the identity of their owner.
        self.variables: dict[str, dict[int, Variable]] = {}
        # For each container or object, the first variable that was found to hold it.
        self.homes: dict[int, Variable] = {}
        # The running test's, and then those of the imports within it.
        self.watches = [Watch()]

    def is_lasting(self, value: object) -> bool:
        home = self.homes.get(identity(value))
        return home is not None and home.value() is value

    def index(
        self, owner: int, variables: Mapping[str, Any], file: str, depth: int = 0
    ) -> list[tuple[str, int]]:
        """Learns the variables of a module, a class or an object, and of the classes and objects in it."""
        added = []
        for name, value in list(variables.items()):
            if type(name) is not str or name.startswith(("__", "@")) or owner in self.variables.get(name, ()):
                continue
            variable = self.variables.setdefault(name, {})[owner] = Variable(variables, name, file)
            added.append((name, owner))
            is_class = issubclass(type(value), type)
            is_own_class = is_class and attributes(value).get("__module__") == variables.get("__name__")
            if (is_own_class or is_object(value) or container_type(value)) and not self.is_lasting(value):
                self.homes[identity(value)] = variable
                if depth < DEEPEST_OBJECT:
                    added += self.index(identity(value), attributes(value), file, depth + 1)
        return added

    def forget(self, added: list[tuple[str, int]]) -> None:
        """Lets go of what `index` has returned."""
        for name, owner in added:
            variable = self.variables[name].pop(owner, None)
            if variable and self.homes.get(identity(variable.value())) is variable:
                del self.homes[identity(variable.value())]

    def expect(self, writes: Writes, module: Mapping[str, Any]) -> None:
        """Notes the variables that some code may change, just before it runs."""
        watch, (changed, passed_on, assignments) = self.watches[-1], writes
        for names, is_assigned in ((changed, True), (passed_on, False)):
            for name in names:
                if watch.names.get(name) not in (True, is_assigned):
                    watch.names[name] = is_assigned
                    if name in self.variables:
                        watch.add_namesakes(name, self.variables[name])
        for owner_name, name in assignments:
            owner = module.get(owner_name)
            if owner is not None:
                key = identity(vars(owner)) if type(owner) is ModuleType else identity(owner)
                is_own = attributes(owner).get("__module__") == module.get("__name__")
                file = (watch.imported_file or "") if is_own else ""
                watch.add(
                    (key, name),
                    self.variables.get(name, {}).get(key) or Variable(attributes(owner), name, file),
                )

    def report(self, watch: Watch) -> None:
        changed = set()
        for variable, held, state in list(watch.before.values()):
            if variable.state(watch.is_import) != state:
                # A container has one home, whatever else names it.
                is_same_object = identity(variable.value()) == held and self.is_lasting(variable.value())
                home = self.homes[held] if is_same_object else variable
                changed.add(f"state {home.file}::{home.name}")
        for held, _ in watch.context ^ context_values():
            if held in self.homes:
                changed.add(f"state {self.homes[held].file}::{self.homes[held].name}")
        if watch.environment != ENVIRONMENT:
            names = {name for name, _ in watch.environment.items() ^ ENVIRONMENT.copy().items()}
            changed |= {
                f"variable {name.decode(errors='replace')}"
                for name in names
                if not name.startswith(OWN_VARIABLES)
            }
        for state in sorted(changed):
            PROBES.note("leaves", state)

    def start_afresh(self, is_test_ending: bool) -> None:
        ended, self.watches[0] = self.watches[0], Watch()
        if is_test_ending:
            self.report(ended)

    def begin_import(self, file: str) -> None:
        self.watches.append(Watch(file))

    def end_import(self, module: dict[str, Any], file: str) -> None:
        # Threads may import side by side, so the latest watch need not be this module's.
        own = [watch for watch in self.watches if watch.imported_file == file]
        if own:
            self.watches.remove(own[-1])
            self.report(own[-1])
        added, outer = self.index(identity(module), module, file), self.watches[-1]
        # The importer may go on to change what it has just imported.
        for name in {name for name, _ in added if name in outer.names}:
            outer.add_namesakes(name, self.variables[name])
