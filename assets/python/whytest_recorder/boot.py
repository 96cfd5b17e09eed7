"""What happens as a process starts. It imports little, since every child process pays for it."""

from __future__ import annotations

import os
import sys

from . import children
from .audit import Auditor, watch_threads
from .channel import CHANNEL
from .files import Files
from .loader import GetCode, Loader
from .probes import PROBES
from .project import Project

# How pytest-xdist starts a worker.
WORKER_SCRIPT = "import sys;exec(eval(sys.stdin.readline()))"


def start() -> None:
    if "WHYTEST_SOCKET" not in os.environ:
        return
    try:
        files = Files(Project(f"{CHANNEL.folder}/project"))
    except OSError:
        # The run has ended, and this process was started by one that lingers.
        return
    is_worker = WORKER_SCRIPT in sys.orig_argv and children.TESTING not in os.environ
    if children.FOLDER in os.environ and not is_worker:
        become_child()
    GetCode(Loader(files), join_pytest).install()
    sys.addaudithook(Auditor(files).hook())
    os.register_at_fork(after_in_child=after_fork)


def join_pytest(loader: Loader) -> None:
    """Unlike an option or a variable, this reaches no pytest that runs without the recorder."""
    config = __import__("_pytest.config", fromlist=["default_plugins"])

    from . import assertions

    assertions.install(loader)
    if not CHANNEL.is_child:
        from . import head_start, plugin, shortcuts

        watch_threads()
        if WORKER_SCRIPT not in sys.orig_argv:
            head_start.begin(loader)
        shortcuts.watch_dynamic_imports(loader.project)
        shortcuts.Caches(loader.project).install()
        plugin.Recording.loader = loader
        plugin.Recording.children = children.Children()
        vars(config)["default_plugins"] += (plugin.__name__,)


def become_child() -> None:
    children.register()
    CHANNEL.become_child()
    PROBES.report_first_runs()


def after_fork() -> None:
    CHANNEL.forget_connection()
    if children.FOLDER in os.environ:
        become_child()
