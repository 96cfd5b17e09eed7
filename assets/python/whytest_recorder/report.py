"""The report that pytest's process sends as it ends: how the run went, and what it ran with."""

from __future__ import annotations

import sys
from typing import Any

from _pytest.config import ExitCode

from .project import Project, escaped
from .system import os

NARROWING = ("-k", "-m", "--deselect", "--lf", "--last-failed", "--sw", "--stepwise")


def ending(session: Any) -> str:
    if session.exitstatus == ExitCode.INTERNAL_ERROR:
        return "broken"
    if session.exitstatus == ExitCode.USAGE_ERROR:
        return "refused"
    if session.shouldstop or session.shouldfail or session.exitstatus == ExitCode.INTERRUPTED:
        return "stopped"
    return "finished"


def final_report(session: Any, project: Project, is_interrupted: bool) -> dict[str, object]:
    config = session.config
    has_doctests = config.pluginmanager.has_plugin("doctest")
    texts = (config.getoption("doctestglob") or ["test*.txt"]) if has_doctests else []
    return {
        "ending": "interrupted" if is_interrupted else ending(session),
        "is_worker": hasattr(config, "workerinput"),
        "is_narrowed": any(str(word).startswith(NARROWING) for word in config.invocation_params.args),
        "runtime": f"{sys.implementation.name} {sys.version.split()[0]}",
        "executable": escaped(sys.executable),
        "library_folders": [escaped(folder) for folder in project.library_folders],
        "id_folder": escaped(os.path.realpath(config.rootpath)),
        "configuration": config.inipath and escaped(os.path.realpath(config.inipath)),
        "test_files": [*config.getini("python_files"), *texts],
        "switches": {"doctests": True} if has_doctests and config.getoption("doctestmodules") else {},
        "loaded": sorted(
            {escaped(name.partition(".")[0]) for name in list(sys.modules)} - sys.stdlib_module_names
        ),
        "standard": sorted(sys.stdlib_module_names),
        "installed": project.installed_copies(),
    }
