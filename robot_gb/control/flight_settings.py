"""The settings under `robot:` that only flight plans use."""

from typing import Annotated, Literal

from pydantic import Field

from robot_gb.base.settings import ANY_CASE, Number, Settings


class FlightSettings(Settings):
    altitude: Annotated[Number, Field(gt=0, le=10_000)] | None = None
    """Metres above the place of take-off. A flight plan needs it, and there is no default."""
    autopilot: Annotated[Literal["px4", "ardupilot"], ANY_CASE] | None = None
    """Whose limit a flight plan must keep; `px4` by default."""
