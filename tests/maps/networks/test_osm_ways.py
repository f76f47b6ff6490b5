"""Which OpenStreetMap ways a robot gets."""

import pytest

from maps.networks.graph_helpers import edges_of
from robot_gb.base.errors import InputError
from robot_gb.maps.formats import read_map_file
from robot_gb.maps.settings import MapSettings

CHOICES = {"default": None, "drive": "drive", "walk": "walk", "all": "all"}


def tag_text(tags):
    return "".join('<tag k="{}" v="{}"/>'.format(*tag.split("=")) for tag in tags.split())


def edges(folder, way, ways, node="", mark='id="2"', first="highway=residential"):
    """A street from 1 to 2, and the way under test from 2 to 3."""
    nodes = "".join(
        f'<node id="{n}" lat="50" lon="8.00{n}">{tag_text(node) * (n == 3)}</node>'
        for n in (1, 2, 3)
    )
    (folder / "m.osm").write_text(
        f'<osm version="0.6">{nodes}<way id="1"><nd ref="1"/><nd ref="2"/>{tag_text(first)}</way>'
        f'<way {mark}><nd ref="2"/><nd ref="3"/>{tag_text(way)}</way></osm>'
    )
    return edges_of(read_map_file(folder / "m.osm", MapSettings(ways=ways)))


@pytest.mark.parametrize(
    ("way", "node", "kept_by"),
    [
        ("highway=service access=private", "", "default drive walk all"),
        ("highway=footway", "", "default walk all"),
        ("highway=motorway_link", "", "default drive all"),
        ("highway=cycleway", "", "default all"),
        ("highway=cycleway foot=designated", "", "default walk all"),
        ("highway=primary foot=no", "", "default drive all"),
        ("highway=service motor_vehicle=no", "", "default walk all"),
        ("highway=service access=no foot=yes", "", "default walk all"),
        ("highway=service access=no", "", "all"),
        ("highway=steps", "", "all"),
        ("highway=elevator", "", "all"),
        ("highway=platform", "", "all"),
        ("highway=footway public_transport=platform", "", "all"),
        ("highway=footway conveying=forward", "", "all"),
        ("highway=pedestrian area=yes", "", "all"),
        ("highway=service disused=yes", "", "all"),
        ("highway=disused", "", "all"),
        ("highway=construction", "", ""),
        ("barrier=fence", "", ""),
        ("highway=service", "highway=elevator", "all"),
        ("highway=service", "barrier=gate access=no", "all"),
        ("highway=service", "barrier=bollard", "default walk all"),
        ("highway=service", "barrier=gate", "default drive walk all"),
    ],
)
def test_who_may_use_a_way(tmp_path, way, node, kept_by):
    found = [
        name for name, ways in CHOICES.items() if ("2", "3") in edges(tmp_path, way, ways, node)
    ]
    assert found == kept_by.split()


@pytest.mark.parametrize(
    "mark", ['id="2" action="delete"', "action='delete' uid='1' id='-2'", 'id="2" visible="false"']
)
def test_a_deleted_way_is_gone(tmp_path, mark):
    assert edges(tmp_path, "highway=service", "all", mark=mark) == {("1", "2"), ("2", "1")}


def test_one_way_streets_do_not_bind_walkers(tmp_path):
    back = [
        ("3", "2") in edges(tmp_path, "highway=service oneway=yes", w) for w in CHOICES.values()
    ]
    assert back == [False, False, True, False]


def test_a_map_of_steps_names_the_setting(tmp_path):
    with pytest.raises(InputError, match=r"set map\.ways to all"):
        edges(tmp_path, "highway=steps", None, first="highway=steps")
