"""Records a pytest run for whytest. `docs/architecture.md` describes what it sends.

PYTEST_DONT_REWRITE
"""
