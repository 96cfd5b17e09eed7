"""Installs the recorder when a process starts.

Every child process of a test runs this too, so it imports as little as it can.
"""

from __future__ import annotations

import os
import sys

from . import children
from .audit import AuditHook, watch_threads
from .callers import Callers
from .channel import CHANNEL
from .files import Files
from .loader import GetCodeHook, Loader
from .lookups import RUNTIME_VARIABLES, Lookups
from .probes import PROBES
from .project import Project

# How pytest-xdist starts a worker.
XDIST_WORKER_SCRIPT = "import sys;exec(eval(sys.stdin.readline()))"


def start() -> None:
    if "WHYTEST_SOCKET" not in os.environ:
        return
    try:
        files = Files(Project(f"{CHANNEL.folder}/project"))
    except OSError:
        # The run has ended, and a process that it left behind has started this one.
        return
    is_worker = XDIST_WORKER_SCRIPT in sys.orig_argv and children.TESTING_VARIABLE not in os.environ
    if children.FOLDER_VARIABLE in os.environ and not is_worker:
        become_child()
    callers = Callers(files.project)
    GetCodeHook(Loader(files), lambda loader: install_pytest_plugin(loader, callers)).install()
    hook = AuditHook(files, callers)
    sys.addaudithook(hook.hook())
    Lookups(hook).install()
    os.register_at_fork(after_in_child=after_fork)


def install_pytest_plugin(loader: Loader, callers: Callers) -> None:
    """Adds the recorder's plugin to pytest, while pytest is being imported.

    A `-p` option or `PYTEST_PLUGINS` would also reach a pytest that runs without the recorder.
    """
    config = __import__("_pytest.config", fromlist=["default_plugins"])

    from . import assertions

    assertions.install(loader)
    if not CHANNEL.is_child:
        from . import plugin, precompile, reuse
        from .sharing import Sharing

        watch_threads()
        if XDIST_WORKER_SCRIPT not in sys.orig_argv:
            precompile.start_in_background(loader)
        reuse.watch_dynamic_imports(callers)
        reuse.watch_source_reading(loader.files, callers)
        sharing = PROBES.observer = plugin.Recording.sharing = Sharing(callers)
        caches = reuse.LruCacheTracker(loader.project, sharing.stores.lru_caches, sharing.caches.holdings)
        caches.install()
        sharing.hit_reporters.append(caches.report)
        for name in RUNTIME_VARIABLES:
            PROBES.note("variable", name)
        plugin.Recording.loader = loader
        plugin.Recording.children = children.Children()
        vars(config)["default_plugins"] += (plugin.__name__,)


def become_child() -> None:
    """Marks this process as started by a test. A child reports which methods run, but no trace."""
    children.register()
    CHANNEL.become_child()
    PROBES.report_first_runs()


def after_fork() -> None:
    CHANNEL.forget_connection()
    if children.FOLDER_VARIABLE in os.environ:
        become_child()
