"""Turns clicks and drags into a selection and orders."""

import math
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..bridge.rays import Probe, ground_point, selectable
from ..core.arrays import Bools
from ..core.orders import Move, Target
from .redraw import redraw_viewports
from .session import Marker, Session
from .viewport import Pixel, Viewport, viewport_under, viewports

NEAR_MISS = 8  # pixels
DRAG = {"LEFTMOUSE": 6, "RIGHTMOUSE": 20}  # pixels; an order is often given with the hand still moving


@dataclass
class _Press:
    button: str
    region: int  # its address
    pixel: Pixel
    dragged: bool = False


class Pointer:
    def __init__(self, session: Session) -> None:
        self._session, self._preview = session, session.preview
        self._press: _Press | None = None
        self._last_click: tuple[int | None, float] = None, 0.0  # the unit's row, and when

    @property
    def busy(self) -> bool:
        return self._press is not None

    def handle(self, context: Any, event: Any) -> bool:
        """True if the event was the game's, and so is not for Blender."""
        pixel = event.mouse_x, event.mouse_y
        if event.type in DRAG and event.value == "PRESS":
            viewport = viewport_under(context, pixel)
            if not viewport or event.alt or event.oskey:  # with these, the left button may orbit
                return False
            second_button = self._press and self._press.button != event.type
            self.cancel()
            self._press = None if second_button else _Press(event.type, viewport.region.as_pointer(), pixel)
            return True
        press = self._press
        if not press or event.type not in (press.button, "MOUSEMOVE"):
            return False
        viewport = next((v for v in viewports(context.window) if v.region.as_pointer() == press.region), None)
        press.dragged |= (
            math.dist(press.pixel, pixel) > DRAG[press.button] * context.preferences.system.ui_scale
        )
        if viewport and event.type == "MOUSEMOVE":
            self._drag(context, viewport, press, pixel)
            return True
        self.cancel()
        if viewport:
            self._release(context, viewport, press, event)
        return True

    def cancel(self) -> None:
        self._press = self._session.box = self._session.planned_slots = None
        redraw_viewports()

    def _drag(self, context: Any, viewport: Viewport, press: _Press, pixel: Pixel) -> None:
        if not press.dragged:
            return
        if press.button == "LEFTMOUSE":
            self._session.box = press.region, viewport.local(press.pixel), viewport.local(pixel)
        elif move := self._move_along(context, viewport, press.pixel, pixel):
            self._session.planned_slots = self._preview.world.plan_slots(move)
        redraw_viewports(sidebar=False)

    def _release(self, context: Any, viewport: Viewport, press: _Press, event: Any) -> None:
        pixel = event.mouse_x, event.mouse_y
        if press.button == "RIGHTMOUSE":
            move = self._move_along(context, viewport, press.pixel, pixel) if press.dragged else None
            if command := move or self._command_at(context, viewport, press.pixel):
                self._give(replace(command, queue=event.shift))
        elif press.dragged:
            self._select(self._in_box(viewport, press.pixel, pixel, event.shift), event.shift)
        elif event.ctrl:
            self._select_scenery(context, Probe(self._preview, viewport.ray(press.pixel)))
        else:
            self._click(context, viewport, press.pixel, event.shift)

    def _click(self, context: Any, viewport: Viewport, pixel: Pixel, extend: bool) -> None:
        preview, preferences = self._preview, context.preferences
        tolerance = NEAR_MISS * preferences.system.ui_scale * viewport.pixel_size(preview.moment.position)
        row, units = Probe(preview, viewport.ray(pixel)).unit(tolerance), preview.world.units
        # A modal operator is never told of a double click.
        last_row, last_time = self._last_click
        double = (
            row == last_row
            and time.monotonic() - last_time < preferences.inputs.mouse_double_click_time / 1000
        )
        self._last_click = None if double else row, time.monotonic()
        if row is not None and double:
            alike = (units.type == units.type[row]) & (units.team == units.team[row])
            in_view = viewport.project(preview.moment.position)[1] & selectable(preview)
            preview.selected = (preview.selected & extend) | (alike & in_view)
        else:
            self._select(np.arange(len(units)) == row, extend)

    def _select(self, chosen: Bools, extend: bool) -> None:
        """With Shift they are added, or taken out if all of them are in already."""
        selected = self._preview.selected
        if not extend:
            self._preview.selected = chosen
        else:
            self._preview.selected = selected & ~chosen if selected[chosen].all() else selected | chosen

    def _in_box(self, viewport: Viewport, corner: Pixel, opposite: Pixel, extend: bool) -> Bools:
        """Of one team, so that a box drawn over a fight takes only one side."""
        preview, team = self._preview, self._preview.world.units.team
        low, high = np.sort([viewport.local(corner), viewport.local(opposite)], axis=0)
        inside = np.zeros(len(team), bool)
        for share in (0.1, 0.5, 0.9):
            pixels, in_view = viewport.project(
                preview.moment.position + np.outer(preview.cast.height, (0, 0, share))
            )
            inside |= in_view & ((low <= pixels) & (pixels <= high)).all(axis=1)
        inside &= selectable(preview)
        commanded = inside & np.isin(team, team[preview.selected])
        side = team[commanded if commanded.any() or (extend and preview.selected.any()) else inside]
        return inside & (team == np.bincount(side).argmax()) if len(side) else commanded

    def _select_scenery(self, context: Any, probe: Probe) -> None:
        """Blender's own selection, so that the user can drag an obstacle with G."""
        self._preview.selected[:] = False
        for obj in context.view_layer.objects.selected[:]:
            obj.select_set(False)
        if probe.scenery:
            nearest = min(probe.scenery, key=lambda entry: entry[0])[1]
            nearest.select_set(True)
            context.view_layer.objects.active = nearest

    def _command_at(self, context: Any, viewport: Viewport, pixel: Pixel) -> Move | Target | None:
        names = self._preview.selected_ids
        found = Probe(self._preview, viewport.ray(pixel)).order() if names else None
        if isinstance(found, str):
            return Target(names, found)
        return Move(names, found, formation=context.window_manager.rts.formation) if found else None

    def _move_along(self, context: Any, viewport: Viewport, left: Pixel, right: Pixel) -> Move | None:
        """The drag draws the formation's front, from its left end to its right."""
        names = self._preview.selected_ids
        start, end = (ground_point(self._preview, viewport.ray(pixel)) for pixel in (left, right))
        if not (names and start and end) or math.dist(start, end) < 1e-3:
            return None
        return Move(
            names,
            ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2),
            formation=context.window_manager.rts.formation,
            facing=math.atan2(end[0] - start[0], start[1] - end[1]),
            width=math.dist(start, end),
        )

    def _give(self, command: Move | Target) -> None:
        world = self._preview.world
        self._preview.give(command)
        if isinstance(command, Move):
            marker = Marker("move", command.move, float(world.units.radius[self._preview.selected].max()))
        elif site := world.sites.factories.get(command.target):
            marker = Marker("job", site.spec.position, site.spec.radius)
        else:
            row = world.units.row[command.target]
            marker = Marker("attack", tuple(world.units.position[row]), float(world.units.radius[row]))
        self._session.markers.append(marker)
