"""Where a member of a group aims.

It walks at a point some way ahead in its own lane. If it cannot see that point, it takes the nearest lane
that it can see, or else the path itself. That is how a group parts round a rock and narrows for a gap.
A point in a dead end is passed over, so that no lane leads into the corner of an L-shaped wall.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..navigation.navigator import Navigator
from ..plane import Points, dot
from .road import Road
from .search import in_sight
from .vectors import length

LEAD = 4.0  # rooms: how far ahead a member aims
ONWARD = 6.0  # rooms: how far a lane must be open beyond an aim that is cut off from the path
ONWARD_LANES = np.array([0, -2, 2])  # rooms
FIRST_CHOICES = 3
LANE_CHANGES = np.array([-2.5, -1.5, -1, -0.5, 0.5, 1, 1.5, 2.5])  # rooms


@dataclass(frozen=True, eq=False)
class Marchers:
    """Every array is [M]."""

    position: Points
    radius: Floats
    room: Floats  # at least the group's mean, so that the small look as far ahead as the rest
    station: Floats
    lane: Floats  # the one it is in
    own_lane: Floats  # the one it has in the formation
    aim: Points  # so far
    aim_station: Floats

    def pick(self, chosen: Ints) -> "Marchers":
        return Marchers(*(array[chosen] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Aims:
    """Every array is [M]."""

    found: Bools
    point: Points
    station: Floats
    unhindered: Bools  # its lane is open, and about as far out as in the formation


def choose_aims(navigator: Navigator, road: Road, marchers: Marchers, step: float) -> Aims:
    """`step` is how far they walk until they choose again; no aim is nearer."""
    station = marchers.station + np.maximum(LEAD * marchers.room, np.abs(marchers.own_lane - marchers.lane))
    lane = road.fit(station, marchers.own_lane)
    point = road.place(station, lane)
    found = _are_good(navigator, road, marchers, point, station)
    unhindered = found & (road.squeeze(station) > 0.5)
    blocked = np.flatnonzero(~found)
    if len(blocked):
        others = marchers.pick(blocked)
        points, stations = _other_aims(road, others, station[blocked], lane[blocked], step)
        best = _first_good(navigator, road, others, points, stations, step)
        each = np.arange(len(blocked))
        found[blocked], point[blocked], station[blocked] = best >= 0, points[each, best], stations[each, best]
    return Aims(found, point, station, unhindered)


def _other_aims(
    road: Road, marchers: Marchers, far: Floats, lane: Floats, step: float
) -> tuple[Points, Floats]:
    """The points to try, the best first, and their stations; each [M, choices]."""
    here = marchers.station
    beside = lane[:, None] + LANE_CHANGES * marchers.room[:, None]
    # Lanes on the side that it has already taken come first, so that it does not waver before a rock.
    order = np.argsort(np.abs(beside - (lane + marchers.lane)[:, None] / 2), axis=1, kind="stable")
    beside = road.clip(far[:, None], np.take_along_axis(beside, order, 1))
    corner = road.next_corner(here + 2 * step)
    bend = np.minimum(corner, far)
    in_bend = road.place(bend, road.fit(bend, marchers.own_lane))
    passed = dot(in_bend - marchers.position, road.forward(bend)) < step
    choices = [
        *((column, far) for column in road.place(far[:, None], beside).T),
        (np.where(passed, marchers.position, in_bend), bend),
        (road.centre(far), far),
        (road.centre((here + far) / 2), (here + far) / 2),
        (marchers.aim, marchers.aim_station),
        (road.centre(corner), corner),
        (road.centre(here + 2 * step), here + 2 * step),
    ]
    points, stations = zip(*choices, strict=True)
    return np.array(points).T, np.array(stations).T


def _first_good(
    navigator: Navigator, road: Road, marchers: Marchers, points: Points, stations: Floats, step: float
) -> Ints:
    """For each the first of its points that will do, or -1. Few need more than their first choices."""
    best = np.full(len(points), -1)
    untried = length(points - marchers.position[:, None]) > step
    for choices in (slice(FIRST_CHOICES), slice(FIRST_CHOICES, None)):
        good = np.zeros_like(untried)
        good[:, choices] = untried[:, choices] & (best < 0)[:, None]
        member, choice = good.nonzero()
        good[member, choice] = _are_good(
            navigator, road, marchers.pick(member), points[member, choice], stations[member, choice]
        )
        best = np.where(good.any(axis=1), good.argmax(axis=1), best)
    return best


def _are_good(
    navigator: Navigator, road: Road, marchers: Marchers, points: Points, stations: Floats
) -> Bools:
    """Whether each can see its point, and from there the path or a way onward."""
    good = in_sight(navigator, marchers.position, points, marchers.radius)
    rows = np.flatnonzero(good)
    centre = road.centre(stations[rows])
    cut_off = ~in_sight(navigator, points[rows], centre, marchers.radius[rows])
    rows, centre = rows[cut_off], centre[cut_off]
    lane = dot(points[rows] - centre, 1j * road.forward(stations[rows]))
    onward = np.tile(stations[rows] + ONWARD * marchers.room[rows], len(ONWARD_LANES))
    lanes = (lane + ONWARD_LANES[:, None] * marchers.room[rows]).ravel()
    each = np.tile(rows, len(ONWARD_LANES))
    open_ahead = in_sight(navigator, points[each], road.place(onward, lanes), marchers.radius[each])
    good[rows] = open_ahead.reshape(len(ONWARD_LANES), -1).any(axis=0)
    return good
