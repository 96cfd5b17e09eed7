"""The report that pytest's process sends as it ends: how the run went, and what it ran with."""

from __future__ import annotations

import shlex
import sys
from fnmatch import fnmatch
from importlib.machinery import EXTENSION_SUFFIXES
from types import ModuleType
from typing import Any

from _pytest.config import ExitCode

from .files import Files
from .plain_classes import PLAIN_CLASSES
from .project import escaped, unescaped
from .system import os

NARROWING = ("-k", "-m", "--deselect", "--lf", "--last-failed", "--sw", "--stepwise")
# whytest does not look for tests in these, unless it is told to.
TOOLS_FOLDERS = ("build", "dist", "venv", "node_modules", "CVS")
# Of Python's own modules, these open files from C without an audit event.
NATIVE_READERS = ("ctypes", "ssl", "dbm", "shelve")


def native_packages() -> set[str]:
    """The loaded libraries that have compiled code, which may open a file unseen."""
    found = set()
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if type(file) is str and file.endswith(tuple(EXTENSION_SUFFIXES)):
            found.add(name.partition(".")[0])
    return (found - sys.stdlib_module_names) | {name for name in NATIVE_READERS if name in sys.modules}


def ending(session: Any) -> str:
    if session.exitstatus == ExitCode.INTERNAL_ERROR:
        return "broken"
    if session.exitstatus == ExitCode.USAGE_ERROR:
        return "refused"
    if session.shouldstop or session.shouldfail or session.exitstatus == ExitCode.INTERRUPTED:
        return "stopped"
    return "finished"


def final_report(session: Any, files: Files, is_interrupted: bool) -> dict[str, object]:
    config, project = session.config, files.project
    arguments = [*config.invocation_params.args, *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]
    has_doctests = config.pluginmanager.has_plugin("doctest")
    texts = (config.getoption("doctestglob") or ["test*.txt"]) if has_doctests else []
    # A plugin that makes tests of one file would do so of another with its ending.
    paths = {item.path for item in getattr(session, "items", [])}
    endings = {path.suffix for path in paths if not any(fnmatch(path.name, text) for text in texts)}
    skipped = config.getini("norecursedirs")
    return {
        "ending": "interrupted" if is_interrupted else ending(session),
        "is_worker": hasattr(config, "workerinput"),
        "is_narrowed": any(str(word).startswith(NARROWING) for word in arguments),
        "runtime": f"{sys.implementation.name} {sys.version.split()[0]}",
        "executable": escaped(sys.executable),
        "library_folders": [escaped(folder) for folder in project.library_folders],
        "id_folder": escaped(os.path.realpath(config.rootpath)),
        "configuration": config.inipath and escaped(os.path.realpath(config.inipath)),
        "test_files": [
            *config.getini("python_files"),
            *texts,
            *sorted(f"*{ending}" for ending in endings - {".py", ""}),
        ],
        "test_classes": config.getini("python_classes"),
        "test_functions": config.getini("python_functions"),
        "searched_folders": [
            name for name in TOOLS_FOLDERS if not any(fnmatch(name, each) for each in skipped)
        ],
        "reports": sorted(path for path in files.reports if os.path.isfile(unescaped(path))),
        "switches": {"doctests": True} if has_doctests and config.getoption("doctestmodules") else {},
        "loaded": sorted(
            {escaped(name.partition(".")[0]) for name in list(sys.modules)} - sys.stdlib_module_names
        ),
        "plain_classes": sorted(PLAIN_CLASSES),
        "standard": sorted(sys.stdlib_module_names),
        "installed": project.installed_copies(),
    }
