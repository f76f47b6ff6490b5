import ast
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from shapely import LineString, box

import robot_gb.maps
from maps.floors.drawing import assert_same_world, load
from maps.shape_files import save_geojson
from robot_gb.base.errors import InputError
from robot_gb.maps.load import load_map
from robot_gb.maps.resolved import resolved_map
from robot_gb.maps.settings import MapSettings

SAMPLES = Path(__file__).parent / "networks/samples"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("plan.dxf", "  0\nSECTION\n  2\nHEADER\n", "DXF.*ogr2ogr"),
        ("plan.txt", "  0\nSECTION\n  2\nHEADER\n", "DXF.*ogr2ogr"),
        ("plan.svg", '<?xml version="1.0"?>\n<svg width="4"/>', "SVG.*inkscape"),
        ("city.net.xml", '<?xml version="1.0"?>\n<net version="1.9"></net>', "SUMO.*net2geojson"),
        ("city_net.txt", "<NUMBER OF ZONES> 24\n<NUMBER OF NODES> 24\n", "TNTP.*source,target"),
        ("map.json", '{"__class": "ValetudoMap", "pixelSize": 5}', "Valetudo.*PNG"),
        ("roads.gpkg", "SQLite format 3\0", "damaged"),
        ("roads.zip", "PK\3\4", "damaged"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_a_way_to_convert_it(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("file", "given", "filled"),
    [
        ("house", {}, {"cell": 0.4, "robot_radius": 0.15}),
        ("california", {"keep": 20}, {"directed": False}),
        ("clique-groups", {}, {"size": 20, "groups": 4}),
        ("random", {"size": 9}, {"density": 0.5}),
        ("grid.txt", {}, {"cell": 1, "robot_radius": 0, "resolution": 1}),
        ("floor.png", {"resolution": 0.5}, {"cell": 0.5, "robot_radius": 0.15}),
        (
            "plan.geojson",
            {"cell": 0.33},
            {"robot_radius": 0.15, "resolution": 0.33 / 7, "crs": "m"},
        ),
        ("roads.geojson", {}, {"crs": "EPSG:4326"}),
        (str(SAMPLES / "routes.geojson"), {}, {}),
    ],
)
def test_resolved_settings_hold_the_defaults_and_give_the_same_world(
    tmp_path, monkeypatch, file, given, filled
):
    monkeypatch.chdir(tmp_path)
    Path("grid.txt").write_text("#####\n#...#\n#####\n")
    Image.new("L", (8, 8), 255).save("floor.png")
    save_geojson(Path("plan.geojson"), (box(0, 0, 4, 3), {}))
    save_geojson(Path("roads.geojson"), (LineString([(8, 50), (8.01, 50)]), {}))
    settings = MapSettings(file=file, **given)
    world = load_map(settings)[0]
    resolved = resolved_map(settings, world)
    assert resolved == MapSettings(file=file, **given, **filled)
    again = load_map(MapSettings(**resolved.model_dump(mode="json")))[0]
    assert np.array_equal(again.lengths, world.lengths)
    if world.xy is not None:
        assert_same_world(again, world)


def test_the_modules_of_maps_import_each_other_in_no_cycle():
    folder, imports = Path(robot_gb.maps.__file__).parent, nx.DiGraph()
    for file in folder.rglob("*.py"):
        module = ".".join(file.relative_to(folder.parents[1]).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                imports.add_edge(module, node.module)
    assert imports.has_edge("robot_gb.maps.load", "robot_gb.maps.formats")
    assert list(nx.simple_cycles(imports)) == []


def test_the_name_of_a_launch_file_leads_to_its_command():
    with pytest.raises(InputError, match="robot-gb launch night-shift"):
        load("night-shift")
