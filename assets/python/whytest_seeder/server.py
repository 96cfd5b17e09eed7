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
from typing import Any

from _pytest.config import hookimpl

from .redirect import COPY
from .trial import Trial, send

# In seconds.
GLANCE = 0.004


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
        gc.freeze()
        # An empty line is a request to stop, which `supervise` has seen or which came too late.
        for line in filter(bytes.strip, connection.makefile("rb")):
            if (child := os.fork()) == 0:
                os.setpgid(0, 0)
                return Trial(connection, json.loads(line))
            supervise(child, connection)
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
    try:
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass
