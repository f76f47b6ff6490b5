"""The `robot:` section of a launch file."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from robot_gb.base.clock import DAY, Shift, Span, seconds_in
from robot_gb.base.settings import Count, Number, Probability, Settings, Whole
from robot_gb.control.flight_settings import FlightSettings
from robot_gb.maps.settings import Place

MOST_ROBOTS = 10_000


def _as_seconds(value: Any) -> Any:
    seconds = seconds_in(value) if isinstance(value, str) else None
    return value if seconds is None else seconds


def _none_for_zero(value: Any) -> Any:
    return None if _as_seconds(value) in (0, "0") else value


def _valid_shift(text: str) -> str:
    Shift.parse(text)
    return text


class Loss(Settings):
    robot: Annotated[Whole, Field(ge=0)]
    """Its number, from 0."""
    at: Span
    """How long it plays before it is lost."""


class RobotSettings(FlightSettings):
    count: Annotated[Count, Field(le=MOST_ROBOTS)] = 1
    """How many robots share the work."""
    speed: Annotated[Number, Field(ge=1e-6, le=1e6)] | None = None
    """Metres a second. It turns real time on."""
    period: Annotated[Number, BeforeValidator(_as_seconds), Field(ge=1e-6, le=7 * DAY)] | None = (
        None
    )
    """The seconds that a round lasts. With a speed, its default suits the map."""
    battery: Span | None = None
    """The work in a full charge."""
    recharge: Annotated[Span | None, BeforeValidator(_none_for_zero)] = None
    """From empty to full. By default the battery is swapped."""
    reserve: Annotated[Probability, Field(lt=1)] | None = None
    """The share of the battery that is still left on coming home; a tenth by default."""
    dock: Place | None = None
    """Given as `start` is. With a battery or a shift, it is the start by default."""
    docks: tuple[Place, ...] | None = None
    """In place of `dock`: one for each robot."""
    starts: tuple[Place, ...] | None = None
    """In place of `start`: one for each robot."""
    shift: Annotated[str, AfterValidator(_valid_shift)] | None = None
    """The hours of work in every day, as in 22:00-06:00."""
    losses: tuple[Loss, ...] | None = None
    """The robots that drop out for good, each as `{robot: 2, at: 10min}`."""

    @property
    def needs_dock(self) -> bool:
        return bool(self.battery or self.shift or self.dock is not None or self.docks)

    @field_validator("losses", mode="before")
    @classmethod
    def _from_one_loss(cls, given: Any) -> Any:
        return [given] if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> "RobotSettings":
        for key in ("recharge", "reserve"):
            if getattr(self, key) is not None and self.battery is None:
                raise ValueError(f"`{key}` needs a `battery`; give one, or remove it")
        if self.dock is not None and self.docks:
            raise ValueError("give `dock` or `docks`, not both")
        for key in ("docks", "starts"):
            if (places := getattr(self, key)) is not None and len(places) != self.count:
                raise ValueError(
                    f"`{key}` has {len(places)} places, and `count` is {self.count}; "
                    "give one for each robot"
                )
        lost = [loss.robot for loss in self.losses or ()]
        if max(lost, default=0) >= self.count or len(set(lost)) < len(lost):
            raise ValueError(f"`losses` may name each robot once, from 0 to {self.count - 1}")
        return self
