import pytest

from shop import cart


def test_fits():
    assert cart.fits(5)


def test_tax():
    assert cart.tax(3) == 6


@pytest.mark.parametrize("price", [1, 2])
def test_neighbour(price):
    assert cart.neighbour(price) == price + 1


@pytest.mark.skip
def test_later():
    raise AssertionError
