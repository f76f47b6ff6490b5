import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_maps():
    """The folder of public maps, which the project does not carry."""
    if not (folder := os.environ.get("ROBOT_GB_TEST_MAPS")):
        pytest.skip("ROBOT_GB_TEST_MAPS is not set")
    return Path(folder).resolve()
