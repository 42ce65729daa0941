"""Holds a bake against the preview of the same take."""

import math

import bmesh
import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import BAKED
from bl_ext.user_default.rts_preview.bridge.blender.members import member_ids
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot, slot_name
from bl_ext.user_default.rts_preview.bridge.storage.army import army_of
from bl_ext.user_default.rts_preview.bridge.takes import takes

from tests.blender.support.making import baked, play, puppet
from tests.blender.support.rigging import vertices

MODULE = "bl_ext.user_default.rts_preview"


def script(*orders, **settings):
    """A new take of these orders."""
    take = takes.new_take(bpy.context.scene)
    objects = dict(bpy.data.objects.items())
    armies = {
        name: army for name, obj in objects.items() if obj.is_property_set("rts") and (army := army_of(obj))
    }
    members = {name: member_ids(name, range(army.count)) for name, army in armies.items()}
    objects |= {member: objects[name] for name, ids in members.items() for member in ids}
    for order in orders:
        takes.write_order(take, order, objects, members)
    for key, value in settings.items():
        setattr(take, key, value)
    return take


def add_faces(mesh):
    """To the test biped, whose vertices are loose: an exporter or a render would leave them out."""
    draft = bmesh.new()
    draft.from_mesh(mesh)
    for corners in zip(*[iter(draft.verts)] * 4, strict=True):
        draft.faces.new(corners)
    draft.to_mesh(mesh)


def go_to(frame):
    """Counted from the scene's first."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_start + math.floor(frame), subframe=frame % 1)


def moments(frames):
    """Plays, and yields the preview at each of these frames."""
    render, preview = bpy.context.scene.render, play()
    for frame in frames:
        tick = round(frame * 30 * render.fps_base / render.fps, 6)
        preview.advance(math.ceil(tick) - preview.world.tick)
        preview.show(lag=preview.world.tick - tick)
        yield frame, preview
    bpy.ops.rts.stop()


def by_part(objects):
    meshes = [obj for obj in objects if obj.type == "MESH"]
    return sorted(meshes, key=lambda obj: obj.name.partition(":")[2])


def compare(names, frames):
    """Bakes. Returns the worst error of a position and of a vertex, in heights, and the states seen."""
    shown, states = {}, set()
    for frame, preview in moments(frames):
        for name in names:
            row = preview.world.units.row[name]
            states.add(preview.world.unit(name).state)
            if preview.render_state.shown[row]:
                skin = vertices(by_part(puppet(name).objects))
                shown[frame, name] = preview.render_state.position[row], skin, preview.proxies.height[row]
    render = bpy.context.scene.render
    assert bpy.ops.rts.bake(seconds=max(frames) * render.fps_base / render.fps) == {"FINISHED"}
    skins, errors = {name: by_part(baked(name).children_recursive) for name in names}, []
    for frame in np.random.default_rng(0).permutation(frames).tolist():
        go_to(frame)
        for name in names:
            if (frame, name) not in shown:
                assert not any(baked(name).scale)
                continue
            position, skin, height = shown[frame, name]
            off = np.linalg.norm(baked(name).matrix_world.translation[:] - position)
            errors.append((off / height, np.linalg.norm(vertices(skins[name]) - skin, axis=1).max() / height))
    return *np.max(errors, axis=0), states


def assert_matches(names, frames, *expected):
    """Within 1 cm on a unit of 2 m, and 1% of its height."""
    position, pose, states = compare(names, frames)
    assert position < 0.005 and pose < 0.01 and states >= set(expected)


def strips_of(name, left_out=("Foot IK", "Layer Base")):
    """By track."""
    found = {}
    for obj in baked(name).children_recursive:
        for track in obj.animation_data.nla_tracks if obj.animation_data else ():
            if not track.mute and track.name not in left_out:
                found.setdefault(track.name, []).extend(track.strips)
    return found


def curves_of(block):
    animation = block.animation_data
    return curves_by_slot(animation.action)[slot_name(animation)] if animation and animation.action else []


def keys_of(curves):
    return {
        (c.data_path, c.array_index): [(*k.co, k.interpolation) for k in c.keyframe_points] for c in curves
    }


def animation():
    """Every key of every action, and every strip of what is baked."""
    found = {
        action.name: {slot: keys_of(curves) for slot, curves in curves_by_slot(action).items()}
        for action in bpy.data.actions
    }
    for obj in bpy.data.objects:
        for track in obj.animation_data.nla_tracks if BAKED in obj and obj.animation_data else ():
            found[obj.name, track.name] = [
                (s.action.name, s.frame_start, s.frame_end, keys_of(s.fcurves)) for s in track.strips
            ]
    return found
