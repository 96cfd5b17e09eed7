"""Amounts are whole cents."""


def divide(amount: int, divisor: int) -> int:
    """Rounds half up, as a till does."""
    whole, rest = divmod(amount, divisor)
    if 2 * rest >= divisor:
        whole += 1
    return whole


def percent(amount: int, rate: int) -> int:
    return divide(amount * rate, 100)


def allocate(amount: int, weights: list[int]) -> list[int]:
    """Splits an amount by weight, and loses no cent."""
    left, weight_left = amount, sum(weights)
    shares = []
    for weight in weights:
        share = divide(left * weight, weight_left) if weight else 0
        shares.append(share)
        left -= share
        weight_left -= weight
    return shares


def show(amount: int) -> str:
    sign = "-" if amount < 0 else ""
    euros, cents = divmod(abs(amount), 100)
    return f"{sign}€{euros}.{cents:02}"
