from datetime import date

from shop.coupons import Coupon, best_discount

TODAY = date(2025, 3, 14)


def test_percent_off():
    assert Coupon(rate=10).discount(2400, TODAY) == 240


def test_never_below_zero():
    assert Coupon(amount=1000).discount(650, TODAY) == 650


def test_under_minimum():
    assert Coupon(amount=500, minimum=3000).discount(2400, TODAY) == 0


def test_exactly_minimum():
    assert Coupon(amount=500, minimum=2400).discount(2400, TODAY) == 500


def test_last_day_counts():
    assert Coupon(rate=10, last_day=TODAY).is_valid(TODAY)


def test_expired():
    assert Coupon(rate=10, last_day=date(2024, 12, 31)).discount(2400, TODAY) == 0


def test_best_coupon_wins():
    assert best_discount([Coupon(amount=300), Coupon(rate=10)], 3900, TODAY) == 390
