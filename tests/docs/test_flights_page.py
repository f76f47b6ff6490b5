import re
import shlex
from pathlib import Path

import pandas as pd

SHIFTS = (Path(__file__).parents[2] / "docs/shifts.md").read_text()
PAGE = SHIFTS.split("## Planning the next flight")[1]


def test_the_commands_of_the_loop_work(cli, capsys):
    printed = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "csv":
            Path("flight1.csv").write_text(block)
        elif language == "python":
            exec(block, {})
        for line in block.splitlines() * (language == "sh"):
            status, out, error = cli(*shlex.split(line)[1:])
            assert status == 0, error
            printed.append(out)
    assert "survey" in printed[0]
    assert "expected reward" in printed[2]
    assert len(list(Path("team-plan").glob("robot?-sortie001.plan"))) == 3
    assert len(list(Path("flights-waypoints").iterdir())) == 3
    cli("plan", "sorties", "belief:=flight1.csv", "--to", "second.csv")
    legs = pd.read_csv("second.csv")
    assert legs["node"][legs["rounds"].idxmax()] == "j179"  # where the reading is 57
