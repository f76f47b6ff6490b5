"""Every release must open the runs in format1/. Never write them again: users have such files."""

import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import zstandard

from robot_gb import Run
from robot_gb.exports import export
from robot_gb.runs.known import read_known

STORED = Path(__file__).parent / "format1"
BOTH = pytest.mark.parametrize("name", ["floor", "dirt"])


def unpacked(packed):
    return zstandard.ZstdDecompressor().stream_reader(packed).read()


def columns(data, *kinds):
    rows = len(data) // sum(np.dtype(kind).itemsize for kind in kinds)
    stream = io.BytesIO(data)
    return [np.frombuffer(stream.read(rows * np.dtype(kind).itemsize), kind) for kind in kinds]


def frames_as_documented(folder):
    """A reader that knows docs/runs.md and nothing of robot_gb."""
    file = io.BytesIO((folder / "record.bin").read_bytes())
    while header := file.read(84):
        *fields, checksum = struct.unpack("<qqddqd4QI", header)
        assert checksum == zlib.crc32(header[:80])
        events, legs, sightings, _ = (unpacked(file.read(size)) for size in fields[6:])
        nodes, counts, totals, bits = columns(sightings, "<i4", "<i8", "<f8", "<u8")
        squares = (bits ^ (totals * totals).view("<u8")).view("<f8")
        legs = columns(legs, "<i4", "<i8", "<i4", "<f8", "<f8")
        yield tuple(fields[:6]), json.loads(events), legs, [nodes, counts, totals, squares]


@BOTH
def test_the_record_is_read_as_documented(name):
    run = Run(STORED / name)
    documented = frames_as_documented(run.folder)
    for frame, (totals, events, legs, sightings) in zip(run.frames, documented, strict=True):
        assert (frame.after, run.events(frame)) == (totals, events)
        ours, regrets = run.legs(frame)
        np.testing.assert_equal(
            [*(ours[key] for key in ("node", "rounds", "sightings", "reward")), regrets], legs
        )
        assert run.sightings(frame).tolist() == list(zip(*sightings, strict=True))
    assert run.finished
    for key in "rounds", "reward", "regret", "switches", "distance":
        assert getattr(run.totals, key) == run.summary[key]


@BOTH
def test_the_world_is_read_as_documented(name):
    run = Run(STORED / name)
    arrays = dict(np.load(io.BytesIO(unpacked((run.folder / "world.npz.zst").read_bytes()))))
    facts = json.loads(arrays.pop("facts").tobytes())
    world, mission, floor = run.world, run.mission, run.world.floor
    assert facts == {
        **{key: getattr(world, key) for key in ("ids", "rooms", "projection", "cell")},
        "floor": floor and {"resolution": floor.resolution, "origin": list(floor.origin)},
        "start": run.start,
        "horizon": mission.horizon,
        "reward_range": list(mission.reward_range),
        "dynamics": mission.dynamics,
    }
    ours = {
        **{key: getattr(world, key) for key in ("lengths", "costs", "xy")},
        **({"pixels": floor.pixels} if floor else {"points": world.points}),
        "moves_indptr": world.moves.indptr,
        "moves_indices": world.moves.indices,
        "switch_costs": mission.switch_costs,
        "detection_indptr": mission.detection.indptr,
        "detection_indices": mission.detection.indices,
        "detection": mission.detection.data,
        "truth_means": run.truth["means"],
    }
    np.testing.assert_equal(ours, arrays)


@BOTH
def test_it_exports_the_route_and_the_belief_that_it_did(name, tmp_path):
    run, learned = Run(STORED / name), STORED / f"{name}-learned.csv"
    assert export(run, tmp_path / "a.csv").read_bytes() == (run.folder / "route.csv").read_bytes()
    then, now = pd.read_csv(learned), pd.read_csv(export(run, tmp_path / "b.csv", belief=True))
    pd.testing.assert_frame_equal(now[then.columns], then)
    belief = run.mission.new_belief(run.start)
    read_known(learned, run.mission, belief)
    assert belief.mean == pytest.approx(run.belief().mean)
    for ending in "png", "mcap":
        assert export(run, tmp_path / f"a.{ending}").stat().st_size > 1000


def test_its_swap_and_its_checkpoint_are_there():
    floor = Run(STORED / "floor")
    events = [event for frame in floor.frames for event in floor.events(frame)]
    swaps = [(each["round"], each["settings"]["name"]) for each in events if "settings" in each]
    assert swaps == [(1, "ucb-ggmax"), (40, "lp-gg")]
    assert Run(STORED / "dirt").belief(0).estimates() == pytest.approx([0, 0, 0.35])
