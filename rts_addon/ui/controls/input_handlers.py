"""Routes the modal operator's events and frames to a session: one handler for games, one for auditions."""

from typing import Protocol

from bpy.types import Context, Event, Operator

from .. import hands_free
from ..common.viewport import Pixel, viewport_under, viewports
from ..hands_free import command_line, gaze
from ..play import building_buttons, buttons, status_hints
from ..play.base_session import AuditionSession
from ..play.game_session import SELECT, GameSession
from ..play.mouse.pointer import Pointer
from ..play.status_hints import Hint
from . import keyboard


class InputHandler(Protocol):
    """What the modal operator needs from either handler."""

    @property
    def is_held(self) -> bool:
        """Whether a button or a key is down whose release must not be missed."""

    @property
    def moves_view(self) -> bool:
        """Whether a key is panning or zooming."""

    def hints(self) -> list[Hint]:
        """Return the hints for the status bar."""

    def run_frame(self, context: Context, pixel: Pixel, user_is_busy: bool) -> None:
        """`pixel` is where the window has the pointer."""

    def handle(self, context: Context, event: Event) -> bool:
        """Returns True if the event was the session's, and so is not for Blender."""


class GameInput:
    """A game's input: the command line first, then the mouse and the gaze, then the keys."""

    def __init__(self, running: GameSession) -> None:
        self._session, self._pointer = running, Pointer(running)

    @property
    def is_held(self) -> bool:
        return self._pointer.busy or self.moves_view

    @property
    def moves_view(self) -> bool:
        return bool(self._session.camera.held)

    def hints(self) -> list[Hint]:
        running = self._session
        placing, rallying = bool(building_buttons.armed_type(running)), bool(running.preview.building)
        return status_hints.game_hints(running.armed != SELECT, placing, rallying)

    def run_frame(self, context: Context, pixel: Pixel, user_is_busy: bool) -> None:
        running, views = self._session, viewports(context.window)
        if running.space not in (view.space.as_pointer() for view in views):
            largest = max(views, key=lambda view: view.region.width * view.region.height)
            running.space = largest.space.as_pointer()
        self._pointer.run_frame(context)
        running.run_frame(context.window_manager.rts, self._pointer.edge, user_is_busy)
        buttons.follow_selection(running)
        hands_free.run_frame(running, pixel, self._pointer)

    def handle(self, context: Context, event: Event) -> bool:
        running, pointer = self._session, self._pointer
        if event.type == "WINDOW_DEACTIVATE":  # the button's release will go to another window
            pointer.leave()
            running.camera.held.clear()
        if event.type == "ESC" and event.value == "PRESS" and pointer.busy:
            pointer.cancel()
            return True
        taken = command_line.handle(running, context, event) or pointer.handle(context, event)
        if event.type in ("MOUSEMOVE", "WINDOW_DEACTIVATE"):
            gaze.note_pointer(running)
        return taken or keyboard.handle_in_game(running, context, event)


class AuditionInput:
    """An audition's input: the keys that control time.

    It swallows clicks in the viewport, which would change the active object and with it the panels.
    """

    is_held = moves_view = False

    def __init__(self, running: AuditionSession, operator: Operator) -> None:
        self._session, self._operator = running, operator

    def hints(self) -> list[Hint]:
        return status_hints.audition_hints()

    def run_frame(self, context: Context, pixel: Pixel, user_is_busy: bool) -> None:
        self._session.run_frame(context.window_manager.rts, user_is_busy)

    def handle(self, context: Context, event: Event) -> bool:
        if event.type not in ("LEFTMOUSE", "RIGHTMOUSE"):
            return keyboard.handle_in_audition(self._session, context, event)
        in_viewport = viewport_under(context, (event.mouse_x, event.mouse_y))
        if event.value != "PRESS" or event.alt or not in_viewport:  # with Alt, the left button may orbit
            return False
        if event.type == "RIGHTMOUSE":
            self._operator.report({"INFO"}, "An audition takes no orders. Use the buttons under Audition")
        return True
