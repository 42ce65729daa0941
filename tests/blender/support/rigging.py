"""Builds a small walking biped and its clips, and has the measures that the animation tests share."""

import math

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.blender.versions import HAS_SLOTS
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan
from bl_ext.user_default.rts_preview.ui.play import session

from benchmarks.support.foot_slide import foot_slide
from benchmarks.support.vertex_tracks import evaluated_vertices as vertices
from benchmarks.support.vertex_tracks import vertex_tracks
from tests.blender.support.making import action, add_move, baked, bone, box, puppet, select

TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "scale")
# Head and parent. Each bone points along +Y, so that its axes are the world's.
BONES = {
    "root": ((0, 0, 0), None),
    "hips": ((0, 0, 1), "root"),
    "foot.L": ((0.2, 0, 0.1), "hips"),
    "foot.R": ((-0.2, 0, 0.1), "hips"),
    "chest": ((0, 0, 1.9), "hips"),
    "hand": ((0.5, 0, 1.4), "root"),  # as on a control rig
}


def biped(name="Biped"):
    """An armature that is 2 tall, facing -Y, with a small cube on each bone but the root."""
    bpy.ops.object.armature_add(enter_editmode=True)
    armature = bpy.context.object
    armature.name, bones = name, armature.data.edit_bones
    bones.remove(bones[0])
    for key, (head, parent) in BONES.items():
        new = bones.new(key)
        new.head, new.tail, new.parent = head, np.add(head, (0, 0.1, 0)), bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    corners = np.array(np.meshgrid(*[(-0.1, 0.1)] * 3)).reshape(3, -1).T
    skin = skinned(armature, {key: corners + head for key, (head, parent) in BONES.items() if parent})
    skin.name = f"{name} Skin"
    return armature


def skinned(armature, points_by_bone):
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata(np.concatenate(list(points_by_bone.values())).tolist(), [], [])
    skin, first = bpy.data.objects.new("Skin", mesh), 0
    for key, points in points_by_bone.items():
        skin.vertex_groups.new(name=key).add(range(first, first := first + len(points)), 1, "REPLACE")
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature
    bpy.context.scene.collection.objects.link(skin)
    return skin


def gait(name, step=0.6, frames=24, shift=0.0, travel=False, more=None):
    """A walk cycle of two steps, without foot slide. `shift` starts it that share of a cycle later."""
    curves = {}
    for side, lag in (("L", 0), ("R", 0.5)):
        phases = [(frame / frames + lag + shift) % 1 for frame in range(frames + 1)]
        curves[bone(f"foot.{side}", "location", 1)] = list(
            enumerate(step * (0.5 - abs(2 * p - 1)) for p in phases)
        )
        lift = [0.2 * max(0, -math.sin(math.tau * p)) for p in phases]
        curves[bone(f"foot.{side}", "location", 2)] = list(enumerate(lift))
    if travel:
        curves[bone("root", "location", 1)] = [(0, 0), (frames, -2 * step)]
    return action(name, curves | (more or {}))


def held(name, key="hand", value=0.5, frames=24):
    return action(name, {bone(key, "location", 2): [(0, value), (frames, value)]})


def prop(name, armature, key="hand"):
    obj = box(name, size=(0.1, 0.1, 0.4))
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", key
    return obj


def scene_unit_of(top):
    return SceneScan.now(bpy.context.scene, bpy.context.view_layer).scene_unit(top)


def parts_of(top):
    return scene_unit_of(top).parts


def audition(top, state, ticks=0):
    if not session.current:
        select(top)
    assert bpy.ops.rts.audition(state=state) == {"FINISHED"}
    bpy.ops.rts.step(ticks=ticks)
    return session.current.preview


def posed(top, key):
    return puppet(top.name).objects[0].pose.bones[key]


def slide_of(top, speed):
    """The foot slide of a bake, over whole walk cycles, since a foot slides more in some parts of one."""
    bpy.ops.rts.stop()
    scene, scene_unit = bpy.context.scene, scene_unit_of(top)
    for take in scene.rts.takes:
        take.orders.clear()
    add_move(top, (scene_unit.size.feet[0], scene_unit.size.feet[1] - 12 * speed), speed=speed)
    bpy.ops.rts.play()
    world = session.current.preview.world
    walk = world.units.type_of(0).clips["walk"]
    cycle = walk.length * walk.speed * world.units.scale[0] / speed
    seconds = math.ceil(2 / cycle) * cycle
    bpy.ops.rts.bake(seconds=1.2 + seconds)
    return foot_slide(vertex_tracks(scene, baked(top.name), range(24, 25 + round(24 * seconds))))


def worst_pose_error(top, actions):
    """The worst vertex distance between the preview and Blender's own playback, in heights of the rig."""
    scene_unit, shown = scene_unit_of(top), []
    originals = [part.obj for part in scene_unit.parts]
    wire, top.rts.unit_type.foot_ik = top.rts.unit_type.wiring["chop"], False
    for wire.action in actions:
        start, end = wire.action.frame_range
        preview = audition(top, "chop", 8)
        for lag in (0.37, 0.81, 0):
            preview.advance(math.ceil((end - start) / 3))
            preview.show(lag)
            frame = start + preview.render_state.layers.progress[0, 0] * (end - start)
            shown.append((wire.action, frame, vertices(puppet(top.name).objects)))
    bpy.ops.rts.stop()
    at_rest, errors = [{key: getattr(obj, key)[:] for key in TRANSFORM} for obj in originals], []
    for played, frame, points in shown:
        for obj, transform in zip(originals, at_rest, strict=True):
            for key, value in transform.items():
                setattr(obj, key, value)
            for pose_bone in obj.pose.bones if obj.pose else ():
                pose_bone.matrix_basis.identity()
        put_on_the_timeline(played, originals)
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        errors.append(np.linalg.norm(vertices(originals) - points, axis=1).max())
    return max(errors) / scene_unit.size.height


def put_on_the_timeline(played, objects):
    """Assign an action as its NLA tracks say, if an importer made some, and otherwise to the top object."""
    blocks = [
        *objects,
        *(obj.data.shape_keys for obj in objects if obj.type == "MESH" and obj.data.shape_keys),
    ]
    animations = [block.animation_data for block in blocks if block.animation_data]
    strips = [(data, track.name, s) for data in animations for track in data.nla_tracks for s in track.strips]
    tracks = {track for _, track, strip in strips if strip.action == played}
    for data in animations:
        data.use_nla, data.action = False, None
    users = [(data, strip) for data, track, strip in strips if track in tracks]
    for data, strip in users or [(objects[0].animation_data_create(), None)]:
        data.action = strip.action if strip else played
        if HAS_SLOTS:
            data.action_slot = strip.action_slot if strip else played.slots[0]
