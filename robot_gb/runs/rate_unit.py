"""The unit of a rate of dirt, as the window and pictures name it."""

import re

from robot_gb.base.wording import duration
from robot_gb.control.mission import Mission


def per_unit(mission: Mission) -> str:
    """`per h`, or `per 10 min`: the time in which the user states a rate, if it is one."""
    if not (period := mission.fleet.clock.period):
        return f"per {mission.per:g} rounds" * (mission.per != 1)
    if not mission.model.words.stock:
        return ""
    return f"per {re.sub(r'^1 (?=[a-z]+$)', '', duration(mission.per * period))}"
