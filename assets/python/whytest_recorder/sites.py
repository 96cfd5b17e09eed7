"""A *site* is a place in the project's code that may fill a cache. Only a run shows whether it does."""

from __future__ import annotations

# Steps of a path that are no attribute: an item, a call's result, and all of an object's attributes.
ITEM = "[]"
CALL = "()"
DICT = "__dict__"

# What a site does at the end of its path.
ASSIGNS = "assigns"
INSERTS = "inserts"
CALLS = "calls"  # It calls something that may store there.
HIDES = "hides"  # It stores somewhere within, where no path leads.
DESCRIBED = "described"  # It is a decorated method, whose decorator may store the result for the object.
WRAPPED = "wrapped"  # Its decorator is named like a cache.

# Who may get the stored result: the code that runs the site's method, or mentions its name, or does so after
# a dot, or imports its file; or the tests that the recorder reports.
CALLERS = "callers"
MENTIONS = "mentions"
ATTRIBUTES = "attributes"
IMPORTERS = "importers"
REPORTED = "reported"


class Site:
    __slots__ = ("action", "depth", "is_global", "maker", "method", "steps", "users", "variable")

    def __init__(
        self,
        method: str,
        variable: str,
        action: str,
        users: str,
        is_global: bool,
        steps: tuple[str, ...],
        depth: int,
        maker: int,
    ) -> None:
        self.method = method
        # With its file, as `shop.py::_rates`. Sites with one variable share a cache.
        self.variable = variable
        self.action = action
        self.users = users
        # Whether the steps start from the module's variables. Otherwise the probe is given their root.
        self.is_global = is_global
        self.steps = steps
        # How many steps lead to the object that the probe is given besides, or -1 if there is none.
        self.depth = depth
        # For a variable of a closure, how far the entry probe of the function around it lies from the site's.
        self.maker = maker
