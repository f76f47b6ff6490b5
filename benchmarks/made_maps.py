"""Large maps that the benchmarks generate."""

from math import isqrt
from pathlib import Path


def road_network(path: Path, nodes: int) -> None:
    """A SNAP list with 1.4 roads a node, as roadNet-CA has: a lattice with some roads missing."""
    import numpy as np

    side = isqrt(nodes - 1) + 1
    index = np.arange(side * side).reshape(side, side)
    across, up = (index[:, :-1], index[:, 1:]), (index[:-1], index[1:])
    across_edges, up_edges = (np.stack(ends, -1).reshape(-1, 2) for ends in (across, up))
    edges = np.r_[across_edges, up_edges[np.random.default_rng(nodes).random(len(up_edges)) < 0.4]]
    with path.open("w") as file:
        file.writelines(f"{a}\t{b}\n{b}\t{a}\n" for a, b in edges.tolist())


def warehouse(path: Path, metres: int) -> None:
    """A square hall of shelves, as a ROS occupancy map at 5 cm a pixel."""
    import numpy as np
    from PIL import Image

    side = metres * 20
    pixels = np.pad(np.full((side - 6, side - 6), 254, np.uint8), 3)
    for row in range(100, side - 100, 90):
        for column in range(100, side - 300, 300):
            pixels[row : row + 20, column : column + 240] = 0
    Image.fromarray(pixels).save(path.with_suffix(".pgm"))
    path.write_text(
        f"image: {path.stem}.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
