"""What a learned map carries into the next run, also on an edited map."""

import logging
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from robot_gb import InputError, export
from robot_gb.base.bundled import share


def night(period=2.0, **more):
    robot, rewards = {"speed": 0.2, "period": period}, {"dynamics": "regrow", "per": "10min"}
    return {"robot": robot, "rewards": rewards, "controller": "sweep", "horizon": "15min", **more}


@pytest.fixture
def learned(tmp_path):
    return lambda run: str(export(run, tmp_path / f"{run.folder.name}.csv", belief=True))


@pytest.fixture
def edited_house(tmp_path):
    """With a pallet, on a canvas that has grown by so many pixels to the west."""

    def edit(grown=0):
        pixels = np.array(Image.open(share() / "maps/house.png").convert("L"))
        pixels[100:120, 40:64] = 0
        pixels = np.pad(pixels, ((0, 0), (grown, 0)), constant_values=205)
        Image.fromarray(pixels).save(tmp_path / "house.png")
        text = (share() / "maps/house.yaml").read_text()
        (tmp_path / "house.yaml").write_text(text.replace("[-0.4,", f"[{-0.4 - grown / 20},"))
        return str(tmp_path / "house.yaml")

    return edit


@pytest.mark.parametrize("period", [2.0, 0.5])
def test_waits_dirt_and_rates_keep_their_units(simulate, learned, period):
    first = simulate("house", **night())
    table = pd.read_csv(path := learned(first))
    assert table.waited.tolist() == (900 - 2 * first.belief().last_visit).tolist()
    assert np.average(table.estimate.fillna(0), weights=table["count"]) == pytest.approx(
        np.average(first.truth["means"] * 300, weights=table["count"]), rel=0.4
    )
    second = simulate("house", **night(period, belief=path))
    belief = second.belief(0)
    assert -belief.last_visit * period == pytest.approx(table.waited)
    assert belief.count * period == pytest.approx(table["count"] * 2)
    assert belief.estimates() * 600 / period == pytest.approx(table.estimate, nan_ok=True)
    stock = second.truth["stock"]
    assert (stock >= table.dirt).all()
    assert stock.sum() == pytest.approx(first.summary["dirt_left"], rel=0.4)
    assert second.summary["worst_idleness"] > 900


def test_the_next_run_starts_with_the_dirt_that_lay(simulate, learned, tmp_path):
    table = pd.read_csv(path := learned(simulate("house", **night(horizon=1))))
    table.assign(dirt=1000, dirt_age=0).to_csv(path, index=False)
    run = simulate("house", **night(belief=path, horizon=50))
    swept = run.to_pandas().node.nunique()
    assert 0 <= run.totals.reward - 1000 * swept < 20
    lying = 1000 * (run.world.size - (~run.to_pandas().node.duplicated()).cumsum())
    assert run.totals.regret == pytest.approx(lying.sum(), rel=1e-4)


def test_the_time_between_dated_runs_counts(simulate, learned):
    path = learned(simulate("house", **night(begin="2027-03-01 22:00")))
    second = simulate("house", **night(begin="2027-03-02 22:00", belief=path, horizon=1))
    assert second.belief(0).last_visit.min() == -43_200


@pytest.mark.parametrize("grown", [0, 3])
def test_a_pallet_costs_only_the_cells_under_it(simulate, learned, edited_house, grown, caplog):
    first = simulate("house", horizon=3000, controller="random")
    with caplog.at_level(logging.INFO, "robot_gb"):
        second = simulate(edited_house(grown), horizon=1, belief=learned(first))
    assert "that the map no longer has" in caplog.text
    old, new = first.belief(), second.belief(0)
    assert 0.85 * old.count.sum() < new.count.sum() < old.count.sum()
    for node in np.flatnonzero(new.count)[::7]:
        near = np.hypot(*(first.world.xy - second.world.xy[node]).T) <= 0.3
        assert np.isclose(old.mean[near], new.mean[node]).any()


@pytest.mark.parametrize("maps", [("house", "warehouse"), ("warehouse", "house")])
def test_another_floor_at_the_same_coordinates_is_refused(simulate, learned, maps):
    path = learned(simulate(maps[0], horizon=1, controller="random"))
    with pytest.raises(InputError, match="another map"):
        simulate(maps[1], horizon=1, belief=path)


def test_streets_and_plain_graphs_may_be_edited_too(simulate, learned, tmp_path):
    first = simulate("town", horizon=2000, controller="random")
    streets = pd.read_csv(share() / "maps/town-streets.csv").query("source != 'j7' != target")
    streets.to_csv(tmp_path / "streets.csv", index=False)
    nodes = shutil.copy(share() / "maps/town-junctions.csv", tmp_path)
    town = {"file": str(tmp_path / "streets.csv"), "nodes": nodes}
    plain = simulate(nx.cycle_graph(30), horizon=500, controller="random")
    for before, map in (first, town), (plain, nx.path_graph(29)):
        after = simulate(map, horizon=1, belief=learned(before))
        assert after.world.size < before.world.size
        same = [before.world.index[name] for name in after.world.ids]
        assert after.belief(0).count.tolist() == before.belief().count[same].tolist()


@pytest.mark.parametrize("field", ["hotspots", "patches", "uniform"])
def test_a_field_can_stay_where_it_was(simulate, edited_house, field):
    def run(map, **rewards):
        return simulate(map, horizon=1, controller="random", rewards={"field": field, **rewards})

    before = run("house")
    after = run(edited_house(), drawn_on=str(before.folder))
    again = run(edited_house(), drawn_on=str(after.folder))
    means = dict(zip(map(tuple, before.world.xy), before.truth["means"], strict=True))
    assert after.world.size < before.world.size
    for edited in after, again:
        assert edited.truth["means"].tolist() == [means[tuple(xy)] for xy in edited.world.xy]
    with pytest.raises(InputError, match="another map"):
        run("town", drawn_on=str(before.folder))
