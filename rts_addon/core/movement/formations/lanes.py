"""Chooses the steering target of each member of a moving formation.

A member steers at a point some way ahead in its own lane. If it cannot walk straight there, it takes the
nearest lane that it can, or else the path itself. That is how a group parts round a rock and narrows for a
gap. Points in dead ends are skipped, so that no lane leads into the corner of an L-shaped wall.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, dot, to_pairs
from ...navigation.navigator import Navigator
from ..common.bodies import Cylinders
from ..common.navigator_queries import can_walk_straight
from ..common.vectors import length
from .group_path import GroupPath

LOOK_AHEAD = 4.0  # slot widths from a member to its target
DEAD_END_DEPTH = 6.0  # slot widths that a lane must stay open beyond a target that is cut off from the path
DEAD_END_LANES = np.array([0, -2, 2])  # slot widths
FIRST_CHOICES = 3
LANE_CHANGES = np.array([-2.5, -1.5, -1, -0.5, 0.5, 1, 1.5, 2.5])  # slot widths


@dataclass(frozen=True, eq=False)
class LaneQuery:
    """The state of the members that need a steering target. Every array is [M]."""

    position: Points
    units: Cylinders
    slot_width: Floats  # at least the group's mean, so that small units look as far ahead as the rest
    station: Floats
    lane: Floats  # the one it is in
    formation_lane: Floats  # the one it has in the formation
    steer_target: Points  # the current one
    target_station: Floats

    def pick(self, chosen: Ints) -> "LaneQuery":
        return LaneQuery(*(array[chosen] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class LaneTargets:
    """The steering target chosen for each member, where one was `found`. Every array is [M]."""

    found: Bools
    point: Points
    station: Floats
    unhindered: Bools  # its lane is open, and about as far out as in the formation


def choose_lane_targets(navigator: Navigator, path: GroupPath, query: LaneQuery, step: float) -> LaneTargets:
    """Choose a target for each member. `step` is how far it walks until the next; no target is nearer."""
    station = query.station + np.maximum(
        LOOK_AHEAD * query.slot_width, np.abs(query.formation_lane - query.lane)
    )
    lane = path.fit_lane(station, query.formation_lane)
    point = path.place(station, lane)
    found = _are_usable(navigator, path, query, point, station)
    unhindered = found & (path.width_share(station) > 0.5)
    blocked = np.flatnonzero(~found)
    if len(blocked):
        others = query.pick(blocked)
        points, stations = _fallback_targets(path, others, station[blocked], lane[blocked], step)
        best = _first_usable(navigator, path, others, points, stations, step)
        each = np.arange(len(blocked))
        found[blocked], point[blocked], station[blocked] = best >= 0, points[each, best], stations[each, best]
    return LaneTargets(found, point, station, unhindered)


def _fallback_targets(
    path: GroupPath, query: LaneQuery, far: Floats, lane: Floats, step: float
) -> tuple[Points, Floats]:
    """Return the points to try when the own lane is blocked, best first, and their stations: [M, choices]."""
    here = query.station
    beside = lane[:, None] + LANE_CHANGES * query.slot_width[:, None]
    # Lanes on the side that it has already taken come first, so that it does not waver before a rock.
    order = np.argsort(np.abs(beside - (lane + query.lane)[:, None] / 2), axis=1, kind="stable")
    beside = path.clip_lane(far[:, None], np.take_along_axis(beside, order, 1))
    corner = path.next_corner(here + 2 * step)
    bend = np.minimum(corner, far)
    in_bend = path.place(bend, path.fit_lane(bend, query.formation_lane))
    passed = dot(in_bend - query.position, path.forward(bend)) < step
    choices = [
        *((column, far) for column in path.place(far[:, None], beside).T),
        (np.where(passed, query.position, in_bend), bend),
        (path.centre(far), far),
        (path.centre((here + far) / 2), (here + far) / 2),
        (query.steer_target, query.target_station),
        (path.centre(corner), corner),
        (path.centre(here + 2 * step), here + 2 * step),
    ]
    points, stations = zip(*choices, strict=True)
    return np.array(points).T, np.array(stations).T


def _first_usable(
    navigator: Navigator, path: GroupPath, query: LaneQuery, points: Points, stations: Floats, step: float
) -> Ints:
    """Return the index of each member's first usable point, or -1.

    The first choices are tested before the rest, since few members need more.
    """
    best = np.full(len(points), -1)
    untried = length(points - query.position[:, None]) > step
    for choices in (slice(FIRST_CHOICES), slice(FIRST_CHOICES, None)):
        usable = np.zeros_like(untried)
        usable[:, choices] = untried[:, choices] & (best < 0)[:, None]
        member, choice = usable.nonzero()
        usable[member, choice] = _are_usable(
            navigator, path, query.pick(member), points[member, choice], stations[member, choice]
        )
        best = np.where(usable.any(axis=1), usable.argmax(axis=1), best)
    return best


def _are_usable(
    navigator: Navigator, path: GroupPath, query: LaneQuery, points: Points, stations: Floats
) -> Bools:
    """Whether each member can walk straight to its point, and from there to the path or further ahead."""
    z = path.floor_z(stations)
    usable = can_walk_straight(navigator, query.position, points, query.units, z)
    rows, there = np.flatnonzero(usable), query.units.at(z)
    centre = path.centre(stations[rows])
    cut_off = ~can_walk_straight(navigator, points[rows], centre, there[rows], z[rows])
    rows, centre = rows[cut_off], centre[cut_off]
    if navigator.has_floors and len(rows):  # the ground beside a ramp leads nowhere, however open it is
        is_level = (
            np.abs(navigator.height_at(to_pairs(points[rows]), z[rows]) - z[rows]) < there.height[rows] / 3
        )
        usable[rows[~is_level]] = False
        rows, centre = rows[is_level], centre[is_level]
    lane = dot(points[rows] - centre, 1j * path.forward(stations[rows]))
    onward = np.tile(stations[rows] + DEAD_END_DEPTH * query.slot_width[rows], len(DEAD_END_LANES))
    lanes = (lane + DEAD_END_LANES[:, None] * query.slot_width[rows]).ravel()
    each = np.tile(rows, len(DEAD_END_LANES))
    clear_ahead = can_walk_straight(
        navigator, points[each], path.place(onward, lanes), there[each], path.floor_z(onward)
    )
    usable[rows] = clear_ahead.reshape(len(DEAD_END_LANES), -1).any(axis=0)
    return usable
