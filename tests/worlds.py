"""Small worlds and quick runs that many tests share."""

import networkx as nx
import numpy as np

from robot_gb import World
from robot_gb.rewards.observation import LEG, SIGHTING, joined
from robot_gb_sim.engine.scenario import build_scenario
from robot_gb_sim.engine.session import Session
from robot_gb_sim.launch_file import load_launch
from robot_gb_sim.launch_file.building import build_ground


def random_graph(seed, size, one_way=False):
    """Strongly connected: a ring or a tree, and some more edges."""
    rng = np.random.default_rng(seed)
    graph = nx.DiGraph() if one_way else nx.Graph()
    graph.add_nodes_from(range(size))
    if one_way:
        nx.add_cycle(graph, rng.permutation(size).tolist())
    else:
        graph.add_edges_from((node, int(rng.integers(node))) for node in range(1, size))
    graph.add_edges_from(rng.integers(size, size=(rng.integers(size + 1), 2)).tolist())
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def world_of(graph):
    sources, targets = np.array(list(graph.edges), int).reshape(-1, 2).T
    ids = [str(node) for node in range(len(graph))]
    return World.from_edges(ids, sources, targets, two_way=not graph.is_directed())


def session_on(graph=None, **settings):
    """A session that keeps its observations in `session.heard`."""
    launch = load_launch(None, settings)
    world = None if graph is None else world_of(graph)
    session = Session(build_scenario(launch, build_ground(launch, world)))
    session.heard = []
    session.listen = session.heard.append
    return session


def legs_of(session):
    session.advance()
    return joined((observation.legs for observation in session.heard), LEG)


def sightings_of(session):
    session.advance()
    return joined((observation.sightings for observation in session.heard), SIGHTING)
