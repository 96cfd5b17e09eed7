"""Makes each Python process import the project from the seeder's copy, however the project is installed."""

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
# The environment variable with the folder that pytest must run in. It is removed before pytest starts
# children.
FOLDER_VARIABLE = "WHYTEST_FOLDER"


def in_copy(path: str) -> str:
    """The path's counterpart in the copy.

    The path itself is returned if it has no copy, or if the copy only links back to it, as a virtual
    environment does.
    """
    real = os.path.realpath(path)
    copy = os.path.realpath(COPY + real)
    return copy if real != "/" and copy.startswith(COPY + "/") and os.path.exists(copy) else path


def redirect_sys_path() -> None:
    sys.path[:] = [entry and in_copy(entry) for entry in sys.path]


class Redirector:
    """An import finder that redirects what the other finders find into the copy.

    Changing `sys.path` is not enough: an editable install may add a finder that knows the project's real
    location.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "_pytest" and FOLDER_VARIABLE in os.environ:
            os.environ["PWD"] = os.environ.pop(FOLDER_VARIABLE)
            os.chdir(os.environ["PWD"])
            redirect_sys_path()
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in others if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and (copy := in_copy(spec.origin)) != spec.origin:
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, copy) or spec
        return spec


def start() -> None:
    redirect_sys_path()
    sys.meta_path.insert(0, Redirector())
