"""Puts probes into a module's syntax tree, and describes them to whytest."""

from __future__ import annotations

import ast
import json
import marshal
import warnings
from collections.abc import Callable
from importlib.util import decode_source
from typing import TYPE_CHECKING

from . import fills
from .graph import Graph
from .scopes import instrument_module

if TYPE_CHECKING:
    from ..code_cache import Instrumented

# These libraries read the bytecode of the functions that they are given, and would not accept a probe.
BYTECODE_READERS = {"numba", "pony"}


def instrument(
    source: bytes,
    path: str,
    name: str,
    rewrite: Callable[[ast.Module, bytes, str], None] | None,
    *,
    is_test: bool,
    is_quiet: bool,
) -> Instrumented:
    """Returns the code, its description, each probe's method, what each function writes, and the sites.

    The code is None if `rewrite` is None, or if the file does not compile with probes.
    """
    graph, code = Graph(decode_source(source), has_chains=not is_test), None
    with warnings.catch_warnings():
        if is_quiet:
            warnings.simplefilter("ignore")
        tree = ast.parse(source, path)
        try:
            candidates = fills.Finder(tree, graph).found if rewrite else []
            instrument_module(tree, graph)
            fills.add_probes(candidates, graph, name)
            if rewrite and BYTECODE_READERS.isdisjoint(
                module.partition(".")[0] for module, _ in graph.imports
            ):
                rewrite(tree, source, path)
                code = compile(tree, path, "exec", dont_inherit=True)
        except (SyntaxError, RecursionError):
            # Python limits how deep blocks and expressions nest, and probes add to the depth.
            pass
    if is_quiet:
        # After this round trip, constant sets iterate in the same order as in Python's own `.pyc`.
        code = marshal.loads(marshal.dumps(code))
    description = {
        "path": name,
        "source": graph.source,
        "test_code": is_test,
        "methods": graph.methods,
        "nodes": [node.to_json() for node in graph.nodes],
        "imports": graph.imports,
        "fills": graph.fills,
    }
    ids = [f"{name}::{method}" for method, _, _ in graph.methods]
    probe_owners = [name if node.method is None else ids[node.method] for node in graph.nodes]
    return (
        code,
        json.dumps(description, separators=(",", ":"), check_circular=False),
        probe_owners,
        graph.writes,
        graph.sites,
    )
