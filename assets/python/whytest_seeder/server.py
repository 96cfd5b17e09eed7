"""The seeder's pytest plugin, which stops pytest before it imports the project and forks it for each trial.

A trial is one run of some tests, usually against a copy of the project with one seeded fault.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Generator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from _pytest.config import hookimpl

from .redirect import COPY
from .trial import Trial, send

# How often the server checks whether a trial has ended.
POLL_SECONDS = 0.004
PR_SET_CHILD_SUBREAPER = 36


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    """Starts the server. The variables are removed, so a pytest that a test starts runs as usual."""
    if address := os.environ.pop("WHYTEST_TRIALS", ""):
        os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].replace(__name__, "").strip(",")
        if not os.environ["PYTEST_PLUGINS"]:
            del os.environ["PYTEST_PLUGINS"]
        # pytest-cov would start in this very hook.
        early_config.known_args_namespace.cov_source = []
        keep_compiled_files(os.environ["WHYTEST_COMPILED"])
        early_config.pluginmanager.register(serve(address), "whytest-trial")
    yield


def keep_compiled_files(folder: str) -> None:
    """Turns on `.pyc` files, in `folder`. Until now they were off, to keep them out of the user's project."""
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = folder
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def serve(address: str) -> Trial:
    """Forks for each trial that whytest requests, and returns only in the fork.

    The server ends with whytest.
    """
    try:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
        paths = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
        send(connection, "ready", loaded=[path for path in paths if path.startswith(COPY)])
        adopt_orphans()
        gc.freeze()
        # An empty line asks to stop the trial. `supervise` has acted on it, or the trial had already ended.
        for line in filter(bytes.strip, connection.makefile("rb")):
            if (child := os.fork()) == 0:
                os.setpgid(0, 0)
                return Trial(connection, json.loads(line))
            supervise(child, connection)
            kill_orphans()
            send(connection, "exit")
    except OSError:
        pass
    os._exit(0)


def supervise(child: int, connection: socket.socket) -> None:
    """Waits until the trial ends or whytest asks to stop it, and then kills the trial's process group."""
    while os.waitpid(child, os.WNOHANG)[0] == 0:
        if select.select([connection], [], [], POLL_SECONDS)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            break
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)


def adopt_orphans() -> None:
    """On Linux, makes this process the parent of all orphans, even of those that left the trial's session."""
    if sys.platform == "linux" and find_spec("_ctypes"):
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def kill_orphans() -> None:
    """Kills children until none is left, since the children of a killed process become ours in turn."""
    while sys.platform == "linux":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        for process in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                stat = Path("/proc", process, "stat").read_bytes()
                parent = int(stat.rpartition(b")")[2].split()[1])
                if parent == os.getpid():
                    os.kill(int(process), signal.SIGKILL)
