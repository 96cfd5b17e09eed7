"""Instruments test files on another core while pytest starts, to fill the code cache.

pytest's own compiled test files have no probes, so their assertions must be rewritten again, which is most of
what a first recording costs. pytest starts at the first file and this module at the last, so they do not
repeat each other's work.
"""

from __future__ import annotations

import os
from _thread import _count as count_threads
from pathlib import Path

from _pytest.assertion.rewrite import PYC_TAIL

from .assertions import AssertRewriteMode
from .channel import CHANNEL
from .loader import Loader


def start_in_background(loader: Loader) -> None:
    if (os.cpu_count() or 1) < 2 or count_threads() > 0:
        return
    try:
        child = os.fork()
    except OSError:
        return
    if child:
        os.waitpid(child, 0)
        return
    try:
        # Fork a second time, so that a test that calls `os.wait()` finds no child of ours.
        if os.fork() == 0:
            instrument_test_files(loader)
    finally:
        os._exit(0)


def instrument_test_files(loader: Loader) -> None:
    CHANNEL.is_closed = True
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.nice(5)
    for folder, files in loader.project.walk(loader.project.root, reverse=True):
        for file in files:
            compiled = Path(folder, "__pycache__", file.removesuffix(".py") + PYC_TAIL)
            name = loader.project.name(f"{folder}/{file}")
            if not os.path.exists(CHANNEL.address):
                return
            if name and compiled.exists():
                loader.instrument(f"{folder}/{file}", name, AssertRewriteMode(None, compiled))
