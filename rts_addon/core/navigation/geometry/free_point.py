"""Finds the nearest point where a disc fits, for a start, goal or unit that is inside an obstacle.

Pushing out of the nearest wall can push into the next, so that is only the first try. The true answer lies on
the walls offset by the disc's radius (their Minkowski sum with it): straight out from one wall, or where two
offset walls intersect.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import TINY, Points, cross, dot, least_of_each, nearest_on, unique_pairs, unit
from .wall_index import WallIndex

MAX_WALLS = 160  # intersections are sought among this many of the walls nearest to a point


def nearest_free_point(index: WallIndex, points: Points, radius: Floats) -> Points:
    """Return the nearest free point to each. A point stays as it is if the disc fits there, or nowhere."""
    found = points.copy()
    rows = (~index.fits(points, radius)).nonzero()[0]
    if not len(rows):
        return found
    on_map = _clamp_to_map(index, points[rows], radius[rows])
    pushed = _push_out(index, on_map, radius[rows])
    free = index.fits(pushed, radius[rows])
    found[rows[free]] = pushed[free]
    if not free.all():
        rows, on_map = rows[~free], on_map[~free]
        places = _expanding_search(index, on_map, radius[rows])
        found[rows] = np.where(np.isnan(places), points[rows], places)
    return found


def _clamp_to_map(index: WallIndex, points: Points, radius: Floats) -> Points:
    """Clamp the points that are far beyond the map, whose search would otherwise take in every wall."""
    low, high = index.bounds
    x = np.clip(points.real, low.real + radius, high.real - radius)
    y = np.clip(points.imag, low.imag + radius, high.imag - radius)
    return np.where(np.abs(x + 1j * y - points) > 2 * radius + 4 * index.grid.side, x + 1j * y, points)


def _push_out(index: WallIndex, points: Points, radius: Floats) -> Points:
    distance, away = index.nearest_wall(points, radius + index.grid.side)
    through = index.inside_polygon(points) & (distance > 0)
    return points + away * np.where(through, -radius - distance, np.maximum(radius - distance, 0))


def _expanding_search(index: WallIndex, points: Points, radius: Floats) -> Points:
    """Double the search range until every point has a free place. NaN means that there is none."""
    grid = index.grid
    found, rows = np.full(len(points), np.nan, complex), np.arange(len(points))
    reach = radius + grid.side / 2
    while len(rows):
        for batch in index.batches(rows, 4 * (reach[rows] + radius[rows])):
            row, places = free_points_near(index, points[batch], radius[batch], reach[batch])
            best = least_of_each(row, np.abs(places - points[batch[row]]))
            found[batch[row[best]]] = places[best]
        rows = rows[np.isnan(found[rows]) & (reach[rows] < (grid.rows + grid.columns) * grid.side)]
        reach = reach * 2
    return found


def free_points_near(index: WallIndex, points: Points, radius: Floats, reach: Floats) -> tuple[Ints, Points]:
    """Return the free points on the offset walls within reach, each with its query's index, sorted by it."""
    row, piece = index.pieces_in(index.grid.boxes(points, points, reach + radius))
    row, wall = unique_pairs(row, index.wall[piece], len(index.walls))
    walls = index.walls[wall]
    start, end = walls["start"] - points[row], walls["end"] - points[row]
    grown = walls["radius"] + radius[row]
    outwards = -1j * unit(end - start) * grown
    order = np.lexsort((np.abs(np.abs(nearest_on(start, end, 0)) - grown), row))
    nearest = order[np.arange(len(row)) - np.searchsorted(row, row) < MAX_WALLS]
    one, other = nearest[_candidate_pairs(row[nearest], start[nearest], end[nearest], grown[nearest])]
    straight_out = [start - unit(start) * grown, nearest_on(start + outwards, end + outwards, 0)]
    with np.errstate(all="ignore"):  # curves that do not cross give NaN, which is never within reach
        intersections = _intersections(start, grown, start + outwards, end - start, one, other)
        row = np.concatenate([row] * len(straight_out) + [row[one]] * len(intersections))
        offsets = np.concatenate(straight_out + intersections)
        near = np.flatnonzero(np.abs(offsets) <= reach[row])
    near = near[np.argsort(row[near], kind="stable")]
    row, places = row[near], points[row[near]] + offsets[near]
    free = index.fits(places, radius[row])
    return row[free], places[free]


def _candidate_pairs(row: Ints, start: Points, end: Points, grown: Floats) -> Ints:
    """Return [2, pairs]: walls of one query that may intersect once offset, found by a sweep along x."""
    middle, size = (start + end) / 2, np.abs(end - start) / 2 + grown
    order = np.lexsort((middle.real - size, row))
    ones, others = [row[:0]], [row[:0]]
    rank = np.arange(len(row))
    for ahead in range(1, MAX_WALLS):
        rank = rank[rank + ahead < len(row)]
        one, other = order[rank], order[rank + ahead]
        apart, touching = middle[other] - middle[one], size[one] + size[other]
        alive = (row[one] == row[other]) & (apart.real <= touching)
        if not alive.any():
            break
        close = alive & (np.abs(apart) <= touching)
        ones.append(one[close])
        others.append(other[close])
        rank = rank[alive]
    return np.stack([np.concatenate(ones), np.concatenate(others)])


def _intersections(
    centre: Points, radius: Floats, base: Points, along: Points, a: Ints, b: Ints
) -> list[Points]:
    """Intersect the offset walls a and b. Each is a circle round its start and a line beside it."""
    found = [base[a] + along[a] * (cross(base[b] - base[a], along[b]) / cross(along[a], along[b]))]
    for line, circle in ((a, b), (b, a)):
        way = along[line] / np.abs(along[line])
        offset = centre[circle] - base[line]
        half_chord = np.sqrt(radius[circle] ** 2 - cross(way, offset) ** 2)
        found += [base[line] + way * (dot(way, offset) + side * half_chord) for side in (-1, 1)]
    apart = centre[b] - centre[a]
    distance = np.abs(apart) + TINY
    foot = (distance**2 + radius[a] ** 2 - radius[b] ** 2) / (2 * distance)
    half_chord = np.sqrt(radius[a] ** 2 - foot**2)
    return found + [centre[a] + apart / distance * (foot + side * half_chord) for side in (-1j, 1j)]
