"""Starts the recorder or the seeder in each Python process under whytest. Any Python must parse this."""

import os
import sys

if sys.version_info >= (3, 10):  # noqa: UP036
    # The recorder's own compiled files go with its temporary folder, and spare the next process the work.
    _setting, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.pycache_prefix is not None
    if "WHYTEST_COPY" in os.environ:
        from whytest_seeder.redirect import start
    else:
        from whytest_recorder.boot import start

    sys.dont_write_bytecode = _setting
    start()
elif "WHYTEST_SOCKET" in os.environ:
    open(os.path.join(os.path.dirname(__file__), "..", "too-old"), "w").close()
    if "WHYTEST_CHILDREN" in os.environ:
        open(os.path.join(os.environ["WHYTEST_CHILDREN"], "unseen"), "w").close()

# Step aside, for the sitecustomize that this one hides.
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
