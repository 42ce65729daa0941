"""The ground that scattered things take up.

Measuring thousands would take seconds. One is measured of each model, size and lean, and the rest follow it.
"""

import cmath
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np

from ...core.navigation.ground import Obstacle
from ...core.navigation.landscape import Landscape
from ...core.navigation.outlines import area
from ...core.plane import to_pairs, to_points
from .. import scenery
from .things import Thing

FEW = 16  # so many things are each measured where they stand
MOST_FOOTPRINTS = 48  # of one scatterer. The rarer looks get discs, which cost far less
SIZE_STEPS, LEAN_STEPS = 4, 2  # in a doubling; in a right angle, about
ROUND = 0.75  # the share of its disc that a footprint fills, from which the disc will do
SMALL = 0.25  # in unit heights: the radius up to which it always will


def discs(things: list[Thing], unit_height: float) -> dict[Thing, Any]:
    """What a unit walks up to, as round obstacles."""
    return _by_stand(things, "discs", lambda some, height: _spread(some, height, 0), unit_height)


def footprints(
    things: list[Thing], unit_height: float, land: Landscape | None
) -> dict[Thing, Obstacle | None]:
    """None for one that is in no unit's way."""
    counts = Counter(thing.stand for thing in things)
    few, many = (
        [thing for thing in things if (counts[thing.stand] <= FEW) == side] for side in (True, False)
    )
    shapes = _by_stand(many, "footprints", _spread, unit_height, MOST_FOOTPRINTS)
    return shapes | _by_stand(few, "on the land" if land else "sketches", _one_by_one, unit_height, land)


def _by_stand(things: list[Thing], name: str, work_out: Callable[..., Any], *given: Any) -> dict[Thing, Any]:
    """Done again only for the stands that have changed."""
    found: dict[Thing, Any] = {}
    for stand, members in groupby(things, lambda thing: thing.stand):
        some, known = list(members), stand.grouping.worked_out
        stamp = given, [thing.index for thing in some]
        if name not in known or known[name][0] != stamp:
            known[name] = stamp, work_out(some, *given)
        found.update(zip(some, known[name][1], strict=True))
    return found


def _one_by_one(things: list[Thing], unit_height: float, land: Landscape | None) -> list[Obstacle | None]:
    return [scenery.obstacle(thing, thing.triangles(), unit_height, land) for thing in things]


def _spread(things: list[Thing], unit_height: float, footprints: int) -> list[Obstacle | None]:
    stand = things[0].stand
    pieces = [stand.grouping.pieces[thing.index] for thing in things]
    matrix = np.array([stand.kinds[kind].batch.matrix[row] for (kind, row), *_ in pieces], float)
    axes = matrix[:, 0, :3] + 1j * matrix[:, 1, :3]  # [T, 3]: the model's axes, seen from above
    size = np.maximum(np.linalg.norm(matrix[:, :3, :3], axis=(1, 2)), 1e-12)
    level = axes[np.arange(len(axes)), (np.abs(axes) * (2, 1.5, 1)).argmax(axis=1)]
    turn, origin = size * np.exp(1j * np.angle(level)), to_points(matrix[:, :2, 3])
    lean = np.column_stack([to_pairs(axes / turn[:, None]).reshape(-1, 6), matrix[:, 2, :3] / size[:, None]])
    keys = np.column_stack([np.log2(size) * SIZE_STEPS, lean * np.sqrt(3) * LEAN_STEPS]).round().tolist()
    alike = defaultdict(list)
    for index, (key, own) in enumerate(zip(keys, pieces, strict=True)):
        alike[index if len(things) <= FEW else (*key, *(kind for kind, _ in own))].append(index)
    shapes: list[Obstacle | None] = [None] * len(things)
    for rank, indices in enumerate(sorted(alike.values(), key=len, reverse=True)):
        first = indices[0]
        if model := _measured(things[first], unit_height, rank < footprints):
            factors = turn[indices] / turn[first]
            places = origin[indices] + (complex(*model.position) - origin[first]) * factors
            for index, place, factor in zip(indices, places.tolist(), factors.tolist(), strict=True):
                shapes[index] = _moved(model, place, factor)
    return shapes


def _measured(thing: Thing, unit_height: float, exactly: bool) -> Obstacle | None:
    triangles = thing.triangles()
    if not exactly:
        centre, radius = scenery.disc(thing, triangles, unit_height)
        return Obstacle(centre, radius=radius)
    if not (shape := scenery.obstacle(thing, triangles, unit_height, None)):
        return None
    loops = list(map(to_points, shape.outlines or ()))
    corners = np.concatenate(loops)
    middle = complex(corners.real.min() + corners.real.max(), corners.imag.min() + corners.imag.max()) / 2
    radius = float(np.abs(corners - middle).max())
    if radius > SMALL * unit_height and sum(map(area, loops)) < ROUND * np.pi * radius**2:
        return shape
    middle += complex(*shape.position)
    return Obstacle((middle.real, middle.imag), radius=radius)


def _moved(model: Obstacle, place: complex, factor: complex) -> Obstacle:
    position, scale = (round(place.real, 5), round(place.imag, 5)), abs(factor)
    if model.radius:
        return Obstacle(position, radius=max(round(model.radius * scale, 5), 1e-3))
    outlines = tuple(
        tuple((round(x * scale, 5), round(y * scale, 5)) for x, y in loop) for loop in model.outlines or ()
    )
    return Obstacle(position, outlines=outlines, angle=round(cmath.phase(factor), 5))
