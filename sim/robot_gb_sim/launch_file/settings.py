"""Everything that a launch file can say."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from robot_gb.base.clock import Span, spelled_begin
from robot_gb.base.settings import IS_PATH, Settings, Whole
from robot_gb.control.choice import ControllerChoice
from robot_gb.maps.settings import MapSettings, Place
from robot_gb.ros.settings import RosSettings
from robot_gb.sensors.settings import SensorSettings
from robot_gb_sim.launch_file.compare_settings import CompareSettings
from robot_gb_sim.launch_file.reward_settings import RewardSettings, SwitchingSettings
from robot_gb_sim.launch_file.robot_settings import RobotSettings

USUAL_HORIZON = 100_000
SECTIONS: dict[str, type[Settings]] = {
    "map": MapSettings,
    "sensor": SensorSettings,
    "rewards": RewardSettings,
    "switching": SwitchingSettings,
    "robot": RobotSettings,
    "ros": RosSettings,
}


class Swap(Settings):
    round: Span
    """The new controller's first round."""
    controller: ControllerChoice


class Launch(Settings):
    map: MapSettings = Field(default_factory=MapSettings)
    sensor: SensorSettings = Field(default_factory=SensorSettings)
    rewards: RewardSettings = Field(default_factory=RewardSettings)
    switching: SwitchingSettings = Field(default_factory=SwitchingSettings)
    robot: RobotSettings = Field(default_factory=RobotSettings)
    controller: ControllerChoice = Field(default_factory=ControllerChoice)
    swaps: tuple[Swap, ...] = ()
    """Changes of controller in mid-run."""
    belief: Annotated[str | tuple[str, ...] | None, IS_PATH] = None
    """What is known at the start: a learned map, files of readings, or ROS bags."""
    start: Place | None = None
    """A position in the map's own frame, a node id, a room or `random`."""
    begin: Annotated[str, BeforeValidator(spelled_begin)] | None = None
    """The clock before round 1; by default a series' first time, the shift's start or midnight."""
    horizon: Span | None = None
    """T, as a number of rounds or as a time; by default a series' length, or else 100,000."""
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] = 0
    compare: CompareSettings | None = None
    ros: RosSettings | None = None
    checksums: dict[str, str] | None = None
    """In a run's `run.json`, those of what it read from files. Another reading is refused."""

    @property
    def starts_anywhere(self) -> bool:
        return isinstance(self.start, str) and self.start.lower() == "random"

    @field_validator("map", mode="before")
    @classmethod
    def _from_bare_file(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given

    @field_validator("swaps")
    @classmethod
    def _one_swap_a_round(cls, swaps: tuple[Swap, ...]) -> tuple[Swap, ...]:
        if len({swap.round for swap in swaps}) < len(swaps):
            raise ValueError("two swaps share a round; remove one")
        return swaps
