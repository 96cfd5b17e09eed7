"""Which files are the project's own."""

from __future__ import annotations

import sys

from .system import os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NOT_OURS = {"site-packages", "dist-packages", "node_modules", "__pypackages__", "__pycache__"}
TOOL_FOLDERS = {".git", ".hg", ".whytest", ".pytest_cache", ".hypothesis", ".tox", ".nox", ".eggs", ".cache"}
TEST_FOLDERS = {"tests", "test"}
RECORDER = os.path.dirname(os.path.dirname(__file__))


def spelled(text: str) -> str:
    """As whytest spells it, with an escape such as `\\udce9` for each byte of a name that is not UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def unspelled(text: str) -> str:
    first, *rest = text.split("\\udc")
    try:
        return first + "".join(chr(0xDC00 + int(part[:2], 16)) + part[2:] for part in rest)
    except ValueError:
        return text


class Project:
    def __init__(self, description: str) -> None:
        """whytest has written the file `description`: a key, a path and a name for each place."""
        fields = os.fsdecode(read_bytes(description)).split("\0")
        places = list(zip(fields[::3], map(unspelled, fields[1::3]), fields[2::3], strict=True))
        self.root = places[0][1]
        self.sources = [path for key, path, _ in places if key == "source"]
        # The real path of the root, of each named source and of what links lead to outside the root.
        self.names = {path: name for _, path, name in places}
        self.foreign = {RECORDER, os.path.realpath(RECORDER), os.path.realpath(os.path.dirname(os.__file__))}
        self.folders: dict[str, str | None] = {}
        # Taken before a script or a test adds to it.
        self.library_folders = [entry for entry in sys.path if entry != RECORDER]

    def name(self, path: str) -> str | None:
        """The path from the root, if the project holds the file. `path` is absolute."""
        folder, _, file = path.rpartition("/")
        if folder not in self.folders:
            real = self.folder_name(os.path.realpath(folder or "/"))
            self.folders[folder] = self.folder_name(os.path.normpath(folder)) if real is None else real
        prefix = self.folders[folder]
        return self.names.get(path) if prefix is None else prefix + spelled(file)

    def path(self, name: str) -> str:
        return f"{self.root}/{unspelled(name)}"

    def folder_name(self, folder: str) -> str | None:
        above = folder
        while above not in self.names:
            if above in ("/", "") or self.is_foreign(above):
                return None
            above = os.path.dirname(above)
        name = os.path.normpath(f"{self.names[above]}/{spelled(folder[len(above) :])}")
        return "" if name == "." else f"{name}/"

    def is_foreign(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        is_environment = os.path.exists(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")
        return name in NOT_OURS or name in TOOL_FOLDERS or folder in self.foreign or is_environment

    def source_above(self, name: str) -> str | None:
        path = os.path.normpath(self.path(name))
        return next((source for source in self.sources if f"{path}/".startswith(f"{source}/")), None)

    def is_test_code(self, name: str) -> bool:
        source = self.source_above(name)
        *folders, file = (os.path.relpath(self.path(name), source) if source else name).split("/")
        is_test_file = (
            file.startswith("test_") or file.endswith("_test.py") or file in ("conftest.py", "tests.py")
        )
        return is_test_file or not TEST_FOLDERS.isdisjoint(folders)

    def is_recorded(self, name: str) -> bool:
        return not self.sources or self.source_above(name) is not None or self.is_test_code(name)

    def files_beside(self, loaded: set[str]) -> list[str]:
        """Source that was never imported, but lies in a package that was, or under a named source."""
        packages = {self.top_package(name) for name in loaded if not self.is_test_code(name)}
        tops = self.sources or [self.path(package) for package in packages if package]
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
            # Reading a named pipe would never end.
            sources = (file for file in files if file.endswith(".py") and os.path.isfile(f"{folder}/{file}"))
            yield folder, sorted(sources, reverse=reverse)

    def top_package(self, name: str) -> str:
        top, folder = "", os.path.dirname(name)
        while folder and os.path.exists(self.path(f"{folder}/__init__.py")):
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
