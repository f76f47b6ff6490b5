"""The contract that every field of rewards keeps."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.settings import Settings
from robot_gb.graph.world import World


class RewardField(Settings):
    """Made-up rewards for any map. Subclass this and write `means`.

    Annotated attributes with defaults are its settings, which go under `rewards:`.
    """

    random: ClassVar[bool] = True
    """Whether a new draw is another field."""

    @abstractmethod
    def means(self, world: World, rng: np.random.Generator) -> ArrayLike:
        """Return a mean from 0 to 1 for each node of `world`; `rewards.range` stretches them.

        Draw only from `rng`, and one seed gives one field.
        """
