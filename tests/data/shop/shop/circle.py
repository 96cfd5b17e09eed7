from shop import shapes


class Circle(shapes.Shape):
    round = True
