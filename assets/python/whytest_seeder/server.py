"""The pytest plugin. It stops pytest just before the project is imported, and forks it for each trial."""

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

# In seconds.
GLANCE = 0.004
PR_SET_CHILD_SUBREAPER = 36


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    """A pytest that a test runs is part of that test."""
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
    """So far none were written, as they would have gone beside the user's sources."""
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = folder
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def serve(address: str) -> Trial:
    """Returns only in a fork. The server itself ends when whytest does."""
    try:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
        paths = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
        send(connection, "ready", loaded=[path for path in paths if path.startswith(COPY)])
        adopt_orphans()
        gc.freeze()
        # An empty line is a request to stop, which `supervise` has seen or which came too late.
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
    """Waits until the child ends or whytest speaks, and leaves nothing of it running."""
    while os.waitpid(child, os.WNOHANG)[0] == 0:
        if select.select([connection], [], [], GLANCE)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            break
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)


def adopt_orphans() -> None:
    """On Linux, even a process that has left the trial's session becomes this one's child."""
    if sys.platform == "linux" and find_spec("_ctypes"):
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def kill_orphans() -> None:
    """Killing one hands its children on, so this goes on until there is no child."""
    while sys.platform == "linux":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        for process in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                if (
                    int(Path("/proc", process, "stat").read_bytes().rpartition(b")")[2].split()[1])
                    == os.getpid()
                ):
                    os.kill(int(process), signal.SIGKILL)
