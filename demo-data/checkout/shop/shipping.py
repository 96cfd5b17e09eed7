from .cart import Cart
from .catalog import normalize

FREE_FROM = 5000


def parcel_fee(grams: int, is_abroad: bool) -> int:
    fee = 990 if is_abroad else 490
    extra = grams - 2000
    while extra > 0:
        fee += 150
        extra -= 1000
    return fee


def shipping_fee(cart: Cart, goods: int, country: str) -> int:
    is_abroad = normalize(country) != "DE"
    if goods >= FREE_FROM and not is_abroad:
        return 0
    return parcel_fee(cart.weight(), is_abroad)
