"""The HUD, the screen-space pass during play: stock, clock, research, notices and the other 2D overlays."""

import textwrap
from functools import partial

import numpy as np
from bpy.types import Context

from ...bridge.playback.game_preview import GamePreview
from ...bridge.props.models import resource_colour
from ..common.viewport import Viewport
from ..drawing import display_lists, icons, primitives
from ..play.bar_layout import lay_out
from ..play.game_session import GameSession
from . import aiming, bar, buildings, hands_free, inspectors, labels, readout
from .ground_draw import MARKER_COLOURS
from .labels import anchors, health_bars, sides

# Sizes are in pixels at an interface scale of 1.
TEXT_SIZE, LINE_HEIGHT = 13, 25
MESSAGE_SIZE, WINNER_SIZE = 17, 32
MOST_MESSAGES = 4
NARROW_WIDTH = 600
NOTICE_SECONDS = 6

RowItem = tuple[primitives.Colour | None, str]  # the colour of an optional dot, and text
StatusRow = tuple[list[RowItem], primitives.Colour | None, float]  # its items, its flag's colour and progress


def draw(context: Context, viewport: Viewport, running: GameSession) -> None:
    display_lists.draw_once(partial(_draw, context, viewport.held_still(), running))


def _draw(context: Context, viewport: Viewport, running: GameSession) -> None:
    scale, overlays = context.preferences.system.ui_scale, context.scene.rts.overlays
    if overlays.health:
        _draw_build_progress(running.preview, viewport, scale)
    labels.draw(overlays, running, viewport, scale)
    _draw_marker_labels(running, viewport, scale)
    inspectors.draw_cut_labels(running.preview, viewport, scale)
    if overlays.click and running.trace:
        inspectors.draw_labels(running.trace, viewport, scale)
    if running.box and running.box[0] == viewport.region.as_pointer():
        _draw_selection_box(np.min(running.box[1:], axis=0), np.max(running.box[1:], axis=0), scale)
    buttons, pointer = lay_out(running, viewport), running.pointer_in(viewport)
    below = _draw_status_rows(running, viewport, context.window_manager.rts.speed, scale)
    _draw_announcements(running, viewport, below, scale)
    if overlays.readout:
        readout.draw(running, viewport, buttons, scale)
    words_top = hands_free.draw_command_line(running, viewport, buttons.top, scale)
    hovered = buttons.button_at(viewport.local(pointer)) if pointer else None
    if not hovered:  # a tooltip takes their place
        _draw_notices(running, viewport, words_top, scale)
    bar.draw(buttons, viewport, hovered)
    aiming.draw_cursor(running, viewport, buttons, scale)
    hands_free.draw_gaze(running, viewport, scale)


def _draw_build_progress(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    for ghost, progress in buildings.unfinished(preview).values():
        anchor = np.add(ghost.top, (0, 0, anchors.CLEARANCE * preview.unit_height))
        if progress and (pixel := viewport.projection().pixel_of(*anchor)):
            above = np.add(pixel, (0, 8 * scale))
            health_bars.draw_one(above, 56 * scale, progress, icons.TINTS["problem"], scale)


def _draw_marker_labels(running: GameSession, viewport: Viewport, scale: float) -> None:
    for marker in filter(lambda marker: marker.label, running.markers):
        if pixel := viewport.projection().pixel_of(*marker.position):
            colour = primitives.faded(primitives.paler(MARKER_COLOURS[marker.kind]), 1 - marker.age**3)
            primitives.text(marker.label, pixel[0], pixel[1] - 28 * scale, TEXT_SIZE * scale, colour)


def _draw_selection_box(low: np.ndarray, high: np.ndarray, scale: float) -> None:
    primitives.rectangles([*low, *high], (0.5, 1, 0.5, 0.12))
    corners = np.array([(*low, 0), (high[0], low[1], 0), (*high, 0), (low[0], high[1], 0)], float)
    primitives.lines(
        np.stack([corners, np.roll(corners, 1, axis=0)], axis=1), (0.6, 1, 0.6, 0.9), 1.5 * scale
    )


def _draw_status_rows(running: GameSession, viewport: Viewport, speed: float, scale: float) -> float:
    """Draw the status rows at the top: stock, clock, warnings, research and news. Returns their foot."""
    preview, world = running.preview, running.preview.world
    left, _, right, top = viewport.uncovered()
    centre, room = (left + right) / 2, right - left
    if room < NARROW_WIDTH * scale:  # go below the view's name
        top -= round(2 * LINE_HEIGHT * scale)
    pace = "Ended" if world.winner else "Paused" if running.paused else f"{speed:.3g}x" if speed != 1 else ""
    clock = f"{int(world.time // 60)}:{int(world.time % 60):02}  {pace}".strip()
    stock, warnings, research = running.held(
        "status", None, lambda: (_stock_rows(running), _warning_rows(running), _research_rows(running))
    )
    (items, flag, _), *others = stock or [([], None, 0)]
    rows: list[StatusRow] = [([*items, (None, clock)], flag, 0), *others, *warnings]
    rows += [([status], None, 0) for status in hands_free.statuses(running)]
    rows += research
    rows += [
        ([(None, text)], MARKER_COLOURS["move"], 0)
        for when, text in preview.notifications.news
        if world.time - when < NOTICE_SECONDS
    ]
    if preview.looking_through:
        rows.append(([(None, f"Looking through {preview.looking_through}")], MARKER_COLOURS["escort"], 0))
    for index, (items, flag, filled) in enumerate(rows):
        row = items, centre, top - (index + 1.2) * LINE_HEIGHT * scale, room, scale, flag, filled
        display_lists.draw(("status", viewport.region.as_pointer(), index), row, partial(_draw_row, *row))
    return top - (len(rows) + 0.4) * LINE_HEIGHT * scale


def _draw_announcements(running: GameSession, viewport: Viewport, top: float, scale: float) -> None:
    """Draw the winner and the triggers' messages, large, from `top` downwards."""
    world, (left, _, right, _) = running.preview.world, viewport.uncovered()
    lines = (
        [(f"Team {world.winner} wins", WINNER_SIZE, primitives.team_colour(world.winner))]
        if world.winner
        else []
    )
    columns = max(int((right - left) / scale / (0.6 * MESSAGE_SIZE)) - 6, 12)
    for message in world.messages[-MOST_MESSAGES:]:
        lines += [(line, MESSAGE_SIZE, primitives.GOLD) for line in textwrap.wrap(message, min(columns, 70))]
    x, y = (left + right) / 2, top
    for words, points, colour in lines:
        size = points * scale
        half, y = primitives.text_width(words, size) / 2 + 0.7 * size, y - 1.75 * size
        primitives.plate((x - half, y, x + half, y + 1.65 * size), 5 * scale, primitives.BACKDROP)
        primitives.text(words, x, y + 0.48 * size, size, colour)


def _draw_notices(running: GameSession, viewport: Viewport, bar_top: float, scale: float) -> None:
    preview, (left, _, right, _) = running.preview, viewport.uncovered()
    centre, room = (left + right) / 2, right - left
    notices = [
        text for when, text in preview.notifications.notices if preview.world.time - when < NOTICE_SECONDS
    ]
    for index, words in enumerate(reversed(notices)):
        _draw_row(
            [(None, words)],
            centre,
            bar_top + (index + 0.25) * LINE_HEIGHT * scale,
            room,
            scale,
            primitives.WARNING,
        )


def _warning_rows(running: GameSession) -> list[StatusRow]:
    if (real := running.profiler.slowed_to) is None or running.paused:
        return []
    return [([(None, f"Slowed to {real:.2g}x: this machine cannot keep up")], primitives.WARNING, 0)]


def _research_rows(running: GameSession) -> list[StatusRow]:
    topics = running.preview.world.research(running.team).values()
    return [
        ([(None, f"{s.label}  {s.progress:.0%}")], None, s.progress) for s in topics if s.status == "running"
    ]


def _stock_rows(running: GameSession) -> list[StatusRow]:
    """A row for each team that has a store or owns anything, listing every resource of the level.

    The fog of war hides those of other sides.
    """
    world, rows = running.preview.world, list[StatusRow]()
    owners = {store.team for store in world.sites.stores.values()}
    nothing = dict.fromkeys(running.preview.props.prop_state.resources, 0)
    for team, has in world.stock.items():
        side = sides.side_of(running, team)
        is_known = side in ("own", "ally") or not running.preview.scene.rts.overlays.fog
        if is_known and (has or (team in owners and nothing)):
            items: list[RowItem] = [(None, side.title())] if side in sides.SIDE_COLOURS else []
            items += [
                ((*resource_colour(name), 1), f"{name.title()} {count}")
                for name, count in (nothing | has).items()
            ]
            rows.append((items, primitives.team_colour(team), 0))
    return rows


def _draw_row(
    items: list[RowItem],
    x: float,
    y: float,
    room: float,
    scale: float,
    flag: primitives.Colour | None,
    filled: float = 0,
) -> None:
    """Draw one row on a backdrop, shrunk to fit `room`. `flag` colours its edge; `filled` is progress."""
    widths = [
        primitives.text_width(words, TEXT_SIZE * scale) + (30 if dot else 16) * scale for dot, words in items
    ]
    shrink = min(1, 0.96 * room / (sum(widths) + 12 * scale))
    half, top = shrink * (sum(widths) / 2 + 6 * scale), y + (LINE_HEIGHT - 3) * scale
    primitives.plate((x - half, y, x + half, top), 4 * scale, primitives.BACKDROP)
    if filled:
        primitives.plate((x - half, y, x - half + 2 * half * filled, top), 4 * scale, (0.25, 0.5, 0.9, 0.85))
    if flag:
        primitives.plate((x - half, y, x - half + 5 * scale, top), 2 * scale, flag)
    x, small = x - half + 15 * scale * shrink, scale * shrink
    for (dot, words), width in zip(items, widths, strict=True):
        if dot:
            primitives.dots((x + 4 * small, (y + top) / 2), 4.5 * small, dot)
        primitives.text(
            words, x + (14 * small if dot else 0), (y + top) / 2 - 4.5 * small, TEXT_SIZE * small, align=0
        )
        x += width * shrink
