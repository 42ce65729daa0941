"""Lends the demo characters' clips to any humanoid. They are generated, so no demo has to be in the file."""

import bpy
from bpy.types import Scene, ViewLayer

from ..authoring.import_clips import ClipImporter
from ..blender.hierarchy import Hierarchy
from ..blender.visibility import Visibility
from ..retarget.armatures import ArmatureRig
from ..retarget.retargeter import DEMO_ORIGIN, ClipOrigin
from .art import skeleton
from .art.actions import character_actions
from .art.gaits import FPS


def lend_clips(importer: ClipImporter, scene: Scene, view_layer: ViewLayer) -> None:
    layer = scene.view_layers[0]
    active, selected = layer.objects.active, list(view_layer.objects.selected)
    for obj in selected:  # or a selected armature would go into Edit Mode too
        obj.select_set(False)
    armature = skeleton.build_armature(scene, "Demo", skeleton.BONES)
    layer.objects.active = active
    for obj in selected:
        obj.select_set(True)
    rig, actions = bpy.data.objects.new("Demo", armature), character_actions(armature)
    try:
        scene.collection.objects.link(rig)
        view_layer.update()
        source = ArmatureRig(Hierarchy([rig]).parts(rig, Visibility(view_layer)), 0)
        by_state = {state: [action] for state, action in actions.items()}
        importer.borrow(source, by_state, ClipOrigin(DEMO_ORIGIN, "Demo", FPS))
    finally:
        bpy.data.batch_remove([rig, armature, *actions.values()])
