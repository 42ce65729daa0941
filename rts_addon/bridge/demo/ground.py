"""Turns a terrain into meshes: a jittered triangle grid, cut along the edges of sand and water."""

from itertools import pairwise
from random import Random

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.geometry2d import Points
from .art.model import MeshBuilder
from .art.terrain import MEADOW_LEVEL, DemoTerrain

Face = tuple[str, list[int]]  # its cover, and its corners

SHADES = {
    "meadow": ("Meadow Deep", "Meadow Dark", "Meadow", "Meadow Light", "Meadow Dry"),
    "sand": ("Sand Dark", "Sand Dark", "Sand", "Sand", "Sand"),
    "shallows": ("Shallows",) * 5,
    "water": ("Water", "Water", "Water", "Water Light", "Water Light"),
}
SHALLOWS = 0.55  # metres from the water's edge
GROWTH, COARSEST = 1.15, 3  # of the facets beyond the edge, as factors


def ground(terrain: DemoTerrain, random: Random) -> tuple[MeshBuilder, MeshBuilder]:
    """Returns two meshes: what units walk on, and the water with the land beyond the edge."""
    noise = np.random.default_rng(random.getrandbits(32))
    points, faces = _grid(terrain, noise)
    points, faces = _cut(points, faces, terrain.to_sand(points), "sand")
    points, faces = _cut(points, faces, terrain.to_water(points), "shallows")
    points, faces = _cut(points, faces, terrain.to_water(points) + SHALLOWS, "water")
    vertices = np.column_stack([points.real, points.imag, terrain.height(points)])
    middles = points[[corners[:3] for _, corners in faces]].mean(axis=1)
    colours = [
        SHADES[cover][tone] for (cover, _), tone in zip(faces, _tones(terrain, middles, noise), strict=True)
    ]
    walked = (terrain.to_edge(middles) < 0) & [cover in ("meadow", "sand") for cover, _ in faces]

    def part(name: str, chosen: list[int]) -> MeshBuilder:
        used = dict.fromkeys(corner for index in chosen for corner in faces[index][1])
        place = {corner: index for index, corner in enumerate(used)}
        model = MeshBuilder(name)
        polygons = [[place[corner] for corner in faces[index][1]] for index in chosen]
        model.add([colours[index] for index in chosen], vertices[list(used)].tolist(), polygons)
        return model

    landscape = part("Landscape", np.flatnonzero(walked).tolist())
    return landscape, part("Surroundings", np.flatnonzero(~walked).tolist())


def _grid(terrain: DemoTerrain, noise: np.random.Generator) -> tuple[Points, list[Face]]:
    """Triangulate a grid with jittered vertices. A regular one would show in the facets."""
    (xs, x_room), (ys, y_room) = (_grid_lines(side, terrain) for side in terrain.size)
    x_jitter, y_jitter = noise.uniform(-0.24, 0.24, (2, len(ys), len(xs)))
    points = (xs + x_jitter * x_room + 1j * (ys[:, None] + y_jitter * y_room[:, None])).ravel()
    index = np.arange(len(points)).reshape(len(ys), len(xs))
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]))
    shorter_from_a = np.abs(points[a] - points[c]) < np.abs(points[b] - points[d])
    triangles = np.where(shorter_from_a, [a, b, c, a, c, d], [a, b, d, b, c, d]).T.reshape(-1, 3)
    return points, [("meadow", corners) for corners in triangles.tolist()]


def _grid_lines(side: float, terrain: DemoTerrain) -> tuple[Floats, Floats]:
    """Returns the lines along one axis, and the room to jitter each. The edge has none, to stay straight."""
    inner = np.linspace(-side / 2, side / 2, round(side / terrain.facet) + 1)
    beyond, step = [0.0], terrain.facet
    while beyond[-1] < terrain.surroundings:
        step = min(step * GROWTH, terrain.facet * COARSEST)
        beyond.append(beyond[-1] + step)
    outer = side / 2 + np.array(beyond[1:], float)
    lines = np.concatenate([-outer[::-1], inner, outer])
    return lines, np.gradient(lines) * (np.abs(lines) != side / 2)


def _cut(points: Points, faces: list[Face], distance: Floats, cover: str) -> tuple[Points, list[Face]]:
    """Cover the ground where the distance is negative. Whole facets would give a saw-toothed edge."""
    depth, inside = distance.tolist(), set(np.flatnonzero(distance < 0).tolist())
    crossings: dict[frozenset[int], int] = {}
    added: list[complex] = []
    parts: list[Face] = []
    for old_cover, corners in faces:
        if inside.isdisjoint(corners) or inside.issuperset(corners):
            parts.append((cover if corners[0] in inside else old_cover, corners))
            continue
        covered: list[int] = []
        bare: list[int] = []
        for start, end in pairwise((*corners, corners[0])):
            (covered if start in inside else bare).append(start)
            if (start in inside) != (end in inside):
                if (edge := frozenset((start, end))) not in crossings:
                    crossings[edge] = len(points) + len(added)
                    share = min(max(depth[start] / (depth[start] - depth[end]), 0.05), 0.95)  # no slivers
                    added.append(points[start] + share * (points[end] - points[start]))
                covered.append(crossings[edge])
                bare.append(crossings[edge])
        parts += [(cover, covered), (old_cover, bare)]
    return np.append(points, added), parts


def _tones(terrain: DemoTerrain, points: Points, noise: np.random.Generator) -> list[int]:
    """Returns a shade for each point: lighter on hills and sunny sides, which Solid shading hardly shows."""
    height = terrain.height(points)
    sunny = height - terrain.height(points - (0.7 + 0.7j))
    drift = 0.45 * np.sin(0.4 * points.real + 2 * np.sin(0.27 * points.imag))
    in_the_woods = np.clip(terrain.to_edge(points) / 3 + 0.6, 0, 2.4)
    tone = 2.1 + 0.6 * np.minimum(height - MEADOW_LEVEL, 1.5) + 4 * sunny + drift - in_the_woods
    return list(np.clip(np.round(tone + noise.uniform(-0.35, 0.35, len(points))), 0, 4).astype(int).tolist())
