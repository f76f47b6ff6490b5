"""The nodes within a rectangle, for naming many rooms without a pass over the map for each."""

from robot_gb.base.arrays import Floats, Ints


class BoxSearch:
    def __init__(self, points: Floats) -> None:
        self._order = points[:, 0].argsort()
        self._x, self._y = (axis[self._order] for axis in points.T)

    def within(self, left: float, bottom: float, right: float, top: float) -> Ints:
        """The indices of the points in the rectangle or on its sides."""
        strip = slice(self._x.searchsorted(left), self._x.searchsorted(right, "right"))
        return self._order[strip].compress((bottom <= self._y[strip]) & (self._y[strip] <= top))
