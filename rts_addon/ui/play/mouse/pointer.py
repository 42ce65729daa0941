"""Turns the mouse's events into clicks and drags."""

import math
import time
from dataclasses import dataclass, replace

from bpy.types import Context, Event

from ...common.redraw import redraw_viewports
from ...common.viewport import Pixel, Viewport, viewport_under, viewports
from .. import orders
from ..game_session import SELECT, GameSession
from ..key_bindings import holds_ctrl
from . import clicks

DRAG = {"LEFTMOUSE": 6, "RIGHTMOUSE": 20}  # pixels; an order is often given with the hand still moving
EDGE_BAND, EDGE_DELAY = 24, 0.2  # pixels, and seconds: passing through on the way to the sidebar pans nothing
PLANNING_SHARE = 3  # at most one part in this many of a drag goes on planning slots


@dataclass
class _Press:
    button: str
    region: int  # its address
    pixel: Pixel
    on_bar: bool
    dragged: bool = False
    unplanned: Pixel | None = None  # where a right drag has got to since its slots were last planned
    plans_at: float = 0.0

    def viewport(self, context: Context) -> Viewport | None:
        return next((v for v in viewports(context.window) if v.region.as_pointer() == self.region), None)


class Pointer:
    """The mouse's state machine during a game: press, drag, release, double click and edge panning."""

    def __init__(self, session: GameSession) -> None:
        self._session = session
        self._press: _Press | None = None
        self._last_click: tuple[int | None, float] = None, 0.0  # the unit's row, and when
        self._edge: tuple[complex, float] = 0, 0.0  # the edge that it is at, and since when

    @property
    def busy(self) -> bool:
        return self._press is not None

    @property
    def edge(self) -> complex:
        """The direction in which the pointer pushes the RTS camera, as x + yj."""
        return self._edge[0] if not self.busy and time.monotonic() - self._edge[1] > EDGE_DELAY else 0

    def handle(self, context: Context, event: Event) -> bool:
        """True if the event was the game's, and so is not for Blender."""
        pixel, running = (event.mouse_x, event.mouse_y), self._session
        if event.type == "MOUSEMOVE":
            self._hover(context, pixel)
        if event.type in DRAG and event.value == "PRESS":
            if not (viewport := viewport_under(context, pixel)):
                return False
            on_bar = clicks.on_bar(running, viewport, pixel)
            if event.alt and not on_bar:  # with Alt, the left button may orbit
                return False
            second_button = self._press and self._press.button != event.type
            self.cancel()
            running.play_in(viewport)
            self._press = (
                None if second_button else _Press(event.type, viewport.region.as_pointer(), pixel, on_bar)
            )
            return True
        press = self._press
        if not press or event.type not in (press.button, "MOUSEMOVE"):
            return False
        viewport = press.viewport(context)
        far = math.dist(press.pixel, pixel) > DRAG[press.button] * context.preferences.system.ui_scale
        press.dragged |= far and not press.on_bar and running.armed == SELECT
        if viewport and event.type == "MOUSEMOVE":
            self._drag(viewport, press, pixel)
            return True
        self.cancel()
        if viewport:
            self._release(context, viewport, press, event)
        return True

    def cancel(self) -> None:
        self._press = self._session.box = self._session.planned_slots = None
        redraw_viewports()

    def leave(self) -> None:
        """Forget the pointer, which has gone to another window."""
        self.cancel()
        self._edge, self._session.pointer = (0, 0.0), None

    def run_frame(self, context: Context) -> None:
        if self._press and (viewport := self._press.viewport(context)):
            self._plan_slots(viewport, self._press)
        self._look_for_edge(context)

    def _look_for_edge(self, context: Context) -> None:
        """Once a frame, since a smoothed gaze settles without any event."""
        running, edge = self._session, 0j
        if running.pointer and (viewport := viewport_under(context, pixel := running.pointer[1])):
            (x, y), (left, bottom, right, top) = viewport.local(pixel), viewport.uncovered()
            band = EDGE_BAND * context.preferences.system.ui_scale
            edge = complex((x > right - band) - (x < left + band), (y > top - band) - (y < bottom + band))
            if edge and clicks.on_bar(running, viewport, pixel):
                edge = 0j
        was_at_edge, since = self._edge
        self._edge = edge, since if was_at_edge else time.monotonic()

    def _hover(self, context: Context, pixel: Pixel) -> None:
        running, viewport = self._session, viewport_under(context, pixel)
        running.pointer = (viewport.region.as_pointer(), pixel) if viewport else None
        if viewport:
            running.play_in(viewport)
        if running.paused:
            redraw_viewports(sidebar=False)

    def _drag(self, viewport: Viewport, press: _Press, pixel: Pixel) -> None:
        if not press.dragged:
            return
        if press.button == "LEFTMOUSE":
            self._session.box = press.region, viewport.local(press.pixel), viewport.local(pixel)
        else:
            press.unplanned = pixel
            self._plan_slots(viewport, press)
        redraw_viewports(sidebar=False)

    def _plan_slots(self, viewport: Viewport, press: _Press) -> None:
        """Preview a right drag's formation. For an army that is slow, so its slots follow in steps."""
        if not press.unplanned or (began := time.monotonic()) < press.plans_at:
            return
        if move := clicks.move_from_drag(self._session, viewport, press.pixel, press.unplanned):
            self._session.planned_slots = self._session.preview.world.plan_slots(move)
        press.unplanned, press.plans_at = None, began + PLANNING_SHARE * (time.monotonic() - began)
        redraw_viewports(sidebar=False)

    def _release(self, context: Context, viewport: Viewport, press: _Press, event: Event) -> None:
        pixel, running = (event.mouse_x, event.mouse_y), self._session
        if press.on_bar and not all(clicks.on_bar(running, viewport, each) for each in (press.pixel, pixel)):
            return  # the hand has left the bar, or the bar has left with its units
        if press.button == "RIGHTMOUSE":
            if press.dragged and (move := clicks.move_from_drag(running, viewport, press.pixel, pixel)):
                orders.give(running, replace(move, queue=event.shift))
            else:
                clicks.right_click(running, viewport, press.pixel, event.shift)
        elif press.dragged:
            clicks.select_box(running, viewport, press.pixel, pixel, event.shift)
        elif holds_ctrl(event) and not press.on_bar:
            clicks.select_scenery(running, viewport, press.pixel)
        else:
            self._click(context, viewport, press.pixel, event.shift)

    def _click(self, context: Context, viewport: Viewport, pixel: Pixel, shift: bool) -> None:
        """Click, and detect a double click, of which a modal operator is never told."""
        row, now = clicks.left_click(self._session, viewport, pixel, shift), time.monotonic()
        last_row, last_time = self._last_click
        double = (
            row == last_row and now - last_time < context.preferences.inputs.mouse_double_click_time / 1000
        )
        self._last_click = None if double else row, now
        if row is not None and double:
            clicks.select_alike(self._session, viewport, row, shift)
