"""The settings of the true rewards, and of what moving costs."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from robot_gb.base.settings import ANY_CASE, IS_PATH, NonNegative, Number, Settings, Whole
from robot_gb.control.mission import Dynamics
from robot_gb.graph.world import World

MOST_CHANGES = 100
MOST_DIRT_A_ROUND = 1e9


class FieldSettings(Settings):
    field: Annotated[
        Literal["uniform", "hotspots", "patches", "even", "table"] | None, ANY_CASE
    ] = None
    """The means. By default `table` given a file, `patches` under `regrow`, and else `hotspots`
    on a map with coordinates."""
    file: Annotated[str | None, IS_PATH] = None
    """For `table`: a CSV of `node,mean`, `x,y,value` or `lon,lat,value`, or a grey image."""

    @model_validator(mode="after")
    def _table_needs_file(self) -> "FieldSettings":
        if self.field is not None and (self.field == "table") != (self.file is not None):
            raise ValueError("`field: table` and `file` go together; give both or neither")
        return self


class Change(FieldSettings):
    """New rates: its own field, or else a new draw of the run's. A bare round will do."""

    round: Annotated[Whole, Field(ge=2, lt=2**63)]
    """The first round of the new rates."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_round(cls, given: Any) -> Any:
        return {"round": given} if isinstance(given, int | float | str) else given


class RewardSettings(FieldSettings):
    range: tuple[Number, Number] | None = None
    """The lowest and highest possible mean, if not 0 and 1."""
    noise: Annotated[Literal["gaussian", "bernoulli", "none"] | None, ANY_CASE] = None
    """How a sample differs from the mean; `gaussian` by default."""
    sigma: NonNegative | None = None
    """The Gaussian noise's standard deviation; by default a tenth of the range."""
    dynamics: Annotated[Dynamics, ANY_CASE] = "fixed"
    """`fixed`: a place pays for ever. `regrow`: dirt falls at the field's rates until swept."""
    changes: Annotated[tuple[Change, ...], Field(max_length=MOST_CHANGES)] | None = None
    """Under `regrow`, the rounds at which the dirt starts to fall elsewhere."""

    @field_validator("changes", mode="before")
    @classmethod
    def _from_one_change(cls, given: Any) -> Any:
        return [given] if isinstance(given, int | float | str | dict) else given

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> "RewardSettings":
        if self.sigma is not None and self.noise not in (None, "gaussian"):
            raise ValueError(f"`sigma` does not apply to `noise: {self.noise}`; remove it")
        if self.range is not None and self.range[0] >= self.range[1]:
            raise ValueError("`range` is [lowest, highest], and they must differ")
        if self.dynamics == "regrow":
            self._check_regrow()
        elif self.changes:
            raise ValueError("`changes` needs `dynamics: regrow`; set that, or remove them")
        return self

    def _check_regrow(self) -> None:
        for key in ("noise", "sigma"):
            if getattr(self, key) is not None:
                raise ValueError(
                    f"`{key}` does not apply to `dynamics: regrow`, whose dirt is Poisson; "
                    "remove it"
                )
        if self.bounds[0] < 0 or self.bounds[1] > MOST_DIRT_A_ROUND:
            raise ValueError(
                "under `dynamics: regrow`, `range` holds rates of dirt; keep it within 0 and "
                f"{MOST_DIRT_A_ROUND:g}"
            )
        changes = self.changes or ()
        if len({change.round for change in changes}) < len(changes):
            raise ValueError("two `changes` share a round; remove one")
        alike = self.file is not None or self.field == "even"
        if alike and any(not (change.field or change.file) for change in changes):
            raise ValueError(
                "a new draw of this field is the same field; give each of `changes` a `file` or "
                "a `field`, as in {round: 5000, field: patches}"
            )

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or (0.0, 1.0)

    def resolved(self, world: World) -> "RewardSettings":
        """With every default that applies filled in."""
        usual = "uniform" if world.points is None else "hotspots"
        defaults: dict[str, object] = {}
        if self.dynamics == "regrow":
            usual = "patches"
        elif self.noise in (None, "gaussian"):
            defaults = {"noise": "gaussian", "sigma": 0.1 * (self.bounds[1] - self.bounds[0])}
        defaults["field"] = "table" if self.file else usual
        return self.model_copy(
            update={key: value for key, value in defaults.items() if getattr(self, key) is None}
        )


class SwitchingSettings(Settings):
    """In reward units, and added to the map's own `cost` column."""

    per_move: NonNegative = 0.0
    """The cost of each move to another node."""
    per_metre: NonNegative = 0.0
    """The cost of each metre driven."""
