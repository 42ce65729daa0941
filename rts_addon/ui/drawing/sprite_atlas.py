"""A texture atlas of small pictures, such as a string or an icon, each painted once and then drawn as a quad.

`blf` makes a draw call for each string, with two quads for each outlined letter, and a polyline has a quad
for each segment. As sprites, all of a frame's text and icons go into one batch with its plates.

A sprite holds coverage and no colour: red is its fill, and green what shows of its outline.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import gpu
from mathutils import Matrix

from ...bridge.blender.caches import file_cache

FILL, OUTLINE = (1, 0, 0, 1), (0, 1, 0, 1)  # the colours to paint in
PAGE_SIZE, LARGEST_PAGE = 1024, 8192  # pixels a side. A larger sprite has a page of its own
MAX_PAGES = 4  # beyond which the atlas starts afresh
SHELF_STEP = 8  # sprites whose heights round up to the same multiple share a shelf

_GPU: Any = gpu  # whose stubs lack the context managers

Bounds = tuple[int, int, int, int]  # left, bottom, right and top, in pixels from a sprite's origin
Painter = Callable[[int, int], None]  # paints a sprite with its origin at this pixel


class Page:
    """One texture of the atlas, filled by shelf packing. It lives as long as a sprite on it is in use."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._shelves: dict[int, tuple[int, int]] = {}  # the next free pixel, by the shelf's height
        self._top = 0  # of the highest shelf
        self._unpainted: list[tuple[Painter, int, int]] = []
        self._texture: Any = None

    def add(self, bounds: Bounds, paint: Painter) -> "Sprite | None":
        """Returns None if there is no room."""
        left, bottom, right, top = bounds
        width = min(right - left, LARGEST_PAGE)
        height = min(-((bottom - top) // SHELF_STEP) * SHELF_STEP, LARGEST_PAGE)
        x, y = self._shelves.get(height, (self._width, 0))
        if x + width > self._width:
            if width > self._width or self._top + height > self._height:
                return None
            x, y, self._top = 0, self._top, self._top + height
        self._shelves[height] = x + width, y
        self._unpainted.append((paint, x - left, y - bottom))
        return Sprite(self, (left, bottom, left + width, min(top, bottom + height)), x - left, y - bottom)

    def texture(self) -> Any:
        """Paint the new sprites, all in one pass, and return the texture."""
        if is_new := self._texture is None:
            self._texture = _GPU.types.GPUTexture((self._width, self._height), format="RGBA8")
        if self._unpainted:
            # A framebuffer belongs to one context. A new `GPUOffScreen` would unbind the viewport's.
            target = _GPU.types.GPUFrameBuffer(color_slots=self._texture)
            with target.bind(), _GPU.matrix.push_pop(), _GPU.matrix.push_pop_projection():
                if is_new:
                    target.clear(color=(0, 0, 0, 0))
                self._paint()
        return self._texture

    def _paint(self) -> None:
        gpu.state.viewport_set(0, 0, self._width, self._height)
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(
            Matrix(((2 / self._width, 0, 0, -1), (0, 2 / self._height, 0, -1), (0, 0, 1, 0), (0, 0, 0, 1)))
        )
        while self._unpainted:
            paint, x, y = self._unpainted.pop()
            paint(x, y)


class Sprite(NamedTuple):
    """A picture in the atlas, whose origin is at the pixel `x`, `y` of its page."""

    page: Page
    bounds: Bounds
    x: int
    y: int


class SpriteAtlas:
    """Finds a sprite by its key, or makes it."""

    def __init__(self) -> None:
        self._sprites: dict[Hashable, Sprite] = {}
        self._pages: list[Page] = []

    def get(self, key: Hashable, describe: Callable[[], tuple[Bounds, Painter]]) -> Sprite:
        if not (sprite := self._sprites.get(key)):
            sprite = self._add(*describe())
            self._sprites[key] = sprite
        return sprite

    def _add(self, bounds: Bounds, paint: Painter) -> Sprite:
        for page in self._pages:
            if sprite := page.add(bounds, paint):
                return sprite
        if len(self._pages) >= MAX_PAGES:
            self._sprites, self._pages = {}, []
        left, bottom, right, top = bounds
        sides = (
            min(max(side + SHELF_STEP, PAGE_SIZE), LARGEST_PAGE) for side in (right - left, top - bottom)
        )
        self._pages.append(Page(*sides))
        return self._add(bounds, paint)


_atlases: dict[None, SpriteAtlas] = file_cache({})


def sprite(key: Hashable, describe: Callable[[], tuple[Bounds, Painter]]) -> Sprite:
    """Return the sprite with this key. `describe` is called only if it is new."""
    return (_atlases.get(None) or _atlases.setdefault(None, SpriteAtlas())).get(key, describe)


def forget() -> None:
    _atlases.clear()
