"""The project's files that tests read and write, and the state in which they found each."""

from __future__ import annotations

from _stat import S_ISDIR, S_ISREG

from .channel import CHANNEL
from .probes import PROBES
from .project import Project, spelled
from .system import os


def state(path: str) -> str:
    """Changes with every save. whytest compares it after the run; `docs/architecture.md` gives its form."""
    try:
        status = os.stat(path)
        if S_ISDIR(status.st_mode):
            return "/" + spelled("/".join(os.listdir(path)))
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}" if S_ISREG(status.st_mode) else ""


def is_open(path: str) -> bool:
    for descriptor in os.listdir("/dev/fd"):
        try:
            if os.path.samestat(os.fstat(int(descriptor)), os.stat(path)):
                return True
        except OSError:
            continue
    return False


class Files:
    """Its methods take names as `Project.name` gives them."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.last_states: dict[str, str] = {}
        self.opened_for_update: dict[str, str] = {}

    def read(self, name: str) -> None:
        PROBES.note("read", name)
        self.saw(name)

    def saw(self, name: str) -> None:
        now = state(self.project.path(name))
        if self.last_states.get(name) != now:
            self.last_states[name] = now
            PROBES.note("saw", f"{name}\0{now}")

    def wrote(self, name: str) -> None:
        PROBES.note("wrote", name)

    def may_write(self, name: str) -> None:
        """A database is opened in the same way whether or not it will be written."""
        if CHANNEL.is_child:
            self.wrote(name)
        else:
            self.opened_for_update.setdefault(name, state(self.project.path(name)))

    def report_writes(self) -> None:
        while self.opened_for_update:
            name, before = self.opened_for_update.popitem()
            path = self.project.path(name)
            if state(path) != before or is_open(path):
                self.wrote(name)
