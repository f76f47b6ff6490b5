"""The `sensor:` section of a launch file."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, model_validator

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.plugins import PluginName
from robot_gb.base.settings import IS_PATH, IS_PLUGIN, Settings, checked, stated
from robot_gb.sensors.sensor import SENSORS, Sensor

# Their keys are enough to choose them.
_IMPLIED = ("radius", "hops", "table", "matrix")


class SensorSettings(Settings):
    """A sensor's name, with its own settings beside it."""

    model_config = ConfigDict(extra="allow")

    model: Annotated[Annotated[str, AfterValidator(SENSORS.spelled)] | None, IS_PLUGIN] = None
    """An installed name, `module:Class` or `file.py:Class`. By default it follows from the other
    keys, or else suits the map."""
    file: Annotated[str | None, IS_PATH] = None
    """For a sensor that reads one, such as `table`."""

    @property
    def radius(self) -> float | None:
        """The reach in metres, if the sensor has one to draw."""
        radius = self._own_settings().get("radius")
        return float(radius) if isinstance(radius, int | float) else None

    def implied_model(self) -> str | None:
        """The model that is named, or else the first that takes the first key in use."""
        keys = [key for key, value in self._own_settings().items() if value is not None]
        if self.model or (key := next((key for key in keys if key != "own"), None)) is None:
            return self.model
        name = next((name for name in SENSORS.built_in if key in SENSORS.settings_of(name)), None)
        if name and name not in _IMPLIED:
            raise InputError(f"sensor: '{key}' needs a model, such as {name}")
        return name

    def sensor(self, name: str | None = None) -> Sensor:
        """The sensor that `model` names, or else `name`, with these settings."""
        kind = SENSORS.find(name := str(self.model or name))
        given = self._own_settings()
        for key, value in list(given.items()):
            if kind.setting_called(key):
                continue
            known = {"model", *SENSORS.settings_of(name, *SENSORS.built_in)}
            if key not in known:
                raise InputError(f"sensor.{key}: unknown setting; {suggest(key, known)}")
            if value is not None:
                raise InputError(
                    f"sensor: '{key}' does not apply to model '{PluginName.of(name).shown}', "
                    f"which takes {', '.join(kind.model_fields)}"
                )
            del given[key]
        return checked(kind, stated(kind, given), section="sensor")

    def _own_settings(self) -> dict[str, Any]:
        return {**(self.model_extra or {}), **({"file": self.file} if self.file else {})}

    @model_validator(mode="after")
    def _check_own_settings(self) -> "SensorSettings":
        self._adopt(self.sensor(self.implied_model() or "none"))
        return self
