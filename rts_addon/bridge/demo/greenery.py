"""Generates a demo's decorative plants: grass, flowers, reeds, and the woods round the level."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
from mathutils import Matrix

from ...core.base.geometry2d import Points
from .art import props
from .art.model import MeshBuilder, placement
from .art.terrain import DemoTerrain

CLUMPS, TREES = 130, 400


def grass(terrain: DemoTerrain, random: Random) -> MeshBuilder:
    model, size = MeshBuilder("Grass"), terrain.facet / 1.2
    middles = _random_points(terrain, min(terrain.surroundings - 1.5, 3), CLUMPS, random)
    clumps = np.array(
        [m + complex(random.gauss(0, 0.5), random.gauss(0, 0.5)) * size for m in middles.repeat(3)]
    )
    tufts = [_tuft(None)] * 4 + [_tuft(blossom) for blossom in ("Plaster", "Straw", "Berry")]
    _scatter(model, tufts, terrain, clumps[terrain.to_sand(clumps) > 0.2], math.sqrt(size), random)
    anywhere = _random_points(terrain, 10, 3000, random)
    anywhere = anywhere[terrain.to_road(anywhere) > 2.5]  # clear of the bridges
    ashore = terrain.to_water(anywhere)
    _scatter(model, [_reeds()], terrain, anywhere[np.abs(ashore) < 0.15], 1, random)
    _scatter(model, [_lily()], terrain, anywhere[np.abs(ashore + 0.9) < 0.1], 1, random)
    return model


def woods(terrain: DemoTerrain, random: Random) -> MeshBuilder:
    """Generate woods that are thickest at the level's edge, and low in front so as not to hide the game."""
    model, size = MeshBuilder("Woods"), (terrain.facet / 1.2) ** 0.5
    points = _random_points(terrain, terrain.surroundings, 50 * TREES, random)
    beyond, in_front = terrain.to_edge(points), -points.imag - terrain.size[1] / 2
    glades = np.sin(0.21 * points.real + 1) * np.sin(0.25 * points.imag) > 0.55
    chance = np.exp(-beyond / (11 * size)) + 0.03
    lucky = np.array([random.random() for _ in points]) < chance
    free = lucky & (beyond > 1) & (terrain.to_sand(points) > 1.2)
    low = (in_front > -2) & (in_front < 9 * size)
    trees = [props.pine(), props.pine("Needles Dark"), props.pine("Needles Dark")]
    trees += [props.oak(random, detail=1), props.oak(random, "Autumn", detail=1)]
    _scatter(
        model,
        trees,
        terrain,
        _thin_out(points[free & ~low & ~glades], 2.3 * size)[:TREES],
        1.15 * size,
        random,
    )
    undergrowth = [props.shrub(random), props.shrub(random), props.rock(random)]
    _scatter(
        model, undergrowth, terrain, _thin_out(points[free & (low | glades)], 3.4 * size)[:70], size, random
    )
    return model


def _random_points(terrain: DemoTerrain, margin: float, count: int, random: Random) -> Points:
    x, y = (side / 2 + margin for side in terrain.size)
    return np.array([complex(random.uniform(-x, x), random.uniform(-y, y)) for _ in range(count)])


def _thin_out(points: Points, distance: float) -> Points:
    """Drop each point that is within the distance of an earlier one (Poisson disc dart throwing)."""
    kept = np.ones(len(points), bool)
    for index in range(1, len(points)):
        kept[index] = np.abs(points[:index][kept[:index]] - points[index]).min() > distance
    return points[kept]


def _scatter(
    model: MeshBuilder,
    kinds: Sequence[MeshBuilder],
    terrain: DemoTerrain,
    points: Points,
    size: float,
    random: Random,
) -> None:
    for point, z in zip(points.tolist(), terrain.height(points).tolist(), strict=True):
        place = placement((point.real, point.imag, z), (0, 0, random.uniform(0, 360)))
        with model.placed(place @ Matrix.Scale(size * random.uniform(0.75, 1.25), 4)):
            kind = random.choice(kinds)
            model.add(kind.face_colours, kind.vertices, kind.faces)


def _tuft(blossom: str | None) -> MeshBuilder:
    model = MeshBuilder("Tuft")
    for turn, tall in ((0, 0.42), (120, 0.34), (240, 0.3)):
        with model.placed(placement(degrees=(0, 0, turn))):
            blade = [(-0.13, -0.04, -0.03), (0.13, -0.04, -0.03), (0, 0.08, -0.03), (0, -0.24, tall)]
            model.add("Grass", blade, [(0, 1, 3), (1, 2, 3), (2, 0, 3)])
    if blossom:
        model.lathe(blossom, [(0.26, 0.04), (0.4, 0.15)], sides=5)
    return model


def _reeds() -> MeshBuilder:
    model = MeshBuilder("Reeds")
    for x, y, tall in ((0.2, 0, 0.95), (-0.16, 0.16, 0.75), (-0.06, -0.22, 0.6)):
        model.rod("Leaves", (x / 2, y / 2, -0.1), (x, y, tall), (0.09, 0.03), sides=3)
        model.rod("Bark", (x, y, tall - 0.1), (x * 1.1, y * 1.1, tall + 0.16), (0.07, 0.06), sides=4)
    return model


def _lily() -> MeshBuilder:
    model = MeshBuilder("Lily")
    model.lathe("Leaves Light", [(0, 0.3), (0.04, 0.3)], sides=7)
    return model
