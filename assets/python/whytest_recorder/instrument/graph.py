"""A file's methods, and the control-flow graph between their probes.

whytest finds def-use chains in this graph: pairs of a line that assigns a variable and a line that reads it.
"""

from __future__ import annotations

from typing import Any

from ..probes import Writes

# The kinds of node. A node's number is also the number of its probe.
IMPORT = "import"  # The module's code starts.
STEP = "step"  # A statement of the module or of a class in it starts. With no line, all have run.
IMPORTED = "imported"
ENTER = "enter"
EXIT = "exit"
STATEMENT = "statement"  # The previous statement did not raise, so its assignments count.
ASSIGN = "assign"  # The assignments of a statement. This node has no probe.
HANDLER = "handler"  # The previous statement may have raised, so its assignments do not count.
BRANCH = "branch"  # A part of a statement that may be skipped.
YIELD = "yield"
AWAIT = "await"
TOUCH = "touch"  # In a lambda or a comprehension, where each variable has one definition.

# A variable, the line that defines it, and the line that uses it. Either line may be 0 for none.
Access = tuple[str, int, int]


class Node:
    __slots__ = ("accesses", "detail", "kind", "line", "method", "number", "predecessors")

    def __init__(self, number: int, kind: str, method: int | None, predecessors: list[int]) -> None:
        self.number = number
        self.kind = kind
        self.method = method
        # The nodes that can run just before this one.
        self.predecessors = predecessors
        # The line of the statement that this node starts, or 0.
        self.line = 0
        self.accesses: list[Access] = []
        # For a statement, the number of its ASSIGN node. For an AWAIT, the name of the awaited function.
        self.detail: int | str | None = None

    def to_json(self) -> tuple[object, ...]:
        return self.kind, self.method, self.predecessors, self.accesses, self.detail, self.line


class Graph:
    def __init__(self, source: str, has_chains: bool) -> None:
        self.source = source
        self.lines = source.split("\n")
        # False for test code, whose def-use chains are not recorded.
        self.has_chains = has_chains
        # Each method's qualified name, first line and last line.
        self.methods: list[tuple[str, int, int]] = []
        self.nodes: list[Node] = []
        # Dotted names, which start with a dot if relative, each with the method that imports it.
        self.imports: list[tuple[str, int | None]] = []
        self.name_counts: dict[str, int] = {}
        # By the number of the node at the start of a function or the module.
        self.writes: dict[int, Writes] = {}
        # The sites that may fill a cache: the fields of each `Site` by its node, and what whytest is told.
        self.sites: dict[int, tuple[Any, ...]] = {}
        self.fills: list[tuple[int, int, int, str, bool]] = []

    def note_writes(self, start: int, writes: Writes) -> None:
        if any(writes):
            self.writes[start] = writes

    def add_method(self, name: str, first: int, last: int) -> int:
        """Returns the method's index. A second method with the name `f` is called `f#2`."""
        count = self.name_counts[name] = self.name_counts.get(name, 0) + 1
        self.methods.append((name if count == 1 else f"{name}#{count}", first, last))
        return len(self.methods) - 1

    def add_node(self, kind: str, method: int | None, predecessors: list[int]) -> Node:
        node = Node(len(self.nodes), kind, method, predecessors)
        self.nodes.append(node)
        return node
