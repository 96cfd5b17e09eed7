from shop.shipping import parcel_fee, shipping_fee
from shop.tax import rate_for, tax_on


def test_reduced_rate():
    assert rate_for("book", "de") == 7


def test_no_tax_on_export():
    assert rate_for("home", "US") == 0


def test_mixed_rates(cart):
    cart.add("atlas")
    cart.add("kettle")
    assert tax_on(cart, 0, "DE") == 168 + 741


def test_heavy_parcel():
    assert parcel_fee(3500, is_abroad=False) == 790


def test_free_shipping(cart):
    assert shipping_fee(cart, 5000, "DE") == 0


def test_shipping_abroad(cart):
    cart.add("kettle", 2)
    assert shipping_fee(cart, 7800, "AT") == 1140
