"""The operators that add a demo, go back from it, and remove it."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Event, Scene, Window

from ...bridge.demo import catalogue
from ...bridge.demo.game_settings import users_takes
from ...bridge.demo.removal import remove_demo
from ..common.operator import ReportingOperator, needs
from ..common.translation import own_layout
from ..play import session
from . import viewport_setup

DEMOS = [(key, demo.label, demo.description) for key, demo in catalogue.DEMOS.items()]


def shows_a_demo(scene: Scene) -> bool:
    """Whether the scene is a demo. Its baked scene is a copy with the same flag, and does not count."""
    return bool(scene.rts.demo.is_demo and not scene.rts.baked_from)


def way_back(scene: Scene) -> Scene | None:
    others = (other for other in bpy.data.scenes if scene not in (other, other.rts.baked_from))
    return scene.rts.demo.home or next(others, None)


def _window(context: Context) -> Window:
    return context.window or context.window_manager.windows[0]


def _leave(window: Window) -> None:
    session.stop()
    scene, demo = window.scene, window.scene.rts.demo
    for kept in (demo.kept_view, demo.kept_look):
        viewport_setup.restore(kept)
    demo.kept_view = demo.kept_look = ""
    window.scene = way_back(scene) or bpy.data.scenes.new("Scene")


class RTS_OT_add_demo(ReportingOperator):
    """Add a finished level with a scripted take, as a scene of its own"""

    bl_idname = "rts.add_demo"
    bl_label = "Add Demo"
    bl_options = {"UNDO"}

    demo: EnumProperty(name="Demo", items=DEMOS, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return f"{catalogue.DEMOS[properties.demo].description}. It is added as a scene of its own"

    def run(self, context: Context) -> None:
        session.stop()
        window, demo = _window(context), catalogue.DEMOS[self.demo]
        before = window.scene
        scene = bpy.data.scenes.new(demo.scene_name)
        window.scene = scene
        catalogue.fill(scene, demo)
        new, old = scene.rts.demo, before.rts.demo
        new.home = before
        new.kept_view = viewport_setup.frame(window, scene.camera) if scene.camera else ""
        if old.is_demo:  # the way back still leads to the user's own scene
            new.home, new.kept_view, new.kept_look = old.home, old.kept_view or new.kept_view, old.kept_look
            old.kept_view = old.kept_look = ""


class _InADemo(ReportingOperator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, shows_a_demo(context.scene), "This scene is no demo")


class RTS_OT_leave_demo(_InADemo):
    """Go back to your own scene, with the viewport as it was. The demo stays in the file"""

    bl_idname = "rts.leave_demo"
    bl_label = "Back"

    def run(self, context: Context) -> None:
        _leave(_window(context))


class RTS_OT_remove_demo(_InADemo):
    """Go back to your own scene, and remove this one. What you have added or edited is kept"""

    bl_idname = "rts.remove_demo"
    bl_label = "Remove Demo"

    delete_takes: BoolProperty(
        name="Delete My Takes",
        description="Remove it with the takes that you have played or edited in it, which need its level",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Any:
        if users_takes(context.scene):
            return context.window_manager.invoke_props_dialog(self, confirm_text="Remove")
        message = f"{context.scene.name} goes. What you have added or edited is kept."
        return context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Remove")

    def draw(self, context: Context) -> None:
        layout = own_layout(self.layout)
        layout.label(text=f"{context.scene.name} stays while it has takes of yours.")
        layout.prop(self, "delete_takes")

    def run(self, context: Context) -> None:
        window = _window(context)
        scene = window.scene
        _leave(window)
        if (takes := users_takes(scene)) and not self.delete_takes:
            fault = f"Kept the scene '{scene.name}' for your take '{takes[-1].name}'"
            self.report({"WARNING"}, f"{fault}. To remove both, tick Delete My Takes")
        elif kept := remove_demo(scene, window.scene):
            self.report({"INFO"}, ". ".join(kept))


class RTS_OT_game_look(_InADemo):
    """Give Solid shading shadows and no outlines, until you press this again or go back"""

    bl_idname = "rts.game_look"
    bl_label = "Game Look"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        demo = context.scene.rts.demo
        viewport_setup.restore(demo.kept_look)
        demo.kept_look = "" if demo.kept_look else viewport_setup.give_game_look(_window(context))


CLASSES = (RTS_OT_add_demo, RTS_OT_leave_demo, RTS_OT_remove_demo, RTS_OT_game_look)
