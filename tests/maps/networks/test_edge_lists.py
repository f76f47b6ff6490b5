import numpy as np
import pytest

from maps.networks.graph_helpers import SAMPLES, edges_of, load
from robot_gb.base.errors import InputError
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


@pytest.mark.parametrize(
    ("counts", "rows"),
    [
        ("4 3\n", "1 2\n2 3\n3 4\n"),
        ("4 4\n", "0 1\n1 2\n2 3\n3 0\n"),
        ("4 5\n", "0 1\n1 2\n2 3\n3 0\n0 2\n"),
        ("4 6\n", "1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n"),
        ("4 3\n", "0 1 0.5\n1 2 0.5\n2 3 0.5\n"),
        ("4,3\n\n", "a,b\nb,c\nc,d\n"),
        ("My roads\n# n m\n 3 2 # counts\n", "10 20\n20 10\n20 30\n30 20\n"),
    ],
)
def test_a_line_that_counts_nodes_and_edges_is_no_edge(read, counts, rows):
    world, clean = read(counts + rows), read(rows)
    assert (world.ids, list(world.left_out), edges_of(world)) == (clean.ids, [], edges_of(clean))


@pytest.mark.parametrize("rows", ["0 1\n1 2\n2 3\n", "1 2\n2 3\n1 4\n"])
def test_a_line_that_may_be_counts_or_an_edge_is_asked_about_and_both_cures_work(read, rows):
    with pytest.raises(InputError, match="line 2: '4 3' may be an edge, or the numbers of nodes"):
        read(f"\n4 3\n{rows}")
    assert ("4", "3") not in edges_of(read(f"#4 3\n{rows}"))
    assert ("4", "3") in edges_of(read(f"source target\n4 3\n{rows}"))


@pytest.mark.parametrize(
    "text", ["4 3\n3 2\n2 1\n", "4 3\n3 2\n2 1\n1 0\n0 5\n", "1 2\n2 3\n3 1\n", "9 2\n2 5\n5 9\n"]
)
def test_a_first_edge_that_only_looks_like_counts_stays(read, text):
    assert tuple(text.split()[:2]) in edges_of(read(text))


@pytest.mark.parametrize("last", ["", "007 1\n", "5 9 0.5\n", "\n" * 200_000], ids=len)
def test_a_long_list_is_read_to_its_end(read, last):
    rows = [f"{node} {node + 1}\n" for node in range(1, 20_000)] + [last]
    pairs = {tuple(row.split()[:2]) for row in rows if row.strip()}
    assert edges_of(read("".join(rows))) == pairs | {pair[::-1] for pair in pairs}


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
