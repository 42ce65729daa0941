"""`Ground`, the interface to a scenario's terrain, and the function that makes one for a set of units."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, to_pairs, to_points
from ..geometry.level import Medium, NavigationSettings, Terrain, TerrainMesh
from ..geometry.level_cache import level_cache
from ..geometry.water import triangulate
from .heightfield import Heightfield
from .mesh_ground import MeshGround
from .outlines import Outlines
from .speed_map import SpeedMap

DEFAULT_RADIUS = 0.5  # stands in for the smallest unit's when there are no units
HEIGHT_IN_RADII = 4  # of a unit that is given no height
MAX_HEIGHT_CLASSES = 8


class Ground(Protocol):
    """What navigation needs to know of a terrain. It never changes, so copies of a world share it."""

    low: complex  # the corners of the map
    high: complex
    extent: float  # its longer side
    grid_cell: float  # the side of a `grid` terrain's cells; else inf
    is_level: bool  # all floors are at one height
    has_speeds: bool  # some floor is a road or mud
    step_height: float  # the one in effect

    def __hash__(self) -> int: ...

    @property
    def layers(self) -> int:
        """How many layers the floors are sorted into. It is 1 unless some lie above others."""

    def height_at(self, points: Points, z: Floats | None = None) -> Floats:
        """Return the height of the floor nearest to each z, or for NaN of the highest. It is finite."""

    def exact_height_at(self, points: Points, z: Floats) -> Floats:
        """Return the same without the margin that closes cracks, so that a stair ends where it is drawn."""

    def top_at(self, points: Points) -> Floats:
        """Return the height of the highest surface of any kind, which is what a flyer has to clear."""

    def is_water(self, points: Points) -> Bools:
        """Whether that surface is water."""

    def stand_at(self, points: Points, z: Floats | None = None) -> tuple[Floats, Floats]:
        """Return the same heights, and the speed factors of those floors."""

    def step_to(self, points: Points, z: Floats) -> tuple[Floats, Floats | float]:
        """Return the same more quickly, for units that have just taken a step from these heights."""

    def blocks_sight(self, starts: Floats, ends: Floats) -> Bools:
        """Whether the terrain lies between each two points [N, 3]."""

    def is_plain_between(self, starts: Points, ends: Points) -> Bools:
        """Whether no road, mud or second floor lies near enough to matter to each walk."""

    def height_class(self, height: float) -> int:
        """Return a number that is equal for heights of unit which have the same walls."""

    def outlines(self, layer: int, height: float) -> Outlines:
        """Return a layer's walls for a unit of this height, with the rim of the map."""

    def speed_map(self, layer: int) -> SpeedMap | None:
        """Return a layer's roads and mud, if the terrain has any."""


def ground_for(
    terrain: Terrain,
    settings: NavigationSettings,
    radii: Floats,
    heights: Floats,
    medium: Medium = Medium.LAND,
) -> Ground:
    """Return the ground for units of these sizes. The last few are kept, since a level is played again."""
    radius = smallest_radius(terrain, radii)
    classes = (height_classes(heights) if terrain.mesh else ()) or (HEIGHT_IN_RADII * radius,)
    settings = replace(settings, strict_range=False)
    if medium == Medium.LAND:
        return _ground(terrain, settings, radius, classes)
    return _ground_off_land(terrain, settings, radius, classes, medium)


def water_surface(terrain: Terrain) -> TerrainMesh:
    """Return a terrain's polygons of water as triangles. Each is level with the lowest of its corners."""
    land = Heightfield(terrain, NavigationSettings(), DEFAULT_RADIUS)
    vertices, triangles, count = [], [], 0
    for outline in terrain.water or ():
        corners = to_points(outline)
        level = np.full(len(corners), land.height_at(corners).min())
        vertices.append(np.column_stack([to_pairs(corners), level]))
        triangles.append(triangulate(outline) + count)
        count += len(corners)
    faces = np.concatenate(triangles)
    return TerrainMesh(np.concatenate(vertices), faces, water=np.ones(len(faces), int))


def grounded(medium: Ints) -> Bools:
    """Which units' sizes shape the ground: those that do not fly, or all if there are no others.

    The smallest sets the step height and the lowest ceiling, so a sparrow would close the stairs to everyone.
    """
    flies = medium == Medium.AIR
    return flies if flies.all() else ~flies


def smallest_radius(terrain: Terrain, radii: Floats) -> float:
    """Return the radius that sets the resolution of navigation."""
    return float(np.min(radii)) if len(radii) else min(DEFAULT_RADIUS, terrain.extent / 50)


def height_classes(heights: Floats) -> tuple[float, ...]:
    """Return the distinct heights, sorted. Of many, those that are close are rounded up to one."""
    classes, ratio = np.unique(heights).tolist(), 1.01
    while len(classes) > MAX_HEIGHT_CLASSES:
        kept = classes[-1:]
        for height in reversed(classes):
            if height * ratio < kept[-1]:
                kept.append(height)
        classes, ratio = kept[::-1], ratio * ratio
    return tuple(classes)


@level_cache(2)
def _ground(
    terrain: Terrain, settings: NavigationSettings, radius: float, heights: tuple[float, ...]
) -> Ground:
    if terrain.mesh:
        return MeshGround(terrain.mesh, settings, radius, heights)
    return Heightfield(terrain, settings, radius)


@level_cache(4)
def _ground_off_land(
    terrain: Terrain, settings: NavigationSettings, radius: float, heights: tuple[float, ...], medium: Medium
) -> Ground:
    if medium == Medium.WATER:
        return MeshGround(terrain.mesh or water_surface(terrain), settings, radius, heights, medium)
    low, high = terrain.corners  # the air is open from one side of the map to the other
    return Heightfield(Terrain(bounds=((low.real, low.imag), (high.real, high.imag))), settings, radius)
