"""Caches the result of frustum culling, so that a panning view does not cull an army in every frame.

The culling keeps a margin round the view. Its result serves until the view turns, zooms or pans that far.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

from mathutils import Vector

from ..common.viewport import Viewport

MARGIN = 0.05  # as a share of the view's distance
# A pan by this share of the margin uses it up, since the frustum's sides slant.
USABLE_SHARE = 0.7

Choice = TypeVar("Choice")


class ViewCache(Generic[Choice]):
    """Holds for each viewport a choice of what to draw, such as the units that get a ring."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[object, Vector, Choice]] = {}

    def get(self, viewport: Viewport, scale: float, choose: Callable[[float], Choice]) -> Choice:
        """`choose` takes the margin, as a length in the world. `scale` is the interface's."""
        region, view = viewport.region, viewport.region.data
        matrix, margin = view.view_matrix, MARGIN * view.view_distance
        stamp = matrix.to_3x3(), view.window_matrix.copy(), region.width, region.height, margin, scale
        entry, shift = self._entries.get(region.as_pointer()), matrix.to_translation()
        if not (entry and entry[0] == stamp and (entry[1] - shift).length <= USABLE_SHARE * margin):
            entry = self._entries[region.as_pointer()] = stamp, shift, choose(margin)
        return entry[2]
