from shop.limits import MOST


def fits(count):
    return count <= MOST


def tax(price, rate=2):
    """
    >>> tax(2)
    4
    """
    return price * rate


def neighbour(price):
    return price + 1
