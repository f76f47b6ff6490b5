"""Runs every speed benchmark in turn: what `make bench` does."""

import os
import subprocess
import sys
from pathlib import Path

SCRIPTS = "targets", "scale", "breadth", "readers", "exporting", "drawing", "scout_speed"

if __name__ == "__main__":
    if not os.environ.get("ROBOT_GB_TEST_MAPS"):
        print("ROBOT_GB_TEST_MAPS is not set, so the rows on public maps are left out.")
    for name in SCRIPTS:
        print(f"\n## benchmarks/{name}.py", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
