"""The interface through which an optional way of giving orders, such as voice, joins the hands-free ones."""

from collections.abc import Callable
from dataclasses import dataclass

from bpy.types import Context, UILayout

from ..play.button import Button
from ..play.game_session import GameSession


@dataclass(frozen=True)
class InputMethod:
    """The callbacks of one input method. Its package adds it to `INPUT_METHODS` on registering."""

    action: str  # the key binding that toggles it
    toggle: Callable[[GameSession], None]
    run_frame: Callable[[GameSession], None]
    status: Callable[[], str]  # a word for the panel's header, or nothing while it is off
    banner: Callable[[], tuple[str, bool]]  # a line for the viewport, and whether it is ready for orders
    draw_switch: Callable[[UILayout], None]
    draw_notes: Callable[[Context, UILayout], None]
    gaze_button: Callable[[], Button]


INPUT_METHODS: list[InputMethod] = []
