"""Draws targeting feedback while an ability or order waits for its click: range, area and cursor."""

from dataclasses import dataclass

import numpy as np

from ...bridge.picking.raycaster import ground_point, unit_near
from ...core.base.schema import Place
from ...core.scenario.rules.abilities import ON_A_UNIT, Ability
from ..common.viewport import Viewport
from ..drawing import icons, primitives
from ..play import building_buttons, buttons
from ..play.bar_layout import BarLayout
from ..play.game_session import SELECT, GameSession
from ..play.mouse import clicks
from ..play.order_markers import tone_of
from . import buildings
from .ground_draw import MARKER_COLOURS, GroundDraw

_CROSSHAIR_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_REFUSED: primitives.Colour = (0.75, 0.75, 0.75, 1)


@dataclass(frozen=True)
class _Aim:
    """The point or unit under the pointer, and the reason if it is not a valid target."""

    point: Place | None = None
    unit: int | None = None
    refusal: str = ""


def draw_ground(running: GameSession, viewport: Viewport, ground_draw: GroundDraw) -> None:
    if running.armed == SELECT or not running.preview.selected.any():
        return
    preview, aim, colour = running.preview, _current_aim(running, viewport), _armed_colour(running)
    if name := building_buttons.armed_type(running):
        if aim.point:
            buildings.draw_placement(running, name, aim.point, not aim.refusal, viewport, ground_draw)
        return
    units, position = preview.world.units, preview.render_state.position
    if armed := clicks.armed_ability(running):
        _draw_ability_range(running, *armed, aim, ground_draw)
    elif running.armed == buttons.PATROL:
        stops = preview.world.ground.on_floors([*running.patrol_points, *filter(None, [aim.point])])
        points = np.vstack([np.median(position[preview.selected], axis=0), stops])
        ground_draw.walks(np.stack([points[:-1], points[1:]], axis=1), colour, 2)
        ground_draw.circles(stops, 0.5 * units.radius[preview.selected].max(), colour, 2)
    if aim.unit is not None:
        ground_draw.disc(
            position[aim.unit], 1.5 * units.radius[aim.unit], _REFUSED if aim.refusal else colour
        )
    elif aim.point:
        ground_draw.disc(
            preview.world.ground.on_floors([aim.point])[0], units.radius[preview.selected].max(), colour
        )


def draw_cursor(running: GameSession, viewport: Viewport, bar: BarLayout, scale: float) -> None:
    if running.armed == SELECT:
        return
    button = next((button for button, _ in bar.places if button.identifier == running.armed), None)
    if not button or not (pixel := running.pointer_in(viewport)) or bar.covers(viewport.local(pixel)):
        return
    (x, y), refusal = viewport.local(pixel), _current_aim(running, viewport).refusal
    colour = _REFUSED if refusal else _armed_colour(running)
    ticks = np.array(
        [[(x + r * dx, y + r * dy, 0) for r in (5 * scale, 15 * scale)] for dx, dy in _CROSSHAIR_DIRECTIONS]
    )
    primitives.lines(ticks, (0, 0, 0, 0.8), 4.5 * scale)
    primitives.lines(ticks, colour, 2 * scale)
    words = refusal or button.name
    left, bottom = x + 16 * scale, y - 38 * scale
    width = primitives.text_width(words, 12 * scale) + 34 * scale
    if left + width > viewport.uncovered()[2]:  # no room on the right of the cursor
        left -= width + 32 * scale
    primitives.plates([(left, bottom, left + width, bottom + 22 * scale)], 5 * scale, primitives.BACKDROP)
    if button.glyph in icons.SEGMENTS:
        icons.draw(button.glyph, (left + 13 * scale, bottom + 11 * scale), 7 * scale, colour, 1.4 * scale)
    primitives.text(words, left + 26 * scale, bottom + 7 * scale, 12 * scale, align=0)


def _armed_colour(running: GameSession) -> primitives.Colour:
    if building_buttons.armed_type(running):
        return MARKER_COLOURS["move"]
    armed = clicks.armed_ability(running)
    return MARKER_COLOURS[
        tone_of(armed[1]) if armed else "escort" if running.armed == buttons.PATROL else "attack"
    ]


def _current_aim(running: GameSession, viewport: Viewport) -> _Aim:
    if not (pixel := running.pointer_in(viewport)):
        return _Aim()
    preview, ray, armed = running.preview, viewport.ray(pixel), clicks.armed_ability(running)
    if (name := building_buttons.armed_type(running)) and (point := ground_point(preview, ray)):
        return _Aim(point, refusal=building_buttons.placement_refusal(running, name, point))
    if not armed or armed[1].target not in ON_A_UNIT:
        return _Aim(ground_point(preview, ray))
    if (row := unit_near(preview, ray, clicks.tolerance(running, viewport))) is None:
        return _Aim()
    refusal = preview.world.ability_refusal(np.flatnonzero(preview.selected), armed[0], row)
    return _Aim(tuple(preview.render_state.position[row]), row, refusal)


def _draw_ability_range(
    running: GameSession, name: str, ability: Ability, aim: _Aim, ground_draw: GroundDraw
) -> None:
    """Draw an ability's range and area for its caster, the nearest of the units that are ready soonest."""
    preview, colour = running.preview, _armed_colour(running)
    units, position = preview.world.units, preview.render_state.position
    if not len(rows := preview.world.ability_owners(np.flatnonzero(preview.selected), name)):
        return
    aimed = preview.world.ground.on_floors([aim.point])[0] if aim.point else position[rows[0]]
    distance = np.hypot(*(position - aimed)[:, :2].T)
    wait = preview.world.ability_waits(rows, name)
    ready = rows[wait == wait.min()]
    caster = ready[distance[ready].argmin()]
    if ability.range:
        ground_draw.disc(position[caster], ability.range, (1, 1, 1, 0.8), fill=0.02)
    if aim.point:
        ground_draw.walks(np.array([[position[caster], aimed]]), primitives.faded(colour, 0.6), 1.5)
    if aim.point and ability.target == "area":
        radius = ability.area_for(units.radius[caster])
        inside = units.solid & ~preview.hidden & (distance <= radius)
        if ability.affects != "all":
            inside &= (units.friends if ability.affects == "friends" else units.hostile)(slice(None), caster)
        ground_draw.disc(aimed, radius, colour)
        ground_draw.footprints(position[inside], 1.45 * units.radius[inside], colour).draw(2.5)
