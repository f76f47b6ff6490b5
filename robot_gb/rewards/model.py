"""The contract that every reward model keeps."""

from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
from pydantic import model_validator

from robot_gb.base.arrays import Floats, Ints
from robot_gb.base.clock import Clock
from robot_gb.base.given import Given
from robot_gb.base.plugins import Plugins
from robot_gb.base.settings import ANY_CASE, NonNegative, Number, Settings
from robot_gb.files.tables import Table
from robot_gb.graph.edges import Edges
from robot_gb.graph.world import World
from robot_gb.rewards.knowledge import Knowledge
from robot_gb.rewards.schedule import Schedule

if TYPE_CHECKING:
    from robot_gb.rewards.forecast.forecaster import Forecaster

_Total = TypeVar("_Total", float, Floats)


class Words(NamedTuple):
    """What summaries, pictures and the window call things."""

    score: str = "regret"
    score_meaning: str = "reward lost by not being at the best place"
    reward: str = "reward"
    quantity: str = "mean reward"
    truth: str = "The field of rewards"
    best: str = "best place"
    estimate: str = "mean {}"
    sample: str = "sample"
    stock: str = ""
    """What piles up at a place until the robot collects it, if anything does."""


class RewardModel(Settings):
    """How rewards behave. Subclass this, and write `means`, `samples` or `score`.

    Annotated attributes with defaults are its settings, which go under `rewards:`. A controller
    is given only the class, so it learns none of them.
    """

    like: ClassVar[str] = "fixed"
    """The built-in model whose controllers suit this one, and as which its stored runs open."""
    words: ClassVar[Words] = Words()
    averaged: ClassVar[bool] = False
    """Whether people are shown the score for an average round, and not its total."""
    steady: ClassVar[bool] = False
    """Whether the means never change and the score is regret, so that there is an informed best."""
    hindsight: ClassVar[bool] = False
    """Whether a run is set beside the best fixed place and the clairvoyant route."""
    controllers: ClassVar[tuple[str, ...]] = ("ucb-ggmax", "ucb-gg", "lp-gg", "g-ucb", "scout")
    """Those that `compare` runs unless told otherwise. The last is the default of a run."""
    knowledge: ClassVar[type[Knowledge]] = Knowledge
    refuses: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("changes", "step", "repeat"), "it needs `dynamics: regrow` or `drift`"),
        "per": "only rates of dirt have one",
    }
    """The keys under `rewards:` that make no sense here, and `switching`, each with the reason."""
    moving_field: ClassVar[str | None] = None
    """The field of a run that names no source and no `changes`, if not `usual_field`."""
    figure_names: ClassVar[tuple[str, ...]] = ()
    """What `figures` returns."""

    range: tuple[Number, Number] = (0.0, 1.0)
    """The lowest and highest possible mean."""
    noise: Annotated[Literal["gaussian", "bernoulli", "none"], ANY_CASE] = "gaussian"
    """How a sample differs from the mean."""
    sigma: NonNegative | Given | None = None
    """The Gaussian noise's standard deviation; by default a tenth of the range."""

    def means(self, field: Floats, rng: np.random.Generator) -> Generator[Floats, Ints, None]:
        """Yield every node's true mean for each round in turn, in the user's units.

        `field` has the means that `rewards.field` gives. Each `yield` returns the nodes at which
        a robot worked in that round. Draw only from `rng`, and one seed gives one run.
        """
        while True:
            yield field

    def samples(self, nodes: Ints, means: Floats, rng: np.random.Generator) -> Floats:
        """Return one sample for each of `nodes`, whose true means in this round are `means`.

        Draw only from `rng`.
        """
        low, high = self.range
        if self.noise == "bernoulli":
            return np.where(rng.uniform(low, high, len(means)) < means, high, low)
        sigma = self.sigma.value[nodes] if isinstance(self.sigma, Given) else self.sigma or 0.0
        return means + sigma * rng.standard_normal(len(means))

    def score(self, means: Floats, worked: Ints, robots: int) -> float:
        """Return the cost of a round with these true `means`, in which the nodes `worked` paid.

        `robots` is how many were out: at work, under way, or on a node with another.
        """
        bottom = self.range[0]
        earned = means[worked].sum() + bottom * (robots - len(worked))
        return float(best_sum(means, robots, bottom) - earned)

    @classmethod
    def usual_field(cls, world: World) -> str:
        return "uniform" if world.points is None else "hotspots"

    @classmethod
    def new_knowledge(cls, size: int, reward_range: tuple[float, float], clock: Clock) -> Knowledge:
        """Of so many nodes, when nothing has been seen."""
        return cls.knowledge(size, reward_range)

    @classmethod
    def forecaster(cls, knowledge: Knowledge, edges: Edges, clock: Clock) -> "Forecaster | None":
        """A new one on this knowledge, if the model keeps when each place was seen."""
        return None

    @classmethod
    def learned_columns(
        cls, knowledge: Knowledge, world: World, clock: Clock, round: int
    ) -> dict[str, Any]:
        """What a learned map holds besides the usual columns: numbers or text for each node."""
        return {}

    @classmethod
    def read_learned_columns(
        cls, knowledge: Knowledge, clock: Clock, table: Table, rows: Ints
    ) -> None:
        """Take those in again. `rows` has the row of each node, or -1."""

    @classmethod
    def shown(cls, total: _Total, rounds: int | Ints) -> _Total:
        """The figure that goes by `words.score`, from the total over so many rounds."""
        if not cls.averaged:
            return total
        return total / np.maximum(rounds, 1)  # type: ignore[return-value]

    @classmethod
    def figures(cls, truth: Mapping[str, Any], total: float, rounds: int) -> dict[str, float]:
        """Return, by name, what a run reports besides its `total` score over so many `rounds`.

        `truth` may be empty, and the figures that need it are then left out.
        """
        return {}

    @classmethod
    def score_remark(cls, truth: Mapping[str, Any], rounds: int) -> str:
        """What to say beside the score of a simulated run, such as how low it could be."""
        return ""

    @classmethod
    def first_stock(
        cls, knowledge: Knowledge, means: Floats, rng: np.random.Generator
    ) -> Floats | None:
        """How much of `words.stock` lies at each node when a run begins with this knowledge."""
        return None

    @classmethod
    def true_stock(
        cls, schedule: Schedule, last_visit: Ints, round: float, first: Floats | None = None
    ) -> Floats | None:
        """How much of it is expected at each node when `round` ends, after a `first` stock."""
        return None

    def with_defaults(self) -> "RewardModel":
        """With the defaults that follow from other settings filled in."""
        if self.sigma is not None or self.noise != "gaussian":
            return self
        return self.model_copy(update={"sigma": 0.1 * (self.range[1] - self.range[0])})

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> "RewardModel":
        if self.sigma is not None and self.noise != "gaussian":
            raise ValueError(f"`sigma` does not apply to `noise: {self.noise}`; remove it")
        if self.range[0] >= self.range[1]:
            raise ValueError("`range` is [lowest, highest], and they must differ")
        return self


def best_sum(means: Floats, robots: int, bottom: float) -> float:
    """The most that so many robots can earn in a round. Any without a node earn `bottom`."""
    if robots <= 1:
        return float(means.max()) * robots
    placed = min(robots, len(means))
    return float(np.partition(means, -placed)[-placed:].sum() + bottom * (robots - placed))


REWARD_MODELS = Plugins(
    RewardModel,
    "reward model",
    "rewards.dynamics",
    "robot_gb.reward_models",
    {
        "fixed": "robot_gb.rewards.fixed:Fixed",
        "regrow": "robot_gb.rewards.regrow:Regrow",
        "drift": "robot_gb.rewards.drift:Drift",
    },
)
