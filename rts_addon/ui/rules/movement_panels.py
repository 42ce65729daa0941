"""The panels with the scene's steering settings, and with the limits of the ground that units walk on."""

from bpy.types import Context, UILayout

from ..common.list_widgets import fields
from ..common.panel import SidebarPanel

_OF_STEERING = {
    "ANTICIPATE": ("look_ahead",),
    "CLASSIC": ("classic_target_weight", "classic_separation_weight", "classic_obstacle_weight"),
}


class RTS_PT_movement(SidebarPanel):
    bl_label = "Movement"
    bl_order = 8
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("PLAYING",)

    def fill(self, context: Context, layout: UILayout) -> None:
        movement = context.scene.rts.movement
        fields(
            layout, movement, "separation_distance", "separation_strength", "formation_spacing", "turn_rate"
        )
        fields(layout, movement, "steering", *_OF_STEERING[movement.steering])
        layout.prop(context.scene.rts, "seed")


class RTS_PT_navigation(SidebarPanel):
    bl_label = "Navigation"
    bl_order = 70
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("LEVEL",)

    def fill(self, context: Context, layout: UILayout) -> None:
        fields(layout, context.scene.rts, "slope_limit", "step_height", "strict_range")


CLASSES = (RTS_PT_movement, RTS_PT_navigation)
