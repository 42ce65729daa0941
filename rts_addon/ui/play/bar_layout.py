"""Lays out the command bar's buttons in a viewport. All is in pixels of its region."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import bpy

from ..common.viewport import Pixel, Viewport
from . import buttons
from .button import Button
from .game_session import GameSession

# In pixels at an interface scale of 1.
HEIGHT, WIDTHS, LETTER_WIDTH = 48, (48, 92), 5.4
GAP, PADDING, MARGIN = 3, 4, 8
MAX_HEIGHT_SHARE = 0.35  # in a small viewport it shrinks, to cover no more than this


class Rect(NamedTuple):
    """An axis-aligned rectangle."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def centre(self) -> Pixel:
        return round((self.left + self.right) / 2), round((self.bottom + self.top) / 2)

    def contains(self, pixel: Pixel) -> bool:
        return self.left <= pixel[0] <= self.right and self.bottom <= pixel[1] <= self.top

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.bottom - by, self.right + by, self.top + by)


@dataclass(frozen=True)
class BarLayout:
    """The places of the bar's buttons, for drawing and for hit tests."""

    places: list[tuple[Button, Rect]]
    trays: list[Rect]  # behind each section
    scale: float
    top: float

    def button_at(self, pixel: Pixel) -> Button | None:
        if pixel[1] > self.top:
            return None
        return next(
            (button for button, rect in self.places if rect.grown(GAP * self.scale / 2).contains(pixel)), None
        )

    def covers(self, pixel: Pixel) -> bool:
        """Whether a pixel is on the bar or in its gaps, so that a near miss does not drop the selection."""
        return any(tray.grown(GAP * self.scale).contains(pixel) for tray in self.trays)


def rectangles(running: GameSession, viewport: Viewport) -> dict[str, Rect]:
    """Return each button's rectangle, by its identifier."""
    return {button.identifier: rect for button, rect in lay_out(running, viewport).places}


class _Size(NamedTuple):
    """All that a button's place depends on."""

    section: str
    width: float


def lay_out(running: GameSession, viewport: Viewport) -> BarLayout:
    """Place the buttons in centred rows, from the bottom up."""
    shown, ui_scale = buttons.current(running), bpy.context.preferences.system.ui_scale or 1
    sizes = tuple([_size(button.name, button.identifier, button.section) for button in shown])
    rects, trays, scale, top = _arrange(sizes, viewport.uncovered(), ui_scale)
    return BarLayout(list(zip(shown, rects, strict=True)), trays, scale, top)


@lru_cache(maxsize=16)
def _arrange(
    sizes: tuple[_Size, ...], room: tuple[int, int, int, int], ui_scale: float
) -> tuple[list[Rect], list[Rect], float, float]:
    """Return the rectangles of the buttons and of the trays, and the bar's scale and top."""
    (left, bottom, right, top), pitch = room, HEIGHT + 2 * PADDING + GAP
    for shrink in (1, 0.85, 0.7, 0.55):
        scale = shrink * ui_scale
        rows = _rows(sizes, (right - left) / scale - 2 * MARGIN)
        if len(rows) * pitch * scale <= MAX_HEIGHT_SHARE * (top - bottom):
            break
    rects, trays = [], []
    for index, row in enumerate(rows):
        x = (left + right - _row_width(row) * scale) / 2
        y = round(bottom + (MARGIN + PADDING + index * pitch) * scale)
        for tray in row:
            x, start = x + PADDING * scale, x
            for button in tray:
                rects.append(Rect(round(x), y, round(x + button.width * scale), y + round(HEIGHT * scale)))
                x += (button.width + GAP) * scale
            x += PADDING * scale
            trays.append(Rect(start, y - PADDING * scale, x - GAP * scale, y + (HEIGHT + PADDING) * scale))
    return rects, trays, scale, max((tray.top for tray in trays), default=bottom)


@lru_cache(maxsize=256)
def _size(name: str, identifier: str, section: str) -> _Size:
    """Some widths are fixed, so that nothing moves under the pointer as a name changes."""
    fixed = identifier == "formation" or section == buttons.FIXED_ROW
    letters = 10 if fixed else len(name)
    return _Size(section, min(max(letters * LETTER_WIDTH + 10, WIDTHS[0]), WIDTHS[1]))


def _row_width(row: list[list[_Size]]) -> float:
    return sum(2 * PADDING + sum(button.width + GAP for button in tray) for tray in row) - GAP


def _rows(shown: tuple[_Size, ...], room: float) -> list[list[list[_Size]]]:
    """Each row is a list of trays. A section is split only if it is wider than a whole row."""
    trays: list[list[_Size]] = []
    for _, section in itertools.groupby(shown, key=lambda button: button.section):
        trays.append([])
        for button in section:
            if trays[-1] and _row_width([[*trays[-1], button]]) > room:
                trays.append([])
            trays[-1].append(button)
    rows: list[list[list[_Size]]] = []
    for tray in trays:
        if not rows or rows[-1][-1][0].section == buttons.FIXED_ROW or _row_width([*rows[-1], tray]) > room:
            rows.append([])
        rows[-1].append(tray)
    return rows
