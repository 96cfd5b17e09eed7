from datetime import date

import pytest

from shop.coupons import Coupon
from shop.order import checkout


def order(cart, *coupons, country="DE"):
    return checkout(cart, list(coupons), country, date(2025, 3, 14))


def test_plain_order(cart):
    cart.add("atlas")
    assert order(cart).total() == 2400 + 490 + 168


def test_empty_cart(cart):
    with pytest.raises(ValueError, match="empty"):
        order(cart)


def test_out_of_stock(cart):
    cart.add("kettle", 4)
    with pytest.raises(ValueError, match="only 3 left"):
        order(cart)


def test_coupon_lowers_tax(cart):
    cart.add("atlas")
    cart.add("kettle")
    assert order(cart, Coupon(rate=10)).tax == 151 + 667


def test_coupon_adds_shipping(cart):
    cart.add("green tea", 8)
    assert order(cart, Coupon(amount=500, minimum=5200)).shipping == 490


def test_receipt(cart):
    cart.add("kettle")
    receipt = order(cart, Coupon(amount=400), country="AT").receipt()
    assert receipt == ["Goods €39.00", "Coupon -€4.00", "Shipping €9.90", "Tax €7.00", "Total €51.90"]
