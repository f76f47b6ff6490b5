"""The settings under `robot:` that only flight plans use."""

from typing import Annotated, Literal

from pydantic import Field

from robot_gb.base.settings import ANY_CASE, Number, Settings

_SEPARATION = 10.0  # well over the error of two barometers
# Metres a second: ArduPilot's defaults, which are no faster than PX4's.
_UP, _DOWN, _LANDING, _LAST_METRES = 2.5, 1.5, 0.5, 10.0


class FlightSettings(Settings):
    altitude: Annotated[Number, Field(gt=0, le=10_000)] | None = None
    """Metres above the place of take-off. A flight plan needs it, and there is no default."""
    autopilot: Annotated[Literal["px4", "ardupilot"], ANY_CASE] | None = None
    """Whose limit a flight plan must keep; `px4` by default."""
    separation: Annotated[Number, Field(ge=0, le=1000)] | None = None
    """The metres by which each drone of a team flies above the one before; 10 by default."""

    def altitude_of(self, robot: int) -> float:
        assert self.altitude is not None
        return self.altitude + robot * (_SEPARATION if self.separation is None else self.separation)

    def climbing_seconds(self, robot: int) -> float:
        """To take off and to land, or 0 without an altitude."""
        if self.altitude is None:
            return 0.0
        height = self.altitude_of(robot)
        slowly = min(height, _LAST_METRES)
        return height / _UP + (height - slowly) / _DOWN + slowly / _LANDING
