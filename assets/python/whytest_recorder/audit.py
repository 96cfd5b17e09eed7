"""An audit hook (`sys.addaudithook`) that reports file access, started programs and new threads."""

from __future__ import annotations

import sys

from .callers import LIBRARY, PROJECT, RUNNER, STANDARD, Callers, package_of
from .children import FOLDER_VARIABLE
from .files import Files
from .probes import PROBES
from .project import RECORDER_FOLDER, escaped
from .system import os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import FrameType
    from typing import Any

# whytest compares these files by their meaning and not byte by byte, so tooling may read them unreported.
PARSED_FILES = (".py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
OWN_VARIABLES = {name: value for name, value in os.environ.items() if name.startswith("WHYTEST_")}
SHELLS = ("sh", "bash", "dash", "zsh", "env")


def starts_recorder(words: list[str], env: Mapping[Any, Any]) -> bool:
    """Whether a Python that is started with this command and environment loads the recorder."""
    variables = {os.fsdecode(key): os.fsdecode(value) for key, value in env.items()}
    options = "".join(word for word in words[1:4] if word.startswith("-") and word[1:].isalpha())
    is_isolated = os.path.basename(words[0]).startswith("python") and not set(options).isdisjoint("IES")
    is_replaced = any(word.startswith("PYTHONPATH=") and "$PYTHONPATH" not in word for word in words)
    is_inherited = "WHYTEST_SOCKET" in variables and RECORDER_FOLDER in variables.get("PYTHONPATH", "")
    return is_inherited and not is_isolated and not is_replaced


def watch_threads() -> None:
    """Wraps the start of threads before Python 3.12, where this hook does not learn of them."""
    if sys.version_info < (3, 12):
        threading: Any = __import__("threading")
        original = threading._start_new_thread

        def start(*arguments: Any) -> Any:
            PROBES.expect_thread()
            return original(*arguments)

        threading._start_new_thread = start


class AuditHook:
    def __init__(self, files: Files, callers: Callers) -> None:
        self.files = files
        self.callers = callers
        self.project = files.project

    def hook(self) -> Callable[[str, tuple[Any, ...]], None]:
        handlers: dict[str, Callable[..., None]] = {
            "open": self.on_open,
            "os.listdir": self.on_list,
            "os.scandir": self.on_list,
            "sqlite3.connect": self.on_connect,
            "os.rename": self.on_rename,
            "os.link": self.on_rename,
            "os.symlink": lambda target, link, folder: self.wrote(link, folder),
            "os.mkdir": lambda path, mode, folder: None if os.path.exists(path) else self.wrote(path, folder),
            "os.remove": self.wrote,
            "os.rmdir": self.wrote,
            "shutil.rmtree": self.wrote,
            "os.truncate": lambda path, length: self.wrote(path),
            "os.chmod": lambda path, mode, folder: self.on_metadata_change(path, folder),
            "os.utime": lambda path, times, nanoseconds, folder: self.on_metadata_change(path, folder),
            "pickle.find_class": self.on_unpickle,
            "cpython.run_file": self.read,
            "import": lambda module, file, *_: self.on_native_code(file),
            "ctypes.dlopen": self.on_native_code,
            "subprocess.Popen": self.on_popen,
            "os.system": lambda command: self.on_spawn(None, ["sh", "-c", command], None, None),
            "os.exec": lambda path, words, env: self.on_spawn(path, words, None, env),
            "_thread.start_new_thread": lambda *_: PROBES.expect_thread(),
            "_thread.start_joinable_thread": lambda *_: PROBES.expect_thread(),
        }

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*arguments)
                except Exception:
                    # If the arguments are invalid, the audited call raises its own error.
                    pass

        return hook

    def names(self, path: Any, folder: str | None = None) -> list[str]:
        """The file's names in the project: its real one and, if `path` leads through a link, that one too."""
        if path is None or isinstance(path, int):
            return []
        text = os.fsdecode(path)
        absolute = os.path.normpath(text if text.startswith("/") else f"{folder or os.getcwd()}/{text}")
        name = self.project.name(absolute)
        if name is None:
            setting = self.project.setting_name(absolute)
            # What a library reads there is about the machine.
            return [setting] if setting and self.callers.kind_of_asker(sys._getframe()) == PROJECT else []
        requested = escaped(absolute.removeprefix(f"{self.project.root}/"))
        is_copy = "-packages/" in requested
        return [name] if requested == name or requested.startswith("/") or is_copy else [name, requested]

    def read(self, path: Any) -> None:
        for name in self.names(path):
            if not os.path.basename(name).startswith((".coverage.", ":memory:")) and not name.endswith(
                ".coverage"
            ):
                self.files.read(name, sys._getframe())

    def on_unpickle(self, module: str, name: str) -> None:
        file = self.project.name(vars(sys.modules[module])["__file__"])
        if file:
            PROBES.note("names", f"{file}::{name.partition('.')[0]}")

    def on_native_code(self, path: Any) -> None:
        if any(os.path.isfile(self.project.path(name)) for name in self.names(path)):
            self.read(path)
            PROBES.note("unseen", "native")

    def note_report(self, path: Any) -> None:
        """Remembers a file that is written outside all tests."""
        if not PROBES.observer.depth and not isinstance(path, int):
            absolute = os.path.abspath(os.fsdecode(path))
            if "__pycache__" not in absolute and not absolute.startswith(
                (os.path.dirname(RECORDER_FOLDER), "/dev/")
            ):
                self.files.reports.add(escaped(absolute))

    def wrote(self, path: Any, folder: int | None = None) -> None:
        """Skips a path that is relative to the descriptor `folder`, as its location is unknown."""
        if folder is None or folder < 0:
            for name in self.names(path):
                self.files.wrote(name)

    def on_metadata_change(self, path: Any, folder: int | None) -> None:
        if os.path.isfile(path):
            self.wrote(path, folder)

    def on_rename(self, old: Any, new: Any, old_folder: int | None, new_folder: int | None) -> None:
        self.wrote(old, old_folder)
        self.wrote(new, new_folder)
        self.note_report(new)

    def on_connect(self, path: Any) -> None:
        if os.fsdecode(path).endswith(".coverage"):
            self.note_report(path)
        self.read(path)
        for name in self.names(path):
            self.files.may_write(name)

    def on_open(self, path: Any, mode: str | None, flags: int) -> None:
        caller = sys._getframe(2)
        # What the recorder reads for itself is no read of a test's.
        if caller.f_code is read_bytes.__code__:
            return
        # shutil opens names relative to a folder that the event does not give.
        if mode is None and caller.f_globals.get("__name__") == "shutil":
            return
        # A temporary file with no name is opened by its folder.
        if flags & (os.O_WRONLY | os.O_RDWR) and os.path.isdir(path):
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT):
            self.wrote(path)
            if flags & os.O_TRUNC:
                self.note_report(path)
            return
        self.on_metadata(os.fsdecode(path), caller)
        names = self.names(path)
        if not names and self.callers.kind_of_asker(caller) == LIBRARY:
            PROBES.observe(PROBES.observer.opens, os.fsdecode(path))
        for name in names:
            if flags & os.O_RDWR and os.path.isfile(path):
                self.files.may_write(name)
            is_tooling = name.endswith(PARSED_FILES) and self.callers.is_tooling(caller)
            # A plugin reads sources to pick constants or to count lines.
            if not is_tooling and not (name.endswith(".py") and self.callers.is_plugin(caller)):
                self.read(path)

    def on_metadata(self, path: str, caller: FrameType) -> None:
        """Reports the reading of metadata as the use of a library, by a name that whytest knows."""
        folder, file = os.path.split(path)
        if folder.endswith((".dist-info", ".egg-info")) and self.callers.kind_of_asker(caller) != RUNNER:
            library = os.path.basename(folder).removesuffix(".egg-info").partition("-")[0]
            name = f"metadata of {library.lower().replace('_', '-').replace('.', '-')}"
            PROBES.note_asked("import", "entry points" if file == "entry_points.txt" else name, caller)

    def on_list(self, path: Any) -> None:
        if isinstance(path, int):
            return
        for name in self.names(os.fsdecode(path or ".") + "/entry"):
            if not self.callers.is_tooling(sys._getframe(2)):
                self.files.read(name.removesuffix("entry") or "./", sys._getframe(2))

    def is_for_the_project(self) -> bool:
        """Whether a program is started for a test, and not to ask about the machine."""
        frames, outer = self.callers.between(sys._getframe())
        is_query = any(
            frame.f_code.co_name == "<module>"
            or (self.callers.kind(frame) == STANDARD and package_of(frame) in ("platform", "ctypes", "uuid"))
            for frame in frames
        )
        return outer is not None and not is_query

    def on_popen(self, program: Any, arguments: Any, folder: Any, env: Any) -> None:
        """A wrapper such as tox passes on only the variables that it knows, so the recorder's are added."""
        if type(env) is dict and FOLDER_VARIABLE not in os.environ and not PROBES.observer.depth:
            env.update(OWN_VARIABLES)
            paths = [
                path for path in env.get("PYTHONPATH", "").split(":") if path not in ("", RECORDER_FOLDER)
            ]
            env["PYTHONPATH"] = ":".join([RECORDER_FOLDER, *paths])
        self.on_spawn(program, arguments, folder, env)

    def on_spawn(self, program: Any, arguments: Any, folder: Any, env: Mapping[Any, Any] | None) -> None:
        """Reports a started program and the project's files among its arguments."""
        words = [os.fsdecode(word) for word in arguments]
        if os.path.basename(words[0]) in SHELLS and words[1:2] == ["-c"]:
            words = words[2].replace("'", " ").replace('"', " ").split()
        # A shell command may start with `NAME=value`. Skip those, as the values may be secrets.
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
        if "/" not in program:
            PROBES.note("program", name)
        if "python" not in name.lower() and self.is_for_the_project():
            PROBES.note("unseen", "program")
        if may_run_python and not starts_recorder(words, os.environ if env is None else env):
            PROBES.note("incomplete", "it starts Python in a way that leaves the recorder out")
