"""The settings of the true rewards, and of what moving costs."""

from typing import Annotated, Literal

from pydantic import model_validator

from robot_gb.mission import Dynamics
from robot_gb.settings import ANY_CASE, IS_PATH, NonNegative, Number, Settings
from robot_gb.world import World


class RewardSettings(Settings):
    field: Annotated[Literal["uniform", "hotspots", "table"] | None, ANY_CASE] = None
    """The means. By default `table` given a file, else `hotspots` on a map with coordinates."""
    file: Annotated[str | None, IS_PATH] = None
    """For `table`: a CSV of `node,mean`, `x,y,value` or `lon,lat,value`, or a grey image."""
    range: tuple[Number, Number] | None = None
    """The lowest and highest possible mean, if not 0 and 1."""
    noise: Annotated[Literal["gaussian", "bernoulli", "none"] | None, ANY_CASE] = None
    """How a sample differs from the mean; `gaussian` by default."""
    sigma: NonNegative | None = None
    """The Gaussian noise's standard deviation; by default a tenth of the range."""
    dynamics: Annotated[Dynamics, ANY_CASE] = "fixed"
    """`fixed`: a place pays for ever."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> "RewardSettings":
        if self.field is not None and (self.field == "table") != (self.file is not None):
            raise ValueError("`field: table` and `file` go together; give both or neither")
        if self.sigma is not None and self.noise not in (None, "gaussian"):
            raise ValueError(f"`sigma` does not apply to `noise: {self.noise}`; remove it")
        if self.range is not None and self.range[0] >= self.range[1]:
            raise ValueError("`range` is [lowest, highest], and they must differ")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or (0.0, 1.0)

    def resolved(self, world: World) -> "RewardSettings":
        """With every default that applies filled in."""
        usual = "uniform" if world.points is None else "hotspots"
        defaults: dict[str, object] = {"field": "table" if self.file else usual}
        defaults["noise"] = "gaussian"
        if self.noise in (None, "gaussian"):
            defaults["sigma"] = 0.1 * (self.bounds[1] - self.bounds[0])
        return self.model_copy(update=defaults | self.model_dump(exclude_none=True))


class SwitchingSettings(Settings):
    """In reward units, and added to the map's own `cost` column."""

    per_move: NonNegative = 0.0
    """The cost of each move to another node."""
    per_metre: NonNegative = 0.0
    """The cost of each metre driven."""
