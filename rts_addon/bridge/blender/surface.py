"""Triangle meshes as numpy arrays, which outlive Blender's evaluated data and support ray casts."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...core.base.arrays import Floats, Ints
from .caches import Cache, file_cache
from .change_tracker import changes
from .meshes import material_slots, mesh_of, transformed

RUN_LENGTH = 64  # triangles that share a bounding box
BLOCK_LENGTH = 256 * RUN_LENGTH  # triangles that are boxed at once; all would take many megabytes
MIN_CACHED_FACES = 10_000  # a mesh with fewer faces is quick to read again
MAX_CACHED = 64

_cache: Cache[int, "Surface"] = file_cache(Cache(MAX_CACHED))  # by session_uid


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh in local space: vertex positions, and three vertex indices for each triangle."""

    points: Floats  # [V, 3]
    corners: Ints  # [T, 3]
    slots: Ints | None = None  # [T]: each triangle's material slot; None if all have the first

    @classmethod
    def read(cls, evaluated: Object) -> "Surface":
        """Read an evaluated object's mesh, with its material slots."""
        return cls(*mesh_of(evaluated), material_slots(evaluated))

    @cached_property
    def box(self) -> Floats:
        """The bounding box [2, 3]: its low and its high corner."""
        axes = self.points.T if len(self.points) else np.zeros((3, 1))
        return np.array([(axis.min(), axis.max()) for axis in axes], float).T

    @cached_property
    def digest(self) -> tuple[int, ...]:
        """A checksum that is equal for equal meshes."""
        return len(self.corners), *(zlib.crc32(array.ravel().data) for array in (self.points, self.corners))

    @cached_property
    def slot_digest(self) -> int:
        """A checksum that is equal for equal assignments of materials."""
        return 0 if self.slots is None else zlib.crc32(self.slots.data)

    def triangles(self, matrix: Matrix | Floats) -> Floats:
        """The triangles' corner positions [T, 3, 3], transformed by the matrix."""
        return transformed(self.points, matrix).take(self.corners, axis=0)

    def distance(
        self, origin: Floats, direction: Floats, matrix: Matrix | Floats | None = None
    ) -> float | None:
        """Cast a ray, and return the distance to the first face in lengths of `direction`, or None.

        A slab test on the bounding boxes of runs of triangles finds the candidates. Building a BVH tree of
        500,000 triangles would delay the first click ten times as long as these boxes do.
        """
        if matrix is not None:
            if not np.linalg.det(matrix := np.array(matrix, float)):
                return None
            inverse = np.linalg.inv(matrix)
            origin, direction = transformed(origin, inverse), inverse[:3, :3] @ direction
        with np.errstate(divide="ignore", invalid="ignore"):
            reached = (self._run_boxes - origin) / direction
            enters, leaves = np.fmin(*reached).max(axis=1), np.fmax(*reached).min(axis=1)
            runs = np.flatnonzero(leaves >= np.maximum(enters, 0))
            faces = (runs[:, None] * RUN_LENGTH + np.arange(RUN_LENGTH)).ravel()
            a, b, c = (
                self.points[corner] - origin for corner in self.corners[faces[faces < len(self.corners)]].T
            )
            sides = np.array([np.cross(p, q) @ direction for p, q in ((b, c), (c, a), (a, b))])
            weights = sides / sides.sum(axis=0)
            along = (weights * [a @ direction, b @ direction, c @ direction]).sum(axis=0)
            along = along[(weights.min(axis=0) >= -1e-9) & (along >= 0)]
        return float(along.min() / (direction @ direction)) if len(along) else None

    @cached_property
    def _run_boxes(self) -> Floats:
        """The bounding boxes [2, runs, 3] of the runs of triangles, padded against rounding errors."""
        axes, boxes = np.ascontiguousarray(self.points.T), [np.zeros((2, 3, 0))]
        for first in range(0, len(self.corners), BLOCK_LENGTH):
            places = axes.take(self.corners[first : first + BLOCK_LENGTH].ravel(), axis=1)
            starts = np.arange(0, places.shape[1], 3 * RUN_LENGTH)
            boxes.append(np.array([edge.reduceat(places, starts, 1) for edge in (np.minimum, np.maximum)]))
        padding = 1e-6 * np.ptp(self.box, axis=0).max() * np.array([[[-1]], [[1]]])
        return np.concatenate(boxes, axis=2).transpose(0, 2, 1) + padding


def passes_near(origin: Floats, direction: Floats, middle: Floats, radius: Floats) -> Ints:
    """The indices of the spheres that a ray intersects, nearest first."""
    offset = middle - origin
    along = offset @ direction
    met = np.flatnonzero(
        np.einsum("ij,ij->i", offset, offset) - np.maximum(along, 0) ** 2 <= radius**2 * 1.001
    )
    return met[(along - radius)[met].argsort(kind="stable")]


class Surfaces:
    """Reads objects' meshes for one state of a scene. Duplicates that share a mesh are read once."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self._depsgraph = depsgraph
        self._read: dict[Any, Surface] = {}

    def of(self, obj: Object) -> Surface:
        key = obj.evaluated_get(self._depsgraph).data if obj.type == "MESH" else obj
        if key not in self._read:
            self._read[key] = surface_of(obj, self._depsgraph)
        return self._read[key]


def surface_of(obj: Object, depsgraph: Depsgraph) -> Surface:
    """The object's own mesh, with modifiers and without instances. Large meshes are cached."""
    evaluated = obj.evaluated_get(depsgraph)
    if evaluated.type != "MESH" or len(evaluated.data.polygons) < MIN_CACHED_FACES:
        return Surface.read(evaluated)

    def read() -> Surface:
        old, new = _cache.peek(obj.session_uid), Surface.read(evaluated)
        # Blender reports a new shape whenever a modifier has run, as it does for a change of the grass on it.
        return old if old and (old.digest, old.slot_digest) == (new.digest, new.slot_digest) else new

    stamp = changes.shape_stamp(obj), depsgraph.as_pointer(), depsgraph.scene.frame_current
    return _cache.get(obj.session_uid, stamp, read)


def shows_itself(evaluated: Object) -> bool:
    """Whether the object's own geometry is visible. An instancer may show only its instances."""
    return not evaluated.is_instancer or evaluated.show_instancer_for_viewport
