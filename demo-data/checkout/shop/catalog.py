from dataclasses import dataclass


@dataclass
class Product:
    name: str
    price: int
    grams: int
    kind: str
    stock: int


def normalize(code: str) -> str:
    return code.strip().upper().replace(" ", "-")


class Catalog:
    def __init__(self, products: dict[str, Product]) -> None:
        self.products = products

    def find(self, code: str) -> Product:
        key = normalize(code)
        if key not in self.products:
            raise LookupError(f"no product {key}")
        return self.products[key]

    def reserve(self, code: str, count: int) -> None:
        product = self.find(code)
        if count > product.stock:
            raise ValueError(f"only {product.stock} left")
        product.stock -= count
