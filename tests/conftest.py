import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def refuse_skip_in_ci(report):
    in_ci = os.environ.get("CI", "").lower() in ("true", "1")
    if in_ci and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"In CI every test must run. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip_in_ci((yield))


def pytest_terminal_summary(terminalreporter):
    """These cannot even be imported here, so pytest would not mention them."""
    if not os.environ.get("ROBOT_GB_ROS_NAMESPACE"):
        files = Path(__file__).parent.glob("ros/real/test_*.py")
        count = sum(len(re.findall("^def test_", file.read_text(), re.M)) for file in files)
        terminalreporter.line(f"Not run here: {count} tests of ROS nodes; use make test-ros.")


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
