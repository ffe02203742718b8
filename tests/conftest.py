import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def require(present, reason):
    """Skip where something is missing, except in CI, where every test must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "the public test data in ../shared/data is missing")
    return SHARED


pytest_plugins = ["commands", "hadoop_cluster"]
