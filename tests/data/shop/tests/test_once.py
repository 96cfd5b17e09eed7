import pytest

from shop.model import Order
from shop.money import Money
from shop.table import TABLE, ten


def test_order():
    assert Order().size == 1


def test_table():
    assert TABLE["a"] == 1


def test_ten():
    assert ten() == 10


@pytest.mark.parametrize("money", [Money(1)])
def test_cents(money):
    assert money.cents == 100
