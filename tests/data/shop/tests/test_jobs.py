import asyncio
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from shop import jobs


def test_module():
    assert subprocess.check_output([sys.executable, "-m", "shop.jobs"]) == b"1\n"


def test_code():
    code = "from shop import jobs; print(jobs.by_code())"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"2\n"


def test_pool():
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(jobs.in_pool).result() == 3


def test_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(jobs.in_thread).result() == 4


def test_coroutine():
    assert asyncio.run(jobs.in_coroutine()) == 5


def test_recursion():
    with pytest.raises(RecursionError):
        jobs.endless()
    assert jobs.after_recursion() == 6
