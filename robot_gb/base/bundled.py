"""Where the bundled maps and launch files are."""

from importlib.metadata import distribution
from pathlib import Path


def share() -> Path:
    """The folder that holds `maps/` and `launch/`."""
    checkout = Path(__file__).parents[2]
    if (checkout / "pyproject.toml").exists():
        return checkout
    # Only the install's own record knows its data folder: --user and --prefix each move it.
    files = distribution("robot-gb").files or []
    known = next(file for file in files if file.match("share/robot_gb/launch/house.yaml"))
    return Path(known.locate()).resolve().parent.parent


def bundled_launch_files() -> dict[str, Path]:
    """By name: `house`, `paper/figure1-star`."""
    folder = share() / "launch"
    files = sorted(folder.rglob("*.yaml"))
    return {file.relative_to(folder).with_suffix("").as_posix(): file for file in files}
