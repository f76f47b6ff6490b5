"""One run in progress: the controller nodes and a simulator passing messages."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.dispatcher import Dispatcher
from robot_gb.rewards.observation import Observation
from robot_gb.runs.recorder import Recorder, RobotJournal
from robot_gb.runs.writer import RunWriter
from robot_gb_sim.engine.checksums import checksums_of, refuse_changed_files
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.launch_file.building import build_nodes, with_defaults
from robot_gb_sim.launch_file.paths import saved_settings


class Session:
    """However `advance` is paced, the same settings give the same route."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        # The searches that a mission keeps are this run's own.
        self.nodes = build_nodes(scenario.launch, replace(scenario.mission), scenario.start)
        self.node = self.nodes[0]
        self.scenario = scenario = scenario.starting_from(self.node.belief)
        refuse_changed_files(scenario, self.node.belief)
        self.simulator = Simulator(scenario)
        self._dispatcher = Dispatcher(self.nodes, self.simulator) if self.nodes[1:] else None
        self.recorder: Recorder | None = None
        self.listen: Callable[[Observation], object] = lambda observation: None
        """Is given every observation."""
        self.may_batch = False
        """Whether `listen` can wait for many plans' legs at once, and do without them if the
        controller fails. A recorder cannot."""

    @property
    def rounds(self) -> int:
        """The rounds that every robot has played."""
        return (self._dispatcher or self.simulator).rounds

    @property
    def first_open_round(self) -> int:
        """The first from which a swap can still take effect."""
        return (self._dispatcher.now if self._dispatcher else self.rounds) + 1

    @property
    def finished(self) -> bool:
        return self.rounds >= self.scenario.mission.horizon

    def record(self, folder: Path) -> None:
        """Keep the run in an empty folder. Call this before the first round, and `close` after."""
        scenario = self.scenario
        checksums = checksums_of(scenario, self.node.belief) or None
        launch = with_defaults(scenario.launch, scenario.mission.world).model_copy(
            update={"controller": self.node.choice, "checksums": checksums}
        )
        writer = RunWriter.create(
            folder,
            scenario.mission,
            self.node.belief,
            saved_settings(launch, folder),
            scenario.truth,
            self.simulator.regrets,
        )
        self.node.journal = self.recorder = Recorder(writer)
        for robot, node in enumerate(self.nodes if self._dispatcher else ()):
            node.journal = RobotJournal(self.recorder, robot)
        self.listen = self.recorder.add

    def advance(self, until: int | None = None) -> None:
        """Drive up to round `until`; by default, to the horizon.

        A lone robot stops short of a stay that ends later. Moves, rests and teams may go past it.
        """
        horizon = self.scenario.mission.horizon
        until = horizon if until is None else min(until, horizon)
        simulator, listen = self.simulator, self.listen
        if dispatcher := self._dispatcher:
            while dispatcher.rounds < until:
                if observation := dispatcher.step():
                    listen(observation)
            return
        node = self.node
        next_plan, observe = node.next_plan, node.observe
        try:
            if self.may_batch and simulator.can_execute_many(node):
                for batch in simulator.execute_many(node, until):
                    listen(batch)
                return
            while simulator.rounds < until:
                observation = simulator.execute(next_plan(), until)
                if observation is None:
                    return
                listen(observation)
                observe(observation)
        except IllegalMoveError as error:
            raise IllegalMoveError(self.node.blame(str(error))) from None

    def preview(self) -> Observation | None:
        """The stay that is under way, as it will be recorded unless a swap cuts it.

        None if the run is over, or `advance` would not stop short of the next leg.
        """
        if self.finished or self._dispatcher or (plan := self.node.next_plan()).rounds[0] == 1:
            return None
        try:
            return self.simulator.preview(plan)
        except IllegalMoveError as error:
            raise IllegalMoveError(self.node.blame(str(error))) from None

    def swap(self, controller: ControllerChoice, round: int) -> None:
        """Let `controller` play from `round` on, exactly as if the launch file had said so."""
        if round < self.first_open_round:
            raise InputError(f"cannot swap the controller at round {round}, which is over")
        for node in self.nodes:
            node.swap(controller, round)
        if self._dispatcher:
            self._dispatcher.replan()
        if self.recorder:
            self.recorder.add_swap(round, controller)

    def close(self) -> None:
        # What the controllers share may point back to the team, which would keep the run in memory.
        self.node.belief.team.shared.clear()
        if self.recorder:
            self.recorder.close()
