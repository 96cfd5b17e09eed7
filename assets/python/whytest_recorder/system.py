"""A private copy of `os` and `open` for the recorder's own use.

Tests may mock the file system. A mock must neither mislead the recorder nor count the recorder's calls.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def copy_module(name: str, **replaced: object) -> Any:
    """Copies a module, and rebinds its functions to the copy's globals."""
    original, private = vars(sys.modules[name]), type(sys)(name)
    vars(private).update(original, **replaced, __name__=f"whytest_{name}")
    for key, value in original.items():
        if getattr(value, "__globals__", None) is original:
            rebound = type(value)(value.__code__, vars(private), key, value.__defaults__, value.__closure__)
            rebound.__kwdefaults__ = value.__kwdefaults__
            setattr(private, key, rebound)
    return private


def read_bytes(path: str, most: int = -1) -> bytes:
    with OPEN[0](path, "rb") as file:
        return file.read(most)


# The tuple hides `open` from libraries such as pyfakefs, which replace it in every module's globals.
OPEN = (open,)
if TYPE_CHECKING:
    import os as os
else:
    os = copy_module("os")
    _generic = copy_module("genericpath", os=os)
    os.path = copy_module("posixpath", os=os, **{name: getattr(_generic, name) for name in _generic.__all__})
