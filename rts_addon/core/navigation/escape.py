"""The nearest place where a disc fits.

Pushing out of the nearest wall can push into the next, so that is only the first try. The true answer lies
on the walls grown by the disc's radius: straight out from one of them, or where two of them cross.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..plane import TINY, Points, cross, distinct_pairs, dot, least_of_each, nearest_on, unit
from .blocked import Blocked

MOST_WALLS = 160  # round a point, crossings are looked for among this many of the nearest walls


def nearest_fit(blocked: Blocked, points: Points, radius: Floats) -> Points:
    """A point stays where it is if the disc fits there, or fits nowhere."""
    found = points.copy()
    rows = np.flatnonzero(~blocked.fits(points, radius))
    if not len(rows):
        return found
    on_map = _on_map(blocked, points[rows], radius[rows])
    pushed = _push_out(blocked, on_map, radius[rows])
    free = blocked.fits(pushed, radius[rows])
    found[rows[free]] = pushed[free]
    if not free.all():
        rows, on_map = rows[~free], on_map[~free]
        places = _search(blocked, on_map, radius[rows])
        found[rows] = np.where(np.isnan(places), points[rows], places)
    return found


def _on_map(blocked: Blocked, points: Points, radius: Floats) -> Points:
    """A point far beyond the map is brought straight on to it, or its search would take in every wall."""
    low, high = blocked.bounds
    x = np.clip(points.real, low.real + radius, high.real - radius)
    y = np.clip(points.imag, low.imag + radius, high.imag - radius)
    return np.where(np.abs(x + 1j * y - points) > 2 * radius + 4 * blocked.grid.side, x + 1j * y, points)


def _push_out(blocked: Blocked, points: Points, radius: Floats) -> Points:
    distance, away = blocked.nearest_wall(points, radius + blocked.grid.side)
    through = blocked.in_outline(points) & (distance > 0)
    return points + away * np.where(through, -radius - distance, np.maximum(radius - distance, 0))


def _search(blocked: Blocked, points: Points, radius: Floats) -> Points:
    """Look further each round, until every point has a place. NaN if there is none."""
    grid = blocked.grid
    found, rows = np.full(len(points), np.nan, complex), np.arange(len(points))
    reach = radius + grid.side / 2
    while len(rows):
        for batch in blocked.batches(rows, 4 * (reach[rows] + radius[rows])):
            row, places = places_round(blocked, points[batch], radius[batch], reach[batch])
            best = least_of_each(row, np.abs(places - points[batch[row]]))
            found[batch[row[best]]] = places[best]
        rows = rows[np.isnan(found[rows]) & (reach[rows] < (grid.rows + grid.columns) * grid.side)]
        reach = reach * 2
    return found


def places_round(blocked: Blocked, points: Points, radius: Floats, reach: Floats) -> tuple[Ints, Points]:
    """Free places on the grown walls within reach of each point, sorted by the point's row."""
    row, piece = blocked.pieces_in(blocked.grid.boxes(points, points, reach + radius))
    row, wall = distinct_pairs(row, blocked.wall[piece], len(blocked.walls))
    walls = blocked.walls[wall]
    start, end, grown = (
        walls["start"] - points[row],
        walls["end"] - points[row],
        walls["radius"] + radius[row],
    )
    outwards = -1j * unit(end - start) * grown
    order = np.lexsort((np.abs(np.abs(nearest_on(start, end, 0)) - grown), row))
    nearest = order[np.arange(len(row)) - np.searchsorted(row, row) < MOST_WALLS]
    one, other = nearest[_pairs(row[nearest], start[nearest], end[nearest], grown[nearest])]
    straight_out = [start - unit(start) * grown, nearest_on(start + outwards, end + outwards, 0)]
    with np.errstate(all="ignore"):  # curves that do not cross give NaN, which is never within reach
        crossings = _crossings(start, grown, start + outwards, end - start, one, other)
        row = np.concatenate([row] * len(straight_out) + [row[one]] * len(crossings))
        offsets = np.concatenate(straight_out + crossings)
        near = np.flatnonzero(np.abs(offsets) <= reach[row])
    near = near[np.argsort(row[near], kind="stable")]
    row, places = row[near], points[row[near]] + offsets[near]
    free = blocked.fits(places, radius[row])
    return row[free], places[free]


def _pairs(row: Ints, start: Points, end: Points, grown: Floats) -> Ints:
    """[2, pairs]: walls round the same point that may cross once grown, found by a sweep along x."""
    middle, size = (start + end) / 2, np.abs(end - start) / 2 + grown
    order = np.lexsort((middle.real - size, row))
    ones, others = [row[:0]], [row[:0]]
    rank = np.arange(len(row))
    for ahead in range(1, MOST_WALLS):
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


def _crossings(centre: Points, radius: Floats, base: Points, along: Points, a: Ints, b: Ints) -> list[Points]:
    """A grown wall is a circle round its start and a line beside it. Where do those of a and b cross?"""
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
