"""Caches instrumented code in `__pycache__`, in `.whytest` files that Python itself never reads."""

from __future__ import annotations

import marshal
import sys
from _frozen_importlib_external import cache_from_source

from .project import RECORDER_FOLDER
from .system import OPEN, os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .probes import Writes

    # The code, or None if the file must run without probes; the file's description as JSON; the id of the
    # method that each probe is in; what each function may write; and the fields of each site.
    Instrumented = tuple[CodeType | None, str, list[str], dict[int, Writes], dict[int, tuple[Any, ...]]]

RECORDER_VERSION = os.environ.get("WHYTEST_RECORDER", "")


def open_for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def cached(path: str, key: tuple[object, ...], make: Callable[[], Instrumented]) -> Instrumented:
    """Returns what is stored for the source file `path` under `key`, or else calls `make` and stores that."""
    cache_path = cache_from_source(path).removesuffix(".pyc") + ".whytest"
    if sys.dont_write_bytecode:
        # Leave the project untouched. The processes of this run can still share a temporary copy.
        cache_path = f"{RECORDER_FOLDER}/cache{cache_path}"
    key = (RECORDER_VERSION, sys.version, *key)
    try:
        stored_key, result = marshal.loads(read_bytes(cache_path))
        if stored_key == key:
            return result  # type: ignore[no-any-return]
    except (OSError, EOFError, ValueError, TypeError):
        pass
    result = make()
    try:
        os.makedirs(os.path.dirname(cache_path), exist_ok=True)
        # The file contains the source, which other users may not be allowed to read.
        with OPEN[0](f"{cache_path}.{os.getpid()}", "wb", opener=open_for_owner) as draft:
            draft.write(marshal.dumps((key, result)))  # type: ignore[arg-type]
        os.replace(draft.name, cache_path)
    except (OSError, ValueError):
        pass
    return result
