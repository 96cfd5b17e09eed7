"""Makes each Python process import the project from its copy, however the project is installed."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

# The copy of /a/b is at COPY/a/b.
COPY = os.environ.get("WHYTEST_COPY", "")
# Where pytest is to work. Its children no longer have this.
FOLDER = "WHYTEST_FOLDER"


def in_copy(path: str) -> str:
    """A path that has no copy stays as it is, and so does one into a shared environment."""
    real = os.path.realpath(path)
    copy = os.path.realpath(COPY + real)
    return copy if real != "/" and copy.startswith(COPY + "/") and os.path.exists(copy) else path


def move_paths() -> None:
    sys.path[:] = [entry and in_copy(entry) for entry in sys.path]


class Redirector:
    """An editable install may bring a finder of its own, which knows the project's real place."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "_pytest" and FOLDER in os.environ:
            os.environ["PWD"] = os.environ.pop(FOLDER)
            os.chdir(os.environ["PWD"])
            move_paths()
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in others if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and (copy := in_copy(spec.origin)) != spec.origin:
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, copy) or spec
        return spec


def start() -> None:
    move_paths()
    sys.meta_path.insert(0, Redirector())
