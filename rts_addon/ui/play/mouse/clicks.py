"""Carries out clicks and drags. It takes pixels instead of events, so mouse and eye tracking share it."""

import math

import bpy
import numpy as np

from ....bridge.picking import pick_trace
from ....bridge.picking.raycaster import Raycaster, ground_location, ground_point, selectable
from ....core.base.arrays import Bools, Floats
from ....core.base.geometry2d import to_pairs
from ....core.navigation.ground.places import floor_under, place_on
from ....core.scenario.orders import Move
from ....core.scenario.rules import job_types
from ....core.scenario.rules.abilities import ON_A_UNIT, Ability
from ...common.viewport import Pixel, Viewport
from .. import bar_layout, building_buttons, buttons, orders
from ..game_session import SELECT, GameSession

NEAR_MISS = 8  # pixels


def left_click(running: GameSession, viewport: Viewport, pixel: Pixel, shift: bool = False) -> int | None:
    """Presses a button, aims what is armed, or selects. Returns the row that it picked to select."""
    shown = bar_layout.lay_out(running, viewport)
    if shown.covers(viewport.local(pixel)):
        if button := shown.button_at(viewport.local(pixel)):
            buttons.press(running, button.identifier)
        return None
    buttons.follow_selection(running)
    if running.armed != SELECT:
        aim(running, viewport, pixel, shift)
        return None
    row = _pick(running, viewport, pixel)
    select(running, np.arange(len(running.preview.selected)) == row, shift)
    return row


def right_click(running: GameSession, viewport: Viewport, pixel: Pixel, queue: bool = False) -> None:
    """Cancels what is armed, gives the selection a job or a move, or sets a building's rally point."""
    if running.armed != SELECT or on_bar(running, viewport, pixel):
        running.arm(SELECT)
        return
    preview, raycaster = running.preview, _cast_ray(running, viewport, pixel)
    if building := preview.building:
        orders.rally(running, building, raycaster.rally_target())
        return
    found = raycaster.order() if preview.selected.any() else None
    if _inspecting(running):
        running.trace = pick_trace.of_right_click(preview, raycaster, found)
    if isinstance(found, str):
        orders.target(running, found, queue)
    elif found:
        orders.move(running, found, queue)


def on_bar(running: GameSession, viewport: Viewport, pixel: Pixel) -> bool:
    return bar_layout.lay_out(running, viewport).covers(viewport.local(pixel))


def armed_ability(running: GameSession) -> tuple[str, Ability] | None:
    name = running.armed.removeprefix(buttons.ABILITY)
    return (name, running.preview.world.rules.abilities[name]) if name != running.armed else None


def tolerance(running: GameSession, viewport: Viewport) -> Floats:
    """[N]: how far off each unit a click may be."""
    preferences = bpy.context.preferences
    pixel_size = viewport.projection().pixel_size(running.preview.render_state.position)
    return NEAR_MISS * preferences.system.ui_scale * pixel_size


def select(running: GameSession, chosen: Bools, extend: bool = False) -> None:
    """Select these units. With `extend`, add them, or take them out if all are in already."""
    selected = running.preview.selected
    if extend:
        chosen = selected & ~chosen if selected[chosen].all() else selected | chosen
    running.preview.selected = chosen


def select_alike(running: GameSession, viewport: Viewport, row: int, extend: bool = False) -> None:
    """Select the units in view that have this one's type and team."""
    preview, units = running.preview, running.preview.world.units
    if units.building[row]:
        return
    alike = (units.type == units.type[row]) & (units.team == units.team[row])
    in_view = viewport.projection().project(preview.render_state.position)[1] & selectable(preview)
    chosen = alike & in_view
    preview.selected = preview.selected | chosen if extend else chosen


def select_box(
    running: GameSession, viewport: Viewport, corner: Pixel, opposite: Pixel, extend: bool = False
) -> None:
    """Select the units in a box. It takes one team, so that a box over a fight gets only one side."""
    preview, team = running.preview, running.preview.world.units.team
    low, high = np.sort([viewport.local(corner), viewport.local(opposite)], axis=0)
    inside = np.zeros(len(team), bool)
    half_axes = preview.render_state.half_axes(preview.world.units)
    ends = [(0.5, -1), (0.5, 1)] if half_axes.any() else []
    for share, end in [(0.1, 0), (0.5, 0), (0.9, 0), *ends]:
        points = preview.render_state.position.copy()
        points[:, :2] += end * to_pairs(half_axes)
        points[:, 2] += share * preview.proxies.height
        pixels, in_view = viewport.projection().project(points)
        inside |= in_view & ((low <= pixels) & (pixels <= high)).all(axis=1)
    inside &= selectable(preview)
    commanded = inside & (np.bincount(team, preview.selected) > 0)[team]
    side = team[commanded if commanded.any() or (extend and preview.selected.any()) else inside]
    select(running, inside & (team == np.bincount(side).argmax()) if len(side) else commanded, extend)


def select_scenery(running: GameSession, viewport: Viewport, pixel: Pixel) -> None:
    """Select an object with Blender's own selection, so that the user can drag an obstacle with G."""
    objects, raycaster = running.preview.view_layer.objects, Raycaster(running.preview, viewport.ray(pixel))
    running.preview.selected = np.zeros_like(running.preview.selected)
    for obj in objects.selected[:]:
        obj.select_set(False)
    if raycaster.scenery:
        objects.active = min(raycaster.scenery, key=lambda entry: entry[0])[1]
        objects.active.select_set(True)


def move_from_drag(running: GameSession, viewport: Viewport, left: Pixel, right: Pixel) -> Move | None:
    """Return the move that a right drag means. The drag draws the formation's front, from left to right."""
    preview, ray = running.preview, viewport.ray(right)
    first, last = ground_location(preview, viewport.ray(left)), ground_location(preview, ray)
    if not (preview.selected.any() and first and last):
        return None
    ground, drop = preview.world.ground.surface, first[2] - last[2]
    if (
        ground.layers > 1
        and drop > preview.proxies.height[preview.selected].min()
        and ray.origin.z > first[2]
    ):
        # It has slipped off a bridge or a walkway, and goes on at that height.
        over = ray.origin + ray.direction * ((first[2] - ray.origin.z) / ray.direction.z)
        middle = (first[0] + over.x) / 2, (first[1] + over.y) / 2, first[2]
        if first[2] - floor_under(ground, middle) < ground.step_height:
            last = over[:]
    start, end = first[:2], last[:2]
    if math.dist(start, end) < 1e-3:
        return None
    return Move(
        preview.selected_ids,
        place_on(ground, (complex(*start) + complex(*end)) / 2, floor_under(ground, first)),
        formation=orders.formation(),
        facing=math.atan2(end[0] - start[0], start[1] - end[1]),
        width=math.dist(start, end),
    )


def _inspecting(running: GameSession) -> bool:
    return bool(running.preview.scene.rts.overlays.click)


def _cast_ray(running: GameSession, viewport: Viewport, pixel: Pixel) -> Raycaster:
    return Raycaster(running.preview, viewport.ray(pixel), thorough=_inspecting(running))


def _pick(running: GameSession, viewport: Viewport, pixel: Pixel) -> int | None:
    raycaster = _cast_ray(running, viewport, pixel)
    row = raycaster.unit(tolerance(running, viewport))
    if _inspecting(running):
        running.trace = pick_trace.of_left_click(running.preview, raycaster, row)
    return row


def aim(running: GameSession, viewport: Viewport, pixel: Pixel, shift: bool, row: int | None = None) -> None:
    """Give the armed button its target: the unit in `row`, or else what is at the pixel.

    After a miss it stays armed. With Shift, so do attack-move, patrol and a building.
    """
    preview, armed = running.preview, armed_ability(running)
    if name := building_buttons.armed_type(running):
        if not (spot := ground_point(preview, viewport.ray(pixel))):
            preview.notify("Click the ground")
        elif building_buttons.place(running, name, spot, shift) and not shift:
            running.arm(SELECT)
        return
    on_a_unit = bool(armed and armed[1].target in ON_A_UNIT)
    if row is None and (on_a_unit or running.armed == buttons.ATTACK_MOVE):
        row = _pick(running, viewport, pixel)
    unit = None if row is None else preview.world.units.ids[row]
    point = None if on_a_unit else ground_point(preview, viewport.ray(pixel))
    if armed and (unit or point):
        if not orders.use(running, armed[0], point, unit):
            return
    elif unit and job_types.ATTACK in preview.world.jobs_at(unit, preview.selected_ids):
        orders.target(running, unit, shift)
    elif not point:
        preview.notify("Click a unit" if on_a_unit else "Click the ground")
        return
    elif running.armed == buttons.PATROL:
        orders.patrol(running, point, shift or bool(running.patrol_points))
    else:
        orders.move(running, point, shift, attack=True)
    if armed or not shift:
        running.arm(SELECT)
