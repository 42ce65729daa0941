"""Adapts Blender's glTF exporter to a bake. Its defaults are made for a library of clips."""

from typing import Any

import bpy

from ..blender.hierarchy import BAKED
from ..storage.kept_work import listed
from ..storage.tag_words import tag_properties
from .sampling.army_samples import ARMY
from .writers.keys import MOTION

# What File > Export > glTF starts out with in a scene that shows a bake: that scene alone, as one animation.
SETTINGS_KEY = "glTF2ExportSettings"
SETTINGS = {
    "use_active_scene": True,
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
}


class ExportExtension:
    """The glTF export hooks, which rearrange only a bake, and spell tags out. Each export creates one."""

    def __init__(self) -> None:
        self._scene = bpy.context.scene

    def gather_tree_filter_tag_hook(self, tree: Any, _settings: object) -> None:
        """Drop baked objects from other scenes: a second export of a skin would be bound wrongly."""
        if bpy.context.scene != self._scene:
            shown = {obj for obj in self._scene.objects if BAKED in obj}
            for node in tree.nodes.values():
                if node.blender_object and node.blender_object.original in shown:
                    node.keep_tag = False

    def gather_node_hook(self, node: Any, source: object, settings: dict[str, Any]) -> None:
        """Where custom properties are exported, put a tag's words in place of the numbers that it stores."""
        if settings["gltf_extras"] and isinstance(source, bpy.types.Object):
            others = {key: value for key, value in (node.extras or {}).items() if key != "rts"}
            node.extras = tag_properties(source) | others or None

    def gather_gltf_hook(self, _active: int, _scenes: object, animations: list[Any], settings: Any) -> None:
        """Join each bake's animations and put the current one first, since importers play only that."""
        if armies := [obj for obj in self._scene.objects if ARMY in obj]:
            remedy = "Set Armies to Real Rigs, and bake again"
            settings["log"].warning(
                f"glTF cannot animate the instances of {listed(armies)}. {remedy}", popup=True
            )
        home = self._scene.rts.baked_from or self._scene
        ranked = [
            (scene != home, take.baked_scene != self._scene, index != scene.rts.take_index, take.bake[MOTION])
            for scene in bpy.data.scenes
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
