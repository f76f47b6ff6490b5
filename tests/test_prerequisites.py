"""A test that could not run never passes for one that did."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


@pytest.mark.parametrize(("ci", "status", "count"), [("", 0, "3 skipped"), ("true", 1, "2 errors")])
def test_a_skip_fails_in_ci(ci, status, count, tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('no_such_one')")
    (tmp_path / "test_single.py").write_text(
        "import pytest\n"
        "def test_call(): pytest.skip('needs a screen')\n"
        "@pytest.mark.skipif(True, reason='needs a map')\n"
        "def test_mark(): pass\n"
    )
    words = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    env = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ended = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (ended.returncode, count in ended.stdout) == (status, True)
    assert ("1 failed" in ended.stdout) == bool(ci)


def test_the_ros_tests_fail_where_they_cannot_run():
    env = os.environ | {"PYTHON": "false"}
    ended = subprocess.run([TESTS / "ros/run"], env=env, capture_output=True, text=True)
    assert (ended.returncode, "cannot run" in ended.stderr) == (1, True)
