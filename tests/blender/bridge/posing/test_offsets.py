"""Forward kinematics and pose offsets, held against Blender's own evaluation."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.posing.offsets import Joint, PoseOffsets, with_offsets
from bl_ext.user_default.rts_preview.bridge.posing.rotations import to_matrices, to_quaternions, unit
from bl_ext.user_default.rts_preview.bridge.posing.skeleton import JointTree
from bl_ext.user_default.rts_preview.bridge.rig.clip_table import ClipTable
from bl_ext.user_default.rts_preview.bridge.rig.sampling import sample
from bl_ext.user_default.rts_preview.bridge.rig.scratch_rig import open_scratch_rig
from mathutils import Quaternion

from tests.blender.support.making import tag
from tests.blender.support.rigging import biped, gait, prop, scene_unit_of


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY", "YXZ", "AXIS_ANGLE"])
def test_offsets_turn_joints_in_their_own_axes_and_the_skeleton_follows(mode):
    top = biped()
    held = prop("Sword", top, "foot.L")
    top.scale, top.rotation_euler, top.data.bones["foot.R"].use_inherit_rotation = (2, 2, 2), (0, 0, 1), False
    for owner in (top.pose.bones["hips"], held):
        owner.rotation_quaternion = Quaternion((1, 2, 3), 0.7)
        owner.rotation_mode = "QUATERNION"
        owner.rotation_mode = mode
    scene_unit = scene_unit_of(tag("UNIT", top))
    parts, frame = scene_unit.parts, scene_unit.size.frame(scene_unit.unit_type)
    table = ClipTable(parts, 4, {"walk": [sample(gait("Walk"), parts)]})
    sword = Joint([part.obj for part in parts].index(held))
    moved, random = (Joint(0), Joint(0, "hips"), sword), np.random.default_rng(0)
    offsets = PoseOffsets(moved, unit(random.normal(size=(1, 3, 4))), random.normal(size=(1, 3, 3)))
    poses = table.clip_poses("walk", 0, np.array([0.3]))
    with open_scratch_rig(parts, frame) as rig:
        channels, wide = with_offsets(table.channels, rig.puppet, poses, [offsets])
        skeleton = JointTree(parts, frame, channels, [sword, Joint(0, "foot.R")])
        bases = []
        for layout, pose in ((table.channels, poses[0]), (channels, wide[0])):
            rig.puppet.pose(layout, pose)
            bases.append([joint.owner(rig.puppet.objects).matrix_basis.copy() for joint in moved])
        rig.view_layer.update()
        objects = [obj.evaluated_get(rig.view_layer.depsgraph) for obj in rig.puppet.objects]
        for joint, number in skeleton.index.items():
            matrix = objects[joint.part].matrix_world
            matrix = matrix @ joint.owner(objects).matrix if joint.bone else matrix
            assert np.allclose(skeleton.matrices(wide)[0, number], matrix, atol=1e-4), joint
    for before, after, turn, shift in zip(*bases, offsets.rotation[0], offsets.location[0], strict=True):
        assert abs((before.to_quaternion() @ Quaternion(turn)).dot(after.to_quaternion())) > 1 - 1e-5
        assert np.allclose(after.translation - before.translation, shift, atol=1e-5)
    assert not bpy.data.scenes.get("RTS Scratch")


def test_quaternions_and_matrices_convert_as_in_blender():
    quaternions = np.vstack([unit(np.random.default_rng(0).normal(size=(50, 4))), np.eye(4)])
    matrices = np.array([Quaternion(each).to_matrix() for each in quaternions])
    assert np.allclose(to_matrices(quaternions), matrices, atol=1e-5)
    assert np.allclose(np.abs((to_quaternions(matrices) * quaternions).sum(axis=1)), 1)
