from shop.circle import Circle
from shop.shapes import Polygon


def test_circle():
    assert Circle().sides() == 0


def test_polygon():
    assert Polygon().sides() == 3
