"""Helps a bake through Blender's glTF exporter, whose defaults are made for a library of clips."""

from typing import Any

import bpy

from ..blender.hierarchy import BAKED
from .writers.keys import MOTION

# What File > Export > glTF starts out with in a scene that shows a bake: that scene alone, as one animation.
SETTINGS_KEY = "glTF2ExportSettings"
SETTINGS = {
    "use_active_scene": True,
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
}


class ExportExtension:
    """It rearranges what a bake made, and nothing else. The exporter makes one for each export."""

    def __init__(self) -> None:
        self._scene: Any = bpy.context.scene

    def gather_tree_filter_tag_hook(self, tree: Any, _settings: Any) -> None:
        """A skin that is in two scenes would be exported twice, and bound wrongly the second time."""
        if bpy.context.scene != self._scene:
            shown = {obj for obj in self._scene.objects if BAKED in obj}
            for node in tree.nodes.values():
                if node.blender_object and node.blender_object.original in shown:
                    node.keep_tag = False

    def gather_gltf_hook(self, _active: int, _scenes: Any, animations: list[Any], _settings: Any) -> None:
        """An importer plays the first animation alone."""
        scenes: Any = bpy.data.scenes
        home = self._scene.rts.baked_from or self._scene
        ranked = [
            (scene != home, take.baked_scene != self._scene, index != scene.rts.take_index, take.bake[MOTION])
            for scene in scenes
            for index, take in enumerate(scene.rts.takes)
            if take.bake and MOTION in take.bake
        ]
        for *_, name in sorted(ranked, reverse=True):
            if found := [animation for animation in animations if animation.name == name]:
                animations[:] = [_joined(*found), *(each for each in animations if each.name != name)]


def _joined(first: Any, *others: Any) -> Any:
    for other in others:
        for channel in other.channels:
            channel.sampler += len(first.samplers)
        first.channels += other.channels
        first.samplers += other.samplers
    return first
