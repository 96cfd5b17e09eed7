from .cart import Cart
from .catalog import normalize
from .money import allocate, percent

# The standard rate and the reduced one.
RATES = {"DE": (19, 7), "AT": (20, 10)}


def rate_for(kind: str, country: str) -> int:
    standard, reduced = RATES.get(normalize(country), (0, 0))
    return reduced if kind in ("book", "food") else standard


def tax_on(cart: Cart, discount: int, country: str) -> int:
    """Each line bears its share of the discount."""
    totals = [cart.line_total(code) for code in cart.counts]
    shares = allocate(discount, totals)
    tax = 0
    for code, total, share in zip(cart.counts, totals, shares, strict=True):
        rate = rate_for(cart.catalog.find(code).kind, country)
        tax += percent(total - share, rate)
    return tax
