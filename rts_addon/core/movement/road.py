"""A group's path as a road with lanes.

A place on it is a station, the distance along the path, and a lane, the distance to the left of it. The
road runs straight on beyond both ends, for the ranks that start behind the centre and stop ahead of it.
"""

import numpy as np

from ..arrays import Floats
from ..navigation.navigator import Navigator
from ..plane import Points
from .search import in_sight
from .vectors import direction

WIDTHS = np.array([2, 1.3, 0.7, 0.35, 0.12])  # tried to each side, in half widths of the formation
MOST_SURVEYS = 120  # stations at which the width is measured


class Road:
    def __init__(self, corners: Points, bend: float) -> None:
        """`corners` has two points or more, no two in a row alike. Lanes turn over a length of `bend`."""
        legs = np.diff(corners)
        self.corners = corners
        self.stations = np.concatenate([[0], np.abs(legs).cumsum()])
        self.length = float(self.stations[-1])
        self._ways = direction(legs)
        self._bend = bend
        self._half_width = 1.0  # of the formation; it has no effect until the survey
        self._surveyed: Floats = np.zeros(1)  # stations
        self._verges = np.full((2, 1), np.inf)  # the free width to the left and to the right of each

    def centre(self, station: Floats) -> Points:
        leg = self.stations[1:-1].searchsorted(station)
        return self.corners[leg] + self._ways[leg] * (station - self.stations[leg])

    def forward(self, station: Floats) -> Points:
        if len(self._ways) == 1:
            return np.full(station.shape, self._ways[0])
        return direction(self.centre(station + self._bend / 2) - self.centre(station - self._bend / 2))

    def place(self, station: Floats, lane: Floats) -> Points:
        return self.centre(station) + 1j * self.forward(station) * lane

    def next_corner(self, station: Floats) -> Floats:
        return self.stations[np.minimum(self.stations.searchsorted(station), len(self._ways))]

    def locate(self, points: Points, low: Floats, high: Floats) -> Floats:
        """The station nearest to each point, between its own limits."""
        begins = np.concatenate([[-np.inf], self.stations[1:-1]])
        ends = np.concatenate([self.stations[1:-1], [np.inf]])
        legs = np.flatnonzero((ends >= low.min()) & (begins <= high.max()))
        first, last = np.maximum(low[:, None], begins[legs]), np.minimum(high[:, None], ends[legs])
        seen = (points[:, None] - self.corners[legs]) * self._ways[legs].conj() + self.stations[legs]
        station = np.clip(seen.real, first, last)
        miss = np.where(first <= last, np.abs(seen - station), np.inf)
        return station[np.arange(len(points)), miss.argmin(axis=1)]

    def survey(self, navigator: Navigator, half_width: float, radius: float, step: float) -> None:
        """Measure how wide the road is. Whatever is shorter than a few steps is left to be walked round."""
        self._half_width = max(half_width, radius)
        self._surveyed = np.linspace(0, self.length, int(np.clip(self.length / step, 2, MOST_SURVEYS)))
        centre, left = self.centre(self._surveyed), 1j * self.forward(self._surveyed)
        starts, sideways = np.tile(centre, 2), np.concatenate([left, -left])
        free, rows = np.zeros(len(starts)), np.arange(len(starts))
        for width in self._half_width * WIDTHS:
            ends = starts[rows] + sideways[rows] * width
            clear = in_sight(navigator, starts[rows], ends, np.full(len(rows), radius))
            free[rows[clear]] = width
            rows = rows[~clear]
        verges = free.reshape(2, -1)
        # Widening and narrowing again fills the short dips; the last step narrows ahead of a long one.
        for pick in (np.maximum, np.maximum, np.minimum, np.minimum, np.minimum):
            padded = np.concatenate([verges[:, :1], verges, verges[:, -1:]], axis=1)
            verges = pick(pick(padded[:, :-2], padded[:, 2:]), verges)
        self._verges = verges

    def squeeze(self, station: Floats) -> Floats:
        """The share of the formation's width for which there is room."""
        left, right = self._verges_at(station)
        return np.minimum((left + right) / (2 * self._half_width), 1)

    def fit(self, station: Floats, lane: Floats) -> Floats:
        """Shift the lanes away from a wall on one side, and narrow them between two."""
        left, right = self._verges_at(station)
        squeeze = self.squeeze(station)
        half = self._half_width * squeeze
        return lane * squeeze + np.maximum(half - right, 0) - np.maximum(half - left, 0)

    def clip(self, station: Floats, lane: Floats) -> Floats:
        left, right = self._verges_at(station)
        return np.clip(lane, -right, left)

    def _verges_at(self, station: Floats) -> tuple[Floats, Floats]:
        left, right = self._verges
        return np.interp(station, self._surveyed, left), np.interp(station, self._surveyed, right)
