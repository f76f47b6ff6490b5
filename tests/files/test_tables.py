import gzip

import pytest

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.files.tables import read_table
from robot_gb.files.text import read_text
from robot_gb.files.yaml import parse_yaml

CLEAN = "node,mean\n007,0.5\n7,0.25\n"


def read(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    table = read_table(tmp_path / "t.csv", ("node", "mean"))
    return table.text("node"), table.numbers("mean").tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " ", "   ", " , ")),
        "sep=;\nNode;MEAN\n007;0,5\n7;0,25",
        'node,mean\n"007","0,5"\n"7","0,25"\n',
        "The mean of each node\n\n" + CLEAN,
        "The mean of each node\nnode mean\n007 0.5\n7 0.25\n",
        "Survey,,\n,,\n,node,mean\n,007,0.5\n,,\n,7,0.25\n,,\n",
        "Mean (g),note,Node_ID\n0.5,a,007\n# checked, twice\n\n.25,b,7\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == (["007", "7"], [0.5, 0.25])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("007,0.5\n", "needs a header line with the columns 'node,mean'"),
        ("Title\n\nnode,mean\n\na,0,5\n", "line 5: 3 cells"),
        ('node,mean\na,"1,234"\n', "line 2: .* decimals or thousands"),
        ("node;mean\na;1.23,5\n", "line 2: 'mean' should be a plain number"),
        ("node,mean\na,1\nb,NaN\n", "line 3: 'mean' should be a plain number"),
        ("node,mean\na,1\nb\n", "line 3: 'mean' is empty"),
        ('node,mean\n"a,1\nb,1\n', "line 3: unexpected end"),
        ("node,mean,mean\na,1,2\n", "exactly one column headed 'mean'"),
        (b"PK\3\4\0\x81", "save the file as UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        read(tmp_path, text)


def test_yaml_keeps_the_spelling_of_scalars():
    text = "a: [007, 1e5, no, 1.50, 1_0, 12:30, '3', 3, -1.5, True, ~]\n7: x"
    values = ["007", "1e5", "no", "1.50", "1_0", "12:30", "3", 3, -1.5, True, None]
    assert parse_yaml(text, "f") == {"a": values, "7": "x"}


def test_yaml_aliases_and_merges():
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "f")["b"] == {"x": 1, "y": 3}


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: 'a' is set twice"),
        ("a:\n\tb: 1\n  c: 1", "line 2: .*indent with spaces"),
        ("a: [1,\nb", "line 2: not YAML"),
        pytest.param("[" * 5000, "nested deeper|nesting depth", id="deep"),
        ("&a [*a]", "undefined alias"),
        (f"a: &a {'[' * 15}{']' * 15}\nb: {'[' * 9}*a{']' * 9}", "line 2: nested deeper"),
        ("a: 1\n---\nb: 2", "line 2: not YAML .a second document"),
        pytest.param(ALIASES, "fewer aliases", id="aliases"),
        ("a: !!python/name:os.getcwd", "remove the tag"),
        ("a: 1\nb: \x07", "line 2: remove the character"),
        ('a: "\\UFFFFFFFF"', "line 1: not YAML"),
    ],
)
def test_bad_yaml_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "f")


def test_the_size_limit_counts_decompressed_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    path = tmp_path / "a.txt.gz"
    path.write_bytes(gzip.compress(b"0123456789" * 100))
    assert read_text(path) == "0123456789" * 100
    path.write_bytes(gzip.compress(b"0" * 1001))
    with pytest.raises(InputError, match="more than the limit"):
        read_text(path)
