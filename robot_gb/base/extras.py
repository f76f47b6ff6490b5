"""The libraries that only some features need."""

from importlib.util import find_spec
from typing import Any

from robot_gb.base.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """Say which extra to install, unless `module` is there."""
    if find_spec(module) is None:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the robot-gb folder'
        )


def data_frame(table: Any) -> Any:
    """A `pandas.DataFrame` of rows or columns. Whoever asks for one mostly has pandas already."""
    if find_spec("pandas") is None:
        raise InputError("to_pandas needs pandas: run pip install pandas")
    import pandas

    return pandas.DataFrame(table)
