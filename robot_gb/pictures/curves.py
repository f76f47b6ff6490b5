"""The chart of how a score grew, in one run or in those of a race."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, MultipleLocator

from robot_gb.base.time_axis import round_time
from robot_gb.base.wording import duration
from robot_gb.pictures.style import ROAD
from robot_gb.pictures.trace import Trace


def draw_curves(axes: Axes, traces: Sequence[Trace], colours: Sequence[str]) -> None:
    lowest = 0.0
    for trace, colour in zip(traces, colours, strict=False):
        (name, values), rounds = trace.score(), trace.curve.rounds
        axes.plot(rounds, values, color=colour, linewidth=2)
        if len(traces) == 1:
            axes.fill_between(rounds, values, color=colour, alpha=0.08, linewidth=0)
        lowest = values.min(initial=lowest)
    axes.set_title(f"{name.capitalize()} so far", loc="left", size=11, weight="bold")
    axes.set_xlim(0, end := max(1, *(trace.run.totals.rounds for trace in traces)))
    if lowest >= 0:
        axes.set_ylim(bottom=0)
    if period := traces[0].run.mission.fleet.clock.period:
        axes.xaxis.set_major_locator(MultipleLocator(round_time(end * period / 4) / period))
        axes.xaxis.set_major_formatter(lambda round, _: duration(round * period) if round else "0")
    else:
        axes.set_xlabel("round")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.grid(axis="y", color=ROAD, alpha=0.4)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
