import pytest


def test_add_twice(cart):
    cart.add("atlas")
    cart.add("Atlas", 2)
    assert cart.counts == {"ATLAS": 3}


def test_add_nothing(cart):
    with pytest.raises(ValueError, match="at least one"):
        cart.add("atlas", 0)


def test_remove_all(cart):
    cart.add("kettle", 2)
    cart.remove("kettle", 2)
    assert cart.counts == {}


def test_subtotal(cart):
    cart.add("atlas")
    cart.add("green tea", 2)
    assert cart.subtotal() == 3700


def test_bulk_price(cart):
    cart.add("green tea", 12)
    assert cart.subtotal() == 7410
