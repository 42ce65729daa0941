"""Many paths at once, where only discs such as trees are in the way.

A straight line gets a corner beside each disc that it cuts, and the new legs are tested in turn. That fails
in a thicket or at a wall. Then the mesh is searched, which costs as much for one path as this does for many.
"""

import numpy as np

from ..arrays import Floats
from ..plane import Points, cross, distinct_pairs, dot, unit
from .blocked import Blocked

ROUNDS = 4
BERTH = 1.18  # of a corner, as a factor on touching
LONGEST = 1.25  # a path that is this much longer than the line, and then some, is left to the search
AND_THEN_SOME = 6.0  # radii


def skirt(blocked: Blocked, starts: Points, goals: Points, radius: Floats) -> dict[int, Points]:
    """By index into the arguments, the corners after the start. Starts and goals are on free ground."""
    owner = np.arange(len(starts)).repeat(2)  # of each point, in order along each path
    points = np.stack([starts, goals], axis=1).ravel()
    untested = np.tile([True, False], len(starts))  # the leg that leaves each point
    failed = np.zeros(len(starts), bool)
    for round_ in range(ROUNDS):
        legs = np.flatnonzero(untested & ~failed[owner])
        if not len(legs):
            break
        line, piece = blocked.cuts(points[legs], points[legs + 1], radius[owner[legs]])
        leg, piece = distinct_pairs(legs[line], piece, len(blocked.start))
        failed[owner[leg[(blocked.radius[piece] == 0) | (round_ == ROUNDS - 1)]]] = True
        leg, piece = leg[~failed[owner[leg]]], piece[~failed[owner[leg]]]
        centre, way = blocked.start[piece], unit(points[leg + 1] - points[leg])
        side = np.where(cross(way, centre - points[leg]) > 0, -1j, 1j)
        corners = centre + side * way * (blocked.radius[piece] + radius[owner[leg]]) * BERTH
        order = np.lexsort((dot(way, centre - points[leg]), leg))
        untested[:] = False
        untested[leg] = True
        at = leg[order] + 1
        points, untested = np.insert(points, at, corners[order]), np.insert(untested, at, True)
        owner = np.insert(owner, at, owner[at])
    lengths = np.bincount(owner[1:], np.abs(np.diff(points)) * (np.diff(owner) == 0), len(starts))
    failed |= lengths > LONGEST * np.abs(goals - starts) + AND_THEN_SOME * radius
    first = owner.searchsorted(np.arange(len(starts) + 1)).tolist()
    return {index: points[first[index] + 1 : first[index + 1]] for index in np.flatnonzero(~failed).tolist()}
