import pytest

from maps.floors.drawing import assert_same_world, load
from robot_gb.base.errors import InputError
from robot_gb.maps.floors.text_grid import looks_like_grid

ROOM = "######\n#..#.#\n#....#\n######\n"
HEADER = "type octile\nheight 4\nwidth 6\nmap\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        (path := tmp_path / "floor.txt").write_bytes(text.encode())
        return load(path, **settings)

    return read


def test_each_character_is_a_node(read):
    world = read(ROOM)
    assert (world.size, world.moves.nnz, world.xy[0].tolist()) == (7, 14, [1.5, 2.5])
    for scale in "cell", "resolution":
        assert read(ROOM, **{scale: 0.1}).xy == pytest.approx(world.xy / 10)


@pytest.mark.parametrize(
    "text",
    [
        ROOM.replace(".", " "),
        ROOM.replace("#..#", "#S.#"),
        "\ufeff" + ROOM.replace("\n", "  \r\n\r\n"),
        "My flat, 2nd floor\n\n" + ROOM,
        "".join(f"    {row}\n" for row in ROOM.split()),
        "\n".join(" ".join(row) for row in ROOM.split()),
        HEADER + ROOM.replace("#", "@"),
        HEADER.upper() + ROOM.replace("#", "T"),
    ],
)
def test_spellings(read, text):
    assert_same_world(read(text), read(ROOM))


def test_the_space_round_an_irregular_floor_is_not_floor(read):
    assert read("        ###\n######### #\n#         #\n###########\n   #\n").left_out == ()
    assert read("###\n#.#\n#.####\n#....#\n######").size == 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROOM.replace("#....#", "#..,.#"), "line 3: ',' in column 4"),
        (ROOM.replace("#....#", "#..."), "line 3: shorter"),
        (HEADER + ROOM[:-3], "line 8: 4 characters"),
        (HEADER + ROOM[:-7], "3 rows, but the height is 4"),
        (HEADER.replace("6", "six") + ROOM, "width"),
        ("###\n###\n", "no part of the floor is free"),
    ],
)
def test_mistakes(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("text", ["#####\n# ---\n#####\n1 2\n", "a.x b.x\nb.x c.x\n", "# x\na b\n"])
def test_a_list_of_edges_is_no_grid(text):
    assert not looks_like_grid(text)


def test_public_grids(public_maps):
    assert load(public_maps / "grids/room-64-64-8.map").size == 3232
    berlin = load(public_maps / "grids/Berlin_1_256.map")
    assert (berlin.size, berlin.size + len(berlin.left_out)) == (46_880, 47_540)
