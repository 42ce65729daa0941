"""Helps a bake through Blender's glTF exporter, whose defaults are made for a library of clips."""

import sys
from typing import Any

import bpy

from .keys import MOTION

# What File > Export > glTF starts out with in a scene that shows a bake: that scene alone, as one animation.
SETTINGS_KEY = "glTF2ExportSettings"
SETTINGS = {
    "use_active_scene": True,
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
}

_HOOK = "glTF2ExportUserExtension"  # the exporter looks for it in the top module of every add-on
_ADD_ON = __name__.rsplit(".", 3)[0]


class TakesFirst:
    """An importer plays the first animation, and a take is exported once for each of its scenes."""

    def gather_gltf_hook(self, _active: int, _scenes: Any, animations: list[Any], _settings: Any) -> None:
        scenes: Any = [bpy.context.scene, *bpy.data.scenes]
        home = scenes[0].rts.baked_from or scenes[0]
        ranked = [
            (scene != home, take.baked_scene != scenes[0], index != scene.rts.take_index, take.bake[MOTION])
            for scene in scenes
            for index, take in enumerate(scene.rts.takes)
            if take.bake and MOTION in take.bake
        ]
        for *_, name in sorted(ranked, reverse=True):
            if found := [animation for animation in animations if animation.name == name]:
                animations[:] = [_joined(*found), *(each for each in animations if each.name != name)]


def register() -> None:
    setattr(sys.modules[_ADD_ON], _HOOK, TakesFirst)


def unregister() -> None:
    vars(sys.modules[_ADD_ON]).pop(_HOOK, None)


def _joined(first: Any, *others: Any) -> Any:
    for other in others:
        for channel in other.channels:
            channel.sampler += len(first.samplers)
        first.channels += other.channels
        first.samplers += other.samplers
    return first
