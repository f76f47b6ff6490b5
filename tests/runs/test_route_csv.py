import numpy as np

from robot_gb import World
from robot_gb.rewards.observation import LEG
from robot_gb.runs.route_csv import RouteRows


def test_more_columns_follow_the_usual_ones():
    world = World.from_edges(["=a", "100%b,null"], [0], [1])
    legs = np.ones(2, LEG)
    legs["node"], legs["round"], legs["reward"] = [0, 1], [1, 2], [1e-7, 0.25]
    more = {"time": lambda legs: legs["round"] * 0.5, "state": lambda legs: [b"work", b"dock"]}
    rows = RouteRows(world, more)
    assert (rows.header + rows(legs, np.array([np.nan, 2]))).decode().splitlines() == [
        "round,node,x,y,rounds,reward,regret,time,state",
        "1,'=a,,,1,1e-7,,0.5,work",
        '2,"100%b,null",,,1,0.25,2.0,1.0,dock',
    ]
