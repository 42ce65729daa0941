"""A group's path as a curvilinear (Frenet) frame, in which the formation is laid out while it moves.

A position is a station, the distance along the path, and a lane, the offset to the left of it. The path
extends straight beyond both ends, for the ranks that start behind the centre or stop ahead of it.
"""

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points
from ...navigation.navigator import Navigator
from ..common.bodies import Cylinders
from ..common.navigator_queries import can_walk_straight
from ..common.vectors import normalize_or_zero

PROBE_WIDTHS = np.array([2, 1.3, 0.7, 0.35, 0.12])  # tried on each side, in half widths of the formation
MAX_WIDTH_SAMPLES = 120  # stations at which the width is measured
SLOWER = 1.15  # ground that takes this much longer to cross than the path's own counts as no room
ONE_FLOOR = np.array([[0], [np.nan]])


class GroupPath:
    """A polyline that converts between world points and (station, lane), and knows its free width."""

    def __init__(self, corners: Points, turn_length: float, profile: Floats = ONE_FLOOR) -> None:
        """`corners` has two or more points, no two in a row equal. Lanes turn over `turn_length`.

        `profile` [2, P] has stations, and the height of the floor at each.
        """
        legs = np.diff(corners)
        self.corners, self._profile = corners, profile
        self.stations = np.concatenate([[0], np.abs(legs).cumsum()])
        self.length = float(self.stations[-1])
        self._directions = normalize_or_zero(legs)
        self._turn_length = turn_length
        self._half_width = 1.0  # of the formation; no effect until `measure_width`
        self._sample_stations: Floats = np.zeros(1)
        self._free_widths = np.full((2, 1), np.inf)  # the free width to the left and to the right of each

    def centre(self, station: Floats) -> Points:
        leg = self.stations[1:-1].searchsorted(station)
        return self.corners[leg] + self._directions[leg] * (station - self.stations[leg])

    def floor_z(self, station: Floats) -> Floats:
        """Return the height of the path's floor at each station. It is NaN on a level with one floor."""
        return np.interp(station, self._profile[0], self._profile[1])

    def forward(self, station: Floats) -> Points:
        """Return the unit direction of the path at each station, smoothed round corners."""
        if len(self._directions) == 1:
            return np.full(station.shape, self._directions[0])
        return normalize_or_zero(
            self.centre(station + self._turn_length / 2) - self.centre(station - self._turn_length / 2)
        )

    def place(self, station: Floats, lane: Floats) -> Points:
        """Return the world point at each station and lane."""
        return self.centre(station) + 1j * self.forward(station) * lane

    def next_corner(self, station: Floats) -> Floats:
        """Return the station of the first corner at or after each station."""
        return self.stations[np.minimum(self.stations.searchsorted(station), len(self._directions))]

    def locate(self, points: Points, low: Floats, high: Floats) -> Floats:
        """Return the station nearest to each point, between its own `low` and `high`."""
        begins = np.concatenate([[-np.inf], self.stations[1:-1]])
        ends = np.concatenate([self.stations[1:-1], [np.inf]])
        legs = np.flatnonzero((ends >= low.min()) & (begins <= high.max()))
        first, last = np.maximum(low[:, None], begins[legs]), np.minimum(high[:, None], ends[legs])
        local = (points[:, None] - self.corners[legs]) * self._directions[legs].conj() + self.stations[legs]
        station = np.clip(local.real, first, last)
        miss = np.where(first <= last, np.abs(local - station), np.inf)
        return station[np.arange(len(points)), miss.argmin(axis=1)]

    def measure_width(
        self, navigator: Navigator, half_width: float, size: tuple[float, float], step: float
    ) -> None:
        """Sample the free width on both sides, for a unit of this radius and height.

        Obstacles shorter than a few steps are left to steering.
        """
        self._half_width = max(half_width, size[0])
        self._sample_stations = np.linspace(
            0, self.length, int(np.clip(self.length / step, 2, MAX_WIDTH_SAMPLES))
        )
        centre, left = self.centre(self._sample_stations), 1j * self.forward(self._sample_stations)
        starts, sideways = np.tile(centre, 2), np.concatenate([left, -left])
        probes = Cylinders.alike(len(starts), *size, np.tile(self.floor_z(self._sample_stations), 2))
        free, rows = np.zeros(len(starts)), np.arange(len(starts))
        for width in self._half_width * PROBE_WIDTHS:
            ends = starts[rows] + sideways[rows] * width
            clear = can_walk_straight(navigator, starts[rows], ends, probes[rows])
            if navigator.ground.has_speeds:  # the ranks keep to a road, and out of mud
                speed = navigator.ground.stand_at(starts[rows], probes.z[rows])[1]
                clear &= navigator.walking_times(starts[rows], ends, probes.z[rows]) * speed < SLOWER * width
            free[rows[clear]] = width
            rows = rows[~clear]
        free_widths = free.reshape(2, -1)
        # A morphological closing fills short dips; one more erosion narrows ahead of a long one.
        for pick in (np.maximum, np.maximum, np.minimum, np.minimum, np.minimum):
            padded = np.concatenate([free_widths[:, :1], free_widths, free_widths[:, -1:]], axis=1)
            free_widths = pick(pick(padded[:, :-2], padded[:, 2:]), free_widths)
        if navigator.ground.has_speeds:  # a file that aimed at the very edge of a road would stay beside it
            free_widths -= np.minimum(size[0], free_widths.mean(axis=0))
        self._free_widths = free_widths

    def width_share(self, station: Floats) -> Floats:
        """Return the share of the formation's width that fits at each station."""
        left, right = self._free_widths_at(station)
        return np.minimum((left + right) / (2 * self._half_width), 1)

    def fit_lane(self, station: Floats, lane: Floats) -> Floats:
        """Shift the lanes away from a wall on one side, and narrow them between two."""
        left, right = self._free_widths_at(station)
        share = self.width_share(station)
        half = self._half_width * share
        return lane * share + np.maximum(half - right, 0) - np.maximum(half - left, 0)

    def clip_lane(self, station: Floats, lane: Floats) -> Floats:
        left, right = self._free_widths_at(station)
        return np.clip(lane, -right, left)

    def _free_widths_at(self, station: Floats) -> tuple[Floats, Floats]:
        left, right = self._free_widths
        return np.interp(station, self._sample_stations, left), np.interp(
            station, self._sample_stations, right
        )
