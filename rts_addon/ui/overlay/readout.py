"""Draws the performance readout during play: frame rate, time by part, and counts of rigs and instances."""

from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from ...core.view.frame_pacing import FrameTimings
from ..common.viewport import Viewport
from ..drawing import display_lists, primitives
from ..play.bar_layout import BarLayout, Rect
from ..play.game_session import GameSession

# In pixels at an interface scale of 1.
TEXT_SIZE, LINE_HEIGHT, PADDING, MARGIN, WIDTH, GAUGE_HEIGHT = 10, 13, 6, 8, 132, 4
_PARTS: dict[str, tuple[str, primitives.Colour]] = {
    "simulation": ("Simulation", (1, 0.7, 0.25, 1)),
    "posing": ("Posing", (0.45, 0.85, 1, 1)),
    "overlay": ("Overlay", (0.55, 1, 0.55, 1)),
    "rest": ("Drawing, idle", (0.7, 0.72, 0.76, 1)),
}


def draw(running: GameSession, viewport: Viewport, bar: BarLayout, scale: float) -> None:
    if reading := running.profiler.reading:
        figures = running.held("readout", None, lambda: (reading, _counts(running)))
        shown = *figures, viewport.uncovered()[:2], bar.trays, scale
        display_lists.draw(("readout", viewport.region.as_pointer()), shown, partial(_draw_figures, *shown))


def _draw_figures(
    reading: FrameTimings, counts: str, corner: tuple[int, int], trays: list[Rect], scale: float
) -> None:
    frame = sum(reading.seconds.values())
    rows = [(f"{1 / frame:.{0 if frame < 0.1 else 1}f} fps", frame, primitives.WHITE)]
    rows += [(name, reading.seconds[part], colour) for part, (name, colour) in _PARTS.items()]
    size, padding = TEXT_SIZE * scale, PADDING * scale
    left, bottom = (edge + MARGIN * scale for edge in corner)
    right = left + max(WIDTH * scale, primitives.text_width(counts, size) + 2 * padding)
    bottom = max([bottom, *(tray.top + padding for tray in trays if tray.left < right + padding)])
    top = bottom + ((len(rows) + 1) * LINE_HEIGHT + 2 * GAUGE_HEIGHT) * scale + 1.5 * padding
    primitives.plate((left, bottom, right, top), 4 * scale, primitives.BACKDROP)
    left, right = left + padding, right - padding
    for index, (name, seconds, colour) in enumerate(rows, 1):
        y = top - index * LINE_HEIGHT * scale
        primitives.text(name, left, y, size, colour, align=0)
        primitives.text(f"{1000 * seconds:.1f} ms", right, y, size, colour, align=1)
    edges = list(accumulate(((right - left) * seconds / frame for _, seconds, _ in rows[1:]), initial=left))
    low, high = (bottom + padding + (LINE_HEIGHT + rise) * scale for rise in (0, GAUGE_HEIGHT))
    gauge = [(start, low, end, high) for start, end in pairwise(edges)]
    primitives.rectangles(gauge, [colour for _, colour in _PARTS.values()])
    primitives.text(counts, left, bottom + padding, size, align=0)


def _counts(running: GameSession) -> str:
    preview = running.preview
    rigs = preview.proxies.rigs
    instances = np.count_nonzero(preview.proxies.instanced & preview.render_state.shown)
    return f"{rigs:,} {'rig' if rigs == 1 else 'rigs'}, {instances:,} instance{'' if instances == 1 else 's'}"
