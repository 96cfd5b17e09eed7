import functools


def build():
    return {"a": 1}


def scaled(function):
    factor = 2

    @functools.wraps(function)
    def wrapper():
        return function() * factor

    return wrapper


@scaled
def ten():
    return 5


TABLE = build()
