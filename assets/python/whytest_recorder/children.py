"""Reports which child processes were alive during a test.

Each child creates a file, named after its process id, in a folder that the runner looks into.
"""

from __future__ import annotations

from .channel import CHANNEL
from .probes import PROBES
from .system import os

# Environment variables: the folder in which children register, and a flag that tests have begun.
FOLDER_VARIABLE = "WHYTEST_CHILDREN"
TESTING_VARIABLE = "WHYTEST_TESTING"


def register() -> None:
    try:
        os.close(os.open(f"{os.environ[FOLDER_VARIABLE]}/{os.getpid()}", os.O_CREAT))
    except OSError:
        pass


class Children:
    """Creates the folder, in which every process that is started from now on registers itself."""

    def __init__(self) -> None:
        self.folder = f"{CHANNEL.folder}/children-{os.getpid()}"
        os.makedirs(self.folder, exist_ok=True)
        os.environ[FOLDER_VARIABLE] = self.folder

    def report(self) -> None:
        """Reports the children that have been alive since the last report, and forgets those that ended."""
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
