"""Real and very large inputs through the command line: `python benchmarks/scale.py`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from made_maps import road_network, warehouse
from measure import apart, command, print_table, public_map, seconds

MILLION = "--horizon", 10**6


def longest_ossp(file: Path) -> float:
    import numpy as np

    from robot_gb.graph.ossp import Ossp
    from robot_gb.maps.load import load_map
    from robot_gb.maps.settings import MapSettings

    world, _ = load_map(MapSettings(file=str(file)))
    ossp, means = Ossp(world.moves, world.costs), np.random.default_rng(0).random(world.size)
    return seconds(lambda: ossp.route(0, world.size - 1, means), repeats=3)


def rows() -> Iterator[tuple[object, ...]]:
    def run(*words: object) -> tuple[float, float]:
        return command("run", *words, "--headless")

    for controller in ("scout", "lp-gg", "ucb-ggmax"):
        run("house", "--controller", controller, "--horizon", 100)  # compiles, if need be
    if (house := public_map("house/map.yaml")) and (roads := public_map("roads/cal.cnode")):
        sacramento = roads, "map.around:=[-121.494,38.582]", "map.keep:=500"
        for name, place in ("the public house", [house]), ("500 nodes of cal.cnode", sacramento):
            for controller in ("ucb-ggmax", "lp-gg", "scout"):
                yield (
                    f"`{controller}`, {name}, 10^5 rounds",
                    *run(*place, "--controller", controller),
                )
    for power in (5, 9):
        cost = run("house", "--controller", "ucb-ggmax", "--horizon", 10**power)
        yield f"`ucb-ggmax`, our house, 10^{power} rounds", *cost
    command("launch", "night-shift", "--headless", "--horizon", "2d")
    for name, days in ("a fortnight", 14), ("a year", 365):
        cost = command("launch", "night-shift", "--headless", "--horizon", f"{days}d")
        yield f"`night-shift`, {name}", *cost
    with TemporaryDirectory() as folder:
        hall, network = Path(folder, "hall.yaml"), Path(folder, "roads.txt")
        apart(warehouse, hall, 100)
        floor = hall, "map.cell:=0.4", "sensor.radius:=2"
        yield "`map`, 100 m warehouse, 2 m sensor", *command("map", *floor)
        yield "`lp-gg` there, 10^5 rounds", *run(*floor, "--controller", "lp-gg")
        cleaners = "robot:={count: 100, speed: 0.3, battery: 90min, recharge: 45min}"
        dirt = "rewards:={dynamics: regrow, field: patches, per: 1h}"
        run("house", cleaners, dirt, "--horizon", "3h")  # compiles, if need be
        cost = run(hall, "map.cell:=0.4", cleaners, dirt, "--horizon", "1d")
        yield "`patrol` there, 100 robots with batteries, a day", *cost
        apart(road_network, network, 2_000_000)
        yield "`map`, two million road nodes", *command("map", network)
        yield "one OSSP between opposite corners (the search alone)", *apart(longest_ossp, network)
        untoured = "--controller", "ucb-ggmax", "controller.tour:=false"
        yield "`ucb-ggmax` there, no tour, 10^6 rounds", *run(network, *untoured, *MILLION)
        yield "`scout` there, 10^6 rounds", *run(network, "--controller", "scout", *MILLION)


if __name__ == "__main__":
    print_table(["work", "seconds", "peak MB"], rows())
