"""`robot-gb ros controller` and `robot-gb ros sim`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option, Typer
from typer.core import TyperCommand

from robot_gb_sim.commands import options

if TYPE_CHECKING:
    from robot_gb.runs.reader import Run

app = Typer(help="Run as a ROS 2 node.", no_args_is_help=True, rich_markup_mode=None)

LockStep = Annotated[
    bool, Option("--lock-step", help="Take turns with the other node, which needs this too.")
]
RunFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="A new folder for the run, or that of an unfinished run to go on."),
]
_ROS_ARGS = "ROS's own arguments follow --ros-args, as in --ros-args -r __ns:=/tb1 -p period:=2."


class _WithRosArgs(TyperCommand):
    """Sets aside each stretch from `--ros-args` to `--`, whose remappings look like settings."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ours: list[str] = []
        theirs: list[str] = []
        ctx.meta["ros_args"] = theirs
        inside = False
        for word in args:
            inside = inside or word == "--ros-args"
            (theirs if inside else ours).append(word)
            inside = inside and word != "--"
        return super().parse_args(ctx, ours)


@app.command(cls=_WithRosArgs, epilog=_ROS_ARGS)
def controller(
    context: Context,
    file: options.LaunchFile,
    assignments: options.Assignments = None,
    controller: options.ControllerName = None,
    horizon: options.Horizon = None,
    seed: options.Seed = None,
    lock_step: LockStep = False,
    out: RunFolder = None,
) -> None:
    """Drive a Nav2 robot, or ros sim. Without map.file, the map comes from the map topic."""
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.ros.controlling import run_controller

    given = options.overrides(assignments, controller=controller, horizon=horizon, seed=seed)
    launch = load_launch(file, given | ({"ros.lock_step": True} if lock_step else {}))
    _report(run_controller(launch, out=out, ros_args=context.meta["ros_args"]))


@app.command(cls=_WithRosArgs, epilog=_ROS_ARGS)
def sim(
    context: Context,
    file: options.LaunchFile,
    assignments: options.Assignments = None,
    horizon: options.Horizon = None,
    seed: options.Seed = None,
    lock_step: LockStep = False,
    headless: options.Headless = False,
    out: options.Out = None,
) -> None:
    """Play the robot and the world for ros controller."""
    from robot_gb_sim.launch_file import load_launch
    from robot_gb_sim.ros.running import run_sim

    given = options.overrides(assignments, horizon=horizon, seed=seed)
    launch = load_launch(file, given | ({"ros.lock_step": True} if lock_step else {}))
    _report(run_sim(launch, out=out, window=not headless, ros_args=context.meta["ros_args"]))


def _report(run: "Run | None") -> None:
    from robot_gb.runs.summary import summarise

    if run is None:
        print("Stopped before the first round.")
        return
    print(summarise(run))
    for reason, count in run.summary.get("unused", {}).items():
        print(f"not used: {count:,} {reason}")
