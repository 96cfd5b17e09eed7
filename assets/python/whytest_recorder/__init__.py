"""Records a run of pytest or unittest for whytest. `src/runner/record/stream/` describes what it sends.

Only `on_pytest` and `on_unittest` know a runner. The modules that look for caches and state never run the
project's code, nor keep its objects alive.

PYTEST_DONT_REWRITE
"""
