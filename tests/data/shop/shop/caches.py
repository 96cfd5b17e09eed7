import functools

_memo = {}
_settings = None
_greeting = []


def base():
    return 10


@functools.lru_cache
def rate(zone):
    return base() + zone


def weigh(item):
    return len(item)


def weight(item):
    if item not in _memo:
        _memo[item] = weigh(item)
    return _memo[item]


def defaults():
    return {"unit": "kg"}


def load():
    global _settings
    _settings = defaults()


def is_loaded():
    return _settings is not None


def settings():
    if not is_loaded():
        load()
    return _settings


def greeting():
    if not _greeting:
        with open("data/greeting.txt") as file:
            _greeting.append(file.read())
    return _greeting[0]


class Catalogue:
    @functools.cached_property
    def size(self):
        return 3


CATALOGUE = Catalogue()
