import importlib
import json

import pytest

from shop import caches

twice = pytest.mark.parametrize("_", ["miss", "hit"])


@twice
def test_rate(_):
    assert caches.rate(1) == 11


@pytest.mark.parametrize("item", ["a", "bb", "a"])
def test_weight(item):
    assert caches.weight(item) == len(item)


@twice
def test_settings(_):
    assert caches.settings()["unit"] == "kg"


@twice
def test_greeting(_):
    assert caches.greeting() == "Hello\n"


@twice
def test_size(_):
    assert caches.CATALOGUE.size == 3


@twice
def test_plugin(_):
    assert importlib.import_module("shop." + "plugin").NAME == "plugin"


def test_prices():
    with open("data/prices.json") as file:
        assert json.load(file)["tea"] == 3
