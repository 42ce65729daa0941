"""Joins the meshes that are tagged as Landscape into the scenario's `Terrain`, with their roads and water.

The core caches what it derives from a terrain by that object's identity. So the same `Terrain` is returned
for as long as the landscape is unchanged, and a second Play builds nothing again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Object

from ...core.base.arrays import Floats, Ints
from ...core.base.problem import Problem
from ...core.base.schema import LARGEST, Point
from ...core.navigation.geometry.level import MAX_TRIANGLES, Terrain, TerrainMesh
from ...core.navigation.geometry.level_cache import forget_levels
from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.surface import Surface
from ..protocols import GroundProperties
from ..storage import imported_values

USUAL_SPEEDS = {"PLAIN": 1.0, "ROAD": 1.5, "MUD": 0.5, "NO_GO": 0.0, "WATER": 1.0}  # by kind of ground
ADJUSTABLE = ("ROAD", "MUD")  # the kinds that take a Speed Factor


class _Going(NamedTuple):
    """What a kind of ground means to navigation."""

    speed: float = 1.0
    is_water: bool = False


class _TerrainCache(Cache[str, Terrain | None]):
    """A cache of terrains. Clearing it also frees the navigation data that the core keeps for them."""

    def clear(self) -> None:
        super().clear()
        forget_levels()


_terrains = file_cache(_TerrainCache())


@dataclass(frozen=True, eq=False)
class LandscapePiece:
    """One mesh of the landscape, at one place or many."""

    tagged: Object  # whose tag makes it landscape
    surface: Surface
    matrices: Floats  # [n, 4, 4], to the world
    materials: tuple[int, ...]  # a session_uid for each material slot; 0 for an empty one


class Landscape:
    """The landscape in one state of a scene."""

    def __init__(self, pieces: list[LandscapePiece], imported: Object | None) -> None:
        """`imported` is the landscape's one object, if that was made from a scenario."""
        self._pieces, self._imported = pieces, imported

    @cached_property
    def stamp(self) -> object:
        """A value that stays equal for as long as the triangles and their kinds do.

        The change tracker will not do: Blender reports a new landscape whenever the scatter on it changes.
        """
        return [
            (piece.surface.digest, piece.matrices.tobytes(), slots, slots[1:] and piece.surface.slot_digest)
            for piece, slots in zip(self._pieces, self._slots, strict=True)
        ]

    def terrain(self) -> Terrain | None:
        """Return the terrain, or None if the landscape has no area. Raises a `Problem` past the limits."""
        imported = changes.stamp([self._imported]) if self._imported else None
        return _terrains.get("landscape", (self.stamp, imported), self._read)

    @cached_property
    def _slots(self) -> list[tuple[_Going, ...]]:
        """For each piece, the going on each material slot, or just one if they are all equal."""
        materials: dict[int, Material] = {each.session_uid: each for each in bpy.data.materials}
        found = []
        for piece in self._pieces:
            own = _going(piece.tagged.rts, _Going())
            slots = [_going(materials[uid].rts, own) if uid in materials else own for uid in piece.materials]
            found.append(tuple(slots if len(set(slots)) > 1 else slots[:1] or [own]))
        return found

    def _read(self) -> Terrain | None:
        goings = {going for slots in self._slots for going in slots}
        is_plain, is_wet = all(each.speed == 1 for each in goings), any(each.is_water for each in goings)
        imported = imported_values.recall(self._imported, Terrain) if self._imported and is_plain else None
        if imported and imported.has_water == is_wet:
            return imported
        if not self._pieces:
            return None
        self._require_few_enough()
        points, corners, by_face = zip(*map(_placed, self._pieces, self._slots), strict=True)
        firsts = np.cumsum([0, *map(len, points)]).tolist()
        vertices = np.concatenate(points)
        triangles = np.concatenate([own + first for own, first in zip(corners, firsts, strict=False)])
        if not len(triangles) or not (np.ptp(vertices[:, 0]) and np.ptp(vertices[:, 1])):
            return None
        if is_plain and not is_wet and _is_level_rectangle(vertices, triangles):
            low, high = vertices.min(axis=0).tolist(), vertices.max(axis=0).tolist()
            return _flat((low[0], low[1]), (high[0], high[1]), low[2])
        speeds, water = np.concatenate(by_face).T
        mesh = TerrainMesh(vertices, triangles, None if is_plain else speeds, water if water.any() else None)
        return Terrain(mesh=mesh)

    def _require_few_enough(self) -> None:
        counts = [len(piece.surface.corners) * len(piece.matrices) for piece in self._pieces]
        if sum(counts) > MAX_TRIANGLES:
            raise Problem(
                self._pieces[counts.index(max(counts))].tagged.name,
                f"brings the landscape to {sum(counts):,} triangles, and the limit is {MAX_TRIANGLES:,}",
                "Decimate it, or set detail that nobody walks on to Ignore",
            )


def _going(ground: GroundProperties, inherited: _Going) -> _Going:
    """Return the going on an object or a material. It is `inherited` if no kind is chosen."""
    if ground.ground not in USUAL_SPEEDS:
        return inherited
    own = ground.speed_factor if ground.ground in ADJUSTABLE else 0
    return _Going(own or USUAL_SPEEDS[ground.ground], ground.ground == "WATER")


def open_ground(positions: Sequence[Sequence[float]], margin: float, level: float) -> Terrain:
    """Return a flat terrain with a margin round these positions, for a scene that has no landscape."""
    points = np.array(positions or [(0, 0)])
    low, high = map(tuple, np.round([points.min(axis=0) - margin, points.max(axis=0) + margin], 2).tolist())
    terrain = _terrains.get("open", (low, high, level), lambda: _flat(low, high, level))
    assert terrain
    return terrain


def _flat(low: Point, high: Point, level: float) -> Terrain:
    return Terrain(bounds=(low, high), heights=np.full((2, 2), level) if level else None)


def _placed(piece: LandscapePiece, goings: tuple[_Going, ...]) -> tuple[Floats, Ints, Floats]:
    """Return the vertices, triangles and goings [T, 2] of all of a piece's instances, in world space.

    Loose vertices are left out, and so are faces with a corner that is not finite.
    """
    surface, matrices = piece.surface, piece.matrices.astype(float)
    with np.errstate(all="ignore"):
        points = surface.points @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    corners = surface.corners + len(surface.points) * np.arange(len(matrices), dtype=np.int32)[:, None, None]
    corners[mirrored] = corners[mirrored, :, ::-1]  # so that a mirrored floor still faces up
    points, corners = points.reshape(-1, 3), corners.reshape(-1, 3)
    slots = np.zeros(len(surface.corners), int) if surface.slots is None else surface.slots
    by_face = np.tile(np.array(goings, np.float32).take(slots, axis=0, mode="clip"), (len(matrices), 1))
    if not np.isfinite(points).all():
        kept = np.isfinite(points).all(axis=1)[corners].all(axis=1)
        corners, by_face = corners[kept], by_face[kept]
    used = np.zeros(len(points), bool)
    used[corners.ravel()] = True
    if not used.all():
        points, corners = points[used], (np.cumsum(used) - 1)[corners]
    if np.abs(points).max(initial=0) > LARGEST:
        fault = f"reaches further than {LARGEST:,.0f} from the origin"
        raise Problem(piece.tagged.name, fault, "Move it nearer, scale it down, or delete its stray faces")
    return points.astype(np.float32), corners, by_face


def _is_level_rectangle(vertices: Floats, triangles: Ints) -> bool:
    """Whether the mesh is just two triangles that fill their bounding box, as a new plane is."""
    if len(triangles) != 2 or np.ptp(vertices[:, 2]):
        return False
    low, high = vertices[:, :2].min(axis=0), vertices[:, :2].max(axis=0)
    if not ((vertices[:, :2] == low) | (vertices[:, :2] == high)).all():
        return False
    first, second = map(set, ((vertices[:, :2] == high) @ (1, 2))[triangles].tolist())  # corners 0 to 3
    return len(first) == len(second) == 3 and first & second in ({0, 3}, {1, 2})
