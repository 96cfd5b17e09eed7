import unittest

import pytest

from shop import money


@pytest.fixture(scope="module")
def count():
    return money.stock()


def test_db_first(db):
    assert db == "open"


def test_count_first(count):
    assert count == 7


def test_count_second(count):
    assert count == 7


class TestShelf(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.size = money.shelf()

    def test_shelf_first(self):
        assert self.size == 8

    def test_shelf_second(self):
        assert self.size == 8


def test_db_second(db):
    assert db == "open"
