"""Runs whichever controller has a robot's turn, and catches its faults."""

from collections.abc import Iterator

from robot_gb.base.errors import ControllerError, InputError, RobotGbError, StalledError, describe
from robot_gb.base.plugins import PluginName
from robot_gb.base.seeds import Stream
from robot_gb.control.choice import ControllerChoice, make_controller
from robot_gb.control.detours import OpenPart
from robot_gb.control.mission import Mission
from robot_gb.control.plan import Plan
from robot_gb.rewards.belief import Belief
from robot_gb.rewards.observation import DOCK, WORK

MOST_EMPTY_PLANS = 1000


class ControllerHost:
    def __init__(
        self, mission: Mission, belief: Belief, choice: ControllerChoice, seed: int
    ) -> None:
        self.mission, self.belief, self.choice, self._seed = mission, belief, choice, seed
        self.turn_end = mission.horizon
        """The last round of this turn. After it, `start_turn` must be called."""
        self._swaps: dict[int, ControllerChoice] = {}
        self._plans: Iterator[Plan] = iter(())
        self.schedule(choice)

    def schedule(self, choice: ControllerChoice, round: int | None = None) -> None:
        """Let `choice` play from `round` on, by default the next. A bad one changes nothing."""
        done = self.belief.rounds
        round = done + 1 if round is None else round
        if round <= done:
            raise InputError(f"cannot swap the controller at round {round}, which is over")
        settings = make_controller(choice, self.mission)[0].model_dump(mode="json")
        self._swaps[round] = ControllerChoice(name=choice.name, **settings)
        if round == done + 1:
            self.choice = self._swaps[round]
        self.turn_end = min(self.turn_end, round - 1)

    def end_turn(self) -> None:
        """Have the controller start afresh at its next decision."""
        self.turn_end = self.belief.rounds

    def start_turn(self, part: OpenPart | None) -> bool:
        """Begin a turn, on `part` of the map if any. Returns whether a swap took effect."""
        belief, round = self.belief, self.belief.rounds + 1
        due = {first: self._swaps.pop(first) for first in sorted(self._swaps) if first <= round}
        if due:
            self.choice = due[max(due)]
            belief.team.begin_turn(max(due))
        self.turn_end = min([self.mission.horizon + 1, *self._swaps]) - 1
        # A generator of its own, so that the route does not depend on how far its forerunner got.
        rng = Stream.CONTROLLER.generator(self._seed, round, belief.robot)
        self._plans = _plans(self.choice, self.mission.with_rng(rng), belief, part)
        return bool(due)

    def ask(self) -> Plan:
        """The controller's next plan that uses time, or its wish to dock."""
        empty = 0
        try:
            for plan in self._plans:
                if not isinstance(plan, Plan):
                    raise ControllerError(self.blame(f"yielded {plan!r:.60}, which is no Plan"))
                if plan.duration:
                    plan.state = WORK
                    return plan
                if plan.state == DOCK and self.mission.fleet.docks:
                    return plan
                if (empty := empty + 1) == MOST_EMPTY_PLANS:
                    raise StalledError(self.blame(f"made {empty} plans in a row that use no time"))
        except RobotGbError:
            raise
        except (Exception, SystemExit) as error:
            raise ControllerError(self.blame(f"raised {describe(error)}")) from error
        raise StalledError(self.blame("ran out of plans; yield them in a `while True` loop"))

    def blame(self, fault: str) -> str:
        """A message that lays a fault at the present controller's door."""
        name = PluginName.of(self.choice.name).shown
        robot = f" of robot {self.belief.robot}" if self.mission.fleet.count > 1 else ""
        return f"round {self.belief.rounds + 1}: controller {name}{robot} {fault}"


def _plans(
    choice: ControllerChoice, mission: Mission, belief: Belief, part: OpenPart | None
) -> Iterator[Plan]:
    # Not a method: a generator that held its owner would keep a large map alive after its run.
    controller, mission = make_controller(choice, mission)
    if part:
        yield from part.plans(controller, mission.rng, belief)
    else:
        yield from controller.plans(mission, belief)
