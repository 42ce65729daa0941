"""The scene's movement and navigation."""

from typing import Any

from . import SidebarPanel
from .lists import fields

_OF_STEERING = {
    "ANTICIPATE": ("look_ahead",),
    "CLASSIC": ("classic_target_weight", "classic_separation_weight", "classic_obstacle_weight"),
}


class RTS_PT_movement(SidebarPanel):
    bl_label = "Movement"
    bl_order = 70
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any) -> None:
        settings = context.scene.rts
        movement = settings.movement
        fields(
            layout, movement, "separation_distance", "separation_strength", "formation_spacing", "turn_rate"
        )
        fields(layout, movement, "steering", *_OF_STEERING[movement.steering])
        fields(layout, settings, "slope_limit", "step_height", "seed")


CLASSES = (RTS_PT_movement,)
