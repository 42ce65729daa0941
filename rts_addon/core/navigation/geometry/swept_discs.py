"""Tests discs that are swept along straight lines against walls, many at a time."""

from typing import Protocol

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, cross, nearest_on, unit
from .walls import Walls

OVERLAP_TOLERANCE = 1e-6  # the share of its radius by which a disc may overlap a wall and still be clear
BATCH_WORK, PAIRS_PER_WORK = (
    35,
    50,
)  # a batch takes as long as so many mesh edges, and one more for so many pairs


class WorkMeter(Protocol):
    """Keeps a running count of work, in mesh edges searched."""

    work: int


def lines_that_hit(
    starts: Points, ends: Points, radius: Floats, walls: Walls, meter: WorkMeter | None
) -> Ints:
    """Return the lines that hit any of a few walls. One may repeat. The broad phase compares all boxes."""
    first, last, thickness = walls["start"], walls["end"], walls["radius"]
    overlap = np.ones((len(walls), len(starts)), bool)
    for axis in np.real, np.imag:
        line_ends, wall_ends = (axis(starts), axis(ends)), (axis(first), axis(last))
        overlap &= np.minimum(*line_ends) - radius <= (np.maximum(*wall_ends) + thickness)[:, None]
        overlap &= np.maximum(*line_ends) + radius >= (np.minimum(*wall_ends) - thickness)[:, None]
    wall, line = np.divmod(overlap.ravel().nonzero()[0], len(starts))
    return line[pairs_that_hit(starts, ends, radius, line, first[wall], last[wall], thickness[wall], meter)]


def pairs_that_hit(
    starts: Points,
    ends: Points,
    radius: Floats,
    line: Ints,
    first: Points,
    last: Points,
    thickness: Floats,
    meter: WorkMeter | None,
) -> Ints:
    """Return the indices of the pairs that touch. The four arrays from `line` on are by pair."""
    if meter:
        meter.work += BATCH_WORK + len(line) // PAIRS_PER_WORK
    # Each wall as its line sees it: from the line's start, with the line along +X.
    origin, turn = starts[line], unit(ends - starts).conj()[line]
    a, b = (first - origin) * turn, (last - origin) * turn
    reach = (radius * (1 - OVERLAP_TOLERANCE))[line] + thickness
    near = ((np.minimum(a.imag, b.imag) <= reach) & (np.maximum(a.imag, b.imag) >= -reach)).nonzero()[0]
    return near[_come_within(a[near], b[near], np.abs(ends - starts)[line[near]], reach[near])]


def _come_within(a: Points, b: Points, length: Floats, reach: Floats) -> Bools:
    """Whether each segment ab comes within reach of the one from the origin to `length` on the X axis."""
    within = np.abs(a - np.minimum(np.maximum(a.real, 0), length)) <= reach
    within |= (a.imag * b.imag < 0) & (cross(a, b) * cross(a - length, b - length) < 0)  # they cross
    if len(rows := (~within & (a != b)).nonzero()[0]):
        a, b, ends = a[rows], b[rows], np.array([[0], [1]]) * length[rows]
        gap = np.abs(b - np.minimum(np.maximum(b.real, 0), ends[1]))
        within[rows] = np.minimum(gap, np.abs(nearest_on(a, b, ends) - ends).min(axis=0)) <= reach[rows]
    return within
