"""One function for each kind of control flow. `oracle.py` says what running them should record."""

import asyncio
import contextlib
import threading


def branches(a, b):
    x = 1
    if a:
        x = 2
    elif b and x:
        x = 3
    y = a or x
    return y if b else x


def loops(items, limit):
    total = 0
    for item in items:
        if item < 0:
            continue
        if item > limit:
            break
        total += item
    else:
        total = -total
    while (left := total) > 3:
        total = left - 2
    return total


def fail(reason):
    raise ValueError(reason)


def exceptions(should_fail):
    state = "start"
    try:
        state = "trying"
        state = fail(state) if should_fail else "tried"
        later = state
    except ValueError as error:
        later = state + str(error)
    finally:
        seen = state
    return later, seen


def swallowed():
    x = 1
    with contextlib.suppress(ValueError):
        x = fail("no")
    with contextlib.nullcontext(x) as held:
        x = held
    return x


def stops_early(x):
    y = x
    fail(x)
    return y


def matches(value):
    match value:
        case [first, *rest] if first:
            return rest
        case {"key": found}:
            return found
        case other:
            return other


def recursive(n):
    x = "outer"
    if n:
        recursive(n - 1)
    else:
        x = "inner"
    return x


def counter(is_late):
    x = 1
    if is_late:
        x = 2
    try:
        sent = yield x
        yield sent, x
    except KeyError:
        yield x


def delegates():
    yield from counter(False)


async def sleeps(is_late):
    x = 1
    if is_late:
        x = 2
    await asyncio.sleep(0)
    return x


async def awaits(is_late):
    result = await sleeps(is_late)
    return result


async def ticks():
    for tick in range(2):
        await asyncio.sleep(0)
        yield tick


async def gathers():
    both = await asyncio.gather(awaits(True), awaits(False))
    async with asyncio.Lock():
        async for tick in ticks():
            both.append(tick)
    return both


def meets(barrier, is_late):
    x = 1
    if is_late:
        x = 2
    barrier.wait()
    if is_late:
        return x
    return -x


def threads():
    barrier = threading.Barrier(2)
    other = threading.Thread(target=meets, args=(barrier, True))
    other.start()
    meets(barrier, False)
    other.join()


def never_run(x):
    if x:
        x = 0
    return x
