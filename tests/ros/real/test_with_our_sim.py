"""`ros controller` and `ros sim`, each in a process of its own."""

import csv
import json
import signal
from pathlib import Path

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Path as Route
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from robot_gb.runs.reader import Run

QUICK = "ros.period:=0.05", "ros.speed:=6"  # for the one test on the wall clock


def rows(folder):
    return list(csv.DictReader(Path(folder, "route.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    ("first", "settings"),
    [
        ("sim", ["controller:=ucb-ggmax", "swaps:=[{round: 9000, controller: scout}]"]),
        ("controller", ["controller:=sweep", "rewards.dynamics:=regrow", "horizon:=3000"]),
    ],
)
def test_lock_step_gives_the_route_of_one_process(bench, first, settings):
    settings = ["house", "horizon:=20000", "seed:=5", *settings]
    bench.robot_gb("launch", *settings, "--headless", "--out", "alone").finish()
    nodes = {}
    for name in sorted(["sim", "controller"], key=lambda name: name != first):
        extra = ["--headless"] * (name == "sim")
        nodes[name] = bench.robot_gb("ros", name, *settings, *extra, "--lock-step", "--out", name)
        bench.until(lambda name=name: "Recording" in nodes[name].output)
    for node in nodes.values():
        assert "Finished" in node.finish()
    assert Path("sim/route.csv").read_bytes() == Path("alone/route.csv").read_bytes()
    assert rows("controller") == [row | {"regret": ""} for row in rows("alone")]


def test_in_real_time_it_drives_swaps_pauses_and_stops(bench):
    poses = bench.hear(PoseWithCovarianceStamped, "amcl_pose", latched=True)
    routes = bench.hear(Route, "robot_gb/route", latched=True)
    beliefs = bench.hear(PointCloud2, "robot_gb/belief", latched=True)
    markers = bench.hear(MarkerArray, "robot_gb/markers", latched=True)
    status = bench.status()
    sim = bench.ros("sim", "house", "--out", "sim")
    bench.until(lambda: poses)  # its only pose until it moves, long before the controller listens
    words = "house", "map.file:=null", "--controller", "ucb-gg", "--out", "real"
    controller = bench.ros("controller", *words)
    bench.until(lambda: status("rounds") > 40 and len(poses) > 10 and markers and beliefs[-1].width)
    assert max(len(route.poses) for route in routes) > 1
    assert [field.name for field in beliefs[-1].fields] == ["x", "y", "z", "value", "count"]

    for bad, reason in [("ucb-g", "did you mean"), (3, "as text"), ("{name: lp-gg, a: 1}", ".a")]:
        result = bench.set("controller", bad)
        assert not result.successful
        assert reason in result.reason
    assert "installed" in bench.set("controller", "robot_gb_controllers.g_ucb:GUcb").reason
    assert not bench.set("period", 2.0).successful
    assert bench.set("controller", "{name: g-ucb, scale: 0.5}").successful
    bench.until(lambda: status("controller") == "g-ucb")

    assert bench.trigger("pause").message == "paused"
    bench.wait(3)
    before = bench.fresh(status)("rounds"), len(poses)
    bench.wait(3)
    assert (bench.fresh(status)("rounds"), len(poses)) == before
    assert bench.trigger("resume").message == "running"
    bench.until(lambda: len(poses) > before[1] + 10)

    assert "Stopped after" in controller.finish(by=signal.SIGINT)
    sim.finish(by=signal.SIGTERM)
    real, simulated = Run("real"), Run("sim")
    assert real.world.xy.tolist() == simulated.world.xy.tolist()
    seen = real.belief().count > 10
    assert seen.any()
    assert real.belief().mean[seen] == pytest.approx(simulated.truth["means"][seen], abs=0.2)
    assert {row["regret"] for row in rows("real")} == {""}
    assert Path("real/route.png").is_file()
    bench.robot_gb("export", "real", "--to", "real.geojson").finish()


@pytest.mark.parametrize("mode", [QUICK, ["--lock-step"]], ids=["real time", "lock step"])
def test_a_killed_controller_goes_on_from_its_folder(bench, mode):
    words = "ros", "controller", "house", *mode, "--controller", "local-ucb", "--out", "real"
    first = bench.robot_gb(*words)
    bench.until(lambda: "Waiting for" in first.output)
    sim = bench.robot_gb("ros", "sim", "house", *mode, "--headless", "--out", "sim")
    summary = Path("real/run.json")
    bench.until(lambda: summary.exists() and json.loads(summary.read_text())["rounds"] > 30)
    assert "another node is writing" in bench.robot_gb(*words).finish(2)
    first.finish(-signal.SIGKILL, by=signal.SIGKILL)
    learned = Run("real").belief()

    second = bench.robot_gb(*words)
    bench.until(lambda: json.loads(summary.read_text())["rounds"] > learned.rounds + 30)
    second.finish(by=signal.SIGTERM)
    sim.finish(by=signal.SIGTERM)
    real = Run("real")
    assert real.belief(learned.rounds).mean.tolist() == learned.mean.tolist()
    assert real.belief().count.sum() > learned.count.sum()
    assert (real.belief().count <= Run("sim").belief().count).all()


def test_a_team_with_batteries_goes_home_and_charges_by_its_own_reports(bench):
    Path("team.yaml").write_text(
        "map: {file: grid, size: 5}\ncontroller: sweep\nrewards: {dynamics: regrow}\nhorizon: 110\n"
        "robot: {count: 2, speed: 1, battery: 60, recharge: 8, docks: ['0', '24']}\n"
    )
    states = [bench.hear(String, f"robot{n}/robot_gb/state", latched=True) for n in (1, 2)]
    # Its batteries hold less than the controller is told.
    sim = bench.ros("sim", "team.yaml", "robot.battery:=45", "horizon:=500", "--out", "sim")
    controller = bench.ros("controller", "team.yaml", "--out", "log")
    bench.until(lambda: controller.popen.poll() is not None)
    assert "Finished" in controller.finish()
    sim.finish(by=signal.SIGINT)
    for robot, dock in enumerate(["0", "24"]):
        log, truth = ([r for r in rows(run) if r["robot"] == str(robot)] for run in ("log", "sim"))
        assert {"work", "return", "dock"} <= {state.data for state in states[robot]}
        assert {row["node"] for row in log + truth if row["state"] == "dock"} == {dock}
        assert 0.03 < min(float(row["charge"]) for row in truth) < 0.4
        assert min(float(row["charge"]) for row in log) < 0.4
        assert log[-1]["node"] == truth[-1]["node"] == dock
    assert Run("log").belief().visits.all()
