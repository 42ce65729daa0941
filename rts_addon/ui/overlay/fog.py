"""The Team Sight overlay: shades the ground that the commanded team and its allies do not see."""

from weakref import WeakKeyDictionary

import gpu
import numpy as np

from ...bridge.blender.caches import Cache
from ...core.view.fog_mesh import build_fog
from ..drawing import primitives
from ..play.game_session import GameSession

REFRESH_TICKS = 5  # while the game runs
LIFT = 0.1  # unit heights above the ground
COLOUR = (0.01, 0.015, 0.04)
SHADE, FOG = 0.25, 0.42  # the opacity of each of its two passes, without and with Fog of War
_batches: WeakKeyDictionary[GameSession, Cache[None, primitives.Triangles]] = WeakKeyDictionary()


def draw(running: GameSession, hides: bool) -> None:
    """Draw it once on the ground, and once over all that stands there, unless the view is a unit's."""
    preview, world, team = running.preview, running.preview.world, running.team

    def build() -> primitives.Triangles:
        mesh = build_fog(world, team)
        opacity = mesh.unseen.reshape(-1, 1) * (FOG if hides else SHADE)
        colours = np.column_stack([np.tile(COLOUR, (len(opacity), 1)), opacity])
        return primitives.Triangles(mesh.corners + np.array([0, 0, LIFT * preview.unit_height]), colours)

    moment = (world.tick,) if running.paused else world.tick // REFRESH_TICKS
    batch = _batches.setdefault(running, Cache()).get(None, (id(world), moment, team, hides), build)
    gpu.state.face_culling_set("BACK")
    for test in ("LESS_EQUAL", "LESS_EQUAL" if preview.looking_through else "NONE"):
        gpu.state.depth_test_set(test)
        batch.draw()
    gpu.state.face_culling_set("NONE")
