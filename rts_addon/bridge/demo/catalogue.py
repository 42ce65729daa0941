"""Lists the demos, and builds one into a scene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Scene

from ..baking.scene_settings import SceneSettings
from ..storage import fingerprint
from . import battle, caravan, drill, game_settings, skirmish
from .hints import Hint, store_hints


@dataclass(frozen=True)
class Demo:
    """One entry of the Demos panel: its texts, and the function that builds its level."""

    label: str
    scene_name: str
    description: str
    build: Callable[[Scene], None]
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
    "SKIRMISH": Demo(
        "Skirmish",
        "RTS Skirmish",
        "Gather, build, train, hold off three waves, and take a gatehouse",
        skirmish.build,
        skirmish.HINTS,
    ),
}


def fill(scene: Scene, demo: Demo) -> None:
    """Build the demo in an empty scene, and record all that it has made as unedited."""
    before = set(bpy.data.user_map())
    scene.rts.demo.is_demo, scene.rts.overlays.roles = True, False
    store_hints(scene, demo.hints)
    demo.build(scene)
    made = [block for block in bpy.data.user_map().keys() - before if block.id_type != "KEY"]
    fingerprint.stamp(made)
    game_settings.stamp([scene, *made])
    SceneSettings(scene, None, is_new=True).record()
