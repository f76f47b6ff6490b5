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


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `robot-gb` in this process, in an empty folder. Gives the status, stdout and stderr."""
    from robot_gb_sim.cli import main

    monkeypatch.chdir(tmp_path)

    def call(*words):
        monkeypatch.setattr("sys.argv", ["robot-gb", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        return (ending.value.code, *capsys.readouterr())

    return call
