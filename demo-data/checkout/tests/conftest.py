import pytest

from shop.cart import Cart
from shop.catalog import Catalog, Product


@pytest.fixture
def cart():
    products = {
        "ATLAS": Product("Pocket atlas", 2400, 600, "book", stock=5),
        "GREEN-TEA": Product("Green tea", 650, 120, "food", stock=40),
        "KETTLE": Product("Steel kettle", 3900, 1400, "home", stock=3),
    }
    return Cart(Catalog(products))
