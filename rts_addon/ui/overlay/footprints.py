"""Marks under any number of units: rings for those that are large on the screen, and pips for the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core import thinning
from ...core.arrays import Floats
from ..viewport import Viewport
from . import paint

FEW = 150  # so many have fine rings however small they look
MOST_RINGS, COARSE = 500, 10  # of more, the nearest have rings of so many sides
# In pixels at an interface scale of 1.
SMALLEST_RING, PIP, PIP_CELL = 5, 3, 5


@dataclass(frozen=True, eq=False)
class Footprints:
    rings: Floats  # [R, S, 2, 3]
    ring_colours: Floats  # [R, 4]
    pips: Floats  # [P, 2, 3]
    pip_colours: Floats  # [P, 4]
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
    ) -> "Footprints":
        """`feet` is [N, 3], and there is one colour or N. Without `drape`, each ring is level."""
        colours = np.broadcast_to(colours, (len(feet), 4))
        pixels, in_view, zoom = viewport.locate(feet, reach=radii)
        shown, sizes = np.flatnonzero(in_view), radii * zoom
        ringed, pipped, sides = shown, shown[:0], paint.SIDES
        if len(shown) > FEW:
            large = shown[sizes[shown] >= SMALLEST_RING * scale]
            ringed = large[thinning.greatest(sizes[large], MOST_RINGS)]
            sides = COARSE if len(ringed) > FEW else sides
            in_view[ringed] = False
            rest = np.flatnonzero(in_view & (sizes < viewport.region.width))
            pipped = rest[thinning.one_a_cell(pixels.take(rest, axis=0), PIP_CELL * scale)]
        flat = paint.rims(feet[ringed, :2], radii[ringed], sides)
        rims = drape(flat) if drape else np.dstack([flat, feet[ringed, 2:].repeat(sides + 1, axis=1)])
        half = np.outer(PIP / 2 * scale / zoom[pipped], viewport.right())
        middles = feet.take(pipped, axis=0)
        pips = np.stack([middles - half, middles + half], axis=1)
        return cls(paint.joined(rims), colours[ringed], pips, colours[pipped], scale)

    def draw_rings(self, width: float, opacity: float = 1) -> None:
        paint.lines(self.rings, self.ring_colours * (1, 1, 1, opacity), width * self.scale)

    def draw_pips(self) -> None:
        paint.lines(self.pips, self.pip_colours, PIP * self.scale)

    def draw(self, width: float) -> None:
        self.draw_rings(width)
        self.draw_pips()
