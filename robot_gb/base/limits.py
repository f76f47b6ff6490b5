"""The largest inputs that are read. Each is checked before the memory for it is spent."""

from robot_gb.base.errors import InputError

MAX_PIXELS = 150_000_000
MAX_NODES = 5_000_000
MAX_EDGES = 40_000_000  # of G_c, counting each direction
MAX_SENSOR_EDGES = 60_000_000  # of G_r
MAX_METRES = 1e12  # of a coordinate; distances then stay finite
MAX_NUMBER = 1e100  # of a setting or a cost; sums and squares over a run then stay finite
MAX_FILE_BYTES = 512 * 2**20  # once decompressed
MAX_CELLS = 60_000_000  # of a table or a list of edges
MAX_FEATURES = 2_000_000  # of a file of shapes
MAX_GRAPHML_ELEMENTS = 10_000_000
MAX_YAML_BYTES = 2**20
MAX_YAML_DEPTH = 20
MAX_YAML_VALUES = 100_000  # with every alias written out

SMALLER = "save a smaller part of it"


def check_limit(count: float, limit: int, what: str, source: object, cure: str) -> None:
    """Refuse `count` of `what` ("nodes") if over `limit`. `source` is the file or the setting."""
    if count > limit:
        raise InputError(f"{source}: {count:,.0f} {what} is over the limit of {limit:,}; {cure}")


def check_cells(text: str, columns: int, source: object) -> None:
    check_limit(text.count("\n") * columns, MAX_CELLS, "cells", source, SMALLER)


def check_graph(nodes: float, edges: float, source: object, cure: str = SMALLER) -> None:
    check_limit(nodes, MAX_NODES, "nodes", source, cure)
    check_limit(edges, MAX_EDGES, "edges", source, cure)
