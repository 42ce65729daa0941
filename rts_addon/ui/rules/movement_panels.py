"""The Movement panel, with the scene's steering and navigation settings. It moves up during play."""

from bpy.types import Context, UILayout

from ..common.list_widgets import fields
from ..common.panel import SidebarPanel
from ..play import session

_OF_STEERING = {
    "ANTICIPATE": ("look_ahead",),
    "CLASSIC": ("classic_target_weight", "classic_separation_weight", "classic_obstacle_weight"),
}


class _Movement(SidebarPanel):
    bl_label = "Movement"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(session.game()) == (cls is RTS_PT_tuning)

    def fill(self, context: Context, layout: UILayout) -> None:
        settings = context.scene.rts
        movement = settings.movement
        fields(
            layout, movement, "separation_distance", "separation_strength", "formation_spacing", "turn_rate"
        )
        fields(layout, movement, "steering", *_OF_STEERING[movement.steering])
        fields(layout, settings, "slope_limit", "step_height", "strict_range", "seed")


class RTS_PT_movement(_Movement):
    bl_order = 70


class RTS_PT_tuning(_Movement):
    bl_order = 8  # before the long panels of the selected unit, which would push it out of reach


CLASSES = (RTS_PT_movement, RTS_PT_tuning)
