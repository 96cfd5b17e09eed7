import asyncio

import flows
import pytest


@pytest.mark.parametrize("a", [0, 1])
@pytest.mark.parametrize("b", [0, 1])
def test_branches(a, b):
    assert flows.branches(a, b)


@pytest.mark.parametrize("items", [[], [-1, 2], [4, 3, 99]])
def test_loops(items):
    assert flows.loops(items, 9) <= 3


@pytest.mark.parametrize("should_fail", [False, True])
def test_exceptions(should_fail):
    assert flows.exceptions(should_fail)


def test_swallowed():
    assert flows.swallowed() == 1


def test_stops_early():
    with pytest.raises(ValueError):
        flows.stops_early(1)


@pytest.mark.parametrize("value", [[1, 2], [0], {"key": 1}])
def test_matches(value):
    assert flows.matches(value)


def test_recursive():
    assert flows.recursive(2) == "outer"


def test_generators_in_turn():
    early, late = flows.counter(False), flows.counter(True)
    assert [next(early), next(late), early.send(5), late.throw(KeyError)] == [1, 2, (5, 1), 2]


def test_delegates():
    assert len(list(flows.delegates())) == 2


def test_gathers():
    assert asyncio.run(flows.gathers()) == [2, 1, 0, 1]


def test_threads():
    assert flows.threads() is None
