from .catalog import Catalog, normalize
from .money import percent

BULK = 10


class Cart:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.counts: dict[str, int] = {}

    def add(self, code: str, count: int = 1) -> None:
        if count < 1:
            raise ValueError("add at least one")
        self.catalog.find(code)
        key = normalize(code)
        self.counts[key] = self.counts.get(key, 0) + count

    def remove(self, code: str, count: int = 1) -> None:
        key = normalize(code)
        left = self.counts.pop(key) - count
        if left > 0:
            self.counts[key] = left

    def line_total(self, code: str) -> int:
        count = self.counts[code]
        total = self.catalog.find(code).price * count
        if count >= BULK:
            total -= percent(total, 5)
        return total

    def subtotal(self) -> int:
        total = 0
        for code in self.counts:
            total += self.line_total(code)
        return total

    def weight(self) -> int:
        grams = 0
        for code, count in self.counts.items():
            grams += self.catalog.find(code).grams * count
        return grams
