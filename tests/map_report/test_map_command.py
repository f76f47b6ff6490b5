import json
from pathlib import Path

import pytest


def report(cli, *words):
    status, out, _ = cli("map", *words, "--json")
    assert status == 0
    return json.loads(out)


def test_it_says_when_the_rewards_are_made_up(cli):
    assert "made up (hotspots)" in cli("map", "house")[1]
    Path("m.csv").write_text("node,mean\n0,0.25\n1,0.75\n")
    words = "line", "map.size:=2", "rewards.file:=m.csv"
    assert "m.csv, from 0.25 to 0.75, highest at node 1" in cli("map", *words)[1]
    assert not report(cli, *words)["rewards"]["made_up"]


def test_it_checks_the_rewards(cli):
    Path("m.csv").write_text("node,mean\n0,0.25\n1,75\n")
    status, _, error = cli("map", "line", "map.size:=2", "rewards.file:=m.csv")
    assert status == 2
    assert "line 3: 75 is outside" in error


def test_it_takes_a_launch_file(cli):
    Path("l.yaml").write_text("horizon: 5\nmap: {file: line, size: 7}\n")
    assert report(cli, "l.yaml")["nodes"] == 7
    assert report(cli, "l.yaml", "map.size:=3")["nodes"] == 3
    assert report(cli, "cleaning")["rewards"]["field"] == "patches"
    assert cli("launch", "l.yaml", "--headless", "--out", "r")[0] == 0
    assert report(cli, "r/run.json")["nodes"] == 7


@pytest.mark.parametrize("code", ["\x1b[2J", "\x1b]0;title\x07", "\x9b31m"])
def test_no_escape_code_reaches_the_terminal_but_files_keep_it(cli, code):
    Path("e.csv").write_text(f"source,target\na{code},b{code}\nc,d\n", "utf-8")
    printed = [
        *cli("map", "e.csv")[1:],
        *cli("map", "e.csv", "start:=nowhere")[1:],
        *cli("map", f"no{code}.csv")[1:],
        *cli("run", "e.csv", "--headless", "--horizon", "9", "--out", "r", "map.keep:=2")[1:],
    ]
    assert all(line.isprintable() for line in "".join(printed).split("\n"))
    assert "".join(printed).count(f"\\x{ord(code[0]):02x}") >= 4
    assert code in Path("r/route.csv").read_text("utf-8")
