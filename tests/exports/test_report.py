import html
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from robot_gb.exports.report.run import write_report
from timed_runs import Careless, played, roads

# Moves the slider and taps the map, then notes what the page shows.
PROBE = """<script>
slider.value = ROUND; slider.oninput();
const box = map.getBoundingClientRect();
map.onclick({clientX: box.left + run.places.x[1] / run.width * box.width,
             clientY: box.top + run.places.y[1] / run.height * box.height});
document.title = [now.textContent, picked.textContent, robots[0].dot.getAttribute("d"),
  `M${run.places.x[NODE]} ${run.places.y[NODE]}h0`,
  document.documentElement.scrollWidth <= innerWidth].join("|");
</script>"""


@pytest.fixture
def browse(tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")

    def title_of(page, round, node):
        probe = PROBE.replace("ROUND", str(round)).replace("NODE", str(node))
        page.write_text(page.read_text().replace("</body>", f"{probe}</body>"))
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        flags += [f"--user-data-dir={tmp_path / 'profile'}", "--window-size=500,900", "--dump-dom"]
        shown = subprocess.run([chromium, *flags, page.as_uri()], capture_output=True, timeout=90)
        return html.unescape(re.search("<title>(.*)</title>", shown.stdout.decode())[1]).split("|")

    return title_of


def test_the_page_plays_a_run_and_keeps_text_as_text(tmp_path, browse):
    graph, name = roads(1), "</script><img src=x>"
    graph.nodes[1]["name"] = name
    robot = {"count": 2, "speed": 1, "period": 1, "battery": 100}
    run = played(
        tmp_path / "run",
        graph,
        robot=robot,
        controller=Careless,
        begin="2027-03-01 22:00 Europe/Berlin",
        horizon=300,
    )
    write_report(run, page := tmp_path / "a.html")
    assert name not in page.read_text()
    assert "<th>robot</th><th>reward</th>" in page.read_text()
    assert not re.search(r"https?://", page.read_text())
    legs = np.concatenate([legs for legs, _ in run.route()])
    leg = legs[(legs["robot"] == 0) & (legs["travel"] > 0)][2]
    now, picked, robot_at, node_at, fits = browse(page, leg["round"], leg["node"])
    assert now.startswith(
        f"2027-03-01, 22:{leg['round'] // 60:02}:{leg['round'] % 60:02} · robot 0"
    )
    assert picked.startswith(f"{name}, node 1: ")
    assert float(picked.split()[-1]) == pytest.approx(run.belief().estimates()[1], abs=0.001)
    assert (robot_at, fits) == (node_at, "true")


def test_a_long_run_is_thinned_and_names_no_folder(stored, tmp_path, monkeypatch):
    monkeypatch.setattr("robot_gb.exports.report.playback.MOST_POINTS", 100)
    settings = {"map": {"file": "../../home/someone/floor.yaml"}}
    run = stored(
        legs=[((1 + leg) % 4, 1, 0.5) for leg in range(999)], per_frame=70, settings=settings
    )
    write_report(run, page := tmp_path / "a.html")
    rounds = re.search(r'"rounds": \[(.*?)\]', page.read_text())[1].split(", ")
    assert list(map(float, rounds)) == [*range(0, 999, 16), 999]
    assert "someone" not in page.read_text()
    assert "floor.yaml" in page.read_text()
