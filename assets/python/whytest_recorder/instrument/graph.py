"""A file's methods, and the flow of control between their probes."""

from __future__ import annotations

# What whytest does at a node, besides its accesses.
IMPORT = "import"  # The module's code starts.
IMPORTED = "imported"
ENTER = "enter"
EXIT = "exit"
STATEMENT = "statement"  # The statement before has ended well, so its assignments count.
ASSIGN = "assign"  # Those assignments. It has no probe.
HANDLER = "handler"  # The statement before may have raised, so they do not.
BRANCH = "branch"  # A part of a statement that may be skipped.
YIELD = "yield"
AWAIT = "await"
TOUCH = "touch"  # In a lambda or a comprehension, where each variable has one definition.

# A variable, the line that defines it or 0, and the line that uses it or 0.
Access = tuple[str, int, int]


class Node:
    __slots__ = ("accesses", "after", "detail", "kind", "line", "method", "number")

    def __init__(self, number: int, kind: str, method: int | None, after: list[int]) -> None:
        self.number = number
        self.kind = kind
        self.method = method
        self.after = after
        # Of the statement that it starts, or 0.
        self.line = 0
        self.accesses: list[Access] = []
        # The node of a statement's assignments, or the name of what is awaited.
        self.detail: int | str | None = None

    def described(self) -> tuple[object, ...]:
        return self.kind, self.method, self.after, self.accesses, self.detail, self.line


class Graph:
    def __init__(self, source: str, has_chains: bool) -> None:
        self.source = source
        self.lines = source.split("\n")
        self.has_chains = has_chains
        self.methods: list[tuple[str, int, int]] = []
        self.nodes: list[Node] = []
        # Dotted names, which start with a dot if relative, each with the method that imports it.
        self.imports: list[tuple[str, int | None]] = []
        self.namesakes: dict[str, int] = {}

    def add_method(self, name: str, first: int, last: int) -> int:
        count = self.namesakes[name] = self.namesakes.get(name, 0) + 1
        self.methods.append((name if count == 1 else f"{name}#{count}", first, last))
        return len(self.methods) - 1

    def add_node(self, kind: str, method: int | None, after: list[int]) -> Node:
        node = Node(len(self.nodes), kind, method, after)
        self.nodes.append(node)
        return node
