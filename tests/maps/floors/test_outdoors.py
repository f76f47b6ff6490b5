"""Indoors or outdoors. The truth is the outline that each plan was drawn from."""

import logging

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageFont

from maps.floors.drawing import assert_same_world, load, save_ros_map
from robot_gb.base.errors import InputError
from robot_gb.graph.floor import FREE

SHAPES = [
    [(0, 0), (1, 0), (1, 1), (0, 1)],
    [(0, 0), (1, 0), (1, 0.4), (0.4, 0.4), (0.4, 1), (0, 1)],
    [(0, 0), (1, 0), (1, 1), (0.7, 1), (0.7, 0.5), (0.3, 0.5), (0.3, 1), (0, 1)],
]


def draw_lines(picture, lines, resolution, width):
    for line in shapely.get_parts(lines):
        corners = [(x / resolution, picture.height - y / resolution) for x, y in line.coords]
        ImageDraw.Draw(picture).line(corners, 0, width, "curve")


def plan_on_paper(rng):
    """A turned building with gaps in its outer wall, an inner wall, a label and stray pixels."""
    resolution, size = rng.choice([0.05, 0.1]), rng.uniform(12, 24, 2)
    outline = shapely.Polygon(SHAPES[rng.integers(3)] * size)
    inner = shapely.LineString([(0.35 * size[0], 0), (0.35 * size[0], 0.4 * size[1] - 1.2)])
    widths = rng.choice([0.1, 0.5, 0.9, 1.8, 2.5], rng.integers(1, 4))
    places = (rng.random() + np.arange(len(widths)) / 3) % 1
    gaps = shapely.buffer(outline.exterior.interpolate(places, normalized=True), widths / 2)
    walls = outline.exterior.difference(shapely.union_all(gaps)).union(inner)
    angle = rng.choice([0, rng.uniform(0, 90)])
    outline, walls = (shapely.affinity.rotate(s, angle, (0, 0)) for s in (outline, walls))
    shift = rng.uniform(0.5, 8, 2) - outline.bounds[:2]
    outline, walls = (shapely.affinity.translate(s, *shift) for s in (outline, walls))
    paper = (outline.bounds[2:] + rng.uniform(2, 8, 2)) / resolution
    picture = Image.new("L", tuple(paper.astype(int)), 255)
    draw_lines(picture, walls, resolution, int(rng.integers(2, 5)))
    font = ImageFont.load_default(1 / resolution)
    ImageDraw.Draw(picture).text((rng.integers(40), 0), "GROUND FLOOR", 0, font)
    pixels = np.array(picture)
    pixels[rng.random(pixels.shape) < 2e-4] = 0
    pixels[0, 0] = pixels[-1, rng.integers(picture.width)] = 0
    return pixels, float(resolution), outline


def box_on_paper(gap=0):
    pixels = np.full((240, 300), 255, np.uint8)
    pixels[40:200, 50:250], pixels[43:197, 53:247] = 0, 255
    pixels[40:120, 149:152] = 0
    pixels[197:200, 100 : 100 + gap] = 255
    return pixels


def scanned_room(unknown):
    """As a robot maps it: the door opens on unknown ground."""
    pixels = np.full((120, 160), unknown, np.uint8)
    pixels[20:100, 20:100], pixels[22:98, 22:98], pixels[50:70, 98:100] = 0, 254, 254
    return pixels


def as_picture(folder, pixels, start=None, name="plan.png", resolution=0.05, **settings):
    Image.fromarray(pixels).save(folder / name)
    return load(folder / name, start, resolution=resolution, **settings)


def assert_all_white_is_floor(world, pixels):
    assert ((world.floor.pixels[::-1] == FREE) == (pixels > 205)).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_robot_is_indoors_wherever_the_gaps_are(tmp_path, seed):
    pixels, resolution, outline = plan_on_paper(np.random.default_rng(seed))
    world = load(save_ros_map(tmp_path, pixels, resolution=resolution))
    assert shapely.contains_xy(outline.buffer(1), *world.xy.T).all()
    assert world.size * 0.4**2 > 0.93 * outline.buffer(-0.35).area
    assert_same_world(as_picture(tmp_path, pixels, resolution=resolution), world)


@pytest.mark.parametrize("gap", [2, 19])
def test_a_crack_or_an_open_door_changes_no_node(tmp_path, gap, caplog):
    caplog.set_level(logging.INFO)
    world = as_picture(tmp_path, box_on_paper(gap))
    assert "map.outdoors:=true" in caplog.text
    assert_same_world(world, as_picture(tmp_path, box_on_paper()))
    assert world.size == 423


def test_a_small_building_on_a_large_ros_map(tmp_path):
    pixels = np.full((200, 300), 255, np.uint8)
    pixels[60:140, 100:200], pixels[62:138, 102:198] = 0, 255
    assert load(save_ros_map(tmp_path, pixels, origin=[-7.5, -5, 0])).size == 99


def test_a_scanned_plan_with_labels(public_maps, tmp_path):
    with Image.open(public_maps / "patrol/broughton.pgm") as scan:
        no_margin = np.array(scan)[28:764, 22:973]
    assert as_picture(tmp_path, no_margin, resolution=0.1).size == pytest.approx(14_089, rel=0.03)
    assert load(public_maps / "patrol/broughton.yaml").size == pytest.approx(14_089, rel=0.005)


def test_start_and_the_setting_overrule_it(tmp_path):
    closed, yard = box_on_paper(), (1.0, 1.0)
    assert as_picture(tmp_path, closed, outdoors=True).size == 590
    assert as_picture(tmp_path, closed, yard).size == 590
    assert as_picture(tmp_path, box_on_paper(19), yard).size > 590 + 423
    assert as_picture(tmp_path, box_on_paper(19), (5.0, 5.0)).size == 423
    assert load(save_ros_map(tmp_path, closed, robot_gb_rooms={"Yard": [2, 2, 0, 0]}), "yard").rooms
    with pytest.raises(InputError, match="on unmapped ground"):
        as_picture(tmp_path, closed, yard, outdoors=False)


def test_the_setting_finds_a_building_whose_fence_runs_off_the_map(tmp_path):
    pixels = box_on_paper()
    pixels[100:102, :50] = 0
    assert as_picture(tmp_path, pixels).size > 500
    assert as_picture(tmp_path, pixels, outdoors=False).size == 423
    pixels[:, 150:] = 255
    pixels[40:43] = 255
    with pytest.raises(InputError, match="no building is closed"):
        as_picture(tmp_path, pixels, outdoors=False)


def islands(rng):
    """Hollow shelves in rows and hollow pillars, on 20 by 15 metres."""
    picture = Image.new("L", (400, 300), 254)
    draw, depth, aisle = ImageDraw.Draw(picture), rng.integers(12, 40), rng.integers(20, 50)
    for top in range(40, 240, depth + aisle):
        draw.rectangle((40, top, rng.integers(120, 260), top + depth), outline=0, width=2)
    for x, y in rng.integers((290, 20), (370, 270), (4, 2)):
        draw.ellipse((x, y, x + 16, y + 16), outline=0, width=2)
    return np.array(picture)


@pytest.mark.parametrize("seed", range(4))
def test_the_ground_round_islands_is_floor(tmp_path, seed):
    pixels = islands(np.random.default_rng(seed))
    assert_all_white_is_floor(load(save_ros_map(tmp_path, pixels)), pixels)
    walled = np.pad(pixels, 3)
    assert_all_white_is_floor(load(save_ros_map(tmp_path, walled)), walled)
    on_paper = load(save_ros_map(tmp_path, np.pad(walled, 40, constant_values=254)))
    floor = np.count_nonzero(on_paper.floor.pixels == FREE)
    assert floor == np.count_nonzero(pixels)


def cropped_offices(rng):
    """Rooms with doors between corridors, cut anywhere."""
    pixels = np.full((520, 720), 254, np.uint8)
    for top in range(0, 520, 130):
        for left in range(0, 720, 80):
            pixels[top : top + 90, left : left + 83] = 0
            pixels[top + 3 : top + 87, left + 3 : left + 80] = 254
            pixels[top + 87 : top + 90, left + 20 : left + 38] = 254
    (top, left), (height, width) = rng.integers(200, size=2), rng.integers(150, 320, 2)
    return pixels[top : top + height, left : left + width]


@pytest.mark.parametrize("seed", [*range(12), 138, 159, 270])
def test_a_cropped_map_keeps_the_floor_at_its_edges(tmp_path, seed):
    pixels = cropped_offices(np.random.default_rng(seed))
    assert_all_white_is_floor(load(save_ros_map(tmp_path, pixels)), pixels)


@pytest.mark.parametrize("seed", range(8))
def test_unknown_ground_stays_unknown_after_retouching(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pixels = scanned_room(205)
    assert load(save_ros_map(tmp_path, pixels, free_thresh=0.25)).size == 81
    pixels[rng.integers(120, size=3), rng.integers(160, size=3)] = rng.integers(256, size=3)
    assert 78 <= load(save_ros_map(tmp_path, pixels, free_thresh=0.25)).size <= 85


@pytest.mark.parametrize("grey", [128, 200, 206, 220, 230, 240])
@pytest.mark.parametrize("name", ["plan.png", "plan.jpg"])
def test_unknown_ground_may_be_any_grey(tmp_path, grey, name):
    assert as_picture(tmp_path, scanned_room(grey), name=name).size == 81
    assert load(save_ros_map(tmp_path, scanned_room(grey), name, free_thresh=0.25)).size == 81


def test_tinted_rooms_and_tinted_paper_are_no_unknown_ground(tmp_path):
    room, paper = box_on_paper(), box_on_paper()
    room[43:197, 53:149] = 230
    paper[paper > 0] = 235
    paper[80:100, 80:120] = 255
    assert as_picture(tmp_path, room).size == as_picture(tmp_path, paper).size == 423


@pytest.mark.parametrize("stale", ["/old/laptop/map.png", "C:\\maps\\Map.PNG", "maps/map.png"])
def test_an_image_is_found_beside_its_yaml_file(tmp_path, stale, caplog):
    caplog.set_level(logging.INFO)
    assert load(save_ros_map(tmp_path, scanned_room(205), image=stale)).size == 81
    assert "map.png beside it" in caplog.text


@pytest.mark.parametrize("box", [[1, 1, 3, 3], [3, 3, 1, 1], [1, 3, 3, 1]])
def test_a_room_is_given_by_any_two_opposite_corners(tmp_path, box):
    world = load(save_ros_map(tmp_path, scanned_room(205), robot_gb_rooms={"Bu\u0308ro": box}))
    assert world.rooms.count("B\u00fcro") == 25


def in_a_frame(pixels, margin, line):
    page = np.pad(pixels, 30, constant_values=255)
    page[-25, -90:] = page[-25:, -90] = 0  # the title block
    return np.pad(np.pad(page, line), margin, constant_values=255)


@pytest.mark.parametrize(("gap", "margin"), [(0, 0), (19, 1), (0, 9), (19, 17)])
def test_a_frame_round_the_page_is_no_wall(tmp_path, gap, margin):
    world = as_picture(tmp_path, in_a_frame(box_on_paper(gap), margin, 1))
    assert world.size == pytest.approx(423, rel=0.06)
    assert np.ptp(world.xy, axis=0).tolist() < [10, 8]


def test_a_frame_as_thick_as_the_walls_is_refused_until_it_is_decided(tmp_path):
    pixels = in_a_frame(box_on_paper(), 7, 3)
    with pytest.raises(InputError, match=r"frame or a wall; set map\.outdoors"):
        as_picture(tmp_path, pixels)
    assert as_picture(tmp_path, pixels, outdoors=False).size == 423
    assert as_picture(tmp_path, pixels, (8.0, 6.0)).size == 423
    yard = as_picture(tmp_path, pixels, outdoors=True)
    assert yard.size == as_picture(tmp_path, pixels, (2.0, 8.0)).size > 900


@pytest.mark.parametrize(("width", "door"), [(24, 20), (30, 30), (50, 46)])
def test_a_corridor_no_wider_than_its_front_door_is_indoors(tmp_path, width, door):
    pixels = np.full((200 + width, 340), 255, np.uint8)
    pixels[30:-30, 40:300], pixels[33:-33, 43:297] = 0, 255
    pixels[97:100, 40:300] = pixels[-100:-97, 40:300] = 0
    for left in 40, 126, 212:
        pixels[30:100, left : left + 3] = pixels[-100:-30, left : left + 3] = 0
        pixels[97:-97, left + 30 : left + 46] = 255
    pixels[100:-100, 40:43] = 0
    closed = as_picture(tmp_path, pixels).size
    pixels[100 : 100 + door, 40:43] = 255
    assert as_picture(tmp_path, pixels).size == pytest.approx(closed, rel=0.03)


def test_a_frame_of_two_lines_and_a_wall_of_two_lines(tmp_path):
    twice = np.pad(np.pad(in_a_frame(box_on_paper(), 6, 1), 1), 8, constant_values=255)
    assert as_picture(tmp_path, twice).size == pytest.approx(423, rel=0.06)
    room = np.pad(np.full((240, 320), 255, np.uint8), 1)
    walled = np.pad(np.pad(np.pad(room, 4, constant_values=255), 1), 10, constant_values=255)
    assert as_picture(tmp_path, walled).size == 30 * 40


def test_squared_paper_is_no_unknown_ground(tmp_path):
    pixels = box_on_paper()
    for lines in pixels[::20], pixels[:, ::20]:
        lines[lines > 0] = 225
    assert as_picture(tmp_path, pixels).size == 423


def test_a_building_filled_with_a_middling_colour_is_refused_until_it_is_decided(tmp_path):
    pixels = box_on_paper()
    pixels[43:197, 53:247] = np.minimum(pixels[43:197, 53:247], 180)
    with pytest.raises(InputError, match=r"filled with a colour.*map\.outdoors"):
        as_picture(tmp_path, pixels)
    assert as_picture(tmp_path, pixels, outdoors=False).size == 423
    assert as_picture(tmp_path, pixels, outdoors=True).size == 590


def drawn(*boxes, gaps=()):
    """Walls round boxes that are given in metres, on 36 by 26 m of paper at 10 cm a pixel."""
    picture = Image.new("L", (360, 260), 255)
    for box in boxes:
        ImageDraw.Draw(picture).rectangle([10 * (side + 3) for side in box], outline=0, width=2)
    for box in gaps:
        ImageDraw.Draw(picture).rectangle([10 * (side + 3) for side in box], 255)
    return picture


def nodes_of(folder, picture):
    return as_picture(folder, np.array(picture), resolution=0.1).size


@pytest.mark.parametrize(
    ("door", "through", "angle"), [(5, 0, 0), (15, 0, 0), (9, 1, 0), (9, 0, 25)]
)
def test_a_hall_beside_an_office_is_indoors_however_wide_its_door(tmp_path, door, through, angle):
    rooms, gaps = [(0, 0, 30, 20), (0, 0, 5, 8)], [(4, 3, 6, 4)]
    closed = drawn(*rooms, gaps=gaps)
    gaps += [(12, y - 1, 12 + door, y + 1) for y in (20, 0)[: 1 + through]]
    closed, opened = (
        nodes_of(tmp_path, picture.rotate(angle, fillcolor=255, expand=True))
        for picture in (closed, drawn(*rooms, gaps=gaps))
    )
    assert opened == pytest.approx(closed, rel=0.02)


def test_a_bay_is_indoors_but_a_recess_between_rooms_is_not(tmp_path):
    doors = [(9, 2, 11, 3), (19, 2, 21, 3)]
    wings, front = [(0, 0, 10, 16), (20, 0, 30, 16)], (10.2, 15, 19.8, 17)
    closed = nodes_of(tmp_path, drawn(*wings, (10, 0, 20, 16), gaps=doors))
    bay = drawn(*wings, (10, 0, 20, 16), gaps=[*doors, front])
    assert nodes_of(tmp_path, bay) == pytest.approx(closed, rel=0.03)
    recess = drawn(*wings, (10, 0, 20, 6), (-3, 8, 0, 8.1), gaps=doors)
    world = as_picture(tmp_path, np.array(recess), resolution=0.1, outdoors=False)
    assert world.floor.pixels[::-1][140, 180] != FREE
    assert world.size == pytest.approx(closed - 25 * 25, rel=0.03)


@pytest.mark.parametrize(("away", "height"), [(0.6, 1), (1.2, 1), (2, 1.5)])
def test_a_label_before_an_open_door_adds_no_porch(tmp_path, away, height):
    picture = drawn((0, 0, 20, 12), gaps=[(8, 11, 9, 13)])
    plain, font = nodes_of(tmp_path, picture), ImageFont.load_default(10 * height)
    ImageDraw.Draw(picture).text((115, 10 * (15 + away)), "Main entrance", 0, font, "mt")
    assert nodes_of(tmp_path, picture) == plain


def test_a_dotted_wall_is_no_label(tmp_path):
    gaps = [(x + 0.3, 11, x + 0.5, 13) for x in np.arange(0, 19.5, 0.6)]
    closed = nodes_of(tmp_path, drawn((0, 0, 20, 12)))
    assert nodes_of(tmp_path, drawn((0, 0, 20, 12), gaps=gaps)) == pytest.approx(closed, rel=0.04)
