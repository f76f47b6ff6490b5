"""The libraries that only some features need."""

from importlib.util import find_spec

from robot_gb.base.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """Say which extra to install, unless `module` is there."""
    if find_spec(module) is None:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the robot-gb folder'
        )
