"""Prepares test files on another core, while pytest starts.

pytest's own compiled form of them holds no probes, and rewriting their assertions anew is most of
what a first recording costs. This works from the last file back, to meet pytest on its way.
"""

from __future__ import annotations

import os
from _thread import _count as count_threads
from pathlib import Path

from _pytest.assertion.rewrite import PYC_TAIL

from .assertions import AssertRecipe
from .channel import CHANNEL
from .loader import Loader


def begin(loader: Loader) -> None:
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
        # Forking twice leaves the tests no child to come upon.
        if os.fork() == 0:
            prepare(loader)
    finally:
        os._exit(0)


def prepare(loader: Loader) -> None:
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
                loader.instrument(f"{folder}/{file}", name, AssertRecipe(None, compiled))
