"""Defines the skeleton that all characters share. It faces -Y, so its left is +X."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Armature, Scene
from mathutils import Vector

SIDES = {"L": 1, "R": -1}  # the sign of X
ANKLE_HEIGHT = 0.12
LOAD_GROWTH = 8.0  # a load lies shrunk inside the chest, until its bone scales it by this
TOOL_PITCH = 45.0  # degrees above the horizontal, at rest


@dataclass(frozen=True)
class BoneSpec:
    """A bone's parent and its rest position, in armature space."""

    parent: str | None
    head: Vector
    tail: Vector

    @property
    def span(self) -> Vector:
        return self.tail - self.head


def _limbs(side: str) -> dict[str, BoneSpec]:
    points = (
        (0.32, 0, 1.25), (0.37, 0.05, 0.97), (0.41, -0.03, 0.69),
        (0.15, 0, 0.78), (0.15, -0.02, 0.45), (0.15, 0, ANKLE_HEIGHT), (0.15, -0.16, 0.06),
    )  # fmt: skip
    shoulder, elbow, hand, hip, knee, ankle, toe = (Vector((x * SIDES[side], y, z)) for x, y, z in points)
    return {
        f"upper_arm.{side}": BoneSpec("chest", shoulder, elbow),
        f"forearm.{side}": BoneSpec(f"upper_arm.{side}", elbow, hand),
        f"thigh.{side}": BoneSpec("hips", hip, knee),
        f"shin.{side}": BoneSpec(f"thigh.{side}", knee, ankle),
        f"foot.{side}": BoneSpec(f"shin.{side}", ankle, toe),
    }


def _bones() -> dict[str, BoneSpec]:
    pelvis, waist, neck, crown = (Vector((0, 0, z)) for z in (0.78, 0.92, 1.35, 1.7))
    bones = {
        "hips": BoneSpec(None, pelvis, waist),
        "chest": BoneSpec("hips", waist, neck),
        "head": BoneSpec("chest", neck, crown),
        **_limbs("L"),
        **_limbs("R"),
    }
    hand = bones["forearm.R"].tail
    return bones | {
        "tool": BoneSpec("forearm.R", hand, hand + Vector((0, -0.15, 0.15))),
        "load": BoneSpec("chest", Vector((0, 0, 1.1)), Vector((0, 0, 1.2))),
    }


BONES = _bones()  # parents come before their children


def build_armature(scene: Scene, name: str, bones: dict[str, BoneSpec]) -> Armature:
    """Create an armature. Bones need Edit mode, so a temporary object is added to this scene."""
    armature: Any = bpy.data.armatures.new(name)
    armature.display_type = "STICK"  # thin enough to stay inside the body
    holder = bpy.data.objects.new(name, armature)
    scene.collection.objects.link(holder)
    layer = scene.view_layers[0]
    layer.objects.active = holder
    context: Any = bpy.context
    try:
        with context.temp_override(
            scene=scene, view_layer=layer, active_object=holder, object=holder, edit_object=holder
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            _add_bones(armature, bones)
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(holder)
    return armature


def _add_bones(armature: Armature, bones: dict[str, BoneSpec]) -> None:
    for name, bone in bones.items():
        made = armature.edit_bones.new(name)
        made.head, made.tail = bone.head, bone.tail
        if bone.parent:
            made.parent = armature.edit_bones[bone.parent]
