"""The `sensor:` section of a launch file."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from robot_gb.base.settings import ANY_CASE, IS_PATH, Count, Positive, Probability, Settings

Model = Literal[
    "radius",
    "hops",
    "table",
    "none",
    "star",
    "k-tree",
    "connected-stars",
    "perfect",
    "clique-groups",
    "random",
    "complete",
]
_CHANCES = ("p", "p_min")
# What each model takes, besides `own`.
KEYS: dict[Model, tuple[str, ...]] = {
    "radius": ("radius", "profile", "near", "far"),
    "hops": ("hops", *_CHANCES),
    "table": ("file",),
    "none": (),
    "star": _CHANCES,
    "k-tree": _CHANCES,
    "connected-stars": ("groups", *_CHANCES),
    "perfect": _CHANCES,
    "clique-groups": ("groups", *_CHANCES),
    "random": ("density", *_CHANCES),
    "complete": _CHANCES,
}


class SensorSettings(Settings):
    """Which places the robot can observe from where, and how often."""

    model: Annotated[Model, ANY_CASE] | None = None
    """`radius`, `hops`, `table`, `none` (no side observations), or one of the paper's graph
    families. By default it follows from the other keys, or else suits the map."""
    radius: Positive | None = None
    """The sensor's reach in metres. By default three cells, or on a graph at least three edges."""
    profile: Annotated[Literal["linear", "gaussian", "constant"], ANY_CASE] | None = None
    """How p goes from `near` to `far`: `linear` (default), `gaussian`, or `constant` at `near`."""
    own: Annotated[Probability, Field(gt=0)] | None = None
    """The chance of observing the node that the robot is at; 1 by default."""
    near: Probability | None = None
    """The chance of observing a node right beside the robot; 0.95 by default."""
    far: Probability | None = None
    """The chance of observing a node at the radius; 0.3 by default, or `near` if that is less."""
    hops: Count | None = None
    """How many moves away a node can be observed; 1 by default."""
    p: Probability | None = None
    """The chance on every edge of G_r, for `hops` and the families; 0.7 by default."""
    p_min: Probability | None = None
    """In place of `p`: draw each edge's chance evenly between this and 1."""
    file: Annotated[str | None, IS_PATH] = None
    """For `table`: a CSV file of one-way `source,target,p` rows."""
    groups: Count | None = None
    """How many stars or cliques `connected-stars` and `clique-groups` have."""
    density: Probability | None = None
    """The share of all pairs that `random` joins."""

    def given(self) -> list[str]:
        """The keys in use that belong to some models only."""
        return [key for key, value in self if value is not None and key not in ("model", "own")]

    def implied_model(self) -> Model | None:
        """The model that is named, or else the first that takes the first key in use."""
        if self.model or not (given := self.given()):
            return self.model
        return next(model for model, keys in KEYS.items() if given[0] in keys)

    @model_validator(mode="after")
    def _refuse_idle_keys(self) -> "SensorSettings":
        if (model := self.implied_model()) is None:
            return self
        for key in self.given():
            if key not in KEYS[model]:
                takes = ", ".join((*KEYS[model], "own"))
                raise ValueError(f"'{key}' does not apply to model '{model}', which takes {takes}")
        if self.model is None and model not in ("radius", "hops", "table"):
            raise ValueError(f"'{self.given()[0]}' needs a model, such as {model}")
        if self.profile == "constant" and self.far is not None:
            raise ValueError("'far' does not apply to the constant profile, whose p is 'near'")
        if self.p is not None and self.p_min is not None:
            raise ValueError("give 'p' or 'p_min', not both")
        if model == "table" and self.file is None:
            raise ValueError("model 'table' needs 'file', a CSV file of source,target,p")
        return self
