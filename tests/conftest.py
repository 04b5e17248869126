import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["browsing"]

ROOT = Path(__file__).resolve().parent.parent

os.environ.setdefault("OUTPLAY_CACHE_DIR", str(ROOT / ".pytest_cache" / "outplay"))
os.environ["OUTPLAY_DEBUG"] = "1"  # a crash in the compiler must fail a test, not take the bridge

settings.register_profile("outplay", deadline=None, derandomize=True)
settings.load_profile("outplay")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("not for Windows")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference games and published values that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        reason = f"the reference data is not at {folder}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder
