"""Reports the project's files that tests read and write, and the state in which each was found."""

from __future__ import annotations

from _stat import S_ISDIR, S_ISREG

from .channel import CHANNEL
from .probes import PROBES
from .project import Project, escaped
from .system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def fingerprint(path: str) -> str:
    """A fingerprint of a file or folder that changes with every save.

    whytest compares it after the run, to notice edits made meanwhile. The note `saw` carries it.
    """
    try:
        status = os.stat(path)
        if S_ISDIR(status.st_mode):
            return "/" + escaped("/".join(os.listdir(path)))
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
    """Sends the notes on files. Each `name` is a path from the project's root, as `Project.name` gives it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.last_fingerprints: dict[str, str] = {}
        self.opened_for_update: dict[str, str] = {}
        # The files that the running test has written.
        self.written: set[str] = set()
        # The absolute paths that the runner has written its reports to.
        self.reports: set[str] = set()

    def read(self, name: str, frame: FrameType | None = None) -> None:
        # whytest drops a spare whose script has changed.
        if name.rpartition("/")[2] != "manage.py":
            CHANNEL.wait_if_spare()
        PROBES.note_asked("read", name, frame)
        self.note_state(name)

    def note_state(self, name: str) -> None:
        """Sends the file's fingerprint, unless that is the one that was sent last."""
        now = fingerprint(self.project.path(name))
        if self.last_fingerprints.get(name) != now:
            self.last_fingerprints[name] = now
            PROBES.note("saw", f"{name}\0{now}")

    def wrote(self, name: str) -> None:
        PROBES.note("wrote", name)
        self.written.add(name)

    def report_leftovers(self, is_test_ending: bool) -> None:
        written, self.written = self.written, set()
        for name in written if is_test_ending else ():
            if os.path.isfile(self.project.path(name)):
                PROBES.note("leaves", f"path {name}")

    def may_write(self, name: str) -> None:
        """Notes a file that is open for both reading and writing, as a database always is.

        `report_writes` decides later whether it was written. A child may be killed first, so it assumes a
        write.
        """
        if CHANNEL.is_child:
            self.wrote(name)
        else:
            self.opened_for_update.setdefault(name, fingerprint(self.project.path(name)))

    def report_writes(self) -> None:
        """Reports as written each file from `may_write` that has changed or is still open."""
        while self.opened_for_update:
            name, before = self.opened_for_update.popitem()
            path = self.project.path(name)
            if fingerprint(path) != before or is_open(path):
                self.wrote(name)
