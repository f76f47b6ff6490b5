import os

import pytest

# These start ROS nodes, which only tests/ros/run may do: it gives them a network of their own.
collect_ignore = [] if os.environ.get("ROBOT_GB_ROS_NAMESPACE") else ["real"]


@pytest.fixture
def rig(tmp_path):
    """Makes rigs, all on one run folder, and closes them."""
    from ros.rig import Rig

    made = []

    def make(**settings):
        made.append(Rig(tmp_path / "run", **settings))
        return made[-1]

    yield make
    for each in made:
        if each.run.recorder and not each.run._lock.closed:
            each.run.close()
