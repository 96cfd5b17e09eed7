from dataclasses import dataclass


@dataclass
class Order:
    size: int = 1
