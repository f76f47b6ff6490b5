import numpy as np
import pytest

from graphs.graph_helpers import SAMPLES, edges_of, load
from robot_gb.errors import InputError
from robot_gb.maps.settings import MapSettings


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="edges.txt"):
        (tmp_path / name).write_text(text)
        return load(tmp_path / name)[0]

    return from_text


def test_ids_too_long_for_64_bits_keep_their_digits(read):
    one, other = "9" * 19, "9" * 18 + "8"
    assert set(read(f"1 {one}\n{one} {other}\n").ids) == {"1", one, other}


@pytest.mark.parametrize("rows", ["8 007\n007 7\n", "3 2 0.5\n2 1 0.1\n"])
@pytest.mark.parametrize("title", ["My roads\n", "Roads of the town\n\n"])
def test_a_title_above_numbers_is_no_edge(read, title, rows):
    world = read(title + rows)
    assert (world.ids, list(world.left_out)) == (read(rows).ids, [])


@pytest.mark.parametrize("text", ["hall,Room 2\nhall,Room 3\n", "Room 1\t5\nRoom 2\t5\n"])
def test_an_id_with_a_space_is_not_cut_in_two(read, text):
    with pytest.raises(InputError, match=r"line 1: .* head a table"):
        read(text)


def test_a_cost_that_would_overflow_is_refused(read):
    with pytest.raises(InputError, match="line 2: 'cost'"):
        read("source,target,cost\na,b,1e308\n")


def test_a_start_may_be_a_numpy_integer():
    assert load("line", MapSettings(around=np.int64(3)).around)[1] == 3


def test_a_first_edge_between_words_is_no_title(read):
    assert set(read("a b\n1 2\n2 a\n").ids) == {"a", "b", "1", "2"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("0 1 0\n1 0 1\n0 1 0\n", "adjacency.txt"),
        ("0,0,0,0\n0,1,1,0\n0,0,0,0", "floor.txt"),
        ("0 2 0 5 1\n2 0 3 0 0\n", "weights.txt"),
        ("0 1 2 3\n1 2 0\n", "graph.adjlist"),
        ("p sp 3 2\na 1 2 5\na 2 3 5\n", "roads.gr"),
    ],
)
def test_a_matrix_is_not_taken_for_a_list_of_edges(read, text, name):
    with pytest.raises(InputError, match=r"matrix|adjacency lists"):
        read(text, name)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").replace(" ", "\t"),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", ";").replace(".", ","),
        lambda text: "Village roads, 2005\n\n" + text,
        lambda text: "#id a b c\n" + text,
    ],
)
def test_a_road_network_as_people_save_it(tmp_path, change):
    for name in "village.cnode", "village.cedge":
        (tmp_path / name).write_bytes(change((SAMPLES / name).read_text()).encode())
    (world, _), (clean, _) = load(tmp_path / name), load(SAMPLES / name)
    assert edges_of(world) == edges_of(clean)
    np.testing.assert_array_equal(world.xy, clean.xy)
