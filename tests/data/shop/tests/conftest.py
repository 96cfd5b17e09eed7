import pytest


@pytest.fixture(scope="session")
def db():
    from shop import money

    yield money.connect()
    assert money.disconnect() == "closed"
