import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    """The folder with the programs under test. CTest names it."""
    return Path(os.environ.get("GFNPROF_BUILD", Path(__file__).parents[1] / "build"))
