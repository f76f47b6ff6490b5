import gzip
import logging
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from maps.networks.graph_helpers import SAMPLES, load
from robot_gb.base.errors import InputError
from robot_gb.maps.datasets import DATASETS
from robot_gb_sim.fetch import DownloadError, fetch_dataset

NODES, EDGES = ((SAMPLES / f"village.{kind}").read_bytes() for kind in ("cnode", "cedge"))
PRODUCTS = gzip.compress((SAMPLES / "products.txt").read_bytes())


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        body, length = self.server.files.get(self.path, (b"", None))
        self.send_response(200 if body else 404)
        if length:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    """What a loopback server sends for each path, and the length that it promises."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files = {
            "/cal.cnode": (NODES, len(NODES)),
            "/cal.cedge": (EDGES, None),
            "/amazon0302.txt.gz": (PRODUCTS, len(PRODUCTS)),
        }
        address = f"http://127.0.0.1:{server.server_port}"
        for name, nodes, edges in ("cal", 13, 16), ("amazon0302", 25, None):
            small = replace(DATASETS[name], address=address, nodes=nodes, edges=edges)
            monkeypatch.setitem(DATASETS, name, small)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.files
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "size", "credit"), [("cal", 13, "Li et"), ("Amazon0302", 25, "SNAP")]
)
def test_a_fetched_set_is_a_map_and_is_fetched_once(served, caplog, name, size, credit):
    with pytest.raises(InputError, match="run robot-gb fetch"):
        load(name)
    with caplog.at_level(logging.INFO, "robot_gb"):
        path = fetch_dataset(name)
    assert credit in caplog.text
    served.clear()
    assert fetch_dataset(name) == path
    assert load(name)[0].size == size


@pytest.mark.parametrize(
    ("name", "path", "body", "length"),
    [
        ("cal", "/cal.cedge", b"", None),
        ("cal", "/cal.cedge", EDGES[:-3], len(EDGES)),
        ("cal", "/cal.cedge", b"".join(EDGES.splitlines(True)[:-1]), None),
        ("cal", "/cal.cnode", NODES[:-3], None),
        ("cal", "/cal.cnode", b"<html>Please log in</html>\n", None),
        ("amazon0302", "/amazon0302.txt.gz", PRODUCTS[:-4], None),
    ],
    ids=range(6),
)
def test_a_broken_download_leaves_nothing(served, tmp_path, name, path, body, length):
    whole, served[path] = served[path], (body, length)
    with pytest.raises(DownloadError):
        fetch_dataset(name)
    assert not list((tmp_path / "robot-gb").iterdir())
    served[path] = whole
    assert fetch_dataset(name).is_file()
