"""Reports the names of a module that code may read without spelling them, as Django does in a URLconf."""

from __future__ import annotations

import re
from collections.abc import Container
from opcode import opmap
from types import FrameType

from .callers import PROJECT, RUNNER, Callers
from .probes import PROBES

LISTING = {"dir", "vars", "__dict__", "getmembers"}


def names_at_hand(asker: FrameType, defined: Container[str]) -> set[str] | None:
    """The names that the code may take from a module, if strings name them all, as in `import_string`."""
    code = asker.f_code
    if "getattr" not in code.co_names or not LISTING.isdisjoint(code.co_names) or code.co_name == "<module>":
        return None
    strings = (value for value in list(asker.f_locals.values()) if type(value) is str)
    given = {re.split("[.:]", value)[-1] for value in strings}
    if not any(name in defined for name in given):
        return None
    spelled = (name for name in (*code.co_names, *code.co_consts) if type(name) is str and name in defined)
    return {name for name in (*given, *spelled) if name.isidentifier()}


def note_names(callers: Callers, file: str, defined: Container[str], frame: FrameType | None) -> None:
    """The code in `frame` has asked for a module. What follows an `import` in the project needs no note."""
    asker = callers.asker(frame)
    if asker is None or callers.kind(asker) == RUNNER:
        return
    is_statement = asker.f_code.co_code[asker.f_lasti] == opmap["IMPORT_NAME"]
    if is_statement and callers.kind(asker) == PROJECT and asker.f_code.co_filename.endswith(".py"):
        return
    names = None if is_statement else names_at_hand(asker, defined)
    for value in [file] if names is None else [f"{file}::{name}" for name in sorted(names)]:
        PROBES.note_asked("names", value, frame)
