import os
import warnings


def test_region():
    warnings.warn("old", stacklevel=1)
    assert os.environ["REGION"] == "north"
