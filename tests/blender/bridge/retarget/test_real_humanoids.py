"""Retargeting between the KayKit, Quaternius and demo humanoids, measured on Blender's own playback."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.demo.art import characters, skeleton
from bl_ext.user_default.rts_preview.bridge.demo.art.actions import character_actions
from bl_ext.user_default.rts_preview.bridge.demo.art.palette import Palette
from bl_ext.user_default.rts_preview.bridge.storage.wiring import wired_actions

from benchmarks.support.foot_slide import foot_slide
from tests.blender.support.humanoids import played_back, worst_angle
from tests.blender.support.making import load, select, tag

CHAINS = {
    "kaykit": ("upperarm.{s} lowerarm.{s} wrist.{s}", "upperleg.{s} lowerleg.{s} foot.{s}"),
    "quaternius": ("UpperArm.{S} LowerArm.{S} Palm.{S}", "UpperLeg.{S} LowerLeg.{S} LowerLeg.{S}_end"),
    "demo": ("upper_arm.{S} forearm.{S} -", "thigh.{S} shin.{S} foot.{S}"),
}
FILES = {"kaykit": "rigs/kaykit_anim_movementbasic.glb", "quaternius": "rigs/quaternius_man.fbx"}


def limbs(kind):
    chains = [chain.format(s=s, S=s.upper()).split() for s in "lr" for chain in CHAINS[kind]]
    return [(chain[at], chain[at + 1].strip("-")) for chain in chains for at in (0, 1)]


def character(kind, with_clips):
    before = set(bpy.data.actions)
    if kind == "demo":
        scene = bpy.context.scene
        select()
        rig = bpy.data.objects.new("Demo Rig", skeleton.build_armature(scene, "Demo Rig", skeleton.BONES))
        model = characters.soldier("Blue Team")
        skin = bpy.data.objects.new("Soldier", model.to_mesh(Palette()))
        skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig, rig
        for obj in (rig, skin):
            scene.collection.objects.link(obj)
        for name, held in model.vertices_by_bone.items():
            skin.vertex_groups.new(name=name).add(held, 1, "REPLACE")
        character_actions(rig.data)
    else:
        rig = next(obj for obj in load(FILES[kind]) if obj.type == "ARMATURE")
    new = set(bpy.data.actions) - before
    bpy.data.batch_remove([a for a in new if not (with_clips and ("Walk" in a.name or "Run" in a.name))])
    return tag("UNIT", rig)


def least_slide(skin):
    """The foot slide of an in-place cycle towards -Y, at the speed that suits it best."""
    skin = skin[:, skin[..., 2].min(axis=0) < 0.1 * np.ptp(skin[..., 2])], skin[:, [skin[0, :, 2].argmax()]]
    skin = np.concatenate(skin, axis=1)
    ahead = np.linspace(0, 1, len(skin))[:, None, None] * (0, -np.ptp(skin[..., 2]), 0)
    return min(foot_slide(skin + stride * ahead) for stride in np.geomspace(0.15, 3, 90))


@pytest.mark.parametrize(("lender", "borrower"), [(a, b) for a in CHAINS for b in CHAINS if a != b])
def test_borrowed_gaits_point_alike_reach_the_ground_and_slide_no_more(lender, borrower):
    source = character(lender, with_clips=True)
    target = character(borrower, with_clips=False)
    bpy.ops.rts.borrow_clips(unit_type=source.rts.unit_type.name)
    for state in ("walk", "run"):
        (theirs, their_skin), (mine, skin) = (
            played_back(rig, wired_actions(rig.rts.unit_type)[state], limbs(kind), 32)
            for rig, kind in ((source, lender), (target, borrower))
        )
        soles = skin[..., 2].min(axis=1) / np.ptp(skin[..., 2])
        assert worst_angle(theirs, mine) < 5
        assert -0.03 < soles.min() < 0.005  # KayKit's own walk dips a toe by 0.028
        assert least_slide(skin) < least_slide(their_skin) + 0.05
