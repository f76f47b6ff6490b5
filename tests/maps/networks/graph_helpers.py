from pathlib import Path

from robot_gb.maps.load import load_map
from robot_gb.maps.settings import MapSettings

SAMPLES = Path(__file__).parent / "samples"


def load(file=None, start=None, *, graph=None, rng=None, **settings):
    settings = {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
    return load_map(MapSettings(file=file and str(file), **settings), start, graph=graph, rng=rng)


def edges_of(world, values=None):
    """By the ids of their ends, with a value for each if given."""
    pairs = [(world.ids[a], world.ids[b]) for a in range(world.size) for b in world.neighbours(a)]
    return set(pairs) if values is None else dict(zip(pairs, values.tolist(), strict=True))
