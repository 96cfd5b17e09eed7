def by_module():
    return 1


def by_code():
    return 2


def in_pool():
    return 3


def in_thread():
    return 4


async def in_coroutine():
    return 5


def endless():
    return endless()


def after_recursion():
    return 6


if __name__ == "__main__":
    print(by_module())
