"""A copy of `os` that no mock and no fake file system can reach, and whose calls none of them counts."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def copy(name: str, **replaced: object) -> Any:
    original, private = vars(sys.modules[name]), type(sys)(name)
    vars(private).update(original, **replaced, __name__=f"whytest_{name}")
    for key, value in original.items():
        if getattr(value, "__globals__", None) is original:
            twin = type(value)(value.__code__, vars(private), key, value.__defaults__, value.__closure__)
            twin.__kwdefaults__ = value.__kwdefaults__
            setattr(private, key, twin)
    return private


def read_bytes(path: str) -> bytes:
    with OPEN[0](path, "rb") as file:
        return file.read()


OPEN = (open,)
if TYPE_CHECKING:
    import os as os
else:
    os = copy("os")
    _generic = copy("genericpath", os=os)
    os.path = copy("posixpath", os=os, **{name: getattr(_generic, name) for name in _generic.__all__})
