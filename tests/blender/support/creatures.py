"""Builds walking creatures with any number of legs, and measures how their feet meet the ground."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from tests.blender.support.making import action, bone, tag
from tests.blender.support.rigging import skinned, vertices

HEIGHT = 1.8
RISE = math.tan(math.radians(25))
# The corners of the ground along X, as x and z. It is level around the origin.
PROFILES = {
    "flat": [(-20, 0), (20, 0)],
    "slope": [(-20, 0), (1.5, 0), (20, 18.5 * RISE)],
    "stairs": [(-20, 0), *((1.5 + 0.4 * n, 0.17 * (n + k)) for n in range(30) for k in (0, 1)), (20, 5.1)],
}


def landscape(profile):
    """Tag ground of this profile, and return the function from points [..., 3] to its height under them."""
    xs, zs = np.array(PROFILES[profile]).T
    mesh = bpy.data.meshes.new("Ground")
    faces = [(2 * n, 2 * n + 2, 2 * n + 3, 2 * n + 1) for n in range(len(xs) - 1)]
    mesh.from_pydata([(x, y, z) for x, z in zip(xs, zs, strict=True) for y in (-6, 6)], [], faces)
    obj = bpy.data.objects.new("Ground", mesh)
    bpy.context.scene.collection.objects.link(obj)
    tag("LANDSCAPE", obj)
    return lambda points: np.interp(points[..., 0], xs, zs)


def creature(pairs=1, has_ik=False, name="Beast", has_tail=False):
    """Tag a creature that faces +X. Its skin begins with the 8 corners of each foot, then the tail's.

    Its walk swings the legs as pendulums, so the feet slide and rock. With `has_ik`, it moves controls.
    """
    legs = [
        (0.7 * (pair - (pairs - 1) / 2), y, (pair + (y > 0)) % 2)
        for pair in range(pairs)
        for y in (-0.15, 0.15)
    ]
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, bones, boxes = name, rig.data.edit_bones, {}
    bones[0].name, bones[0].head, bones[0].tail = "trunk", (0, 0, 1), (0, 0, 1.5)
    for n, (x, y, _) in enumerate(legs):
        joints = (x, y, 1), (x + 0.1, y, 0.55), (x, y, 0.1), (x + 0.2, y, 0.1)
        for k, parent in enumerate(("trunk", f"a{n}", f"b{n}")):
            new = bones.new(f"{'abc'[k]}{n}")
            new.head, new.tail, new.parent = joints[k], joints[k + 1], bones[parent]
            new.align_roll((1, 0, 1))
        if has_ik:
            control = bones.new(f"control{n}")
            control.head, control.tail, control.use_deform = joints[2], joints[3], False
            control.align_roll((0, 0, 1))
        boxes[f"c{n}"] = _corners((x + 0.05, y, 0.04), (0.12, 0.05, 0.04))
    if has_tail:
        tail = bones.new("tail")
        tail.head, tail.tail, tail.parent = (-0.2, 0, 1), (-1.2, 0, 0.1), bones["trunk"]
        boxes["tail"] = _corners((-1.2, 0, 0.1), (0.1, 0.05, 0.05))
    bpy.ops.object.mode_set(mode="OBJECT")
    skinned(rig, boxes | {"trunk": _corners((0, 0, 1.4), (0.35 * pairs - 0.2, 0.2, 0.4))})
    curves = {}
    for n, (_, _, late) in enumerate(legs):
        phases = math.tau * (np.arange(25) / 24 + late / 2)
        swing, lift = np.cos(phases), np.maximum(-np.sin(phases), 0)
        if has_ik:
            solver = rig.pose.bones[f"b{n}"].constraints.new("IK")
            solver.target, solver.subtarget, solver.chain_count = rig, f"control{n}", 2
            copy = rig.pose.bones[f"c{n}"].constraints.new("COPY_ROTATION")
            copy.target, copy.subtarget = rig, f"control{n}"
            keys = {(f"control{n}", "location", 1): 0.2 * swing, (f"control{n}", "location", 2): 0.1 * lift}
        else:
            for key in "abc":
                rig.pose.bones[f"{key}{n}"].rotation_mode = "XYZ"
            angles = {"a": 0.3 * swing + 0.35 * lift, "b": -0.7 * lift, "c": -0.3 * swing + 0.35 * lift}
            keys = {(f"{key}{n}", "rotation_euler", 0): values for key, values in angles.items()}
        curves |= {bone(*channel): list(enumerate(values)) for channel, values in keys.items()}
    walk, idle = action("Walk", curves), action("Idle", {bone("trunk", "location", 1): [(0, 0), (24, 0)]})
    unit_type = tag("UNIT", rig).rts.unit_type
    unit_type.wiring["walk"].action, unit_type.wiring["idle"].action = walk, idle
    unit_type.forward, unit_type.locomotion = "X", "LEGS"
    return rig


def lay_down(rig):
    """Turn the object as an importer does, and its data back, so that it stands as before."""
    turn = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    for obj in (rig, *rig.children):
        obj.data.transform(turn.inverted())
    rig.matrix_world = turn


def soles(objects, legs):
    """The corners [legs, 8, 3] of a creature's feet, in the world."""
    return vertices([obj for obj in objects if obj.type == "MESH"])[: 8 * legs].reshape(legs, 8, 3)


def gap_and_drag(track, ground):
    """Judge feet [frame, leg, corner, 3], in heights.

    The gap is how far the worst foot is from the ground in the fifth of the time when it is lowest. The drag
    adds up the travel of the slowest corner that touches the ground.
    """
    clearance = (track[..., 2] - ground(track)) / HEIGHT
    touches = (clearance[1:] < 0.015) & (clearance[:-1] < 0.015)
    steps = np.linalg.norm(np.diff(track[..., :2], axis=0), axis=3) / HEIGHT
    slips = np.nan_to_num(np.where(touches, steps, np.inf).min(axis=(1, 2)), posinf=0)
    steady = np.median([slips[:-2], slips[1:-1], slips[2:]], axis=0)  # a change of feet shows in one frame
    return np.abs(np.percentile(clearance.min(axis=2), 20, axis=0)).max(), steady.sum()


def _corners(middle, half_size):
    return np.array(np.meshgrid(*[(-1, 1)] * 3)).reshape(3, -1).T * half_size + middle
