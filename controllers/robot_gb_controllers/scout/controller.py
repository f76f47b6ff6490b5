"""Scout's loop: update the field, price what is unknown, and take the route that pays best."""

from collections import Counter
from collections.abc import Iterator

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.settings import NonNegative, Positive
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.reach import Reach
from robot_gb_controllers.scout.route import Routes, Trip
from robot_gb_controllers.scout.tuning import TUNING
from robot_gb_controllers.scout.value import Appraiser

_MOST_CANDIDATES_NOTED = 12


class Scout(Controller):
    """Goes to look wherever what it may learn is worth the trip, then stays at the best place."""

    curiosity: Positive = 1.0
    """The weight of what a look may gain, against what it costs."""
    caution: NonNegative = 12.0
    """The extra weight of a miss that would ruin the run."""
    surprises: NonNegative = 0.5
    """How many nodes are taken to be unlike all the rest, even if none has been seen."""
    smoothing: bool = True
    """Learn how alike neighbours are, and judge a node by its neighbours too."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        field = Field(mission, belief, TUNING, self.surprises, self.smoothing)
        appraiser = Appraiser(mission, field, self.curiosity, self.caution)
        routes, reach = Routes(mission, field, appraiser), Reach(mission.size, TUNING)
        stayed: Counter[int] = Counter()

        def best_look(left: int, stride: float) -> Trip | None:
            for most in reach.widening(belief.rounds):
                routes.grow(belief.node, most)
                for target in appraiser.targets(routes.nodes, left):
                    if trip := routes.best(target, left, stride):
                        return trip
            return None

        while True:
            left, stride = mission.horizon - belief.rounds, 1 + field.updates / TUNING.stride
            trip = best_look(left, stride)
            goal = trip.goal if trip else routes.home(left)
            notes = {
                "phase": "looking" if trip else "staying",
                "chosen": goal,
                "candidates": appraiser.highest(routes.nodes, _MOST_CANDIDATES_NOTED),
            }
            # A stay at most doubles what scout itself has seen, so that a bad bet ends early.
            stay = max(1, int(field.memory.fresh.counts[goal]), stayed[goal])
            path = routes.path(goal)
            if trip:
                notes["wanted"] = appraiser.highest(mission.in_view(goal), 1)
                stay = min(stay, trip.stay)
                moves = int((1 if field.prior.uniform else TUNING.moves) * stride)
                if len(path) > moves:
                    path, stay = path[:moves], 0
            stayed[goal] += stay
            stays = [1] * len(path) + [stay] * (stay > 0)
            plan = Plan([*path, goal][: len(stays)], stays, notes)
            yield plan
            field.update(plan.nodes)
