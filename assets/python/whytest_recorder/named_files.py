"""Follows a library that keeps files by name, as a template loader does.

A *loader* is a function of a library that is given a file's name, reads the file, and stores something.
A later test relies on that file only if it asks the loader for the same name.
"""

from __future__ import annotations

import re
from types import FrameType
from typing import NamedTuple

from .callers import LIBRARY, Callers
from .keepers import Keeper, Keepers
from .objects import identity
from .probes import PROBES
from .project import escaped
from .stores import Stores, Watched, way_of
from .system import os, read_bytes

# A longer file is not searched for the names of others, and counts as naming them all.
LONGEST_SEARCHED = 1 << 20


class Naming(NamedTuple):
    """A call in which a parameter holds the name of the file that is read."""

    function: int
    parameter: str
    name: str


class Read(NamedTuple):
    """A note on a file, while no function on the stack is known to be a loader."""

    key: str
    file: str
    keepers: list[Keeper]
    # The library's frames, from the outermost in.
    frames: list[tuple[Watched, Naming | None]]


class Loader(NamedTuple):
    title: str
    parameter: str
    # These stand for all its files. A test enters one if other code looks into the loader's cache.
    whole: list[Keeper]
    # For each name that it has looked for, the keeper of that work and the project's files that it has found.
    by_name: dict[str, tuple[str, set[str]]]


def text_argument(frame: FrameType, parameter: str) -> str:
    value = frame.f_locals.get(parameter)
    return str.__str__(value) if issubclass(type(value), str) else ""


def is_name_of(name: str, path: str) -> bool:
    ending = os.path.normpath(name).lstrip("/")
    return bool(ending) and path.endswith(f"/{ending}")


def naming_in(frame: FrameType, path: str) -> Naming | None:
    code = frame.f_code
    for parameter in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        name = text_argument(frame, parameter)
        if is_name_of(name, path):
            return Naming(identity(code), parameter, name)
    return None


def names_spelled(path: str, name: str, others: list[str]) -> list[str]:
    """A loader may take an included file straight from its cache, with no call that shows it."""
    if not others or not os.path.isfile(path):
        return []
    content = read_bytes(path, LONGEST_SEARCHED)
    if len(content) == LONGEST_SEARCHED:
        return others
    text = os.fsdecode(content)

    def is_spelled(other: str) -> bool:
        spellings = other, os.path.relpath(other, os.path.dirname(name) or ".")
        return any(re.search(rf"(?<![\w/-])(\./)?{re.escape(each)}", text) for each in spellings)

    return [other for other in others if os.path.basename(other) in text and is_spelled(other)]


class NamedFiles:
    def __init__(self, callers: Callers, keepers: Keepers, stores: Stores) -> None:
        self.callers = callers
        self.keepers = keepers
        self.stores = stores
        self.loaders: dict[int, Loader] = {}
        self.undecided: list[Read] = []
        # The latest undecided read of each function that may be a loader.
        self.candidates: dict[int, Read] = {}
        # The calls with a new name. One that reads no file may have got any under another name.
        self.new_names: list[tuple[Loader, str]] = []

    def through_known_loader(self, key: str, file: str, frames: list[FrameType]) -> bool:
        """Takes the note if a loader on the stack was asked for this file."""
        for frame in frames:
            loader = self.loaders.get(identity(frame.f_code))
            name = text_argument(frame, loader.parameter) if loader else ""
            if loader and is_name_of(name, self.callers.project.path(file)):
                self.keep(loader, name, key, file)
                self.stores.try_watching([each for each in frames if each is not frame], key, file)
                return True
        return False

    def through_possible_loader(
        self, key: str, file: str, frames: list[FrameType], kept: list[Keeper]
    ) -> bool:
        """Takes the note if a function on the stack was asked for this file. Otherwise it goes to `kept`."""
        path = self.callers.project.path(file)
        namings = [naming_in(each, path) if self.callers.kind(each) == LIBRARY else None for each in frames]
        if self.keepers.tool is None or not any(namings):
            return False
        by_frame = dict(zip(frames, namings, strict=True))
        watched = self.stores.look_at(frames, way_of(frames), key, file)
        read = Read(key, file, kept, [(each, by_frame[frame]) for frame, each in watched.items()])
        self.undecided.append(read)
        self.keepers.watch(kept)
        for naming in filter(None, namings):
            self.candidates[naming.function] = read
            self.keepers.watch_calls(naming.function, self.on_call)
        return True

    def on_call(self, frame: FrameType) -> None:
        function = identity(frame.f_code)
        if function in self.candidates and self.find_loader(self.candidates.pop(function)):
            self.undecided = [read for read in self.undecided if not self.pass_to_loader(read)]
        loader = self.loaders.get(function)
        if loader is None:
            return
        name = text_argument(frame, loader.parameter)
        if name not in loader.by_name:
            self.new_names.append((loader, name))
            return
        work = self.work_for(loader, name)
        PROBES.depend_on(work)
        for file in loader.by_name[name][1]:
            PROBES.note("read", file)
        # Whoever asks may keep the result in turn.
        if PROBES.observer.depth:
            self.stores.try_watching(self.callers.between(frame.f_back)[0], "inherit", work)

    def find_loader(self, read: Read) -> bool:
        """Whether the innermost function that has stored something was given the name, and so is a loader."""
        for (places, claim), naming in reversed(read.frames):
            filled = [(place, variable) for place in places for variable in place.filled()]
            if naming and naming.function in self.loaders:
                return True
            if not filled:
                continue
            # Without the variable's name, there is no telling what else looks into the cache.
            if naming is None or not all(variable for _, variable in filled):
                return False
            title, whole = claim.functions[0].name, []
            for place, variable in filled:
                owners = self.keepers.modules_of_class(place.owner()) if place.owner else []
                files = [entry for _, entry in claim.module + owners if isinstance(entry, str)]
                whole += [Keeper(f"the cache of {title}", (file, variable)) for file in files]
            if whole:
                self.loaders[naming.function] = Loader(title, naming.parameter, whole, {})
                self.keepers.loaders.add(naming.function)
            return bool(whole)
        return False

    def pass_to_loader(self, read: Read) -> bool:
        if not self.find_loader(read):
            return False
        namings = [naming for _, naming in read.frames if naming and naming.function in self.loaders]
        self.keep(self.loaders[namings[-1].function], namings[-1].name, read.key, read.file)
        for (places, claim), naming in read.frames:
            if naming is not namings[-1]:
                self.stores.open.append((places, claim._replace(needs_proof=True)))
        return True

    def work_for(self, loader: Loader, name: str) -> str:
        return f"library {self.keepers.work_of(loader.by_name[name][0])}"

    def keep(self, loader: Loader, name: str, key: str, file: str) -> None:
        path = self.callers.project.path(file)
        self.add_name(loader, name, path)
        keeper, files = loader.by_name[name]
        self.keepers.keep(loader.whole, key, file)
        self.keepers.add_note(keeper, key, file)
        if key == "read" and os.path.isfile(path):
            files.add(file)

    def on_open(self, path: str) -> None:
        """A new name may be that of a library's own file, which gets no note."""
        for loader, name in self.new_names:
            if is_name_of(name, path):
                self.add_name(loader, name, path)

    def add_name(self, loader: Loader, name: str, path: str) -> None:
        # An absolute path would tie the recording to this machine.
        shown = os.path.basename(name) if os.path.isabs(name) else name
        keeper, _ = loader.by_name.setdefault(name, (f"{loader.title}('{escaped(shown)}')", set()))
        for other in names_spelled(path, name, [other for other in loader.by_name if other != name]):
            self.keepers.add_note(keeper, "inherit", self.work_for(loader, other))

    def report_new_names(self) -> None:
        calls, self.new_names = self.new_names, []
        for whole in {loader.whole[0].name for loader, name in calls if name not in loader.by_name}:
            PROBES.depend_on(f"library {self.keepers.work_of(whole)}")

    def settle(self) -> None:
        """What no loader has taken, any function that was on the stack may keep."""
        reads, self.undecided = self.undecided, []
        self.candidates.clear()
        for read in reads:
            if not self.pass_to_loader(read):
                self.keepers.keep(read.keepers, read.key, read.file)
                self.stores.open += [watched for watched, _ in read.frames]
        self.keepers.call_watchers = dict.fromkeys(self.loaders, self.on_call)
