"""Files that are read, programs that are started and new threads, as the interpreter announces them."""

from __future__ import annotations

import sys

from .files import Files
from .probes import PROBES
from .project import RECORDER, spelled
from .system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import FrameType
    from typing import Any

# These read source and list folders for their own ends, which imports and collection account for.
MACHINERY = {
    "importlib_metadata",
    "pkg_resources",
    "zipimport",
    "linecache",
    "tokenize",
    "_pytest",
    "iniconfig",
    "coverage",
}
MACHINERY_PREFIXES = ("importlib._", "importlib.metadata", "_frozen_importlib", "whytest_")
# whytest compares these by what they mean to pytest, and not byte by byte.
COMPARED = (".py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
# These only pass a caller's request on.
GO_BETWEENS = ("pathlib", "glob", "os", "codecs")
# These keep what they read, so any later user of the library may be relying on the file.
TEMPLATE_ENGINES = ("jinja2", "mako", "chameleon", "django.template", "tornado.template")
SHELLS = ("sh", "bash", "dash", "zsh", "env")


def is_machinery(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in GO_BETWEENS:
        frame = frame.f_back
    if frame is None:
        return True
    module: str = frame.f_globals.get("__name__", "")
    return module.partition(".")[0] in MACHINERY or module.startswith(MACHINERY_PREFIXES)


def libraries_keeping(frame: FrameType | None) -> set[str]:
    """A template engine that is opening a file, and the packages through which it was asked to."""
    names = []
    while frame and not frame.f_globals.get("__name__", "").startswith("_pytest"):
        names.append(frame.f_globals.get("__name__", ""))
        frame = frame.f_back
    is_kept = any(name.startswith(TEMPLATE_ENGINES) for name in names[:4])
    return {name.partition(".")[0] for name in names if is_kept}


def starts_recorder(words: list[str], env: Mapping[Any, Any]) -> bool:
    variables = {os.fsdecode(key): os.fsdecode(value) for key, value in env.items()}
    options = "".join(word for word in words[1:4] if word.startswith("-") and word[1:].isalpha())
    is_isolated = os.path.basename(words[0]).startswith("python") and not set(options).isdisjoint("IES")
    is_replaced = any(word.startswith("PYTHONPATH=") and "$PYTHONPATH" not in word for word in words)
    is_inherited = "WHYTEST_SOCKET" in variables and RECORDER in variables.get("PYTHONPATH", "")
    return is_inherited and not is_isolated and not is_replaced


def watch_threads() -> None:
    """Before 3.12, the interpreter does not announce them."""
    if sys.version_info < (3, 12):
        threading: Any = __import__("threading")
        usual = threading._start_new_thread

        def start(*arguments: Any) -> Any:
            PROBES.expect_thread()
            return usual(*arguments)

        threading._start_new_thread = start


class Auditor:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.project = files.project

    def hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        handlers: dict[str, Callable[..., None]] = {
            "open": self.opened,
            "os.listdir": self.listed,
            "os.scandir": self.listed,
            "sqlite3.connect": self.connected,
            "os.rename": self.renamed,
            "os.link": self.renamed,
            "os.symlink": lambda target, link, folder: self.wrote(link, folder),
            "os.mkdir": lambda path, mode, folder: None if os.path.exists(path) else self.wrote(path, folder),
            "os.remove": self.wrote,
            "os.rmdir": self.wrote,
            "shutil.rmtree": self.wrote,
            "os.truncate": lambda path, length: self.wrote(path),
            "os.chmod": lambda path, mode, folder: self.touched(path, folder),
            "os.utime": lambda path, times, nanoseconds, folder: self.touched(path, folder),
            "cpython.run_file": self.read,
            "import": lambda module, file, *_: self.read(file),
            "subprocess.Popen": self.started,
            "os.system": lambda command: self.started(None, ["sh", "-c", command], None, None),
            "os.exec": lambda path, words, env: self.started(path, words, None, env),
            "_thread.start_new_thread": lambda *_: PROBES.expect_thread(),
            "_thread.start_joinable_thread": lambda *_: PROBES.expect_thread(),
        }

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*arguments)
                except Exception:
                    # Odd arguments are for the real call to refuse, in its own words.
                    pass

        return hook

    def names(self, path: Any, folder: str | None = None) -> list[str]:
        """The file's own name, and the one that was asked for if that leads through a link."""
        if path is None or isinstance(path, int):
            return []
        text = os.fsdecode(path)
        whole = os.path.normpath(text if text.startswith("/") else f"{folder or os.getcwd()}/{text}")
        name = self.project.name(whole)
        if name is None:
            return []
        asked = spelled(whole.removeprefix(f"{self.project.root}/"))
        return [name] if asked == name or asked.startswith("/") else [name, asked]

    def read(self, path: Any) -> None:
        for name in self.names(path):
            if not os.path.basename(name).startswith((".coverage", ":memory:")):
                self.files.read(name)

    def wrote(self, path: Any, folder: int | None = None) -> None:
        """A path that starts at an open `folder` cannot be placed."""
        if folder is None or folder < 0:
            for name in self.names(path):
                self.files.wrote(name)

    def touched(self, path: Any, folder: int | None) -> None:
        if os.path.isfile(path):
            self.wrote(path, folder)

    def renamed(self, old: Any, new: Any, old_folder: int | None, new_folder: int | None) -> None:
        self.wrote(old, old_folder)
        self.wrote(new, new_folder)

    def connected(self, path: Any) -> None:
        self.read(path)
        for name in self.names(path):
            self.files.may_write(name)

    def opened(self, path: Any, mode: str | None, flags: int) -> None:
        # shutil opens names relative to a folder that the event does not give.
        if mode is None and sys._getframe(2).f_globals.get("__name__") == "shutil":
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT):
            # A temporary file with no name is opened by its folder.
            if not os.path.isdir(path):
                self.wrote(path)
            return
        for name in self.names(path):
            if flags & os.O_RDWR and os.path.isfile(path):
                self.files.may_write(name)
            if not (name.endswith(COMPARED) and is_machinery(sys._getframe(2))):
                self.read(path)
                for library in libraries_keeping(sys._getframe(2)):
                    PROBES.note("kept", f"{library} {name}")

    def listed(self, path: Any) -> None:
        if isinstance(path, int):
            return
        for name in self.names(os.fsdecode(path or ".") + "/entry"):
            if not is_machinery(sys._getframe(2)):
                self.files.read(name.removesuffix("entry") or "./")

    def started(self, program: Any, arguments: Any, folder: Any, env: Mapping[Any, Any] | None) -> None:
        words = [os.fsdecode(word) for word in arguments]
        if os.path.basename(words[0]) in SHELLS and words[1:2] == ["-c"]:
            words = words[2].replace("'", " ").replace('"', " ").split()
        # A shell's line may start with variables, whose values may be secrets.
        program = next((word for word in words if "=" not in word.partition("/")[0]), "sh")
        name = os.path.basename(program)
        PROBES.note("spawn", name)
        start = os.path.join(os.getcwd(), os.fsdecode(folder or ""))
        is_script = sys.prefix != "/usr" and os.path.isfile(f"{sys.prefix}/bin/{name}")
        for word in words:
            for file in self.names(word, start):
                if os.path.isfile(self.project.path(file)):
                    self.files.read(file)
                    is_script = is_script or word == program
        may_run_python = (
            is_script or name in SHELLS or any("python" in os.path.basename(word).lower() for word in words)
        )
        if may_run_python and not starts_recorder(words, os.environ if env is None else env):
            PROBES.note("incomplete", "it starts Python in a way that leaves the recorder out")
