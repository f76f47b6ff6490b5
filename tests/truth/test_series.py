from datetime import datetime, timedelta

import numpy as np
import pytest

from robot_gb.base.errors import InputError
from robot_gb.files.series import blocks, reader, sizes
from robot_gb.graph.world import World
from robot_gb.rewards import schedule
from robot_gb.rewards.schedule import Schedule
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground

LINE = World.from_edges("abc", [0, 1], [1, 2], xy=np.array([[0.0, 0], [10, 0], [20, 0]]))
BEGIN = datetime(2027, 3, 13, 23, 50)
ROWS = [[0.1, 0.2, 0.3], [0.4, 0.2, 0.6], [0.7, 0.8, 0.9]]
TIMES = [BEGIN + timedelta(minutes=5 * row) for row in range(3)]


@pytest.fixture
def built(tmp_path):
    def build(text, rewards=(), **settings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text(text)
        rewards = {"dynamics": "drift", "file": str(path), **dict(rewards)}
        launch = load_launch(None, {"rewards": rewards, "robot": {"period": 60}} | settings)
        return build_scenario(launch, build_ground(launch, LINE))

    return build


def wide(times=TIMES):
    rows = (f'"{time}",{a},{b},{c}\n' for time, (a, b, c) in zip(times, ROWS, strict=True))
    return "time,a,b,c\n" + "".join(rows)


def long(header, places):
    cells = [(t, places[i], row[i]) for t, row in zip(TIMES, ROWS, strict=True) for i in range(3)]
    return header + "".join(f"\n{t},{place},{value}" for t, place, value in cells[::-1])


def by_round(scenario):
    return [scenario.schedule.means_at(r + 1).tolist() for r in range(scenario.mission.horizon)]


EPOCH = (BEGIN - datetime(1970, 1, 1)).total_seconds()
SPELLINGS = "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d %b %Y %H:%M:%S", "%c", "%Y%m%d%H%M"


@pytest.mark.parametrize(
    "text",
    [
        wide(),
        *(wide([time.strftime(spelling) for time in TIMES]) for spelling in SPELLINGS),
        *(wide([int(EPOCH + 300 * row) * unit for row in range(3)]) for unit in (1, 1000, 10**9)),
        wide(["2027-03-13T23:50Z", "2027-03-14 00:55+01:00", "2027/03/13 19:00 UTC-5"]),
        "Report, March\n\n" + wide().replace(",", ";").replace(".", ","),
        wide().replace("0.4,0.2", "0.4,").replace("time", ""),
        long("time,node,value", "abc"),
        long("time,node,value", "abc").replace("b,0.8", "B,0.8"),
        long("Timestamp,x,y,speed", ["0,0", "10.0,1", "19,0"]),
    ],
)
def test_every_spelling_gives_the_same_means_and_clock(built, text):
    scenario = built(text)
    assert by_round(scenario) == np.repeat(ROWS, 5, axis=0).tolist()
    assert scenario.mission.fleet.clock.start.replace(tzinfo=None) == BEGIN


@pytest.mark.parametrize(
    "text", [wide().replace("0.4,0.2", "0.4,") + ",,,\n", long("t,id,v", "abc")]
)
def test_the_quick_reader_of_large_files_agrees(built, monkeypatch, text):
    monkeypatch.setattr(reader, "_SMALL_BYTES", 0)
    monkeypatch.setattr(reader, "read_text", None)
    assert by_round(built(text)) == np.repeat(ROWS, 5, axis=0).tolist()


@pytest.mark.parametrize("small", [0, 10**6])
def test_a_long_series_of_many_blocks_and_the_lines_of_a_clash(built, monkeypatch, small):
    monkeypatch.setattr(reader, "_SMALL_BYTES", small)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 70)
    text = long("time,x,y,value", ["0,0", "10,0", "20,0"]) + f"\n{TIMES[2]},20.0,0,0.9"
    assert by_round(built(text)) == np.repeat(ROWS, 5, axis=0).tolist()
    with pytest.raises(InputError, match="line 11: line 2 gives another value"):
        built(text + "5")


@pytest.mark.parametrize("order", ["time", "place", "none"])
def test_a_long_series_in_any_order_is_the_table_it_was_made_from(tmp_path, monkeypatch, order):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 150)
    monkeypatch.setattr(sizes, "_MOST_EXACT", 100)
    rng = np.random.default_rng(0)
    table = rng.integers(0, 999, (17, 23)) / 8
    cells = list(np.ndindex(table.shape))
    cells = {"time": cells, "place": sorted(cells, key=lambda cell: cell[1])}.get(order)
    cells = cells or rng.permutation(list(np.ndindex(table.shape))).tolist()
    rows = (f"{t}{'.0' * (n % 2)},{n},{table[t, n]}\n" for t, n in cells)
    (path := tmp_path / "long.csv").write_text("time,node,value\n" + "".join(rows))
    series = reader.read_series(path, (("node",),), None, False)
    columns = np.argsort(series.places.numbers("node"))
    assert series.values[series.rows][:, columns].tolist() == table.tolist()
    assert series.values.dtype == np.float32
    path.write_text(path.read_text() + "3,5,0.01\n")
    line = [tuple(cell) for cell in cells].index((3, 5)) + 2
    with pytest.raises(InputError, match=f"line 393: line {line} gives another"):
        reader.read_series(path, (("node",),), None, False)


def test_steps_repeats_and_a_later_begin(built):
    plain = "a,b,c\n" + "\n".join(",".join(map(str, row)) for row in ROWS)
    assert by_round(built(plain + "\n,,\n", {"step": 2})) == np.repeat(ROWS, 2, axis=0).tolist()
    assert by_round(built(plain, {"step": 1, "repeat": 3}, horizon=7)) == (ROWS * 3)[:7]
    assert by_round(built(wide(), begin="23:59")) == [ROWS[1]] + [ROWS[2]] * 5
    assert by_round(built(wide([0, 300, 600]), robot={})) == ROWS
    daily = built(wide(["06:00", "12:00", "18:00"]), {"repeat": "1d"}, begin="00:00")
    assert by_round(daily)[::360] == [ROWS[2], *ROWS]


def test_a_node_averages_the_sensors_beside_it(built):
    assert by_round(built(long("time,x,y,value", ["0,0", "1,0", "20,0"])))[5][::2] == pytest.approx(
        [0.3, 0.6]
    )


def test_a_series_gives_rates_of_dirt(built):
    scenario = built(wide(), {"dynamics": "regrow", "per": "2min"})
    assert scenario.schedule.sums(0, 15) == pytest.approx(2.5 * np.sum(ROWS, axis=0))


@pytest.mark.parametrize(
    ("text", "rewards", "settings", "message"),
    [
        (wide(["1/3/2027", "2/3/2027", "3/3/2027"]), {}, {}, "line 2: .* could be swapped"),
        (wide([*TIMES[:2], "soon"]), {}, {}, "line 4: 'soon'"),
        (wide([*TIMES[:2], "2027-03-14 00:00Z"]), {}, {}, "no zone"),
        (wide([*TIMES[:2], TIMES[1]]), {}, {}, "line 4: line 3 gives another value"),
        (wide().replace("0.8", "high"), {}, {}, "line 4: 'b' should be a plain number"),
        ("time;a;b;c\n1;0,5;0.5;1.000\n2;1;1;1", {}, {}, "line 2: the point in 'c'"),
        ("time;a;b;c\n1;0;;1.000\n2;1;1;1", {}, {}, "line 2: the point in 'c'"),
        ("a,b,c\n1,0,0\n,,\n0,1,0\n,,", {"step": 1}, {}, "line 3: this empty row"),
        (long("time,zone,value", "abc"), {}, {}, "none of places"),
        (wide().replace("0.8", "8"), {}, {}, "8 is outside"),
        (wide().replace(",c", ",d"), {}, {}, "no node 'd'"),
        (wide(), {}, {"horizon": 16}, "ends after 15 rounds"),
        (wide(), {}, {"begin": "2027-03-01"}, "begin: .* outside"),
        (wide(), {"step": 1}, {}, "rewards.step"),
        (wide(), {"dynamics": "fixed"}, {}, "is a series"),
        (long("time,x,y,value", ["0,0", "10,0", "20,0"]), {"dynamics": "fixed"}, {}, "is a series"),
    ],
)
def test_what_is_unclear_is_refused(built, text, rewards, settings, message):
    with pytest.raises(InputError, match=message):
        built(text, rewards, **settings)


def test_a_survey_may_say_when_it_came_by(built):
    survey = built("time,x,y,value\n1,0,0,0.1\n2,10,0,0.2\n3,20,0,0.3", {"dynamics": "fixed"})
    assert survey.means.tolist() == ROWS[0]


def test_too_many_values_are_refused(built, monkeypatch):
    monkeypatch.setattr(reader, "MOST_VALUES", 8)
    with pytest.raises(InputError, match="over the limit"):
        built(wide())


def test_a_run_stores_repeats_once_and_averages_what_is_too_long(built, monkeypatch):
    repeated = built(wide(), {"repeat": "15min"}, horizon=100)
    assert len(repeated.truth["changed_means"]) == 2
    assert Schedule.of(repeated.truth).means_at(96).tolist() == ROWS[1]
    monkeypatch.setattr(schedule, "MOST_STORED", 300)
    whole = Schedule.made(np.random.default_rng(0).random((1000, 3)), np.arange(1000))
    stored = whole.stored(1000)
    assert stored["averaged"]
    assert len(stored["changed_means"]) < 101
    assert Schedule.of(stored).sums(0, 1000) == pytest.approx(whole.values.sum(axis=0))
