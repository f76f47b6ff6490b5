"""Flight plans, read back by MAVSDK. It is handed one heartbeat, and opens no socket."""

import json
import struct

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from mavsdk import ComponentType, Configuration, Mavsdk
from mavsdk.plugins.mission_raw import MissionRaw

from robot_gb import Controller, InputError, Plan
from robot_gb.exports import export
from timed_runs import played

TAKE_OFF, SPEED, WAYPOINT, RETURN, LAND = 22, 178, 16, 20, 21
# An L of streets: three blocks north from node 0, then two east.
PLACES = [(50, 8), (50.001, 8), (50.002, 8), (50.003, 8), (50.003, 8.001), (50.003, 8.002)]
PARK = "POLYGON ((8.0005 50.001, 8.002 50.001, 8.002 50.002, 8.0005 50.002, 8.0005 50.001))"


def heartbeat():
    """Of a PX4 quadrotor, in MAVLink 1."""
    body, crc = struct.pack("<5BI5B", 9, 0, 1, 1, 0, 0, 2, 12, 0, 3, 3), 0xFFFF
    for byte in (*body, 50):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x8408 * (crc & 1)
    return b"\xfe" + body + struct.pack("<H", crc)


@pytest.fixture(scope="module")
def read():
    sdk = Mavsdk(Configuration.create_with_component_type(ComponentType.GROUND_STATION))
    sdk.add_any_connection("raw://")
    sdk.pass_received_raw_bytes(heartbeat())
    raw = MissionRaw(sdk.first_autopilot(10))

    def read(path):
        if path.suffix == ".plan":
            return raw.import_qgroundcontrol_mission(str(path))
        return raw.import_mission_planner_mission(str(path))

    yield read
    sdk.destroy()


class Script(Controller):
    nodes: tuple[int, ...] = (1, 2, 3, 4, 5)
    stay: int = 11

    def plans(self, mission, belief):
        yield Plan(self.nodes, [1] * (len(self.nodes) - 1) + [self.stay])
        while True:
            yield Plan.stay(belief.node, 7)


def flown(tmp_path, horizon=70, script=None, robot=None, **settings):
    graph = nx.path_graph(len(PLACES))
    for node, (lat, lon) in enumerate(PLACES):
        graph.add_node(node, lat=lat, lon=lon)
    settings = {"start": 0, "map.keepout": PARK, "horizon": horizon, **settings}
    settings["robot"] = {"speed": 10, "period": 2, "altitude": 60, **(robot or {})}
    controller = {"name": f"{__name__}:Script", **(script or {})}
    return played(tmp_path / "run", graph, controller=controller, **settings)


def summary(items):
    return [(item.command, item.param1, item.x / 1e7, item.y / 1e7, item.z) for item in items]


@pytest.mark.parametrize("name", ["a.plan", "a.waypoints"])
def test_a_flight_has_its_corners_and_holds_and_comes_home_along_the_map(read, tmp_path, name):
    items = read(export(flown(tmp_path), tmp_path / name)).mission_items[-7:]
    # The way out takes 3 * 6 + 2 * 4 rounds of 2 s, and the other 44 are spent at its end.
    assert np.array(summary(items)) == pytest.approx(
        np.array(
            [
                (TAKE_OFF, 0, *PLACES[0], 60),
                (SPEED, 1, 0, 0, 0),
                (WAYPOINT, 0, *PLACES[3], 60),
                (WAYPOINT, 88, *PLACES[5], 60),
                (WAYPOINT, 0, *PLACES[3], 60),
                (WAYPOINT, 0, *PLACES[0], 60),
                (RETURN, 0, 0, 0, 0),
            ]
        ),
        abs=2e-7,
    )
    assert [item.frame in (3, 6) for item in items] == [1, 0, 1, 1, 1, 1, 0]
    assert items[1].param2 == 10


def test_a_plan_has_the_keep_out_as_its_fence(read, tmp_path):
    path = export(flown(tmp_path), tmp_path / "a.plan")
    fence = np.array(summary(read(path).geofence_items))
    assert fence[:, :2].tolist() == [[5002, 4]] * 4  # the corners of a polygon to stay out of
    assert set(map(tuple, fence[:, 2:4].round(5).tolist())) == {
        (lat, lon) for lat in (50.001, 50.002) for lon in (8.0005, 8.002)
    }
    plan = json.loads(path.read_text())
    assert (plan["fileType"], plan["mission"]["plannedHomePosition"]) == ("Plan", [50, 8, 0])


def test_a_flight_in_a_zones_hole_is_fenced_into_it(read, tmp_path):
    hole = "(7.9995 49.999, 7.9995 50.004, 8.003 50.0032, 7.9995 49.999)"
    zone = f"POLYGON ((7 49, 9 49, 9 51, 7 51, 7 49), {hole})"
    fence = read(export(flown(tmp_path, **{"map.keepout": zone}), tmp_path / "a.plan"))
    assert [item.command for item in fence.geofence_items] == [5001] * 3


def test_a_file_for_each_sortie_and_robot(read, tmp_path):
    run = flown(tmp_path, 170, robot={"battery": 200, "reserve": 0.55, "count": 2})
    folder = export(run, tmp_path / "a.plan")
    names = [f"robot{robot}-sortie00{sortie}.plan" for robot in (0, 1) for sortie in (1, 2)]
    assert (folder.name, sorted(path.name for path in folder.iterdir())) == ("a-plan", names)
    legs = pd.read_csv(run.folder / "route.csv").query("state != 'dock'")
    items = [item for name in names for item in read(folder / name).mission_items]
    held = sum(item.param1 for item in items if item.command == WAYPOINT)
    assert held == 2 * (legs["rounds"].sum() - (legs["travel"] > 0).sum())


def test_a_flight_from_elsewhere_lands_at_the_dock(read, tmp_path):
    run = flown(tmp_path, robot={"dock": 3})
    last = summary(read(export(run, tmp_path / "a.plan")).mission_items)[-1]
    assert last == pytest.approx((LAND, 0, *PLACES[3], 0))


def test_the_altitude_has_no_default_and_can_be_given_later(cli, read, tmp_path):
    run = flown(tmp_path, robot={"altitude": None}).folder
    for words, cause in [
        ([], "robot.altitude:=METRES"),
        (["robot.altitude:=0"], "greater than 0"),
        (["robot.speed:=3"], "can set only"),
    ]:
        status, _, error = cli("export", run, "--to", "a.plan", *words)
        assert (status, cause in error) == (2, True)
    assert cli("export", run, "--to", "a.plan", "robot.altitude:=45")[0] == 0
    assert read(tmp_path / "a.plan").mission_items[0].z == 45


def test_a_mission_over_the_limit_is_refused_and_leaves_nothing(tmp_path):
    robot = {"battery": 4000, "speed": 200, "period": 1}
    run = flown(tmp_path, 550, {"nodes": [1, 0] * 275, "stay": 1}, robot)
    with pytest.raises(InputError, match=r"553 mission items, and PX4 holds 500.*ardupilot"):
        export(run, tmp_path / "a.plan")
    assert list(tmp_path.iterdir()) == [run.folder]
    path = export(run, tmp_path / "a.plan", robot={"autopilot": "ArduPilot"})
    assert json.loads(path.read_text())["mission"]["firmwareType"] == 3


def test_a_run_without_a_speed_is_no_flight(stored, tmp_path):
    with pytest.raises(InputError, match=r"robot\.speed.*robot\.altitude"):
        export(stored("roads"), tmp_path / "a.waypoints")
