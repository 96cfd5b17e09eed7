"""Which files are the project's own."""

from __future__ import annotations

import sys

from .system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NOT_OURS = {"site-packages", "dist-packages", "node_modules", "__pypackages__", "__pycache__"}
TOOL_FOLDERS = {".git", ".hg", ".whytest", ".pytest_cache", ".hypothesis", ".tox", ".nox", ".eggs", ".cache"}
TEST_FOLDERS = {"tests", "test"}
RECORDER = os.path.dirname(os.path.dirname(__file__))


class Project:
    def __init__(self, root: str, sources: str) -> None:
        self.root = root
        self.sources = [source for source in sources.split(os.pathsep) if source]
        self.foreign = {RECORDER, os.path.realpath(RECORDER), os.path.realpath(os.path.dirname(os.__file__))}
        self.folders: dict[str, str | None] = {}
        # Taken before a script or a test adds to it.
        self.library_folders = [entry for entry in sys.path if entry != RECORDER]

    def name(self, path: str) -> str | None:
        """The path from the root, if the project holds the file. `path` is absolute."""
        folder, _, file = path.rpartition("/")
        if folder not in self.folders:
            self.folders[folder] = self.folder_name(os.path.realpath(folder or "/"))
        prefix = self.folders[folder]
        if prefix is None:
            return os.path.relpath(path, self.root) if path in self.sources else None
        return prefix + file

    def folder_name(self, folder: str) -> str | None:
        above = folder
        while above != self.root and above not in self.sources:
            if above == "/" or self.is_foreign(above):
                return None
            above = os.path.dirname(above)
        return "" if folder == self.root else os.path.relpath(folder, self.root) + "/"

    def is_foreign(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        is_environment = os.path.exists(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")
        return name in NOT_OURS or name in TOOL_FOLDERS or folder in self.foreign or is_environment

    def source_above(self, name: str) -> str | None:
        path = os.path.normpath(f"{self.root}/{name}")
        return next((source for source in self.sources if f"{path}/".startswith(f"{source}/")), None)

    def is_test_code(self, name: str) -> bool:
        source = self.source_above(name)
        *folders, file = (os.path.relpath(f"{self.root}/{name}", source) if source else name).split("/")
        is_test_file = (
            file.startswith("test_") or file.endswith("_test.py") or file in ("conftest.py", "tests.py")
        )
        return is_test_file or not TEST_FOLDERS.isdisjoint(folders)

    def is_recorded(self, name: str) -> bool:
        return not self.sources or self.source_above(name) is not None or self.is_test_code(name)

    def files_beside(self, loaded: set[str]) -> list[str]:
        """Source that was never imported, but lies in a package that was, or under a named source."""
        packages = {self.top_package(name) for name in loaded if not self.is_test_code(name)}
        tops = self.sources or [f"{self.root}/{package}" for package in packages if package]
        paths = [top for top in tops if not os.path.isdir(top)]
        paths += [f"{folder}/{file}" for top in tops for folder, files in self.walk(top) for file in files]
        names = {self.name(path) for path in paths}
        return sorted(name for name in names if name and name not in loaded and not self.is_test_code(name))

    def walk(self, top: str, reverse: bool = False) -> Iterator[tuple[str, list[str]]]:
        """Each of the project's folders, with its Python files."""
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(
                (name for name in folders if not self.is_foreign(f"{folder}/{name}")), reverse=reverse
            )
            yield folder, sorted((file for file in files if file.endswith(".py")), reverse=reverse)

    def top_package(self, name: str) -> str:
        top, folder = "", os.path.dirname(name)
        while folder and os.path.exists(f"{self.root}/{folder}/__init__.py"):
            top, folder = folder, os.path.dirname(folder)
        return top

    def installed_copies(self) -> list[str]:
        """Modules that the project has, but that were imported from somewhere else."""
        names = (
            name for name in list(sys.modules) if "." not in name and name not in sys.stdlib_module_names
        )
        places = ("{}/__init__.py", "{}.py", "src/{}/__init__.py", "src/{}.py")
        return [
            name
            for name in names
            if any(os.path.exists(f"{self.root}/{place.format(name)}") for place in places)
            and not self.name(getattr(sys.modules[name], "__file__", None) or "/")
        ]
