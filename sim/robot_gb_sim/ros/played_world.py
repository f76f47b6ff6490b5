"""The simulator behind `ros sim`. It knows the true rewards, so its record has the regret."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from robot_gb.base.errors import IllegalMoveError, InputError
from robot_gb.control.choice import ControllerChoice
from robot_gb.control.plan import Plan
from robot_gb.rewards.observation import LEG, Observation, joined
from robot_gb.runs.reader import Run
from robot_gb.runs.recorder import Recorder
from robot_gb.runs.writer import RunWriter
from robot_gb_sim.engine.scenario import Scenario
from robot_gb_sim.engine.simulator import Simulator
from robot_gb_sim.launch_file.paths import saved_settings
from robot_gb_sim.ros.played_robot import PlayedRobot

_DRIVER = ControllerChoice(name="ros")  # whichever controller is at the other end


class PlayedWorld:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        self.scenario, self.folder = scenario, folder
        self._simulator = simulator = Simulator(scenario)
        launch = scenario.launch.model_copy(update={"controller": _DRIVER, "swaps": ()})
        settings = saved_settings(launch, folder)
        mission, belief = scenario.mission, scenario.mission.new_belief(scenario.start)
        self.recorder = Recorder(
            RunWriter.create(folder, mission, belief, settings, scenario.truth, simulator.regrets)
        )
        self.recorder.controller_started(1, _DRIVER)

    @property
    def rounds(self) -> int:
        return self._simulator.rounds

    @property
    def finished(self) -> bool:
        return self.rounds >= self.scenario.mission.horizon

    def play_round(self, robots: Sequence[PlayedRobot]) -> Observation:
        """In real time. The world goes on after the horizon, though its record does not."""
        simulator, recording = self._simulator, not self.finished
        simulator.rounds += 1
        is_last = simulator.rounds == self.scenario.mission.horizon
        legs = joined((each.end_round(simulator.rounds, is_last) for each in robots), LEG)
        if not len(legs):
            return Observation.nothing()
        observation = simulator.draw(legs)
        if recording:
            self.recorder.add(observation)
        return observation

    def answer(self, rounds_before: int, plan: Plan) -> Observation | None:
        """In lock step. Rounds that were already driven are told again from the record."""
        simulator, horizon = self._simulator, self.scenario.mission.horizon
        if rounds_before < simulator.rounds:
            return self._recall(rounds_before)
        if rounds_before > simulator.rounds:
            raise InputError(
                f"the controller is at round {rounds_before + 1:,}, and this simulator at "
                f"{simulator.rounds + 1:,}; start the controller on a new folder"
            )
        if self.finished:
            return None
        self.recorder.plan_made(rounds_before + 1, plan)
        try:
            observation = simulator.execute(plan.between(0, horizon - rounds_before), horizon)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"round {rounds_before + 1}: the controller {error}") from None
        assert observation
        self.recorder.add(observation)
        return observation

    def _recall(self, rounds_before: int) -> Observation:
        self.recorder.flush()
        run = Run(self.folder)
        frame = run.frames[run.frame_at(rounds_before + 1)]
        legs, _ = run.legs(frame)
        first = int(np.searchsorted(legs["round"], rounds_before + 1))
        if first == len(legs) or legs["round"][first] != rounds_before + 1:
            raise InputError("the controller's run is not this simulator's; start both afresh")
        return Observation(legs[first:], run.sightings(frame)[legs["sightings"][:first].sum() :])
