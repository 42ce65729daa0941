"""Writes the scenery that changes: emptied Job Factories go, sites rise, and gates and buildings sink."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Object
from mathutils import Matrix, Vector

from ...blender.hierarchy import Part
from ...blender.versions import HAS_SLOTS
from ...props.models import foot_of
from ...rig.actions import players, shape_keys_of
from ...rig.channels import ROOT_ATTRIBUTES
from ...rig.puppet import Puppet
from ...rig.size import measure_at_rest
from ...scatter.entities import ScatteredEntity
from ...scatter.stand_in import ALWAYS, StandIn
from ...scene.removed_objects import parts_in_take
from ...scene.scene_scan import SceneScan
from ...scene.scene_unit import SceneUnit
from .context import BakeContext, inherit_ray_visibility
from .keyed_visibility import PATHS, keyed_hidden

_ACTION_SETTINGS = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")
_STRIP_SETTINGS = (
    *("action_frame_end", "action_frame_start", "scale", "repeat", "frame_start", "frame_end"),
    *("blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse", "mute"),
)


def add_changed_sites(
    bake: BakeContext, scan: SceneScan, objects: dict[str, Object], keyed: set[Object], collection: Collection
) -> None:
    """Key copies of the sites that empty, rise or sink. `objects` are the authored ones, by id.

    `keyed` is the scenery that the timeline moves.
    """
    samples = bake.samples
    gone: dict[Object, dict[ScatteredEntity, float]] = defaultdict(dict)  # by scatterer: from which frame on
    for name in (name for name in samples.risen | samples.sunk | samples.emptied if name in objects):
        obj, rises = objects[name], name in samples.risen or name in samples.sunk
        if isinstance(obj, ScatteredEntity):
            gone[obj.owner.scatterer][obj] = ALWAYS if rises else bake.frames[samples.emptied[name]]
        if rises or not isinstance(obj, ScatteredEntity):
            _copy(bake, scan, name, obj, obj in keyed, collection)
    for scatterer, entities in gone.items():
        stand_in = StandIn(scan.scatter, scatterer, collection, bake.mark, "baked")
        stand_in.hide_entities(entities)
        bake.replacements.substitutes[scatterer] += stand_in.objects
        inherit_ray_visibility(stand_in.objects[0], scatterer)
        for path, hidden in keyed_hidden(scatterer, bake.frames).items():
            bake.hide(stand_in.objects[0], path, hidden)


def _copy(
    bake: BakeContext, scan: SceneScan, name: str, obj: Object, is_keyed: bool, collection: Collection
) -> None:
    samples = bake.samples
    foot = (
        np.array(foot_of(scan, obj))
        if name in samples.risen or name in samples.sunk
        else samples.foot_of(name)
    )
    puppet = copy_scenery(bake, scan, name, obj, foot.tolist(), collection)
    there = np.arange(len(samples.frames)) < samples.emptied.get(name, len(samples.frames))
    risen = samples.risen.get(name, 1.0) * samples.sunk.get(name, 1.0) * there
    bake.resize(puppet, np.column_stack([risen > 0, risen > 0, risen]))
    if is_keyed and _is_carried(obj):
        _carry_along(bake, puppet, obj, foot.tolist(), collection)


def _is_carried(obj: Object) -> bool:
    """Whether more than its own keys may move it. A copy has only those."""
    return bool(obj.parent or obj.constraints or (obj.animation_data and obj.animation_data.drivers))


def _carry_along(
    bake: BakeContext, puppet: Puppet, obj: Object, pivot: Sequence[float], collection: Collection
) -> None:
    """Parent the copy to an empty that follows the original, and cancel the motion of its own keys."""
    carrier = bake.mark(bpy.data.objects.new(f"{obj.name} Place (baked)", None))
    carrier.empty_display_size = 1e-4
    carrier.constraints.new("COPY_TRANSFORMS").target = obj
    collection.objects.link(carrier)
    puppet.root.parent = carrier
    puppet.root.matrix_parent_inverse = obj.matrix_world.inverted_safe()
    if _has_action(obj):
        anchor = bake.mark(bpy.data.objects.new(f"{obj.name} Anchor (baked)", None))
        anchor.empty_display_size, anchor.parent = 1e-4, puppet.root
        anchor.matrix_parent_inverse = Matrix.Translation(-Vector(pivot)) @ obj.matrix_world
        collection.objects.link(anchor)
        top: Any = puppet.objects[0]
        top.constraints.new("COPY_TRANSFORMS").target = anchor


def copy_scenery(
    bake: BakeContext,
    scan: SceneScan,
    name: str,
    obj: Object,
    pivot: Sequence[float] | Vector,
    collection: Collection,
) -> Puppet:
    """Create a copy that replaces a tagged object or a scattered entity. Its root stands at the pivot."""
    parts = obj.parts() if isinstance(obj, ScatteredEntity) else parts_in_take(scan, obj)
    scene_unit = SceneUnit(obj, parts, measure_at_rest(parts))
    puppet = bake.copy(scene_unit, name, Matrix.Translation(pivot), collection)
    if isinstance(obj, ScatteredEntity):
        bake.replacements.companions[obj.owner.scatterer] += [puppet.root, *puppet.objects]
    else:
        bake.replace(scene_unit, puppet)
        bake.scenery[obj] = scene_unit, puppet
    playing = set()  # the channels that the part's own animation controls
    for index, (part, copy) in enumerate(zip(parts, puppet.objects, strict=True)):
        _copy_animation(shape_keys_of(copy), shape_keys_of(part.obj))
        if _has_action(part.obj):
            if part.is_root:
                _restore_transform(copy, part, pivot)
            _copy_animation(copy, part.obj)
            playing |= {(index, path, 0) for path in PATHS}
    bake.copy_keyed_visibility(scene_unit, puppet, playing)
    return puppet


def _has_action(block: ID) -> bool:
    return bool(block and players(block))


def _restore_transform(copy: Object, part: Part, pivot: Sequence[float] | Vector) -> None:
    """Restore the transform that a puppet clears on its top object, since its own keys will set it."""
    copy.rotation_mode = part.obj.rotation_mode
    deltas = (f"delta_{name}" for name in ROOT_ATTRIBUTES)
    for name in (*ROOT_ATTRIBUTES, *deltas):
        setattr(copy, name, getattr(part.obj, name))
    to_pivot = Matrix.Translation(pivot).inverted()
    copy.matrix_parent_inverse = to_pivot @ part.matrix @ part.obj.matrix_basis.inverted_safe()


def _copy_animation(copy: Any, original: Any) -> None:
    """Give the copy the original's action and strips, so that a mill's sails still turn."""
    if not _has_action(original):
        return
    animation, tracks = copy.animation_data_create(), {}
    for track, player in players(original):
        twin = animation
        if track:
            if track not in tracks:
                tracks[track] = animation.nla_tracks.new()
                tracks[track].name, tracks[track].mute = track.name, track.mute
            twin = tracks[track].strips.new(player.name, math.ceil(player.frame_start), player.action)
        twin.action = player.action
        if HAS_SLOTS:
            twin.action_slot = player.action_slot
        for name in _STRIP_SETTINGS if track else _ACTION_SETTINGS:
            setattr(twin, name, getattr(player, name))
