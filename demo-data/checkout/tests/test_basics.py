import pytest

from shop.money import allocate, percent, show


def test_half_rounds_up():
    assert percent(250, 7) == 18


def test_split_loses_no_cent():
    assert allocate(100, [1, 1, 1]) == [33, 34, 33]


def test_show_negative():
    assert show(-1205) == "-€12.05"


def test_find_any_spelling(cart):
    assert cart.catalog.find(" green tea ").name == "Green tea"


def test_unknown_product(cart):
    with pytest.raises(LookupError):
        cart.catalog.find("teapot")


def test_reserve_last_one(cart):
    cart.catalog.reserve("kettle", 3)
    assert cart.catalog.find("kettle").stock == 0
