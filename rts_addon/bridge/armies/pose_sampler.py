"""Poses a copy of a rig and reads its deformed vertices for the pose cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import MirrorModifier, Object, Scene

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from ..blender.hierarchy import Part
from ..blender.meshes import SHAPED_TYPES, vertices
from ..rig.channels import Channels
from ..rig.scratch_rig import ScratchRig, open_scratch_rig
from ..scene.scene_unit import SceneUnit
from .joined_mesh import JoinedMesh

_RESHAPING = ("DECIMATE", "WELD", "REMESH", "BEVEL", "EDGE_SPLIT")

_Key = tuple[int, tuple[int, ...]]  # a part, and which of the meshes that it shows


class MeshVisibility(NamedTuple):
    """Says where a mesh is visible, and which prop switches it."""

    in_viewport: bool
    in_renders: bool
    prop: int | None  # its place among the props, and None if no state switches it


class PoseSampler:
    """Reads the vertices of all of a rig's meshes as one array, in the unit's frame, scaled to height 1."""

    def __init__(self, rig: ScratchRig, scene_unit: SceneUnit, channels: Channels, to_render: bool) -> None:
        self._puppet, self._view_layer = rig.puppet, rig.view_layer
        self._scene_unit, self._channels = scene_unit, channels
        self._part_of = {obj: index for index, obj in enumerate(self._puppet.objects)}
        self._visibilities = _visibilities(scene_unit.parts, channels, to_render)
        for obj, visibility in zip(self._puppet.objects, self._visibilities, strict=True):
            _fix_topology(obj)
            obj.hide_viewport &= not (visibility.in_renders and obj.type in SHAPED_TYPES)
        self._at_rest = channels.rest.copy()
        self._at_rest[[c for (_, path, _), c in channels.column.items() if path == "hide_viewport"]] = 0
        self._puppet.pose(channels, self._at_rest)
        sizes = {key: len(obj.data.vertices) for key, obj, _ in self._meshes()}
        self.count = 0
        self._spans: dict[_Key, slice] = {}
        for key in sorted(sizes):
            self._spans[key] = slice(self.count, self.count + sizes[key])
            self.count += sizes[key]

    def shape(self, values: Floats | None = None) -> Floats:
        """Return the vertices [V, 3] in a pose, or else at rest. What a clip hides shrinks to a point."""
        self._puppet.pose(self._channels, self._at_rest if values is None else values)
        points = np.zeros((self.count, 3), np.float32)
        for key, obj, matrix in self._meshes():
            span, local = self._spans.get(key, slice(0, 0)), vertices(obj.data)
            if len(local) != span.stop - span.start:
                raise Problem(
                    self._scene_unit.parts[key[0]].obj.name,
                    "has another number of vertices in each pose, so an army's poses cannot be cached",
                    "Apply or remove the modifier that does that, or move it above the Armature modifier",
                )
            points[span] = local @ matrix[:3, :3].T + matrix[:3, 3]
        return points

    def joined(self) -> dict[MeshVisibility, JoinedMesh]:
        """Return the meshes at rest, joined by their visibility. The body comes first."""
        self._puppet.pose(self._channels, self._at_rest)
        found: dict[MeshVisibility, JoinedMesh] = {}
        for key, obj, matrix in self._meshes():
            found.setdefault(self._visibilities[key[0]], JoinedMesh()).add(obj, matrix, self._spans[key])
        order = sorted(
            found, key=lambda each: (each.prop is not None, not each.in_viewport, not each.in_renders)
        )
        return {visibility: found[visibility] for visibility in order}

    def _meshes(self) -> Iterator[tuple[_Key, Object, Floats]]:
        """Yield the meshes as Blender draws them, which includes curves and what a part scatters."""
        self._view_layer.update()
        for instance in self._view_layer.depsgraph.object_instances:
            obj = instance.object
            owner = instance.parent if instance.is_instance else obj
            if not owner or obj.type != "MESH" or not instance.show_self or not obj.data.vertices:
                continue
            part = self._part_of.get(owner.original)
            if part is not None and (
                self._visibilities[part].in_viewport or self._visibilities[part].in_renders
            ):
                key = part, instance.persistent_id[:] if instance.is_instance else ()
                yield key, obj, np.array(instance.matrix_world, np.float32) / self._scene_unit.size.height


@contextmanager
def open_sampler(scene_unit: SceneUnit, channels: Channels, to_render: bool) -> Iterator[PoseSampler]:
    """Provide a sampler. `to_render` includes what only renders show, and ignores the scene's Simplify."""
    with open_scratch_rig(scene_unit.parts, scene_unit.size.frame(scene_unit.unit_type)) as rig:
        scene = bpy.context.scene
        render = cast(Scene, rig.view_layer.id_data).render
        render.simplify_subdivision = scene.render.simplify_subdivision
        render.use_simplify = scene.render.use_simplify and not to_render
        yield PoseSampler(rig, scene_unit, channels, to_render)


def _visibilities(parts: list[Part], channels: Channels, to_render: bool) -> list[MeshVisibility]:
    """Return each part's visibility. A unit that is all wire, or never renders, is shown all the same."""
    shaped, props = [part for part in parts if part.obj.type in SHAPED_TYPES], list(channels.props)
    has_solids = any(part.shown and _is_solid(part) for part in shaped)
    renders = any(map(_renders, shaped))
    switched = {*props, *(part for part, path, _ in channels.column if path == "hide_viewport")}
    found = []
    for index, part in enumerate(parts):
        prop = next((props.index(holder) for holder in _lineage(parts, index) if holder in props), None)
        in_viewport = in_renders = (part.shown or index in switched) and (_is_solid(part) or not has_solids)
        if renders and prop is None and index not in switched:
            in_renders = _renders(part) and (in_viewport or to_render)
        found.append(MeshVisibility(in_viewport, in_renders, prop))
    return found


def _is_solid(part: Part) -> bool:
    return part.obj.display_type not in ("WIRE", "BOUNDS")


def _renders(part: Part) -> bool:
    return bool(part.rendered and part.obj.visible_camera)


def _lineage(parts: list[Part], index: int | None) -> Iterator[int]:
    while index is not None:
        yield index
        index = parts[index].parent


def _fix_topology(obj: Object) -> None:
    """Keep the object's modifiers from making different faces in each pose."""
    kinds = [modifier.type for modifier in obj.modifiers]
    if "ARMATURE" not in kinds:
        return
    first = kinds.index("ARMATURE")
    for modifier in obj.modifiers[first:]:
        if isinstance(modifier, MirrorModifier):
            modifier.use_mirror_merge = False
    if (last := max((index for index, kind in enumerate(kinds) if kind in _RESHAPING), default=0)) > first:
        obj.modifiers.move(first, last)
