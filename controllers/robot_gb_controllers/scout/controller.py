"""Scout's loop: choose a trip, drive the start of it, and take in what was seen."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from robot_gb import Belief, Controller, Mission, Plan
from robot_gb.base.settings import NonNegative, Positive, Probability
from robot_gb_controllers.scout.field import Field
from robot_gb_controllers.scout.search import Search
from robot_gb_controllers.scout.team import Board
from robot_gb_controllers.scout.tuning import TUNING
from robot_gb_controllers.scout.value import Appraiser

_MOST_CANDIDATES_NOTED = 12


class Scout(Controller):
    """Goes to look wherever what it may learn is worth the trip, then stays at the best place."""

    curiosity: Positive = 1.0
    """The weight of what a look may gain, against what it costs."""
    caution: NonNegative = 6.0
    """The extra weight of a miss that would ruin the run."""
    surprises: NonNegative = 0.25
    """How many nodes are taken to be unlike all the rest, even if none has been seen."""
    changed: Probability = 0.0004
    """The chance that a node has changed since a loaded belief was learned."""
    smoothing: bool = True
    """Learn how alike neighbours are, and judge a node by its neighbours too."""

    def plans(self, mission: Mission, belief: Belief) -> Iterator[Plan]:
        search, board = self._search(mission, belief), Board(belief)
        field, appraiser, routes = search.field, search.appraiser, search.routes
        longest_stay = mission.horizon // (TUNING.team_checks if belief.team.size > 1 else 1)
        stayed: Counter[int] = Counter()
        while True:
            if choice := search.choose(belief, claims := board.others()):
                (goal, stay), looking = choice
                notes = {
                    "phase": "looking" if looking else "staying",
                    "chosen": goal,
                    "candidates": appraiser.highest(routes.nodes, _MOST_CANDIDATES_NOTED),
                }
                if looking:
                    notes["wanted"] = appraiser.highest(mission.in_view(goal), 1)
                if stay and looking:
                    stay = max(stay, int(TUNING.shortest_stay * stayed[goal]))
                # A stay at most doubles what scout itself has seen, so that a bad bet ends early.
                seen = max(int(field.memory.fresh.counts[goal]), stayed[goal])
                path, stay = routes.path(goal), min(stay, max(1, min(seen, longest_stay)))
                board.claim(path, goal, stay, looking)
                moves = int((1 if field.prior.uniform else TUNING.moves) * field.stride)
                if looking and len(path) > moves:
                    path, stay = path[:moves], 0
                if board.gives_way(path, claims):
                    path, stay = [belief.node], 0
                stayed[goal] += stay
                stays = [1] * len(path) + [stay] * (stay > 0)
                plan = Plan([*path, goal][: len(stays)], stays, notes)
            else:
                plan = Plan.dock()
            yield plan
            field.update(plan.nodes, belief.rounds)

    def _search(self, mission: Mission, belief: Belief) -> Search:
        key = Search, belief.knowledge, mission.fleet.docks[belief.robot : belief.robot + 1]
        if belief.team.size > 1 and key in belief.team.shared:
            shared: Search = belief.team.shared[key]
            shared.field.update(np.zeros(0, np.int64), belief.rounds)
            return shared
        field = Field(mission, belief, TUNING, self.surprises, self.smoothing, self.changed)
        appraiser = Appraiser(mission, field, self.curiosity, self.caution)
        search = Search(mission, field, appraiser, belief.robot)
        if belief.team.size > 1:
            belief.team.shared[key] = search
        return search
