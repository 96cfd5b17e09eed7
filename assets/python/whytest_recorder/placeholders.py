"""Placeholders in instrumented code, for the values that differ between processes.

Code with placeholders can be cached on disk. `link` puts in the real values when the code is loaded.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

EVENTS = "\0whytest events"
LENGTH = "\0whytest length"
# The placeholder for a file's probe n is `PROBE + n`.
PROBE = 0x77687974657374 << 32


def link(code: CodeType, path: str, events: object, base: int) -> CodeType:
    """Replaces the placeholders in `code` and its nested code.

    `base` is the number of the file's first probe.
    """
    constants = list(code.co_consts)
    for index, constant in enumerate(constants):
        kind = type(constant)
        if kind is int and constant >> 32 == PROBE >> 32:
            constants[index] = constant - PROBE + base
        elif kind is str and constant in (EVENTS, LENGTH):
            constants[index] = events if constant == EVENTS else len
        elif kind is type(code):
            constants[index] = link(constant, path, events, base)
    return code.replace(co_consts=tuple(constants), co_filename=path)
