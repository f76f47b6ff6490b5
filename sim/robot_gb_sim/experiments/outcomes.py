"""The finished runs of a comparison, in memory and as the bytes of `outcomes.bin`."""

from typing import BinaryIO
from zlib import crc32

import numpy as np

from robot_gb.base.arrays import Ints, Records
from robot_gb_sim.experiments.study import Study
from robot_gb_sim.experiments.trial import outcome_type


class Outcomes:
    def __init__(self, study: Study) -> None:
        self.count, self._type = 0, outcome_type(study.model)
        self.stored_bytes = len(with_checksum(bytes(self._type.itemsize)))
        # The system gives these memory only as they are filled.
        self._records, self._done = np.zeros(study.size, self._type), np.zeros(study.size, bool)

    def add(self, outcome: bytes) -> Records:
        """Take in a run's record, and return it as an array of one."""
        record = np.frombuffer(outcome, self._type)
        run = record["run"].item()
        self.count += not self._done[run]
        self._records[run], self._done[run] = record[0], True
        return record

    def read(self, file: BinaryIO) -> int:
        """Take in every sound record, and return how many are damaged. A kill may cut the last."""
        damaged = 0
        while len(stored := file.read(self.stored_bytes)) == self.stored_bytes:
            outcome = stored[: self._type.itemsize]
            run = int.from_bytes(outcome[:8], "little")
            if stored == with_checksum(outcome) and run < len(self._done):
                self.add(outcome)
            else:
                damaged += 1
        return damaged

    def missing(self) -> Ints:
        return np.flatnonzero(~self._done)

    def in_order(self) -> Records:
        return self._records if self._done.all() else self._records[self._done]


def with_checksum(outcome: bytes) -> bytes:
    return outcome + crc32(outcome).to_bytes(4, "little")
