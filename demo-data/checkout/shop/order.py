from dataclasses import dataclass
from datetime import date

from .cart import Cart
from .coupons import Coupon, best_discount
from .money import percent, show
from .shipping import shipping_fee
from .tax import tax_on


@dataclass
class Order:
    goods: int
    discount: int
    shipping: int
    tax: int

    def total(self) -> int:
        return self.goods - self.discount + self.shipping + self.tax

    def receipt(self) -> list[str]:
        lines = [f"Goods {show(self.goods)}"]
        if self.discount:
            lines.append(f"Coupon {show(-self.discount)}")
        if self.shipping:
            lines.append(f"Shipping {show(self.shipping)}")
        return [*lines, f"Tax {show(self.tax)}", f"Total {show(self.total())}"]

    def refund(self, days: int) -> int:
        amount = self.total() - self.shipping
        if days > 14:
            amount -= percent(amount, 20)
        return amount


def checkout(cart: Cart, coupons: list[Coupon], country: str, today: date) -> Order:
    if not cart.counts:
        raise ValueError("the cart is empty")
    for code, count in cart.counts.items():
        cart.catalog.reserve(code, count)
    goods = cart.subtotal()
    discount = best_discount(coupons, goods, today)
    shipping = shipping_fee(cart, goods - discount, country)
    return Order(goods, discount, shipping, tax_on(cart, discount, country))
