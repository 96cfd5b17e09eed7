"""Reports the lookups for which Python raises no audit event: of variables, paths, programs and modules."""

from __future__ import annotations

import os as shared_os
import sys
from functools import partial, update_wrapper

from .audit import AuditHook
from .callers import LIBRARY, PROJECT, RUNNER, module_of
from .probes import PROBES
from .project import escaped
from .system import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# Python, pytest and the C library read these for themselves.
RUNTIME_VARIABLES = (
    *("TZ", "LANG", "LC_ALL", "LC_CTYPE", "LD_PRELOAD"),
    *("PYTHONPATH", "PYTHONHASHSEED", "PYTHONWARNINGS", "PYTHONOPTIMIZE", "PYTHONDEVMODE", "PYTHONUTF8"),
    *("PYTHONIOENCODING", "PYTHONINTMAXSTRDIGITS", "PYTHONSAFEPATH", "PYTHONWARNDEFAULTENCODING", "PYTHON_GIL"),
    *("PYTEST_PLUGINS", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"),
)
# Through these, code learns more of a file than that it is there.
MEASURES = ("stat", "lstat", "getsize", "getmtime")


class Wrapper(partial):  # type: ignore[type-arg]
    """Takes the place of a built-in function. Like that, it binds to no object and pickles by its name."""

    def __get__(self, *_: object) -> Wrapper:
        return self

    def __reduce__(self) -> Any:
        return self.__name__  # type: ignore[attr-defined]


def call_unseen(note: Callable[[Any, FrameType], None], original: Any, /, *arguments: Any, **keywords: Any) -> Any:
    try:
        if keywords.get("dir_fd") is None:
            note(arguments[0] if arguments else keywords["path"], sys._getframe(1))
    except Exception:
        # If the arguments are invalid, the call raises its own error.
        pass
    try:
        return original(*arguments, **keywords)
    except BaseException as error:
        # This frame is no part of the user's traceback.
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        raise


class Lookups:
    def __init__(self, hook: AuditHook) -> None:
        self.hook = hook
        self.callers = hook.callers
        self.environment: dict[bytes, bytes] = vars(os.environ)["_data"]
        # The very strings that a listing of the environment has handed out.
        self.listed: dict[object, object] = {}

    def install(self) -> None:
        for environment in (os.environ, os.environb):
            self.watch_variables(environment)
        for name in ("stat", "lstat", "access"):
            self.watch_paths(name)
        self.watch_modules()

    def watch_variables(self, environment: Any) -> None:
        """`os.environ` passes each name through one of these two functions."""
        encode, decode = environment.encodekey, environment.decodekey

        def encodekey(name: Any) -> Any:
            encoded = encode(name)
            frame = sys._getframe(1)
            if frame.f_code.co_name == "__getitem__" and self.listed.get(name) is not name:
                PROBES.observe(self.on_variable, os.fsdecode(encoded), frame)
            return encoded

        def decodekey(encoded: bytes) -> Any:
            name = decode(encoded)
            self.listed[name] = name
            if encoded == next(iter(self.environment), None) and not self.callers.is_tooling(sys._getframe(1)):
                PROBES.note_asked("variable", "*", sys._getframe(1))
            return name

        environment.encodekey, environment.decodekey = encodekey, decodekey

    def on_variable(self, name: str, frame: FrameType) -> None:
        if self.callers.kind_of_asker(frame) == RUNNER or name.startswith("WHYTEST_"):
            return
        frames, outer = self.callers.between(frame)
        is_direct = all(module_of(each) in ("os", "collections.abc", "_collections_abc") for each in frames)
        is_direct = is_direct and frames[-1].f_code.co_name != "get_exec_path"
        is_own = outer and self.callers.kind(outer) == PROJECT and (is_direct or name in outer.f_code.co_consts)
        PROBES.note_asked("variable" if is_own else "library-variable", escaped(name), frame)

    def watch_paths(self, name: str) -> None:
        original = getattr(shared_os, name)
        wrapper = update_wrapper(Wrapper(call_unseen, self.on_path, original), original)
        wrapper.__module__ = "os"
        setattr(shared_os, name, wrapper)
        for kind in ("fd", "dir_fd", "follow_symlinks", "effective_ids"):
            supporting = getattr(shared_os, f"supports_{kind}")
            if original in supporting:
                supporting.add(wrapper)

    def on_path(self, path: Any, frame: FrameType) -> None:
        if isinstance(path, int) or frame.f_code.co_name in ("realpath", "_joinrealpath"):
            return
        if self.callers.is_tooling(frame):
            return
        text = os.fsdecode(path)
        folder, file = os.path.split(text)
        if folder and folder in os.fsdecode(self.environment.get(b"PATH", b"")).split(":"):
            PROBES.note_asked("program", escaped(file), frame)
            return
        frames, outer = self.callers.between(frame)
        is_own = outer is not None and self.callers.kind(outer) == PROJECT and self.callers.asker(frame) is outer
        is_measured = is_own and (not frames or frames[-1].f_code.co_name in MEASURES)
        for name in self.hook.names(text):
            is_folder = os.path.isdir(text)
            if is_folder and f"{self.hook.project.root}/".startswith(os.path.join(os.path.abspath(text), "")):
                continue
            if is_measured and not is_folder:
                self.hook.files.read(name, frame)
            elif not name.endswith(".py") or is_own or not os.path.exists(text):
                PROBES.note_asked("path", name, frame)
                if not is_folder:
                    self.hook.files.note_state(name)

    def watch_modules(self) -> None:
        """A module that was sought in vain counts as a library, so that installing it selects the test."""
        bootstrap: Any = sys.modules["_frozen_importlib"]
        original = bootstrap._find_spec

        def find_spec(name: str, path: Any, target: Any = None) -> Any:
            spec = original(name, path, target)
            if spec is None and path is None and self.callers.kind_of_asker(sys._getframe(1)) in (PROJECT, LIBRARY):
                PROBES.note_asked("import", name, sys._getframe(1))
            return spec

        bootstrap._find_spec = find_spec
        if "importlib.util" in sys.modules:
            vars(sys.modules["importlib.util"])["_find_spec"] = find_spec
