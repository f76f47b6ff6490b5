"""`world.npz.zst`: the mission and the true rewards, so that a run needs no map file later."""

from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

from robot_gb.base.arrays import frozen_csr
from robot_gb.base.clock import Clock, Shift
from robot_gb.control.fleet import Fleet
from robot_gb.control.mission import Mission
from robot_gb.graph.floor import Floor
from robot_gb.graph.lines import Lines
from robot_gb.graph.world import World
from robot_gb.runs.packing import Arrays, pack_arrays, unpack_arrays

_TRUTH = "truth_"


def pack_world(mission: Mission, start: int, truth: Arrays) -> bytes:
    world, floor = mission.world, mission.world.floor
    facts = {
        "ids": list(world.ids),
        "rooms": world.rooms and list(world.rooms),
        "projection": world.projection,
        "crs": world.crs,
        "keepouts": [[ring.tolist() for ring in polygon] for polygon in world.keepouts],
        "cell": world.cell,
        "floor": floor and {"resolution": floor.resolution, "origin": floor.origin},
        "start": start,
        "horizon": mission.horizon,
        "reward_range": mission.reward_range,
        "dynamics": mission.dynamics,
        "fleet": asdict(mission.fleet) | {"shift": mission.fleet.shift and [*mission.fleet.shift]},
        "per": mission.per,
    }
    arrays: dict[str, Any] = {
        "facts": np.frombuffer(orjson.dumps(facts, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8),
        "moves_indptr": world.moves.indptr,
        "moves_indices": world.moves.indices,
        "lengths": world.lengths,
        "costs": world.costs,
        "switch_costs": mission.switch_costs,
        "detection_indptr": mission.detection.indptr,
        "detection_indices": mission.detection.indices,
        "detection": mission.detection.data,
        "xy": world.xy,
        "points": world.points if world.projection or world.crs else None,
        "bends": None if world.bends is None else world.bends.xy,
        "bends_indptr": None if world.bends is None else world.bends.indptr,
        "pixels": floor and floor.pixels,
        **{_TRUTH + name: array for name, array in truth.items()},
    }
    return pack_arrays({name: array for name, array in arrays.items() if array is not None})


def unpack_world(packed: bytes) -> tuple[Mission, int, Arrays]:
    """The mission, the start and the truth."""
    arrays = unpack_arrays(packed)
    facts = orjson.loads(arrays["facts"].tobytes())
    raster, heads = facts["floor"], arrays["moves_indices"]
    world = World(
        facts["ids"],
        frozen_csr(np.ones(len(heads)), heads, arrays["moves_indptr"]),
        arrays["lengths"],
        arrays["costs"],
        xy=arrays.get("xy"),
        points=arrays.get("points", arrays.get("xy")),
        projection=facts["projection"],
        floor=raster and Floor(arrays["pixels"], raster["resolution"], tuple(raster["origin"])),
        cell=facts["cell"],
        rooms=facts["rooms"],
        crs=facts.get("crs"),
        bends=Lines(arrays["bends"], arrays["bends_indptr"]) if "bends" in arrays else None,
        keepouts=[list(map(np.array, polygon)) for polygon in facts.get("keepouts", ())],
    )
    mission = Mission(
        world,
        frozen_csr(arrays["detection"], arrays["detection_indices"], arrays["detection_indptr"]),
        facts["horizon"],
        arrays["switch_costs"],
        tuple(facts["reward_range"]),
        facts["dynamics"],
        fleet=_fleet(**facts["fleet"]) if "fleet" in facts else Fleet(),
        per=facts.get("per", 1.0),
    )
    truth = {name.removeprefix(_TRUTH): arrays[name] for name in arrays if name.startswith(_TRUTH)}
    return mission, facts["start"], truth


def _fleet(clock: Any, shift: Any, docks: Any, starts: Any, losses: Any, **plain: Any) -> Fleet:
    return Fleet(
        clock=Clock(**clock),
        shift=shift and Shift(*shift),
        docks=tuple(docks),
        starts=tuple(starts),
        losses=tuple(map(tuple, losses)),
        **plain,
    )
