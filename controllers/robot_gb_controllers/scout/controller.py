"""Scout's loop: update the field, price what is unknown, and take the route that pays best."""

from collections.abc import Iterator

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.settings import NonNegative, Positive
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.reach import Reach
from robot_gb_controllers.scout.route import Routes, Trip
from robot_gb_controllers.scout.value import Stakes

_MOST_CANDIDATES_NOTED = 12


class Scout(Controller):
    """Goes to look wherever what it may learn is worth the trip, then stays at the best place."""

    curiosity: Positive = 1.0
    """Multiplies the value of looking. Higher explores for longer."""
    surprises: Positive = 3.0
    """The fewest nodes of the map that are assumed to be unlike all the others."""
    caution: NonNegative = 0.0
    """How much more a large loss weighs than its chance alone would say."""
    smoothing: bool = True
    """Learn how alike neighbours are, and judge a node by its neighbours too."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        field = Field(mission, belief, self.surprises, self.smoothing)
        stakes = Stakes(field, self.curiosity, self.caution)
        routes, reach = Routes(mission, field, stakes), Reach(mission.size)
        while True:
            left = mission.horizon - belief.rounds
            for most in reach.widening(belief.rounds):
                routes.grow(belief.node, most)
                if trip := _best_look(routes, stakes, left):
                    break
            notes: dict[str, object]
            if trip:
                wanted = stakes.highest(mission.in_view(trip.goal), 1)
                notes = {"phase": "looking", "wanted": wanted}
                # At most doubling the samples, so that a hopeless look ends early.
                stay = min(trip.stay, max(1, int(belief.count[trip.goal])))
            else:
                trip, notes = routes.home(left), {"phase": "staying"}
                stay = max(1, int(belief.visits[trip.goal]))
            notes["chosen"] = trip.goal
            notes["candidates"] = stakes.highest(routes.nodes, _MOST_CANDIDATES_NOTED)
            path = routes.path(trip.goal)
            if stay:
                plan = Plan([*path, trip.goal], [1] * len(path) + [stay], notes)
            else:
                plan = Plan(path, None, notes)
            stakes.paid += trip.cost + stay * (field.best - field.expected[trip.goal])
            yield plan
            field.update(plan.nodes)


def _best_look(routes: Routes, stakes: Stakes, left: int) -> Trip | None:
    for level in stakes.levels(routes.nodes, left):
        if trip := routes.best(level, left):
            return trip
    return None
