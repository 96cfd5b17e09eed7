"""Which child processes were alive during a test. Each leaves a file, named by its id, in one folder."""

from __future__ import annotations

from os import O_CREAT, close, environ, getpid, kill, listdir, makedirs, unlink
from os import open as open_file
from os.path import dirname

from .channel import CHANNEL
from .probes import PROBES

FOLDER = "WHYTEST_CHILDREN"
TESTING = "WHYTEST_TESTING"


def register() -> None:
    try:
        close(open_file(f"{environ[FOLDER]}/{getpid()}", O_CREAT))
    except OSError:
        pass


class Children:
    """From now on, the processes that this one starts are its children."""

    def __init__(self) -> None:
        self.folder = f"{dirname(CHANNEL.address)}/children-{getpid()}"
        # Hidden from a fake file system, as the clock is from a frozen one.
        self.calls = (listdir, unlink, kill)
        makedirs(self.folder, exist_ok=True)
        environ[FOLDER] = self.folder

    def report(self) -> None:
        """Tells of those that have lived since the last report."""
        list_folder, remove, signal = self.calls
        for name in list_folder(self.folder):
            if not name.isdigit():
                PROBES.note("incomplete", "it starts a Python older than 3.10")
                remove(f"{self.folder}/{name}")
                continue
            PROBES.note("child", name)
            try:
                signal(int(name), 0)
            except OSError:
                remove(f"{self.folder}/{name}")
