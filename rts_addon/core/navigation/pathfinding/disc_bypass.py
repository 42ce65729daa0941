"""Disc bypass: finds many paths at once, without the mesh, where only discs such as trees are in the way.

A straight line gets a corner beside each disc that it hits, and the new legs are tested in turn. That fails
in a thicket or at a wall. Then the mesh is searched, which costs as much for one path as this does for many.
"""

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points, cross, dot, unique_pairs, unit
from ..geometry.swept_discs import WorkMeter
from ..geometry.wall_index import WallIndex

ROUNDS = 4
MARGIN = 1.18  # a corner's distance from the disc's centre, as a factor on the contact distance
MAX_LENGTH_RATIO = 1.25  # a path longer than this times the straight line, plus the allowance, is rejected
LENGTH_ALLOWANCE = 6.0  # radii


def bypass_discs(
    index: WallIndex, starts: Points, goals: Points, radius: Floats, meter: WorkMeter
) -> dict[int, Points]:
    """Return the corners after the start for each query that succeeds, keyed by its index.

    Starts and goals must be on free ground.
    """
    owner = np.arange(len(starts)).repeat(2)  # of each point, in order along each path
    points = np.stack([starts, goals], axis=1).ravel()
    untested = np.tile([True, False], len(starts))  # the leg that leaves each point
    failed = np.zeros(len(starts), bool)
    for round_ in range(ROUNDS):
        legs = np.flatnonzero(untested & ~failed[owner])
        if not len(legs):
            break
        line, piece = index.swept_hits(points[legs], points[legs + 1], radius[owner[legs]], meter)
        leg, piece = unique_pairs(legs[line], piece, len(index.start))
        failed[owner[leg[(index.radius[piece] == 0) | (round_ == ROUNDS - 1)]]] = True
        leg, piece = leg[~failed[owner[leg]]], piece[~failed[owner[leg]]]
        centre, direction = index.start[piece], unit(points[leg + 1] - points[leg])
        side = np.where(cross(direction, centre - points[leg]) > 0, -1j, 1j)
        corners = centre + side * direction * (index.radius[piece] + radius[owner[leg]]) * MARGIN
        order = np.lexsort((dot(direction, centre - points[leg]), leg))
        untested[:] = False
        untested[leg] = True
        at = leg[order] + 1
        points, untested = np.insert(points, at, corners[order]), np.insert(untested, at, True)
        owner = np.insert(owner, at, owner[at])
    lengths = np.bincount(owner[1:], np.abs(np.diff(points)) * (np.diff(owner) == 0), len(starts))
    failed |= lengths > MAX_LENGTH_RATIO * np.abs(goals - starts) + LENGTH_ALLOWANCE * radius
    first = owner.searchsorted(np.arange(len(starts) + 1)).tolist()
    return {row: points[first[row] + 1 : first[row + 1]] for row in np.flatnonzero(~failed).tolist()}
