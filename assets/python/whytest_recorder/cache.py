"""Instrumented code, kept beside Python's own compiled files under a name that Python never reads."""

from __future__ import annotations

import marshal
import sys
from _frozen_importlib_external import cache_from_source

from .project import RECORDER
from .system import OPEN, os, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType

    # No code, if the file is to run as it is. Then its description, and the owner of each probe.
    Instrumented = tuple[CodeType | None, str, list[str]]

RECORDER_VERSION = os.environ.get("WHYTEST_RECORDER", "")


def open_for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def cached(path: str, key: tuple[object, ...], make: Callable[[], Instrumented]) -> Instrumented:
    place = cache_from_source(path).removesuffix(".pyc") + ".whytest"
    if sys.dont_write_bytecode:
        # The other processes of this run can still share it.
        place = f"{RECORDER}/cache{place}"
    key = (RECORDER_VERSION, sys.version, *key)
    try:
        stored_key, result = marshal.loads(read_bytes(place))
        if stored_key == key:
            return result  # type: ignore[no-any-return]
    except (OSError, EOFError, ValueError, TypeError):
        pass
    result = make()
    try:
        os.makedirs(os.path.dirname(place), exist_ok=True)
        # It holds the source, which others may not be allowed to read.
        with OPEN[0](f"{place}.{os.getpid()}", "wb", opener=open_for_owner) as draft:
            draft.write(marshal.dumps((key, result)))  # type: ignore[arg-type]
        os.replace(draft.name, place)
    except (OSError, ValueError):
        pass
    return result
