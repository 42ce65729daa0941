"""The scene's movement and navigation."""

from typing import Any

from . import SidebarPanel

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
        for owner, keys in (
            (movement, ("separation_distance", "separation_strength", "formation_spacing", "turn_rate")),
            (movement, ("steering", *_OF_STEERING[movement.steering])),
            (settings, ("slope_limit", "step_height", "seed")),
        ):
            column = layout.column()
            for key in keys:
                column.prop(owner, key)


CLASSES = (RTS_PT_movement,)
