from datetime import datetime, timedelta, timezone

import pytest

from robot_gb import InputError
from robot_gb.base.clock import Clock, spelled_begin
from robot_gb_sim import run
from timed_runs import roads

NIGHTS = {"speed": 0.01, "period": 600, "shift": "22:00-06:00"}


def hours_at_the_dock(folder, begin):
    """When the rest of each day ended, in UTC."""
    settings = {"robot": NIGHTS, "begin": begin, "horizon": "3d", "controller": "random"}
    legs = run(roads(0), out=folder, **settings).to_pandas()
    rests = legs[(legs["state"] == "dock") & (legs["rounds"] > 6)]
    start = Clock(begin=spelled_begin(begin)).start.astimezone(timezone.utc)
    ends = (rests["round"] + rests["rounds"] - 1)[:-1]
    return [f"{start + timedelta(minutes=10 * end):%d %H:%M}" for end in ends]


@pytest.mark.parametrize(
    ("begin", "departures"),
    [
        ("2027-03-26 22:00 Europe/Berlin", ["27 21:00", "28 20:00"]),
        ("2027-10-29 22:00 europe/berlin", ["30 20:00", "31 21:00"]),
        ("2027-03-26 22:00+01:00", ["27 21:00", "28 21:00"]),
    ],
)
def test_a_shift_keeps_its_hours_on_the_wall_clock(tmp_path, begin, departures):
    assert hours_at_the_dock(tmp_path / "run", begin)[:2] == departures


def test_a_stored_begin_reads_back_as_itself_and_times_are_local():
    stored = spelled_begin("2027-03-27 22:00 Europe/Berlin")
    assert spelled_begin(stored) == stored == "2027-03-27T22:00:00+01:00[Europe/Berlin]"
    assert Clock(3600, stored).moment(7).replace(tzinfo=None) == datetime(2027, 3, 28, 6)


@pytest.mark.parametrize(
    ("begin", "message"),
    [("2027-03-27 22:00 Europe/Berln", "did you mean Europe/Berlin"), ("22:00 UTC", "a date too")],
)
def test_a_bad_zone_is_named(tmp_path, begin, message):
    with pytest.raises(InputError, match=message):
        run(roads(0), out=tmp_path / "run", robot=NIGHTS, begin=begin)
