"""Which draws go with which reward model."""

from collections.abc import Callable
from typing import Any

from robot_gb.base.errors import InputError
from robot_gb.rewards.drift import Drift
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.regrow import Regrow
from robot_gb_sim.truth.drift import DriftTruth
from robot_gb_sim.truth.drive import Terms, Truth
from robot_gb_sim.truth.fixed import FixedTruth
from robot_gb_sim.truth.plugged import PluggedTruth
from robot_gb_sim.truth.regrow import RegrowTruth

_COMPILED: dict[type[RewardModel], Callable[[Any, Terms], Truth]] = {
    Fixed: FixedTruth,
    Regrow: RegrowTruth,
    Drift: DriftTruth,
}


def truth_of(model: RewardModel, terms: Terms) -> Truth:
    """A new run's draws."""
    kind = type(model)
    if (built_in := next((base for base in kind.__mro__ if base in _COMPILED), None)) is None:
        return PluggedTruth(model, terms)
    for method in "means", "samples", "score":
        if getattr(kind, method) is not getattr(built_in, method):
            raise InputError(
                f"rewards.dynamics: {kind.__name__} has its own `{method}`, which the compiled "
                f"draws of {built_in.__name__} would never call; subclass robot_gb.RewardModel"
            )
    return _COMPILED[built_in](model, terms)
