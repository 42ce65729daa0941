"""Builds the mesh that shades the ground which a team does not see.

It is a rectilinear grid that is fine where observers are, and coarse over the rest of the map. Its lines lie
on multiples of the cell size, so that the fog does not swim as the observers move.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats
from ..world import World

CELLS_IN_VISION = 16  # if there is room for so many
SKIRT = 5  # widths of the map, over which the fog also covers the scenery round it
MOST_LINES, COARSE_LINES = 110, 24  # along each axis


@dataclass(frozen=True, eq=False)
class FogMesh:
    """Triangles that lie on the highest floor."""

    corners: Floats  # [T, 3, 3]
    unseen: Floats  # [T, 3]: from 0 at a corner that is in plain sight to 1


def build_fog(world: World, team: str) -> FogMesh:
    sight, units, ground = world.sight(team), world.units, world.ground.surface
    position, vision = units.position[sight.observers], units.vision[sight.observers]
    spans = (ground.low.real, ground.high.real), (ground.low.imag, ground.high.imag)
    cell = float(np.median(vision)) / CELLS_IN_VISION if len(vision) else ground.extent
    cell = max(cell, ground.extent / 4096)
    while True:
        lines = [_lines(*span, along, vision, cell) for span, along in zip(spans, position.T, strict=True)]
        if max(map(len, lines)) <= MOST_LINES + COARSE_LINES:
            break
        cell *= 2**0.5
    places = world.on_ground(np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, 2))
    unseen = _blurred(~sight.sees_ground(places).reshape(len(lines[0]), -1)).ravel()
    index = np.arange(len(places)).reshape(len(lines[0]), -1)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    triangles = quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    triangles = triangles[unseen[triangles].any(axis=1)]
    return FogMesh(places[triangles], unseen[triangles])


def _blurred(mask: Bools) -> Floats:
    """Smooth a 2D mask with a 3 by 3 binomial filter, which takes the steps out of its rim."""
    values = np.pad(mask.astype(float), 1, "edge")
    values = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
    return (values[:, :-2] + 2 * values[:, 1:-1] + values[:, 2:]) / 4


def _lines(low: float, high: float, eyes: Floats, vision: Floats, cell: float) -> Floats:
    """Return the grid's coordinates along one axis."""
    margin = float(vision.max(initial=0).clip(max=high - low))
    fine = low + cell * np.arange(-(margin // cell) - 4, (high - low + margin) // cell + 5)
    opened = np.sort(eyes - vision - 3 * cell).searchsorted(fine, "right")
    closed = np.sort(eyes + vision + 3 * cell).searchsorted(fine)
    beyond = low + (high - low) * np.array([-SKIRT, 1 + SKIRT])
    return np.union1d(fine[opened > closed], np.append(np.linspace(low, high, COARSE_LINES), beyond))
