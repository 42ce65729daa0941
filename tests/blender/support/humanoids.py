"""Builds humanoids under several naming conventions, and measures their poses by Blender's own playback."""

import math

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action

from tests.blender.support.making import action, bone, select
from tests.blender.support.rigging import skinned, vertices

# Hips, spine, chest, neck, head; shoulder, upper arm, lower arm, hand; upper leg, lower leg, foot, toes.
NAMES = {
    "mixamo": "Hips Spine Spine2 Neck Head {Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand"
    " {Side}UpLeg {Side}Leg {Side}Foot {Side}ToeBase",
    "unreal": "pelvis spine_01 spine_03 neck_01 head clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}"
    " thigh_{s} calf_{s} foot_{s} ball_{s}",
    "unity": "Hips Spine Chest Neck Head {Side}Shoulder {Side}UpperArm {Side}LowerArm {Side}Hand"
    " {Side}UpperLeg {Side}LowerLeg {Side}Foot {Side}Toes",
    "rigify": "DEF-spine DEF-spine.001 DEF-spine.003 DEF-spine.004 DEF-spine.006 DEF-shoulder.{S}"
    " DEF-upper_arm.{S} DEF-forearm.{S} DEF-hand.{S} DEF-thigh.{S} DEF-shin.{S} DEF-foot.{S} DEF-toe.{S}",
    "vrm": "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head J_Bip_{S}_Shoulder"
    " J_Bip_{S}_UpperArm J_Bip_{S}_LowerArm J_Bip_{S}_Hand J_Bip_{S}_UpperLeg J_Bip_{S}_LowerLeg"
    " J_Bip_{S}_Foot J_Bip_{S}_ToeBase",
    "cmu": "root lowerback thorax lowerneck head {s}clavicle {s}humerus {s}radius {s}hand"
    " {s}femur {s}tibia {s}foot {s}toes",
    "unknown": "n1 n2 n3 n4 n5 a{n}1 a{n}2 a{n}3 a{n}4 z{n}1 z{n}2 z{n}3 z{n}4",
}
_SIDES = ({"Side": "Left", "S": "L", "s": "l", "n": 7}, {"Side": "Right", "S": "R", "s": "r", "n": 8})
_PARENTS = (None, 0, 1, 2, 3, 2, 5, 6, 7, 0, 9, 10, 11)


def names_of(convention, side=0):
    return NAMES[convention].format(**_SIDES[side]).split()


def limbs_of(convention):
    """The pairs of joints at the ends of the upper and lower arms and legs."""
    return [tuple(names_of(convention, side)[at : at + 2]) for side in (0, 1) for at in (6, 7, 9, 10)]


def humanoid(name, convention, size=1.0, droop=0.0, knee=0.5, roll=0.0):
    """It faces -Y. Its arms are `droop` radians below a T, and `roll` turns each bone about its length."""
    reach = np.array([math.cos(droop), 0, -math.sin(droop)])
    arm = [np.array([0.2, 0, 1.45]) + length * reach for length in (0, 0.3, 0.55)]
    trunk = [(0, 0, z) for z in (1, 1.15, 1.35, 1.5, 1.6)]
    leg = [(0.1, 0, 0.95), (0.1, -0.02, knee), (0.1, 0, 0.1), (0.1, -0.14, 0.04)]
    bpy.ops.object.armature_add(enter_editmode=True)
    rig, points = bpy.context.object, {}
    rig.name, bones = name, rig.data.edit_bones
    bones.remove(bones[0])
    corners = np.array(np.meshgrid(*[(-0.04, 0.04)] * 3)).reshape(3, -1).T
    for side, sign in enumerate((1, -1)):
        names, heads = (
            names_of(convention, side),
            np.array([*trunk, (0.06, 0, 1.45), *arm, *leg]) * (sign, 1, 1),
        )
        for index, (key, head, parent) in enumerate(zip(names, heads, _PARENTS, strict=True)):
            if key not in bones:
                new = bones.new(key)
                new.head, new.tail, new.roll = size * head, size * (head + np.array((0, 0.1, 0))), roll
                new.parent = None if parent is None else bones[names[parent]]
                points[key] = size * (corners + head - (0, 0, 0.06 * (index == 11)))
    bpy.ops.object.mode_set(mode="OBJECT")
    skinned(rig, points).name = f"{name} Skin"
    return rig


def swinging(name, convention, frames=24):
    """A cycle in which the limbs of a humanoid without roll swing."""
    curves = {}
    for side, sign in enumerate((1, -1)):
        names = names_of(convention, side)
        for index, axis, mean, swing in (
            (9, 1, 0, 0.5),
            (10, 1, 0.4, 0.3),
            (6, 2, sign, 0.3),
            (7, 3, -sign, 0.4),
        ):
            angles = [mean + sign * swing * math.sin(math.tau * f / frames) for f in range(frames + 1)]
            for item, function in ((0, math.cos), (axis, math.sin)):
                keys = [(frame + 1, function(angle / 2)) for frame, angle in enumerate(angles)]
                curves[bone(names[index], "rotation_quaternion", item)] = keys
    return action(name, curves)


def export(rig, played, path):
    """Write a rig with one clip, as a download has it, and remove both."""
    assign_action(rig, played)
    select(rig, *rig.children)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = map(round, played.frame_range)
    if path.suffix == ".fbx":
        more = {
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
            "add_leaf_bones": False,
        }
        bpy.ops.export_scene.fbx(filepath=str(path), use_selection=True, **more)
    elif path.suffix == ".bvh":
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=scene.frame_start, frame_end=scene.frame_end)
    else:
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            use_selection=True,
            export_animation_mode="ACTIVE_ACTIONS",
            use_mesh_vertices=True,
        )
    bpy.data.batch_remove([played, rig.data, *(child.data for child in rig.children)])


def played_back(rig, played, limbs, poses=12):
    """The limbs' directions [pose, limb, 3] and the skin [pose, V, 3]. A limb may end in None, its tail."""
    for pose_bone in rig.pose.bones:
        pose_bone.matrix_basis.identity()
    assign_action(rig, played)
    rig.animation_data.use_nla = False
    spans, skins = [], []
    for frame in np.linspace(*played.frame_range, poses + 1):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        bones, turn = rig.pose.bones, rig.matrix_world.to_3x3()
        spans.append([turn @ ((bones[b].head if b else bones[a].tail) - bones[a].head) for a, b in limbs])
        skins.append(vertices([child for child in rig.children if child.parent_type != "BONE"]))
    rig.animation_data.action = None
    return np.array(spans) / np.linalg.norm(spans, axis=2, keepdims=True), np.array(skins)


def worst_angle(first, second):
    return math.degrees(math.acos(min((first * second).sum(axis=2).min(), 1)))
