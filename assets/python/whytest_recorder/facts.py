"""What a runner says as it ends: how, and in what surroundings."""

from __future__ import annotations

import sys
from typing import Any

from .project import Project, escaped
from .system import os

NARROWING = ("-k", "-m", "--deselect", "--lf", "--last-failed", "--sw", "--stepwise")


def facts(session: Any, project: Project, is_interrupted: bool) -> dict[str, object]:
    config = session.config
    has_doctests = config.pluginmanager.has_plugin("doctest")
    texts = (config.getoption("doctestglob") or ["test*.txt"]) if has_doctests else []
    is_cut_short = session.shouldstop or session.shouldfail or session.exitstatus == 2
    endings = {3: "broken", 4: "refused"}
    return {
        "ending": "interrupted"
        if is_interrupted
        else endings.get(session.exitstatus, "stopped" if is_cut_short else "finished"),
        "is_worker": hasattr(config, "workerinput"),
        "is_narrowed": any(str(word).startswith(NARROWING) for word in config.invocation_params.args),
        "runtime": f"{sys.implementation.name} {sys.version.split()[0]}",
        "executable": escaped(sys.executable),
        "library_folders": [escaped(folder) for folder in project.library_folders],
        "rootdir": escaped(os.path.realpath(config.rootpath)),
        "configuration": config.inipath and escaped(os.path.realpath(config.inipath)),
        "test_files": [*config.getini("python_files"), *texts],
        "doctests": has_doctests and config.getoption("doctestmodules"),
        "loaded": sorted(
            {escaped(name.partition(".")[0]) for name in list(sys.modules)} - sys.stdlib_module_names
        ),
        "standard": sorted(sys.stdlib_module_names),
        "installed": project.installed_copies(),
    }
