"""One run in progress: a controller node and a simulator passing messages."""

from collections.abc import Callable
from pathlib import Path

from robot_gb.base.errors import IllegalMoveError
from robot_gb.control.choice import ControllerChoice
from robot_gb.rewards.observation import Observation
from robot_gb.runs.recorder import Recorder
from robot_gb.runs.writer import RunWriter
from robot_gb_sim.engine.checksums import checksums_of, refuse_changed_files
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.launch_file.building import build_node, with_defaults
from robot_gb_sim.launch_file.paths import saved_settings


class Session:
    """However `advance` is paced, the same settings give the same route."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.node = build_node(scenario.launch, scenario.mission, scenario.start)
        refuse_changed_files(scenario, self.node.belief)
        self.simulator = Simulator(scenario)
        self.recorder: Recorder | None = None
        self.listen: Callable[[Observation], object] = lambda observation: None
        """Is given every observation."""

    @property
    def rounds(self) -> int:
        return self.simulator.rounds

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
        self.listen = self.recorder.add

    def advance(self, until: int | None = None) -> None:
        """Drive every leg that ends by round `until`; by default, to the horizon."""
        horizon = self.scenario.mission.horizon
        until = horizon if until is None else min(until, horizon)
        simulator, listen = self.simulator, self.listen
        next_plan, observe = self.node.next_plan, self.node.observe
        try:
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

        None if the run is over, or the next leg is a single round.
        """
        if self.finished or (plan := self.node.next_plan()).rounds[0] == 1:
            return None
        try:
            return self.simulator.preview(plan)
        except IllegalMoveError as error:
            raise IllegalMoveError(self.node.blame(str(error))) from None

    def swap(self, controller: ControllerChoice, round: int) -> None:
        """Let `controller` play from `round` on, exactly as if the launch file had said so."""
        self.node.swap(controller, round)
        if self.recorder:
            self.recorder.add_swap(round, controller)

    def close(self) -> None:
        if self.recorder:
            self.recorder.close()
