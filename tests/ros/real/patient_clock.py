"""A /clock that waits for the nodes, so that a run does not depend on the machine's load."""

import time

from rcl_interfaces.srv import GetParameters
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

SIMULATED_TIME = "--ros-args", "-p", "use_sim_time:=true", "--"
_PATIENCE = 180  # seconds; the first start compiles


class PatientClock:
    def __init__(self, node, executor, step=0.2):
        self.step, self.seconds = step, 0.0
        self._node, self._executor = node, executor
        self._publisher = node.create_publisher(Clock, "/clock", 1)
        self._waits_for = []

    def wait_for(self, name, process):
        """From now on, and until that node's process ends."""
        self._waits_for.append(
            (self._node.create_client(GetParameters, f"{name}/get_parameters"), process)
        )

    @property
    def is_needed(self):
        return any(process.poll() is None for _, process in self._waits_for)

    def tick(self):
        self.seconds += self.step
        self._publisher.publish(
            Clock(clock=Time(nanoseconds=round(1e9 * (1 + self.seconds))).to_msg())
        )
        # A node does one thing at a time. By its first answer it has heard the clock, and by its
        # second it has run the timers that were due.
        for _ in range(2):
            deadline = time.monotonic() + _PATIENCE
            while not self._all_answer():
                assert time.monotonic() < deadline

    def _all_answer(self):
        """Within a second. A request to a node that is only just starting may be lost."""
        asked = [
            (client.call_async(GetParameters.Request()), client, process)
            for client, process in self._waits_for
            if process.poll() is None
        ]
        end = time.monotonic() + 1
        while not all(answer.done() or process.poll() is not None for answer, _, process in asked):
            if time.monotonic() > end:
                for answer, client, _ in asked:
                    client.remove_pending_request(answer)
                return False
            self._executor.spin_once(timeout_sec=0.1)
        return True
