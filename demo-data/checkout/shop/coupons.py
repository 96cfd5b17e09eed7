from dataclasses import dataclass
from datetime import date

from .money import percent


@dataclass
class Coupon:
    rate: int = 0
    amount: int = 0
    minimum: int = 0
    last_day: date | None = None

    def is_valid(self, today: date) -> bool:
        return self.last_day is None or today <= self.last_day

    def discount(self, subtotal: int, today: date) -> int:
        if not self.is_valid(today):
            return 0
        if subtotal < self.minimum:
            return 0
        off = self.amount
        if self.rate:
            off += percent(subtotal, self.rate)
        return min(off, subtotal)


def best_discount(coupons: list[Coupon], subtotal: int, today: date) -> int:
    """Coupons do not add up."""
    best = 0
    for coupon in coupons:
        best = max(best, coupon.discount(subtotal, today))
    return best
