import os

import pytest


@pytest.fixture(autouse=True)
def region(monkeypatch):
    monkeypatch.setitem(os.environ, "REGION", "north")
