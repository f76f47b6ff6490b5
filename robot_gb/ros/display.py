"""What the controller shows: its belief and markers for RViz, and its status."""

from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
from geometry_msgs.msg import Point
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import ColorRGBA, String
from visualization_msgs.msg import Marker, MarkerArray

from robot_gb.base.arrays import Floats
from robot_gb.ros import wire
from robot_gb.ros.base import BELIEF, LATCHED, MARKERS, STATUS, Endpoint
from robot_gb.ros.places import gone_nodes
from robot_gb.ros.real_run import RealRun

_COLOURS = {"robot": (0.1, 0.4, 1.0), "best": (0.1, 0.8, 0.2), "closed": (0.9, 0.1, 0.1)}


class Display:
    def __init__(self, point: Endpoint, run: RealRun, positions: Callable[[], Floats]) -> None:
        self._point, self._run, self._positions = point, run, positions
        self._belief = point.node.create_publisher(PointCloud2, BELIEF, LATCHED)
        self._markers = point.node.create_publisher(MarkerArray, MARKERS, LATCHED)
        self._status = point.node.create_publisher(String, STATUS, LATCHED)
        self._shown_round = -1

    def show(self, state: str) -> None:
        node = self._run.node
        belief, ids = node.belief, node.mission.world.ids
        beliefs = [each.belief for each in self._run.nodes]
        shut = frozenset[int]().union(*(each.closed for each in self._run.nodes))
        closed = sorted(shut.difference(gone_nodes(node.mission.world).tolist()))
        status = {
            "state": state,
            "controller": node.choice.name,
            "rounds": belief.rounds,
            "node": ids[belief.node],
            "nodes": [ids[each.node] for each in beliefs],
            "charges": [each.charge for each in beliefs],
            "samples": int(belief.count.sum()),
            "closed": [ids[place] for place in closed],
            "range": node.mission.reward_range,
            "unused": self._run.unused,
        }
        self._status.publish(String(data=orjson.dumps(status).decode()))
        if belief.rounds == self._shown_round:
            return
        self._shown_round, head = belief.rounds, self._point.header()
        seen = np.flatnonzero(belief.count)
        columns = {"value": belief.estimates()[seen], "count": belief.count[seen]}
        self._belief.publish(wire.plain_cloud(head, self._positions()[seen], **columns))
        best = belief.best_place()
        marked = {
            "robot": [each.node for each in beliefs],
            "best": [] if best is None else [best],
            "closed": closed,
        }
        markers = [self._marker(head, name, places) for name, places in marked.items()]
        self._markers.publish(MarkerArray(markers=markers))

    def _marker(self, head: Any, name: str, places: list[int]) -> Any:
        marker = Marker(header=head, ns=name, type=Marker.SPHERE_LIST)
        marker.action = Marker.ADD if places else Marker.DELETE
        marker.points = [Point(x=x, y=y, z=0.1) for x, y in self._positions()[places, :2].tolist()]
        red, green, blue = _COLOURS[name]
        marker.color = ColorRGBA(r=red, g=green, b=blue, a=0.8)
        size = 0.7 * (self._run.node.mission.world.cell or 1.0)
        marker.scale.x = marker.scale.y = marker.scale.z = size
        return marker
