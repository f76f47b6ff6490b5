"""The settings of the true rewards, and of what moving costs."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from robot_gb.base.clock import Span
from robot_gb.base.errors import InputError, suggest
from robot_gb.base.given import Given
from robot_gb.base.plugins import PluginName, Plugins
from robot_gb.base.settings import (
    IS_PATH,
    IS_PLUGIN,
    NonNegative,
    Number,
    Settings,
    checked,
    stated,
)
from robot_gb.graph.world import World
from robot_gb.rewards.field import RewardField
from robot_gb.rewards.model import REWARD_MODELS, RewardModel

MOST_CHANGES = 100
# By name alone, since the node on a real robot must not import them.
FIELDS = Plugins(
    RewardField,  # type: ignore[type-abstract]
    "field",
    "rewards.field",
    "robot_gb.fields",
    {
        "uniform": "robot_gb_sim.truth.fields:Uniform",
        "hotspots": "robot_gb_sim.truth.fields:Hotspots",
        "smooth": "robot_gb_sim.truth.smooth:Smooth",
        "patches": "robot_gb_sim.truth.fields:Patches",
        "even": "robot_gb_sim.truth.fields:Even",
        "wandering": "robot_gb_sim.truth.drift_fields:Wandering",
        "jumping": "robot_gb_sim.truth.drift_fields:Jumping",
        "daily": "robot_gb_sim.truth.drift_fields:Daily",
    },
)


class FieldSettings(Settings):
    """Where the true means come from."""

    field: Annotated[Annotated[str, AfterValidator(FIELDS.spelled)] | None, IS_PLUGIN] = None
    """An installed name, `module:Class` or `file.py:Class`; or `table`, for `file`."""
    file: Annotated[str | None, IS_PATH] = None
    """Your own means: a table by node or by position, or a raster."""
    column: str | None = None
    """Which column of that table holds them."""
    means: Given | None = None
    """Your own means, in Python."""

    @property
    def has_source(self) -> bool:
        return bool(self.field or self.file or self.means)

    @model_validator(mode="after")
    def _one_source(self) -> "FieldSettings":
        if self.field is not None and (self.field == "table") != (self.file is not None):
            raise ValueError("`field: table` and `file` go together; give both or neither")
        if self.means and (self.field or self.file):
            raise ValueError("`means` takes the place of `field` and `file`; give only one")
        if self.column and not self.file:
            raise ValueError("`column` needs a `file`; give one, or remove it")
        if self.field not in (None, "table", *FIELDS.built_in):
            FIELDS.find(str(self.field))
        return self


class Change(FieldSettings):
    """New means: its own field, or else a new draw of the run's. A bare round will do."""

    round: Span
    """The first round of the new means."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_round(cls, given: Any) -> Any:
        return {"round": given} if isinstance(given, int | float | str) else given


class RewardSettings(FieldSettings):
    """The settings of the reward model and of the field stand beside these."""

    model_config = ConfigDict(extra="allow")

    dynamics: Annotated[str, AfterValidator(REWARD_MODELS.spelled), IS_PLUGIN] = "fixed"
    """The reward model: an installed name, `module:Class` or `file.py:Class`."""
    range: tuple[Number, Number] | None = None
    """The lowest and highest possible mean, if not the reward model's, which is 0 and 1."""
    drawn_on: Annotated[str | None, IS_PATH] = None
    """The folder of a run on this map before an edit. A made-up field then stays where it was."""
    per: Span | None = None
    """The time in which the rates are stated; a round by default."""
    changes: Annotated[tuple[Change, ...], Field(max_length=MOST_CHANGES)] | None = None
    """The rounds at which other means take over."""
    step: Span | None = None
    """How long each row of a series without times holds, or each step of a field that changes."""
    repeat: Span | None = None
    """The time after which a series, or the changes, begin again."""

    @property
    def model_class(self) -> type[RewardModel]:
        return REWARD_MODELS.find(self.dynamics)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.range or self.model().range

    def model(self) -> RewardModel:
        """The reward model, with those of these settings that are its own."""
        kind = self.model_class
        given = stated(kind, {**self._taken_by(kind), "range": self.range})
        return checked(kind, given, section="rewards").with_defaults()

    def make_field(self, name: str) -> RewardField:
        """The field of that name, with those of these settings that are its own."""
        kind = FIELDS.find(name)
        return checked(kind, stated(kind, self._taken_by(kind)), section="rewards")

    def usual_field(self, world: World) -> str:
        moving = None if self.changes else self.model_class.moving_field
        return "table" if self.file else self.field or moving or self.model_class.usual_field(world)

    def resolved(self, world: World) -> "RewardSettings":
        """With every default that applies filled in."""
        model = self.model()
        defaults = {key: value for key, value in model if key not in model.refuses}
        if not self.means:
            defaults["field"] = name = self.usual_field(world)
            defaults = ({} if self.file else dict(self.make_field(name))) | defaults
        return self.model_copy(update=defaults)

    def _taken_by(self, kind: type[Settings]) -> dict[str, Any]:
        given = self.model_extra or {}
        return {key: value for key, value in given.items() if kind.setting_called(key)}

    @field_validator("changes", mode="before")
    @classmethod
    def _from_one_change(cls, given: Any) -> Any:
        return [given] if isinstance(given, int | float | str | dict) else given

    @model_validator(mode="after")
    def _check_own_settings(self) -> "RewardSettings":
        kind = self.model_class
        for key, value in self:
            if key in kind.refuses and value not in (None, ()):
                raise ValueError(
                    f"`{key}` does not apply to `dynamics: {PluginName.of(self.dynamics).shown}`, "
                    f"as {kind.refuses[key]}; remove it"
                )
        self._adopt(self.model())
        if others := set(self.model_extra or {}) - set(self._taken_by(kind)):
            self._check_for_fields(others, {*type(self).model_fields, *kind.model_fields})
        if self.changes:
            self._check_changes(self.changes)
        return self

    def _check_for_fields(self, keys: set[str], known: set[str]) -> None:
        usual = None if self.has_source or self.changes else self.model_class.moving_field
        for name in usual, *(each.field for each in (self, *(self.changes or ())) if not each.file):
            if name:
                self._adopt(field := self.make_field(name))
                kind = type(field)
                keys, known = keys - set(self._taken_by(kind)), known | set(kind.model_fields)
        for key in sorted(keys):
            raise InputError(f"rewards.{key}: unknown setting; {suggest(key, known)}")

    def _check_changes(self, changes: tuple[Change, ...]) -> None:
        if len({change.round for change in changes}) < len(changes):
            raise ValueError("two `changes` share a round; remove one")
        if all(change.has_source for change in changes):
            return
        is_data = self.file or (self.means and not callable(self.means.value))
        if is_data or (self.field and not FIELDS.find(self.field).random):
            raise ValueError(
                "a new draw of this field is the same field; give each of `changes` a `file` or "
                "a `field`, as in {round: 5000, field: patches}"
            )


class SwitchingSettings(Settings):
    """In reward units, and added to the map's own `cost` column."""

    per_move: NonNegative = 0.0
    """The cost of each move to another node."""
    per_metre: NonNegative = 0.0
    """The cost of each metre driven."""
