"""Decides which files belong to the project, and gives each a name: its path from the project's root."""

from __future__ import annotations

import sys

from .system import os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pypackages__", "__pycache__"}
TOOL_FOLDERS = {".git", ".hg", ".whytest", ".pytest_cache", ".hypothesis", ".tox", ".nox", ".eggs", ".cache"}
TEST_FOLDERS = {"tests", "test"}
RECORDER_FOLDER = os.path.dirname(os.path.dirname(__file__))


def escaped(text: str) -> str:
    """Writes each byte of a path that is not UTF-8 as an escape such as `\\udce9`, as whytest does."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def unescaped(text: str) -> str:
    first, *rest = text.split("\\udc")
    try:
        return first + "".join(chr(0xDC00 + int(part[:2], 16)) + part[2:] for part in rest)
    except ValueError:
        return text


class Project:
    def __init__(self, description: str) -> None:
        """Reads the file `description`, in which whytest lists the root, the source folders and the links.

        Each entry has three fields: its kind, its real path, and its name in the project.
        """
        fields = os.fsdecode(read_bytes(description)).split("\0")
        places = list(zip(fields[::3], map(unescaped, fields[1::3]), fields[2::3], strict=True))
        self.root = places[0][1]
        self.sources = [path for key, path, _ in places if key == "source"]
        # Maps real paths to names: for the root, each source folder, and each link's target outside the root.
        self.names = {path: name for _, path, name in places}
        self.excluded = {
            RECORDER_FOLDER,
            os.path.realpath(RECORDER_FOLDER),
            os.path.realpath(os.path.dirname(os.__file__)),
        }
        # Caches `folder_name`.
        self.folders: dict[str, str | None] = {}
        # Copied now, before a script or a test adds to `sys.path`.
        self.library_folders = [entry for entry in sys.path if entry != RECORDER_FOLDER]

    def name(self, path: str) -> str | None:
        """The name of the file at the absolute `path`, or None if the file is not in the project."""
        folder, _, file = path.rpartition("/")
        if folder not in self.folders:
            real = self.folder_name(os.path.realpath(folder or "/"))
            self.folders[folder] = self.folder_name(os.path.normpath(folder)) if real is None else real
        prefix = self.folders[folder]
        return self.names.get(path) if prefix is None else prefix + escaped(file)

    def path(self, name: str) -> str:
        return f"{self.root}/{unescaped(name)}"

    def folder_name(self, folder: str) -> str | None:
        """The start of the names in a folder, such as `shop/`, or None if it is not in the project."""
        above = folder
        while above not in self.names:
            if above in ("/", "") or self.is_excluded(above):
                return None
            above = os.path.dirname(above)
        name = os.path.normpath(f"{self.names[above]}/{escaped(folder[len(above) :])}")
        return "" if name == "." else f"{name}/"

    def is_excluded(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        is_environment = os.path.exists(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")
        return name in LIBRARY_FOLDERS or name in TOOL_FOLDERS or folder in self.excluded or is_environment

    def source_folder_of(self, name: str) -> str | None:
        """The configured source folder that holds the file, if any."""
        path = os.path.normpath(self.path(name))
        return next((source for source in self.sources if f"{path}/".startswith(f"{source}/")), None)

    def is_test_code(self, name: str) -> bool:
        source = self.source_folder_of(name)
        *folders, file = (os.path.relpath(self.path(name), source) if source else name).split("/")
        is_test_file = (
            file.startswith("test_") or file.endswith("_test.py") or file in ("conftest.py", "tests.py")
        )
        return is_test_file or not TEST_FOLDERS.isdisjoint(folders)

    def is_recorded(self, name: str) -> bool:
        return not self.sources or self.source_folder_of(name) is not None or self.is_test_code(name)

    def unloaded_files(self, loaded: set[str]) -> list[str]:
        """Source files that were never imported, but lie in an imported package or in a source folder."""
        packages = {self.top_package(name) for name in loaded if not self.is_test_code(name)}
        tops = self.sources or [self.path(package) for package in packages if package]
        paths = [top for top in tops if not os.path.isdir(top)]
        paths += [f"{folder}/{file}" for top in tops for folder, files in self.walk(top) for file in files]
        names = {self.name(path) for path in paths}
        return sorted(name for name in names if name and name not in loaded and not self.is_test_code(name))

    def walk(self, top: str, reverse: bool = False) -> Iterator[tuple[str, list[str]]]:
        """Yields each of the project's folders under `top`, with its Python files."""
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(
                (name for name in folders if not self.is_excluded(f"{folder}/{name}")), reverse=reverse
            )
            # Reading a named pipe would never end.
            sources = (file for file in files if file.endswith(".py") and os.path.isfile(f"{folder}/{file}"))
            yield folder, sorted(sources, reverse=reverse)

    def top_package(self, name: str) -> str:
        """The outermost package around a file: `src/shop` for `src/shop/tax/rates.py`."""
        top, folder = "", os.path.dirname(name)
        while folder and os.path.exists(self.path(f"{folder}/__init__.py")):
            top, folder = folder, os.path.dirname(folder)
        return top

    def installed_copies(self) -> list[str]:
        """Modules that the project has, but that were imported from somewhere else."""

        places = ("{}/__init__.py", "{}.py", "src/{}/__init__.py", "src/{}.py")
        copies = []
        for name in list(sys.modules):
            if "." in name or name in sys.stdlib_module_names:
                continue
            is_in_project = any(os.path.exists(f"{self.root}/{place.format(name)}") for place in places)
            if is_in_project and not self.name(getattr(sys.modules[name], "__file__", None) or "/"):
                copies.append(name)
        return copies
