"""Scene check for units that stand off the walkable ground, and for sites that no unit can reach.

It asks the game's own navigator. The panels run it after every edit, so it builds no navigation mesh for a
level of more than `MAX_WALLS` walls. Units report a site that is cut off there during play.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.geometry2d import to_pairs, to_points
from ...core.base.problem import Problem
from ...core.base.schema import Place, z_of
from ...core.navigation.geometry.level import Medium, Obstacle
from ...core.navigation.geometry.walls import LANDSCAPE, obstacle_walls
from ...core.navigation.layers.obstacle_layers import footprints_of
from ...core.navigation.navigator import Navigator
from ..blender.caches import Cache, file_cache
from ..scatter.entities import ScatteredEntity
from ..scene.scene_scan import SceneScan

MAX_WALLS = 1500
MAX_SEARCHES = 16  # each finds what one island's units of one size can reach
_ROUND = np.exp(2j * np.pi * np.arange(12) / 12)

_navigators: Cache[str, Navigator] = file_cache(Cache())


def reach_problems(scan: SceneScan) -> list[Problem]:
    """Return the problems, or the one that keeps the landscape from being played at all."""
    try:
        stray = list(_stray_sources(scan))
        return [*_ReachCheck(scan).problems(), *stray] if scan.scene_units else stray
    except Problem as problem:
        return [problem]


def _stray_sources(scan: SceneScan) -> Iterator[Problem]:
    """Yield a problem for each building and spawn point that is beyond the edge of the landscape."""
    land = scan.terrain()[1]
    places = {obj: scan.building_shape(obj).position for obj in scan.with_role("BUILDING")}
    places |= {obj: obj.matrix_world.translation[:] for obj in scan.with_role("SPAWN_POINT")}
    for obj, (x, y, *_) in places.items():
        if not (land.low.real <= x <= land.high.real and land.low.imag <= y <= land.high.imag):
            remedy = "Move it, or tick Model Only" if obj.rts.role == "BUILDING" else "Move it"
            yield Problem(obj.name, "lies off the landscape", remedy)


class _ReachCheck:
    """Finds the units that stand off the ground, and the sites that no unit can reach.

    Job Factories and stores block nothing here: a tree deep in a forest is reached by felling the others.
    """

    def __init__(self, scan: SceneScan) -> None:
        self._scan, self._sizes = scan, scan.ground_sizes()
        self._radii, self._heights = (each[: len(scan.scene_units)] for each in scan.unit_sizes())
        self._feet = np.array([scene_unit.size.feet for scene_unit in scan.scene_units])
        self._medium = np.array([scene_unit.medium for scene_unit in scan.scene_units])
        self._terrain = scan.terrain()[0]
        self._bare = self._navigator("bare", {}, has_mesh=False)
        sites = scan.sites(self._bare.has_floors)
        self._objects = list(sites)
        places: list[Place] = [site.position for site in sites.values()]
        self._centres = to_points([place[:2] for place in places])
        self._z = np.array(list(map(z_of, places)))
        self._extents = np.array([site.radius for site in sites.values()])

    def problems(self) -> Iterator[Problem]:
        yield from self._stray_units()
        if not self._objects or (self._medium == Medium.AIR).all():
            return
        scan, rows = self._scan, np.arange(len(self._objects))
        if (self._medium == Medium.WATER).any() and self._terrain.has_water:  # boats work at those
            rows = rows[~self._has_room(self._bare.within(Medium.WATER), rows)]
        on_land = self._has_room(self._bare, rows)
        for obj in (self._objects[row] for row in rows[~on_land]):
            if obj not in scan.scatter.templates:  # a source is often parked beside the level
                yield Problem(obj.name, "lies off the landscape, where no unit can reach it", "Move it")
        shapes = scan.obstacles(self._bare.ground)
        obstacles = {obj.name_full: shape for obj, shape in shapes.items() if shape}
        has_mesh = self._wall_count(obstacles) <= MAX_WALLS and not self._has_keys()
        navigator, rows = self._navigator("whole", obstacles, has_mesh), rows[on_land]
        in_the_open = self._has_room(navigator, rows)
        for row in rows[~in_the_open]:
            name = min(obstacles, key=lambda name: _distance(obstacles[name], self._centres[row]))
            fault = f"lies deep in the obstacle {name}, where no unit can reach it"
            yield Problem(self._objects[row].name, fault, "Move it to the edge")
        if has_mesh:
            yield from self._cut_off(self._unreached(navigator, rows[in_the_open]))

    def _stray_units(self) -> Iterator[Problem]:
        for medium in (Medium.LAND, Medium.WATER):
            rows = np.flatnonzero(self._medium == medium)
            if not len(rows):
                continue
            self._bare.open_medium(medium)
            flat, z, radii = self._feet[rows, :2], self._feet[rows, 2], self._radii[rows]
            pushed = self._bare.within(medium).nearest_walkable(flat, radii, z, self._heights[rows]) - flat
            is_dry = medium == Medium.WATER and not self._terrain.has_water
            for row in rows[(np.hypot(*pushed.T) > 1.5 * radii) | is_dry].tolist():
                yield Problem(self._scan.scene_units[row].obj.name, *self._why_astray(row))

    def _why_astray(self, row: int) -> tuple[str, str]:
        if self._medium[row] == Medium.WATER and not self._terrain.has_water:
            remedy = "Set a landscape's Ground to Water, or change the Locomotion under Body"
            return "moves on water, but the level has none, so it keeps to the land", remedy
        if self._medium[row] == Medium.WATER:
            return "moves on water but is not on any, and will be pushed there", "Move it"
        if self._bare.ground.is_water(to_points(self._feet[[row], :2]))[0]:
            return "stands in water, and will be pushed ashore", "Move it, or set its Locomotion to Water"
        return "stands off the landscape or where it is too steep or low, and will be pushed aside", "Move it"

    def _cut_off(self, rows: Ints) -> Iterator[Problem]:
        """Yield a problem for each object, and one for all of a scatterer's entities."""
        objects: list[Any] = [self._objects[row] for row in rows]
        remedy = "Open a way that is wide and high enough, or raise the Step Height or the Slope Limit"
        for obj in objects:
            if not isinstance(obj, ScatteredEntity) and obj not in self._scan.scatter.templates:
                yield Problem(obj.name, "is cut off, so no unit can walk to it", remedy)
        scatterers = (obj.owner.scatterer for obj in objects if isinstance(obj, ScatteredEntity))
        for scatterer, count in Counter(scatterers).items():
            yield Problem(scatterer.name, f"no unit can walk to {count:,} of the things it scatters", remedy)

    def _navigator(self, key: str, obstacles: dict[str, Obstacle], has_mesh: bool) -> Navigator:
        given = self._terrain, obstacles, replace(self._scan.navigation, strict_range=False)
        stamp = given, [set(each.tolist()) for each in self._sizes], has_mesh
        return _navigators.get(key, stamp, lambda: Navigator(*given, *self._sizes, not has_mesh))

    def _wall_count(self, obstacles: dict[str, Obstacle]) -> int:
        land, height = self._bare.ground, self._scan.unit_build.heights[0]
        footprints = (each for obstacle in obstacles.values() for each in footprints_of(obstacle))
        own = sum(sum(map(len, each.outlines or ())) or 1 for each in footprints)
        return own + sum(len(land.outlines(layer, height).walls) for layer in range(land.layers))

    def _has_keys(self) -> bool:
        """Whether some scenery is animated, so that a gate or a bridge may open a way later."""
        scenery = (*self._scan.with_role("OBSTACLE"), *self._scan.with_role("LANDSCAPE"))
        return any(each.animation_data for obj in scenery for each in self._scan.hierarchy.members(obj))

    def _spots(self, rows: Ints) -> tuple[Floats, Floats]:
        """Return, one site after another, the points [n, 2] from which a unit may work at it, and their z."""
        gaps = np.array([self._radii.min(), self._scan.unit_height])
        rings = ((self._extents[rows, None] + gaps)[..., None] * _ROUND).reshape(len(rows), 2 * len(_ROUND))
        points = self._centres[rows, None] + np.pad(rings, ((0, 0), (1, 0)))
        return to_pairs(points.ravel()), self._z[rows].repeat(points.shape[1])

    def _has_room(self, navigator: Navigator, rows: Ints) -> Bools:
        """Whether the smallest unit can stand at each of these sites."""
        radius = self._radii.min()
        found = navigator.fits(to_pairs(self._centres[rows]), radius, self._z[rows])
        if not found.all():
            points, z = self._spots(rows[~found])
            found[~found] = navigator.fits(points, radius, z).reshape((~found).sum(), -1).any(axis=1)
        return found

    def _unreached(self, navigator: Navigator, rows: Ints) -> Ints:
        """Return those of the sites to which no unit can walk. It is none if the search takes too long."""
        waiting = np.lexsort((self._heights, self._radii))
        waiting = waiting[self._medium[waiting] == Medium.LAND]
        for _ in range(MAX_SEARCHES):
            if not len(rows) or not len(waiting):
                return rows
            first, waiting = waiting[0], waiting[1:]
            start, radius, height = self._feet[first], self._radii[first], self._heights[first]
            points, z = self._spots(rows)
            rows = rows[
                ~navigator.reachable(start, points, radius, z, height).reshape(len(rows), -1).any(axis=1)
            ]
            if len(rows) and len(waiting):  # larger units on the same island get no further
                feet = self._feet[waiting]
                met = navigator.reachable(start, feet[:, :2], radius, feet[:, 2], height)
                waiting = waiting[~met | (self._heights[waiting] < height)]
        return rows[:0]


def _distance(obstacle: Obstacle, point: complex) -> float:
    """Return about how far a point is from an obstacle: 0 or less inside it, by winding number."""
    found = []
    for walls in (obstacle_walls(each, LANDSCAPE) for each in footprints_of(obstacle)):
        start, end = walls["start"] - point, walls["end"] - point
        is_inside = abs(np.angle(end * start.conj()).sum()) > np.pi
        found.append(0 if is_inside else float((np.abs(start) - walls["radius"]).min()))
    return min(found)
