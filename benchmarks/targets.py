"""Speed beside the peers and 0.2.0, as ratios within one run: `python benchmarks/targets.py`."""

import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import timed_jobs as jobs
from measure import ROBOT_GB, apart, command, print_table, public_map

HERE = Path(__file__).resolve().parent
PEERS = HERE.parent / ".venv-peers/bin/python"
EARLIER = HERE.parent / ".venv-0.2.0/bin/python"
NO_PYPLOT_WINDOW = {"MPLBACKEND": "Agg"}
# The controller, the grid's side, the target, and Graph-Bandit's rate as measured beside M.
GRIDS = [
    ("g-ucb", 10, "20 M", 2.1),
    ("g-ucb", 30, "12 M", 0.058),
    ("local-ucb", 10, "7 M; 1.5x 0.2.0", 3.0),
    ("q-learning", 10, "4 M", 1.3),
]


class Row(NamedTuple):
    work: str
    measured: str
    ratio: str = ""
    earlier: str = ""
    target: str = ""
    peer: str = ""


def printed(python: Path, *words: object) -> float:
    environment = os.environ | NO_PYPLOT_WINDOW
    said = subprocess.check_output([python, *map(str, words)], cwd=HERE, env=environment)
    return float(said.split()[-1])


def earlier(job: Callable[..., float], *arguments: Any) -> float:
    """What one of `timed_jobs` gives under 0.2.0."""
    return printed(EARLIER, "-c", f"import timed_jobs; print(timed_jobs.{job.__name__}{arguments})")


def rates() -> Iterator[Row]:
    yardstick = max(printed(PEERS, "peers.py", "minigrid") for _ in range(3))
    yield Row("M: Minigrid", f"{yardstick:,.0f} steps/s", "1 M")

    def new(work: str, target: str, peer: str, *job: Any, before: float = 0.0) -> Row:
        rate = apart(*job)[0]
        against = f"{rate / before:.2f}x its rate" if before else ""
        return Row(work, f"{rate:,.0f}/s", f"{rate / yardstick:.3g} M", against, target, peer)

    def old(work: str, target: str, peer: str, *job: Any) -> Row:
        return new(work, target, peer, *job, before=earlier(*job))

    for controller, side, target, peer in GRIDS:
        job = jobs.rounds_a_second, jobs.grid(side), controller, 10
        yield old(f"`{controller}`, {side} by {side}", target, f"Graph-Bandit, {peer} M", *job)
    if roads := public_map("roads/cal.cnode"):
        job = jobs.rounds_a_second, jobs.california(roads), "ucb-ggmax", 1
        yield old("`ucb-ggmax`, all of California", "14 M", "NumPy and SciPy, 1.4 M", *job)
    yield old("a Gymnasium step", "3 M", "Minigrid, 1 M", jobs.gym_steps_a_second, 50_000)
    team = jobs.grid(10) | {"robot": {"count": 5}, "horizon": 10_000}
    job = jobs.rounds_a_second, team, "multi-g-ucb", 10
    yield new(
        "`multi-g-ucb`, 5 robots, robot-rounds", "40 M", "its authors' code, 22 s a run", *job
    )
    if graph := public_map("patrol/cumberland.graph"):
        job = jobs.arrivals_a_second, jobs.cumberland(graph, "500000s")
        yield new("`sweep`, 6 robots on Cumberland, arrivals", "20 M", "M2Bench, about 1 M", *job)
        job = jobs.team_steps_a_second, jobs.cumberland(graph, "500s")
        yield new("a PettingZoo step there", "1 M", "patrolling_zoo, 0.04 M", *job)
    if week := public_map("traffic/week.yaml"):
        yield new(
            "`tracker`, a week of traffic", "0.5 M", "", jobs.rounds_a_second, week, "tracker", 1
        )


def others() -> Iterator[Row]:
    theirs, ours = printed(PEERS, "peers.py", "irsim"), apart(jobs.frames_a_second, "house")[0]
    figures = f"{ours:.0f} frames/s", f"{ours / theirs:.0f}x"
    yield Row("drawing the house", *figures, "", "5x", f"IR-SIM, {theirs:.0f}/s")
    if roads := public_map("roads/cal.cnode"):
        ours = apart(jobs.frames_a_second, roads)[0]
        yield Row("drawing all of California", f"{ours:.0f} frames/s", target="60/s")
        longest = apart(jobs.longest_decision, jobs.day_of_traffic(roads))[0]
        work = "`tracker`'s slowest decision in a day there"
        yield Row(work, f"{1000 * longest:.0f} ms", target="100 ms")

    one, two = (apart(jobs.rounds_a_second, jobs.grid(30), "g-ucb", 200, n)[0] for n in (1, 2))
    yield Row(
        "`compare` on two cores", f"{two:,.0f}/s", f"{two / one:.2f}x", "", "1.8x", "one core"
    )

    ours = min(command("--help").seconds for _ in range(5))
    importing = "-c", "import irsim"
    theirs = min(command(*importing, program=PEERS, **NO_PYPLOT_WINDOW).seconds for _ in range(5))
    figures = f"{ours:.2f} s", f"{ours / theirs:.2f}x"
    yield Row("`robot-gb --help`", *figures, "", "0.5x", f"importing IR-SIM, {theirs:.2f} s")

    with TemporaryDirectory() as cache:
        programs, words = (ROBOT_GB, EARLIER.with_name("robot-gb")), ("run", "house", "--headless")
        # By turns, so that a busy spell slows both.
        first, *later = (
            [command(*words, program=each, NUMBA_CACHE_DIR=cache).seconds for each in programs]
            for _ in range(8)
        )
    for work, (ours, before), target in (
        ("`run house --headless`, compiling", first, "15 s"),
        ("the same command later", map(min, zip(*later, strict=True)), "0.67x 0.2.0"),
    ):
        yield Row(work, f"{ours:.2f} s", "", f"{ours / before:.2f}x its time", target)


if __name__ == "__main__":
    rows = (row for part in (rates, others) for row in part())
    print_table(["work", "measured", "ratio", "against 0.2.0", "target", "best peer"], rows)
