"""Draws 2D lines, discs and rings on the ground, draped over the terrain's height."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats
from ...core.base.geometry2d import cut, to_pairs, to_points
from ...core.world import World
from ..common.viewport import Viewport
from . import primitives
from .ground_markers import GroundMarkers

LIFT = 0.2  # in unit radii above the ground, which the game knows only to within a cell
MAX_STATIC_SEGMENTS = 200_000  # for lines that are built once
MAX_FRAME_SEGMENTS = 3_000  # for lines that are built in every frame
MARKER_COLOURS: dict[str, primitives.Colour] = {  # by the kind of marker
    "move": (0.5, 1, 0.5, 1),
    "job": (1, 0.85, 0.2, 1),
    "build": (1, 0.6, 0.2, 1),
    "escort": (0.45, 0.85, 1, 1),
    "attack": (1, 0.25, 0.2, 1),
}
_UNIT_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 97))


class GroundDraw:
    """Draws shapes given in ground coordinates into one viewport, for one frame."""

    def __init__(self, world: World, viewport: Viewport, scale: float) -> None:
        self._world, self._viewport, self._scale = world, viewport, scale
        radii = np.sort(world.units.radius[:: len(world.units) // 200 + 1])
        self._radius = float(radii[len(radii) // 2])  # about the median

    def footprints(self, centres: Floats, radii: Floats, colours: ArrayLike) -> GroundMarkers:
        """Build rings at `centres`, which is [N, 2], or [N, 3] where the ground's height is known."""
        feet = centres if centres.shape[1] == 3 else self.drape(centres)
        return GroundMarkers.of(self._viewport, feet, radii, colours, self._scale, self.drape)

    def in_view(self, segments: Floats) -> Floats:
        """Cull segments [E, 2, 2] to the view, and subsample them evenly if too many remain."""
        shown = np.flatnonzero(
            self._viewport.may_show(self.drape(segments[:, 0]), self.drape(segments[:, 1]))
        )
        step = 2 ** (len(shown) // MAX_FRAME_SEGMENTS).bit_length()
        return segments[shown[shown % step == 0]]  # by index, so that the same ones stay as the view moves

    def draw(self, segments: Floats, colours: ArrayLike, width: float) -> None:
        primitives.lines(self.drape(segments), colours, width * self._scale)

    def disc(self, centre: ArrayLike, radius: float, colour: primitives.Colour, fill: float = 0.15) -> None:
        rim = np.add(centre, to_pairs(radius * _UNIT_CIRCLE))
        primitives.fans(self.drape(np.vstack([centre, rim])[None]), primitives.faded(colour, fill))
        self.draw(np.stack([rim[:-1], rim[1:]], axis=1), colour, 2)

    def drape(self, segments: Floats) -> Floats:
        """Give 2D points a height just above the ground."""
        points = self._world.on_ground(segments.reshape(-1, 2))
        points[:, 2] += LIFT * self._radius
        return points.reshape(*segments.shape[:-1], 3)

    def subdivide_for_terrain(self, segments: Floats, most: int = 2 * MAX_FRAME_SEGMENTS) -> Floats:
        """Subdivide segments [E, 2, 2] into pieces short enough to follow hills."""
        if self._world.scenario.terrain.heights is None or not len(segments):
            return segments
        start, end = to_points(segments[:, 0]), to_points(segments[:, 1])
        lengths = np.abs(end - start)
        counts = (lengths / max(2 * self._radius, lengths.sum() / most)).astype(int) + 1
        return to_pairs(np.stack(cut(start, end, counts)[1:], axis=1))
