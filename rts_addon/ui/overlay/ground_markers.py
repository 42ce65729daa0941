"""Ground markers under any number of units, with level of detail: rings for near units, dots for far ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats
from ...core.view import decluttering
from ..common.viewport import Viewport
from . import primitives

MAX_SMOOTH_RINGS = 150  # up to this many units all get smooth rings, however small they look
MAX_RINGS, COARSE_SIDES = 500, 10  # with more, only the nearest get rings, with fewer sides
# In pixels at an interface scale of 1.
MIN_RING_RADIUS, DOT_SIZE, DOT_CELL = 5, 3, 5


@dataclass(frozen=True, eq=False)
class GroundMarkers:
    """The ring and dot geometry for a set of units, culled and simplified for one view."""

    rings: Floats  # [R, S, 2, 3]
    ring_colours: Floats  # [R, 4]
    dots: Floats  # [P, 2, 3]
    dot_colours: Floats  # [P, 4]
    scale: float

    @classmethod
    def of(
        cls,
        viewport: Viewport,
        feet: Floats,
        radii: Floats,
        colours: ArrayLike,
        scale: float,
        drape: Callable[[Floats], Floats] | None = None,
    ) -> "GroundMarkers":
        """Build markers at `feet` [N, 3], with one colour or N. Without `drape`, each ring is level."""
        colours = np.broadcast_to(colours, (len(feet), 4))
        pixels, in_view, zoom = viewport.locate(feet, reach=radii)
        shown, sizes = np.flatnonzero(in_view), radii * zoom
        ringed, dotted, sides = shown, shown[:0], primitives.SIDES
        if len(shown) > MAX_SMOOTH_RINGS:
            large = shown[sizes[shown] >= MIN_RING_RADIUS * scale]
            ringed = large[decluttering.greatest(sizes[large], MAX_RINGS)]
            sides = COARSE_SIDES if len(ringed) > MAX_SMOOTH_RINGS else sides
            in_view[ringed] = False
            rest = np.flatnonzero(in_view & (sizes < viewport.region.width))
            dotted = rest[decluttering.one_a_cell(pixels.take(rest, axis=0), DOT_CELL * scale)]
        flat = primitives.rims(feet[ringed, :2], radii[ringed], sides)
        rims = drape(flat) if drape else np.dstack([flat, feet[ringed, 2:].repeat(sides + 1, axis=1)])
        half = np.outer(DOT_SIZE / 2 * scale / zoom[dotted], viewport.right())
        middles = feet.take(dotted, axis=0)
        dots = np.stack([middles - half, middles + half], axis=1)
        return cls(primitives.joined(rims), colours[ringed], dots, colours[dotted], scale)

    def draw_rings(self, width: float, opacity: float = 1) -> None:
        primitives.lines(self.rings, self.ring_colours * (1, 1, 1, opacity), width * self.scale)

    def draw_dots(self) -> None:
        primitives.lines(self.dots, self.dot_colours, DOT_SIZE * self.scale)

    def draw(self, width: float) -> None:
        self.draw_rings(width)
        self.draw_dots()
