import os
import subprocess
import sys

CALLER = """
from robot_gb.base.jit import kernel
from inner import answer

@kernel
def outer():
    return answer()
"""
INNER = """
from robot_gb.base.jit import subkernel

@subkernel
def answer():
    return {}
"""


def test_a_stored_kernel_follows_an_edit_to_a_subkernel_in_another_file(tmp_path):
    (caller := tmp_path / "caller.py").write_text(CALLER)
    for number in 1, 2:
        (inner := tmp_path / "inner.py").write_text(INNER.format(number))
        os.utime(inner, (edited := caller.stat().st_mtime + 10 * number, edited))
        words = [sys.executable, "-c", "import caller; print(caller.outer())"]
        assert int(subprocess.check_output(words, cwd=tmp_path)) == number
