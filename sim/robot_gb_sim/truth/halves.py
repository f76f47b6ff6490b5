"""Which draws go with which reward model."""

from functools import singledispatch

from robot_gb.rewards.drift import Drift
from robot_gb.rewards.fixed import Fixed
from robot_gb.rewards.model import RewardModel
from robot_gb.rewards.regrow import Regrow
from robot_gb_sim.truth.drift import DriftTruth
from robot_gb_sim.truth.drive import Terms, Truth
from robot_gb_sim.truth.fixed import FixedTruth
from robot_gb_sim.truth.plugged import PluggedTruth
from robot_gb_sim.truth.regrow import RegrowTruth


@singledispatch
def truth_of(model: RewardModel, terms: Terms) -> Truth:
    """A new run's draws."""
    return PluggedTruth(model, terms)


truth_of.register(Fixed, FixedTruth)
truth_of.register(Regrow, RegrowTruth)
truth_of.register(Drift, DriftTruth)
