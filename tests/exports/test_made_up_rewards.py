"""Whatever leaves a run says so if its rewards were made up."""

import pytest

import robot_gb_sim
from robot_gb.base.errors import InputError
from robot_gb.exports import export
from robot_gb.pictures.race import draw_race, race_figure
from robot_gb.pictures.route import route_figure


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made-up")
    return [
        robot_gb_sim.run("california", controller=name, horizon=200, out=folder / name)
        for name in ("random", "ucb-ggmax", "local-ucb")
    ]


def words_of(figure):
    return [text.get_text() for text in figure.texts]


@pytest.mark.parametrize("name", ["r.gpx", "r.geojson", "r.yaml"])
def test_exports_carry_the_caveat(runs, stored, tmp_path, name):
    export(runs[0], tmp_path / name)
    assert "The rewards are made up (field: " in (tmp_path / name).read_text()
    export(stored("roads", real=True), tmp_path / name, force=True)
    assert "made up" not in (tmp_path / name).read_text()


def test_pictures_carry_the_caveat(runs, stored):
    assert runs[0].caveat in words_of(route_figure(runs[0]))
    assert runs[0].caveat in words_of(race_figure(runs))
    assert "made up" not in "".join(words_of(route_figure(stored(real=True))))


def test_a_race_has_a_map_and_a_curve_for_each_run(runs, stored, tmp_path):
    *maps, chart = race_figure(runs).axes
    assert [axes.get_title("left") for axes in maps] == ["random", "ucb-ggmax", "local-ucb"]
    ends = [line.get_ydata()[-1] for line in chart.lines]
    assert ends == pytest.approx([run.totals.regret for run in runs])
    with pytest.raises(InputError, match="on one map"):
        draw_race([runs[0], stored()], tmp_path / "race.png")
