"""Orders without mouse buttons: typed, spoken, or given by gaze."""

from typing import Any

import bpy
from bpy.props import StringProperty

from ..common.redraw import redraw_viewports
from ..common.translation import CONTEXT
from ..play import buttons, camera
from ..play.game_session import GameSession
from ..play.mouse.pointer import Pointer
from . import gaze, gaze_buttons, operators, panel, pointing
from .input_methods import INPUT_METHODS
from .state import state_of

CLASSES = (*operators.CLASSES, *panel.CLASSES)


def run_frame(running: GameSession, pixel: tuple[int, int], mouse: Pointer) -> None:
    """`pixel` is where the window has the pointer."""
    state, view = state_of(running), camera.SECTION.values()
    state.panning = bool(mouse.edge) and view.use and view.use_edges
    # The pointer has moved without a word to the game if a menu or one of Blender's tools has it.
    elsewhere = mouse.busy or (state.pointer is not None and state.pointer[1] != pixel)
    gaze.run_frame(running, None if elsewhere else state.pointer)
    pointing.watch(running)
    for method in INPUT_METHODS:
        method.run_frame(running)
    if state.reply and state.reply.shown and state.reply.is_old:
        state.reply.shown = False
        redraw_viewports(sidebar=False)


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.rts_order = StringProperty(
        name="Order",
        description='Type an order, such as "workers, chop the tree", and press Enter',
        translation_context=CONTEXT,
        get=panel.get_order,
        set=panel.set_order,
    )
    buttons.PROVIDERS.insert(0, gaze_buttons.provide)


def unregister() -> None:
    buttons.PROVIDERS.remove(gaze_buttons.provide)
    delattr(bpy.types.WindowManager, "rts_order")
