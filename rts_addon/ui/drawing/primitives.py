"""Drawing primitives on Blender's `gpu` and `blf`: lines, filled shapes and text.

Each call for lines or shapes draws a whole array of them in one batch. Rectangles, plates, dots and text are
quads, which a display list merges with their neighbours.
"""

from functools import cache, lru_cache, partial
from typing import Any, Literal

import blf
import bpy
import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.base import teams
from ...core.base.arrays import Floats, Ints
from ...core.base.geometry2d import to_pairs, to_points
from . import display_lists, sprite_atlas
from .screen_quads import ScreenQuads

Colour = tuple[float, float, float, float]

WHITE: Colour = (1, 1, 1, 1)
GOLD: Colour = (1, 0.83, 0.35, 1)
WARNING: Colour = (1, 0.7, 0.2, 1)
BACKDROP: Colour = (0.03, 0.03, 0.04, 0.78)
SIDES = 28  # of a circle
OUTLINE_OPACITY = 0.9  # of text
_FOR_POINTS = "POINT_" if bpy.app.version >= (4, 5, 0) else ""  # before the name of a built-in shader


@lru_cache(maxsize=256)
def team_colour(team: str) -> Colour:
    return (*teams.team_colour(team), 1)


def faded(colour: Colour, opacity: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * opacity


def paler(colour: Colour) -> Colour:
    return (1 + colour[0]) / 2, (1 + colour[1]) / 2, (1 + colour[2]) / 2, colour[3]


def rims(centres: ArrayLike, radii: ArrayLike, sides: int = SIDES) -> Floats:
    """Circles as closed polylines [N, sides + 1, 2]."""
    turns = np.exp(2j * np.pi / sides * np.arange(sides + 1))
    return to_pairs(to_points(centres)[:, None] + np.reshape(radii, (-1, 1)) * turns)


def joined(points: Floats) -> Floats:
    """Convert polylines [N, K, D] to segments [N, K - 1, 2, D]."""
    ends = np.arange(1, 2 * points.shape[1] - 1) // 2
    return points.take(ends, axis=1).reshape(len(points), points.shape[1] - 1, 2, points.shape[2])


def circles(centres: ArrayLike, radii: ArrayLike) -> Floats:
    """Circles as segments [N, S, 2, 2]."""
    return joined(rims(centres, radii))


class Lines:
    """A batch of line segments that stays on the GPU, for lines that are drawn more than once."""

    def __init__(self, segments: Floats, colours: ArrayLike) -> None:
        """`segments` is [N, ..., 2, 2 or 3], and there is one colour or N."""
        self._shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
        self._batch = _batch("LINES", segments, colours) if segments.size else None

    def draw(self, width: float) -> None:
        if self._batch:
            display_lists.submit(partial(self._draw, self._batch, width))

    def _draw(self, batch: gpu.types.GPUBatch, width: float) -> None:
        self._shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        self._shader.uniform_float("lineWidth", width)
        _draw_blended(batch, self._shader)


class Triangles:
    """A batch of filled triangles that stays on the GPU."""

    def __init__(self, corners: Floats, colours: ArrayLike) -> None:
        """`corners` is [N, ..., 2 or 3], in threes, and there is one colour or N."""
        self._shader = gpu.shader.from_builtin("SMOOTH_COLOR")
        self._batch = _batch("TRIS", corners, colours) if corners.size else None

    def draw(self) -> None:
        if self._batch:
            display_lists.submit(partial(_draw_blended, self._batch, self._shader))


def lines(segments: Floats, colours: ArrayLike, width: float) -> None:
    Lines(segments, colours).draw(width)


def specks(points: Floats, colours: ArrayLike, size: float) -> None:
    """Draw a mark of `size` pixels at each point [N, 2 or 3], which is far cheaper than a line."""
    if len(points):
        uniform = colours if np.ndim(colours) == 1 else None
        batch = _batch("POINTS", points, colours if uniform is None else None)
        display_lists.submit(partial(_draw_points, batch, size, uniform))


def rectangles(boxes: ArrayLike, colours: ArrayLike) -> None:
    """Fill rectangles, given [N, 4] in pixels: left, bottom, right and top."""
    plates(boxes, 0, colours)


def fans(points: Floats, colours: ArrayLike) -> None:
    """Fill polygons [N, K, 2 or 3], each as a triangle fan from its first point."""
    if points.size:
        Triangles(points.take(_fan(points.shape[1]), axis=1), colours).draw()


def plates(boxes: ArrayLike, rounding: float, colours: ArrayLike) -> None:
    """Fill rounded rectangles, given as for `rectangles`."""
    display_lists.submit(ScreenQuads.plates(boxes, rounding, colours))


def plate(box: tuple[float, float, float, float], rounding: float, colour: Colour) -> None:
    """Fill one rounded rectangle."""
    display_lists.submit(ScreenQuads.plate(box, rounding, colour))


def dots(centres: ArrayLike, radius: float, colours: ArrayLike) -> None:
    """Fill circles, given their centres and radius in pixels."""
    middles = np.reshape(centres, (-1, 2))
    plates(np.hstack([middles - radius, middles + radius]), radius, colours)


def fitted(words: str, size: float, room: float) -> str:
    """Shorten the text with an ellipsis until it is at most `room` pixels wide."""
    while len(words) > 2 and text_width(words, size) > room:
        words = words.removesuffix("\N{HORIZONTAL ELLIPSIS}")[:-1] + "\N{HORIZONTAL ELLIPSIS}"
    return words


@lru_cache(maxsize=4096)
def text_width(words: str, size: float) -> float:
    blf.size(0, size)
    return float(blf.dimensions(0, words)[0])


def text(words: str, x: float, y: float, size: float, colour: Colour = WHITE, align: float = 0.5) -> None:
    """Draw text with a dark outline, legible on any ground. `align` is 0 for left and 0.5 for centred."""
    if words:
        left = x - align * text_width(words, size) if align else x
        sprite = sprite_atlas.sprite((words, size), partial(_text_sprite, words, size))
        display_lists.submit(ScreenQuads.sprite(sprite, round(left), round(y), colour, OUTLINE_OPACITY))


def follow_font(preferences: bpy.types.Preferences) -> None:
    """Measure and paint all text again if the user has changed how Blender draws it."""
    view = preferences.view
    _use_font(
        view.font_path_ui, view.use_text_antialiasing, view.use_text_render_subpixelaa, view.text_hinting
    )


@lru_cache(maxsize=1)
def _use_font(*_settings: object) -> None:
    text_width.cache_clear()
    sprite_atlas.forget()
    display_lists.forget()


def _draw_blended(batch: gpu.types.GPUBatch, shader: gpu.types.GPUShader) -> None:
    gpu.state.blend_set("ALPHA")
    batch.draw(shader)


def _draw_points(batch: gpu.types.GPUBatch, size: float, uniform: Any) -> None:
    shader = gpu.shader.from_builtin(_FOR_POINTS + ("FLAT_COLOR" if uniform is None else "UNIFORM_COLOR"))
    if uniform is not None:
        shader.uniform_float("color", uniform)
    gpu.state.program_point_size_set(False)
    gpu.state.point_size_set(size)
    _draw_blended(batch, shader)
    gpu.state.point_size_set(1)


def _text_sprite(words: str, size: float) -> tuple[sprite_atlas.Bounds, sprite_atlas.Painter]:
    """The bounds leave room for the outline, for accents and for letters that overhang."""
    margin = 2 + int(size / 5)
    bounds = -margin, -2 - int(size / 2), int(text_width(words, size)) + margin, 2 + int(1.25 * size)
    return bounds, partial(_paint_text, words, size)


def _paint_text(words: str, size: float, left: int, baseline: int) -> None:
    blf.size(0, size)
    blf.position(0, left, baseline, 0)
    blf.color(0, *sprite_atlas.FILL)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, *sprite_atlas.OUTLINE)
    blf.shadow_offset(0, 0, 0)
    blf.draw(0, words)
    blf.disable(0, blf.SHADOW)


@cache
def _fan(count: int) -> Ints:
    """Return the corners of the triangles that fill a polygon of `count` points."""
    return np.ravel([(0, corner - 1, corner) for corner in range(2, count)])


@cache
def _vertex_format(has_colours: bool) -> gpu.types.GPUVertFormat:
    """`batch_for_shader` would work it out again for each batch."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="pos", comp_type="F32", len=3, fetch_mode="FLOAT")
    if has_colours:
        layout.attr_add(id="color", comp_type="F32", len=4, fetch_mode="FLOAT")
    return layout


def _batch(
    kind: Literal["POINTS", "LINES", "TRIS"], points: Floats, colours: ArrayLike | None
) -> gpu.types.GPUBatch:
    flat = points.reshape(-1, points.shape[-1])
    if flat.shape[1] == 2:
        flat = np.column_stack([flat, np.zeros(len(flat))])
    flat = np.ascontiguousarray(flat, np.float32)  # doubles would silently draw garbage
    vertices: Any = gpu.types.GPUVertBuf(_vertex_format(colours is not None), len(flat))
    vertices.attr_fill("pos", flat)
    if colours is not None:
        table = np.asarray(colours, np.float32).reshape(-1, 4)
        vertices.attr_fill("color", table.repeat(len(flat) // len(table), axis=0))
    return gpu.types.GPUBatch(type=kind, buf=vertices)
