"""Caches each rig's clips as deformed vertices, between plays and outside the user's file.

The cache is content-addressed, so no edit has to be reported. A pose sequence is identified by its channel
values and by two probe shapes: the mesh at rest, and with every channel at its extreme. So it is found again
after an undo, and by any army of the same shape, but not once a weight, a constraint or a modifier changes
it.
"""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh

from ...core.animation.layers import Layers
from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from ...core.scenario.entities import UnitType
from ..rig.clip_table import ClipTable
from ..scene.scene_unit import SceneUnit
from ..stage.stage import Mark
from ..storage.wiring import wired_clips
from .pose_index import FEWEST_STEPS, PoseIndex, PosePicks
from .pose_sampler import MeshVisibility, PoseSampler, open_sampler

MEGABYTE = 1 << 20
MEMORY = 256 * MEGABYTE  # of the whole cache
MEMORY_OF_ONE = 64 * MEGABYTE  # of one rig in it
MOST_POSES = 800  # of one rig: Geometry Nodes compares each with every other in each frame
MOST_PROPS = 24  # the nodes compute with floats, which hold so many bits
ALIKE = 2e-4  # in heights
VERTEX_BYTES = 12


@dataclass(frozen=True, eq=False)
class MeshGroup:
    """The meshes that are seen together: the body, or a prop that only some states show."""

    visibility: MeshVisibility
    mesh: Mesh  # at rest
    points: Mesh  # a mesh of loose vertices: those of `mesh` in one pose after the other


@dataclass(frozen=True, eq=False)
class CachedPoses:
    """A rig in all its cached poses, 1 tall, standing at the origin and facing +X."""

    index: PoseIndex
    groups: list[MeshGroup]

    def pick(self, layers: Layers) -> PosePicks:
        return self.index.pick(layers)


@dataclass(frozen=True, eq=False)
class _CacheEntry:
    digest: bytes  # of the channel values
    probe: Floats  # [2, V, 3]: at rest, and with every channel at its extreme
    shapes: Floats  # [P, V, 3]

    @property
    def nbytes(self) -> int:
        return int(self.probe.nbytes + self.shapes.nbytes)


class PoseCache:
    """A least-recently-used cache of sampled pose sequences, limited in bytes."""

    def __init__(self, limit: int = MEMORY) -> None:
        self.limit = limit
        self.sampled = 0  # poses, ever
        self._entries: list[_CacheEntry] = []  # the last used last

    @property
    def nbytes(self) -> int:
        return sum(entry.nbytes for entry in self._entries)

    def clear(self) -> None:
        self._entries = []

    def shapes(
        self, sampler: PoseSampler, pose_index: PoseIndex, rest: Floats
    ) -> Generator[float, None, Floats]:
        """Return the vertices [P, V, 3] of all poses, yielding the progress after each that is sampled."""
        found: list[Floats] = []
        at_rest, total = sampler.shape(), len(pose_index)
        for sequence in pose_index.sequences:
            values, done = pose_index.values(sequence), sum(map(len, found))
            extreme = np.take_along_axis(values, np.abs(values - rest).argmax(axis=0)[None], axis=0)[0]
            probe = np.stack([at_rest, sampler.shape(extreme)])
            digest = hashlib.sha256(values.round(4).tobytes()).digest()
            if not (entry := self._pop_match(digest, probe)):
                entry = _CacheEntry(digest, probe, np.empty((len(values), *at_rest.shape), np.float32))
                for index, pose in enumerate(values):
                    entry.shapes[index] = sampler.shape(pose)
                    self.sampled += 1
                    yield (done + index + 1) / total
            self._store(entry)
            found.append(entry.shapes)
        return np.concatenate(found)

    def _pop_match(self, digest: bytes, probe: Floats) -> _CacheEntry | None:
        for known in self._entries:
            same_clip = known.digest == digest and known.probe.shape == probe.shape
            if same_clip and np.abs(known.probe - probe).max(initial=0) < ALIKE:
                self._entries.remove(known)
                return known
        return None

    def _store(self, entry: _CacheEntry) -> None:
        self._entries.append(entry)
        while self.nbytes > self.limit:
            del self._entries[0]


cache = PoseCache()


def sampling(
    scene_unit: SceneUnit,
    clip_table: ClipTable,
    kind: UnitType,
    mark: Mark,
    rigs: int = 1,
    to_render: bool = False,
) -> Generator[float, None, CachedPoses]:
    """Build a rig's cached poses, yielding the progress from 0 to 1.

    Every new data-block goes through `mark`. `rigs` is the number of rigs that share the memory.
    """
    name, channels = scene_unit.obj.name, clip_table.channels
    with open_sampler(scene_unit, channels, to_render) as sampler:
        pose_index = plan(name, sampler.count, clip_table, kind, rigs)
        shapes = yield from cache.shapes(sampler, pose_index, channels.rest)
        at_rest, groups = sampler.shape(), []
        for visibility, joined in sampler.joined().items():
            mesh, points = (mark(bpy.data.meshes.new(f"{name} {part}")) for part in ("Shape", "Poses"))
            joined.write(mesh, at_rest[joined.vertices])
            points.vertices.add(len(shapes) * len(mesh.vertices))
            points.attributes["position"].data.foreach_set("vector", shapes.take(joined.vertices, 1).ravel())
            groups.append(MeshGroup(visibility, mesh, points))
    return CachedPoses(pose_index, groups)


def poses_of(
    scene_unit: SceneUnit, clip_table: ClipTable, kind: UnitType, mark: Mark, rigs: int = 1
) -> CachedPoses:
    """Run `sampling` to its end, with its progress on the mouse pointer."""
    manager = bpy.context.window_manager
    steps = sampling(scene_unit, clip_table, kind, mark, rigs)
    manager.progress_begin(0, 1)
    try:
        while True:
            manager.progress_update(next(steps))
    except StopIteration as end:
        poses: CachedPoses = end.value
        return poses
    finally:
        steps.close()
        manager.progress_end()


def plan(name: str, vertices: int, clip_table: ClipTable, kind: UnitType, rigs: int = 1) -> PoseIndex:
    """Choose the poses that fit the memory, at VERTEX_BYTES for each vertex of each. Nothing is sampled."""
    if (props := len(clip_table.channels.props)) > MOST_PROPS:
        fault = f"its states show {props} props, and an army's can show {MOST_PROPS}"
        raise Problem(name, fault, "Parent those that show together to one Empty, and name that as the prop")
    pose_index = PoseIndex(clip_table, kind, min(MOST_POSES, room_for(rigs) // max(vertices, 1)))
    _require_room(name, vertices, len(pose_index), room_for(rigs))
    return pose_index


def vertex_count(scene_unit: SceneUnit, depsgraph: Depsgraph, to_render: bool = False) -> int:
    """Count a unit's vertices as they are in the scene, for a `plan` that changes nothing in the file."""
    seen = (part.obj for part in scene_unit.parts if part.shown or (to_render and part.rendered))
    return sum(len(obj.evaluated_get(depsgraph).data.vertices) for obj in seen if obj.type == "MESH")


def require_light_enough(scene_unit: SceneUnit, depsgraph: Depsgraph) -> None:
    """Raise a `Problem` for a mesh that is plainly too heavy, before the slow reading of its clips."""
    ranges = [
        clip.action.frame_range for clips in wired_clips(scene_unit.unit_type).values() for clip in clips
    ]
    poses = 1 + sum(FEWEST_STEPS if end > start else 1 for start, end in ranges)
    _require_room(scene_unit.obj.name, vertex_count(scene_unit, depsgraph), poses, room_for(1))


def room_for(rigs: int) -> int:
    """Return how many posed vertices one rig may have, if so many rigs share the cache."""
    return min(MEMORY_OF_ONE, cache.limit // rigs) // VERTEX_BYTES


def _require_room(name: str, vertices: int, poses: int, room: int) -> None:
    if poses * vertices > room:
        fault = f"has {vertices:,} vertices, and with these clips an army can have {room // poses:,}"
        raise Problem(name, fault, "Lower its subdivision, apply a Decimate modifier, or wire fewer clips")
