class Shape:
    def sides(self):
        return 0


class Polygon(Shape):
    def sides(self):
        return 3
