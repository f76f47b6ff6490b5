"""Text and numbers as spreadsheets and editors save them."""

import random
import unicodedata

import pytest

from robot_gb.base.errors import InputError
from robot_gb.files.tables import read_table
from robot_gb.files.text import HEAD_BYTES, read_head, read_text
from robot_gb.files.yaml import read_yaml

WESTERN = ["Büro", "Café", "Ærø", "°C", "€", "µg/m³", "“x”", "ÄÖÜäöü", "½", "dock", "007"]
OTHERS = ["Łódź", "東京", "Москва", "🤖", "قاعة", "a\x1b[31m"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def column(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return read_table(tmp_path / "t.csv", ("x", "value")).numbers("value").tolist()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_names_read_the_same_in_every_encoding(tmp_path, encoding):
    rng, names = random.Random(0), WESTERN + OTHERS * (encoding != "cp1252")
    for _ in range(150):
        pool = rng.sample(names, rng.randint(1, 3))
        rows = [f"{rng.choice(pool)},{rng.choice(pool)}\n" for _ in range(rng.choice([1, 3, 300]))]
        (tmp_path / "t").write_bytes("".join(rows).replace("\n", "\r\n").encode(encoding))
        assert read_text(tmp_path / "t") == "".join(rows)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("shift", range(4))
def test_the_head_of_a_long_file_is_the_start_of_its_text(tmp_path, encoding, shift):
    text = "a" * shift + "€ü,1\n" * HEAD_BYTES
    (tmp_path / "t").write_bytes(text.encode(encoding))
    head = read_head(tmp_path / "t")
    assert len(head) > HEAD_BYTES / 3
    assert text.startswith(head)


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "e.csv"), ("utf-16", "e.txt")])
def test_a_map_as_excel_saves_it(cli, tmp_path, encoding, name):
    text = "source,target\r\ndock,store\r\nstore,Büro\r\n"
    (tmp_path / name).write_bytes(text.replace(",", ",\t"[name == "e.txt"]).encode(encoding))
    (tmp_path / "m.csv").write_text("node,mean\ndock,0\nstore,0\nBu\u0308ro,1\n", "utf-8")
    start = unicodedata.normalize("NFD", "start:=Büro")
    status, out, _ = cli("map", str(tmp_path / name), start, f"rewards.file:={tmp_path / 'm.csv'}")
    assert status == 0
    assert out.count("Büro") == 2


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;value\n1;1.234,5\n2;1.250\n3;7,5\n", [1234.5, 1250, 7.5]),
        ('x,value\n1,"1,234.5"\n2,"1,250"\n3,7.5\n', [1234.5, 1250, 7.5]),
        ("x;value\n1;1.250.000\n2;1.250\n", [1_250_000, 1250]),
        ("x;value\n1.5;950\n3.5;1.250\n", [950, 1.25]),
        ("x;value\n1,5;950\n3,5;1,250\n", [950, 1.25]),
        (
            "x;value\n1;1\u00a0250.5\n2;-12 000\n3;1'250\n4;\uff11\uff0e5\n",
            [1250.5, -12_000, 1250, 1.5],
        ),
        ("x,value\n1,950\n3,1.250\n", [950, 1.25]),
    ],
)
def test_other_cells_tell_decimals_from_thousands(tmp_path, text, values):
    assert column(tmp_path, text) == values


@pytest.mark.parametrize(
    "text",
    [
        "x;value\n1,5;950\n3,5;1.250\n",
        "x;value\n1;950\n3;1.250\n",
        "x\tvalue\n1\t0,5\n3\t1.250\n",
        'x,value\n"1,5",950\n"3,5",1.250\n',
    ],
)
def test_a_point_among_decimal_commas_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"line 3: the point .*1\.250.* decimals or thousands"):
        column(tmp_path, text)


@pytest.mark.parametrize("title", ["X (km)", "x [km]", "x_km", "X km", "x/km", "Easting_km"])
def test_a_heading_may_give_its_unit(tmp_path, title):
    (tmp_path / "t.csv").write_text(f"{title},x_label,y\n1,a,2\n")
    table = read_table(tmp_path / "t.csv", ("x", "y"))
    assert (table.numbers("x").tolist(), table.unit("x"), table.unit("y")) == ([1], "km", "")


def test_a_tab_in_a_yaml_value_stays_a_tab(tmp_path):
    (path := tmp_path / "l.yaml").write_text("map:\n\tfile:\t\"a\tb\"\t# c\n\tkeep:\t[1,\t'\t']\n")
    assert read_yaml(path) == {"map": {"file": "a\tb", "keep": [1, "\t"]}}


@pytest.mark.parametrize("line", ["T 500", "steps\t1e5", "robot.speed 0.5 # m/s", "at [1, 2]"])
def test_a_first_line_that_may_be_a_setting_is_no_title(tmp_path, line):
    (path := tmp_path / "l.yaml").write_text(f"{line}\nmap: house\n")
    with pytest.raises(InputError, match="line 1: write `key: value`"):
        read_yaml(path)
    path.write_text("Night shift of 3 May\nmap: house\n")
    assert read_yaml(path) == {"map": "house"}
