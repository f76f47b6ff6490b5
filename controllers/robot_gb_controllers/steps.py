"""Quick pieces for controllers that decide every round."""

from collections.abc import Callable, Iterator
from functools import cache

from robot_gb import Mission, Plan


class Steps(dict[int, Plan]):
    """`steps[node]` is made once: a new plan would take longer than the round does."""

    def __missing__(self, node: int) -> Plan:
        plan = self[node] = Plan.stay(node)
        return plan


def choices_at(mission: Mission) -> Callable[[int], list[int]]:
    """For a node: itself and its neighbours, in rising order."""
    return cache(lambda node: sorted([node, *mission.world.neighbours(node).tolist()]))


def chances(mission: Mission) -> Iterator[float]:
    """Uniform draws without end, made in batches."""
    while True:
        yield from mission.rng.random(1024).tolist()
