"""The demos, and how one is added to a file and taken out of it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..baked_scene import remove_bake
from . import battle, caravan, drill
from .hints import Hint, store_hints

_INTERFACE = ("SCREEN", "WINDOWMANAGER", "WORKSPACE")  # these let go of what is removed


@dataclass(frozen=True)
class Demo:
    label: str
    scene_name: str
    description: str
    build: Callable[[Any], None]
    hints: Sequence[Hint]


DEMOS = {
    "CARAVAN": Demo(
        "Caravan",
        "RTS Demo",
        "A journey with every job, ability and urgent state",
        caravan.build,
        caravan.HINTS,
    ),
    "DRILL": Demo(
        "Drill",
        "RTS Drill",
        "A company changes formation on its way through obstacles",
        drill.build,
        drill.HINTS,
    ),
    "BATTLE": Demo(
        "Battle", "RTS Battle", "Two spawned armies meet, a thousand units in all", battle.build, battle.HINTS
    ),
}


def fill(scene: Any, demo: Demo) -> None:
    scene.rts.demo.is_demo, scene.rts.overlays.roles = True, False
    store_hints(scene, demo.hints)
    demo.build(scene)


def remove(scene: Any) -> None:
    """With its bakes, and all that nothing else in the file uses."""
    for take in scene.rts.takes:
        remove_bake(scene, take)
    users_of: Any = bpy.data.user_map()
    doomed = {scene}
    while used := {
        block
        for block, users in users_of.items()
        if block not in doomed and users & doomed and not _stays(block)
    }:
        doomed |= used
    while kept := {
        block
        for block in doomed - {scene}
        if any(user.id_type not in _INTERFACE for user in users_of[block] - doomed)
    }:
        doomed -= kept
    bpy.data.batch_remove(doomed)


def _stays(block: Any) -> bool:
    return bool(block.id_type == "SCENE" or block.use_fake_user or block.library)
