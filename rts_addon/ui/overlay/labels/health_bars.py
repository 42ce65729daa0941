"""Draws health bars. In a large selection only the wounded have one, and in a crowd it fits its unit."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....core.base.arrays import Floats
from ...common.viewport import Viewport
from ...drawing import primitives
from ...drawing.view_cache import ViewCache
from ...play.game_session import GameSession
from .anchors import Anchors, favoured, legible
from .sides import UNMARKED, side_colours

# Sizes are in pixels at an interface scale of 1.
HEIGHT, LEAST_WIDTH, MOST_WIDTH = 4, 18, 70
SMALLEST = 7  # how wide a unit in a crowd has to look
MAX_BARS = 400
_BORDERS = np.multiply.outer([[2], [1], [0]], (-1, -1, 1, 1))  # of a bar's frame, backdrop and filling


class _BarChoice(NamedTuple):
    """The units that get a health bar in one view, and how each bar looks."""

    anchors: Anchors
    least_widths: Floats
    layers: Floats  # as `_layer_colours` gives them


class _BarCandidates:
    """The units that would get a bar if they were in view. A moving view has only to choose among them."""

    def __init__(self, running: GameSession) -> None:
        self._preview = preview = running.preview
        units, is_favoured = preview.world.units, favoured(preview)
        wanted = units.alive & ((is_favoured & preview.selected) | (units.health < units.full_health))
        if building := preview.building:
            wanted[units.row[building.id]] = True
        rows = wanted.nonzero()[0]
        self._anchors, self._is_favoured = Anchors.of(preview, rows), is_favoured[rows]
        self._teams = units.team[rows]
        self._layers = _layer_colours(list(map(primitives.team_colour, units.teams)), side_colours(running))
        self._choices: ViewCache[_BarChoice | None] = ViewCache()

    def choice(self, viewport: Viewport, scale: float) -> _BarChoice | None:
        if not len(self._teams):
            return None
        return self._choices.get(viewport, scale, partial(self._choose, viewport, scale))

    def _choose(self, viewport: Viewport, scale: float, margin: float) -> _BarChoice | None:
        _, outside, widths = self._anchors.locate(self._preview, viewport)
        if not len(chosen := legible(self._is_favoured, outside, widths, SMALLEST * scale, MAX_BARS, margin)):
            return None
        least_widths = LEAST_WIDTH * scale * self._is_favoured[chosen]
        return _BarChoice(self._anchors.take(chosen), least_widths, self._layers.take(self._teams[chosen], 1))


def draw(running: GameSession, viewport: Viewport, scale: float) -> None:
    if not (bars := running.held("bars", None, partial(_BarCandidates, running)).choice(viewport, scale)):
        return
    units, rows = running.preview.world.units, bars.anchors.rows
    pixels, outside, widths = bars.anchors.locate(running.preview, viewport)
    widths = np.minimum(np.maximum(widths, bars.least_widths), MOST_WIDTH * scale)
    boxes = _layer_boxes(pixels, widths, units.health[rows] / units.full_health[rows], scale)
    boxes *= ((outside <= 0) & units.alive[rows])[:, None]  # an empty box draws nothing
    primitives.rectangles(boxes[-len(bars.layers) :], bars.layers)


def draw_one(pixel: Floats, width: float, fraction: float, colour: primitives.Colour, scale: float) -> None:
    """Draw a bar in the style of the health bars, for something else."""
    layers = _layer_colours([colour], [UNMARKED])
    boxes = _layer_boxes(pixel[None], np.array([width]), np.array([fraction]), scale)
    primitives.rectangles(boxes[-len(layers) :], layers)


def _layer_colours(colours: ArrayLike, frames: ArrayLike) -> Floats:
    """[3, N, 4]: the colours of the frames, backdrops and fillings. Without any frame, that layer goes."""
    layers = np.empty((3, *np.shape(colours)), np.float32)
    layers[0], layers[1], layers[2] = frames, primitives.BACKDROP, colours
    return layers if layers[0].any() else layers[1:]


def _layer_boxes(pixels: Floats, widths: Floats, fractions: Floats, scale: float) -> Floats:
    """[3, N, 4]: the boxes of the frames, backdrops and fillings, on whole pixels."""
    heights = np.rint(np.minimum(HEIGHT * scale, np.maximum(widths / 4.5, 2)))
    widths = np.rint(widths)
    left, bottom = np.rint(pixels[:, 0] - widths / 2), np.rint(pixels[:, 1])
    boxes = np.array([left, bottom, left + widths, bottom + heights]).T + _BORDERS
    boxes[2, :, 2] = left + widths * fractions
    return boxes
