"""Many lines of any number of points each, in two arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from robot_gb.base.arrays import Floats, Ints, read_only


def straight_lengths(starts: Floats, ends: Floats) -> Floats:
    return np.asarray(np.hypot(*(ends - starts).T))


@dataclass(frozen=True, eq=False)
class Lines:
    """Line i is `xy[indptr[i] : indptr[i + 1]]`, which may be empty."""

    xy: Floats
    indptr: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "xy", read_only(np.asarray(self.xy, np.float64).reshape(-1, 2)))
        object.__setattr__(self, "indptr", read_only(np.asarray(self.indptr, np.int64)))

    @classmethod
    def from_counts(cls, xy: ArrayLike, counts: ArrayLike) -> "Lines":
        """`xy` holds line after line, and `counts` how many points each has."""
        return cls(np.asarray(xy), np.r_[0, np.cumsum(counts)])

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, line: int) -> Floats:
        return self.xy[self.indptr[line] : self.indptr[line + 1]]

    @property
    def counts(self) -> Ints:
        return np.diff(self.indptr)

    @property
    def owners(self) -> Ints:
        """The line that each point belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    def take(self, lines: ArrayLike, backwards: ArrayLike = False) -> "Lines":
        """These lines, each of them reversed where `backwards` says so."""
        chosen = np.asarray(lines, np.int64)
        starts, ends = self.indptr[chosen], self.indptr[chosen + 1]
        counts = ends - starts
        along = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        along[np.broadcast_to(backwards, len(chosen)).repeat(counts)] *= -1
        firsts = np.where(backwards, ends - 1, starts)
        return Lines.from_counts(self.xy[firsts.repeat(counts) + along], counts)

    def between(self, starts: Floats, ends: Floats) -> "Lines":
        """Each line with one more point before it and one after it."""
        indptr = self.indptr + 2 * np.arange(len(self.indptr))
        xy = np.empty((indptr[-1], 2))
        xy[indptr[:-1]], xy[indptr[1:] - 1] = starts, ends
        xy[np.arange(len(self.xy)) + 2 * self.owners + 1] = self.xy
        return Lines(xy, indptr)

    def segments(self) -> tuple[Floats, Floats, Ints]:
        """The start and the end of every straight piece, and the line that it belongs to."""
        owners = self.owners
        first = np.flatnonzero(owners[:-1] == owners[1:])
        return self.xy[first], self.xy[first + 1], owners[first]

    def lengths(self, measure: Callable[[Floats, Floats], Floats] = straight_lengths) -> Floats:
        """`measure` takes the starts and the ends of straight pieces."""
        starts, ends, owners = self.segments()
        return np.bincount(owners, measure(starts, ends), len(self)).astype(np.float64)
