"""Which child processes were alive during a test. Each leaves a file, named by its id, in one folder."""

from __future__ import annotations

from .channel import CHANNEL
from .probes import PROBES
from .system import os

FOLDER = "WHYTEST_CHILDREN"
TESTING = "WHYTEST_TESTING"


def register() -> None:
    try:
        os.close(os.open(f"{os.environ[FOLDER]}/{os.getpid()}", os.O_CREAT))
    except OSError:
        pass


class Children:
    """From now on, the processes that this one starts are its children."""

    def __init__(self) -> None:
        self.folder = f"{CHANNEL.folder}/children-{os.getpid()}"
        os.makedirs(self.folder, exist_ok=True)
        os.environ[FOLDER] = self.folder

    def report(self) -> None:
        """Tells of those that have lived since the last report."""
        for name in os.listdir(self.folder):
            if not name.isdigit():
                PROBES.note("incomplete", "it starts a Python older than 3.10")
                os.unlink(f"{self.folder}/{name}")
                continue
            PROBES.note("child", name)
            try:
                os.kill(int(name), 0)
            except OSError:
                os.unlink(f"{self.folder}/{name}")
