"""Makes placeholder meshes and actions for an imported scenario, which holds only numbers."""

import cmath
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Bools, Floats
from ...core.base.geometry2d import Points, to_points
from ...core.navigation.geometry.footprint import Polygons
from ...core.navigation.geometry.level import Footprint, Obstacle, Terrain, TerrainMesh
from ...core.navigation.ground.ground import Ground
from ...core.navigation.layers.obstacle_layers import footprints_of
from ...core.scenario.animation.clips import Variant
from ...core.scenario.animation.states import State
from ..blender.materials import RGB, plain_material
from ..blender.versions import new_action

SIDES = 16
MOST_CELLS = 512  # along a side of the mesh. The landscape remembers finer heights

Shape = tuple[Floats, list[list[int]]]  # vertices [V, 3] and faces


class PlaceholderMeshes:
    """Makes meshes and their materials, and shares them among equal entities."""

    def __init__(self) -> None:
        self._materials: dict[RGB, Any] = {}
        self._meshes: dict[Any, Any] = {}

    def of(self, name: str, shape: Shape, colour: RGB) -> Any:
        points, faces = shape
        if (key := (points.tobytes(), colour)) not in self._meshes:
            self._meshes[key] = mesh = bpy.data.meshes.new(name)
            mesh.from_pydata(points.tolist(), [], faces)
            mesh.materials.append(self.material(name, colour))
        return self._meshes[key]

    def material(self, name: str, colour: RGB) -> Any:
        if colour not in self._materials:
            self._materials[colour] = plain_material(name, colour)
        return self._materials[colour]


def lathed(radius: float, height: float, profile: Sequence[tuple[float, float]]) -> Shape:
    """Return a surface of revolution, whose profile is in shares of the radius and the height."""
    ring = np.exp(1j * np.arange(SIDES) * math.tau / SIDES)
    return _loft([(ring * radius * wide, height * high) for wide, high in profile])


def pawn(radius: float, height: float, length: float | None = None) -> Shape:
    """Return a chess pawn with a nose towards +X, stretched to its length."""
    body = lathed(radius, height, [(1, 0), (0.9, 0.1), (0.4, 0.62), (0.6, 0.72), (0.6, 0.9), (0.25, 1)])
    nose = radius * np.array([0.3j, -0.3j, 0.95])
    points, faces = _joined([body, _loft([(nose, 0.76 * height), (nose, 0.86 * height)])])
    return points * (max((length or 0) / (2 * radius), 1), 1, 1), faces


def block(obstacle: Obstacle, bases: Sequence[float], height: float) -> Shape:
    """Return an obstacle's extruded footprints, in its own space. `bases` has each one's floor height."""
    solids = []
    for each, base in zip(footprints_of(obstacle), bases, strict=True):
        low = base + (each.clearance or -height / 4)
        high = max(base + height, low + height / 4)
        offset = complex(*each.position[:2]) - complex(*obstacle.position[:2])
        for ring in _rings(each):
            ring = ring * cmath.rect(1, each.angle - obstacle.angle) + offset * cmath.rect(1, -obstacle.angle)
            solids.append(_loft([(ring, low), (ring, high)]))
    return _joined(solids)


def prism(outlines: Polygons, height: float) -> Shape:
    """Return extruded outlines."""
    return _joined(_loft([(ring, 0), (ring, height)]) for ring in map(to_points, outlines))


def soup(terrain: TerrainMesh) -> tuple[Shape, Floats, Bools]:
    """Return a terrain's triangles, their speeds and which are water, less those that name a vertex twice."""
    kept = (terrain.triangles != np.roll(terrain.triangles, 1, axis=1)).all(axis=1)
    speeds = np.ones(len(kept)) if terrain.speeds is None else terrain.speeds
    water = np.zeros(len(kept), bool) if terrain.water is None else terrain.water > 0
    return (terrain.vertices, terrain.triangles[kept].tolist()), speeds[kept], water[kept]


def ground(terrain: Terrain, land: Ground, wall_height: float) -> Shape:
    """Return the terrain's mesh. A grid's blocked cells are boxes, whose faces come after the floor's."""
    heights = np.zeros((2, 2)) if terrain.heights is None else terrain.heights
    rows, columns = (np.linspace(0, 1, min(count, MOST_CELLS + 1)) for count in heights.shape)
    picks = (
        np.rint(shares * (count - 1)).astype(int)
        for shares, count in zip((rows, columns), heights.shape, strict=True)
    )
    z, size = heights[np.ix_(*picks)], land.high - land.low
    x, y = np.meshgrid(land.low.real + columns * size.real, land.low.imag + rows * size.imag)
    index = np.arange(z.size).reshape(z.shape)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=2).reshape(-1, 4)
    floor = np.column_stack([x.ravel(), y.ravel(), np.nan_to_num(z.ravel())])
    shapes = [(floor, quads[np.isfinite(z.ravel()[quads]).all(axis=1)].tolist())]
    for left, right, bottom, top in _walls(terrain.grid or ()):
        ring = land.grid_cell * (
            np.array([left, right, right, left]) + 1j * np.array([bottom, bottom, top, top])
        )
        shapes.append(_loft([(ring, 0), (ring, wall_height)]))
    return _joined(shapes)


def action(name: str, state: State, clip: Variant, fps: float) -> Any:
    """Make an action with the clip's length and hit. It leans to walk or strike, and falls to die."""
    made, curves = new_action(name, "Stand-in")
    hit = round((state.hit * clip.length if clip.hit is None else clip.hit) * fps, 4)
    start = math.ceil(hit) - hit  # a marker stands on a whole frame
    end = start + round(clip.length * fps, 4)
    keys = {start: 0.0, min(start + hit, end): 0.5, end: 0.0}
    if state.name == "death":
        keys = {start: 0.0, end: -math.pi / 2}
    elif state.playback in ("gait", "loop"):
        keys = dict.fromkeys((start, end), 0.1 * (state.playback == "gait"))
    curve = curves.new("rotation_euler", index=1)
    for frame, lean in keys.items():
        curve.keyframe_points.insert(frame, lean)
    made.use_frame_range, made.frame_range = True, (start, end)
    if clip.hit is not None:
        made.pose_markers.new("hit").frame = math.ceil(hit)
    for marker in clip.markers:
        frame = round(start + marker.time * fps)
        made.pose_markers.new(marker.name).frame = max(min(frame, math.floor(end)), math.ceil(start))
    return made


def _rings(shape: Footprint) -> list[Points]:
    """Return a footprint's polygons, before it is turned by its angle."""
    if shape.radius:
        return [np.array([cmath.rect(shape.radius, side * math.tau / SIDES) for side in range(SIDES)])]
    x, y = np.divide(shape.size or (0, 0), 2)
    return list(map(to_points, shape.outlines or [((-x, -y), (x, -y), (x, y), (-x, y))]))


def _walls(grid: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Merge a grid's blocked cells into rectangles, as left, right, bottom and top."""
    found, since = [], dict[tuple[int, int], int]()
    for row, cells in enumerate([*grid, ""]):
        runs = {run.span(): since.pop(run.span(), row) for run in re.finditer("#+", cells)}
        found += [(*span, bottom, row) for span, bottom in since.items()]
        since = runs
    return found


def _loft(rings: Sequence[tuple[Any, float]]) -> Shape:
    """Return a closed solid through rings of equally many complex points, each at its height."""
    count = len(rings[0][0])
    points = np.concatenate([np.column_stack([ring.real, ring.imag, np.full(count, z)]) for ring, z in rings])
    sides = [
        [low + n, low + (n + 1) % count, low + count + (n + 1) % count, low + count + n]
        for low in range(0, len(points) - count, count)
        for n in range(count)
    ]
    return points, [*sides, [*range(count)][::-1], [*range(len(points) - count, len(points))]]


def _joined(shapes: Iterable[Shape]) -> Shape:
    points, faces, count = [], [], 0
    for own_points, own_faces in shapes:
        points.append(own_points)
        faces += [[count + corner for corner in face] for face in own_faces] if count else own_faces
        count += len(own_points)
    return np.concatenate(points), faces
