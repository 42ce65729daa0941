"""Draws lines, discs and rings on the ground, each draped over the floor that its z names."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats
from ...core.base.geometry2d import Points, capsule_outlines, to_pairs
from ...core.navigation.ground.ground import DEFAULT_RADIUS
from ...core.view import decluttering
from ...core.world import World
from ..common.viewport import Viewport
from ..drawing import primitives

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
MAX_SMOOTH_RINGS = 150  # up to this many units all get smooth rings, however small they look
MAX_RINGS, COARSE_SIDES = 250, 10  # with more, only the nearest get rings, with fewer sides
MAX_SAG = 0.25  # pixels between a side and the true circle
# In pixels at an interface scale of 1.
MIN_RING_RADIUS, DOT_SIZE, DOT_CELL = 5, 3, 5


@dataclass(frozen=True, eq=False)
class GroundMarkers:
    """Markers under any number of units, for one view: rings for the near ones, and dots for the far ones."""

    rings: Floats  # [R, S, 2, 3]
    ring_colours: Floats  # [R, 4]
    dots: Floats  # [P, 3]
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
        drape: Callable[[Floats, Floats], Floats] | None = None,
        half_axes: Points | None = None,
    ) -> "GroundMarkers":
        """Build markers at `feet` [N, 3], with one colour or N.

        `drape` gives heights to the rings [R, K, 2] round some feet. Without it, each ring is level.
        `half_axes` stretch the rings of long bodies into capsules.
        """
        colours = np.broadcast_to(colours, (len(feet), 4))
        half_axes = np.zeros(len(feet), complex) if half_axes is None else half_axes
        pixels, in_view, zoom = viewport.locate(feet, reach=radii + np.abs(half_axes))
        shown, sizes = np.flatnonzero(in_view), radii * zoom
        ringed, dotted, sides = shown, shown[:0], primitives.SIDES
        if len(shown) > MAX_SMOOTH_RINGS:
            large = shown[sizes[shown] >= MIN_RING_RADIUS * scale]
            ringed = large[decluttering.greatest(sizes[large], MAX_RINGS)]
            sides = COARSE_SIDES if len(ringed) > MAX_SMOOTH_RINGS else _sides_for(sizes[ringed])
            in_view[ringed] = False
            rest = np.flatnonzero(in_view & (sizes < viewport.region.width))
            dotted = rest[decluttering.one_a_cell(pixels.T.take(rest, axis=1).T, DOT_CELL * scale)]
        flat = feet[ringed, None, :2] + to_pairs(capsule_outlines(radii[ringed], half_axes[ringed], sides))
        centres = feet[ringed]
        if not drape:
            rims = np.dstack([flat, centres[:, 2:].repeat(sides + 1, axis=1)])
        elif len(shown) > MAX_SMOOTH_RINGS:
            rims = _half_draped(centres, flat, drape)
        else:
            rims = drape(centres, flat)
        dots = feet.take(dotted, axis=0), colours.take(dotted, axis=0)
        return cls(primitives.joined(rims), colours[ringed], *dots, scale)

    @property
    def is_crowd(self) -> bool:
        return len(self.rings) > MAX_SMOOTH_RINGS

    def draw_rings(self, width: float, opacity: float = 1) -> None:
        primitives.lines(self.rings, self.ring_colours * (1, 1, 1, opacity), width * self.scale)

    def draw_dots(self) -> None:
        primitives.specks(self.dots, self.dot_colours, DOT_SIZE * self.scale)

    def draw(self, width: float) -> None:
        self.draw_rings(width)
        self.draw_dots()


def _sides_for(radii: Floats) -> int:
    """Return an even number of sides with which rings of these radii in pixels look round."""
    needed = np.pi * np.sqrt(radii.max(initial=0) / (2 * MAX_SAG))
    return int(np.clip(2 * np.ceil(needed / 2), COARSE_SIDES, primitives.SIDES))


def _half_draped(centres: Floats, flat: Floats, drape: Callable[[Floats, Floats], Floats]) -> Floats:
    """Give heights to closed rings [R, K, 2], and ask the ground for only every other point's.

    A point between two of those lies on the plane through them and the ring's centre.
    """
    rims = np.dstack([flat, np.zeros(flat.shape[:2])])
    rims[:, :-1:2, 2] = drape(centres, flat[:, :-1:2])[..., 2]
    rims[:, -1] = rims[:, 0]
    x, y, z = (rims - centres[:, None]).transpose(2, 0, 1)
    before, at, after = ((x[:, part], y[:, part]) for part in (np.s_[:-1:2], np.s_[1::2], np.s_[2::2]))

    def cross(a: tuple[Floats, Floats], b: tuple[Floats, Floats]) -> Floats:
        return a[0] * b[1] - a[1] * b[0]

    rise = cross(at, after) * z[:, :-1:2] + cross(before, at) * z[:, 2::2]
    rims[:, 1::2, 2] = centres[:, 2:] + rise / np.maximum(cross(before, after), 1e-12)
    return rims


class GroundDraw:
    """Draws shapes on the ground into one viewport, for one frame. Points are [..., 3]; a z may be NaN."""

    def __init__(self, world: World, viewport: Viewport, scale: float) -> None:
        self._world, self._viewport, self._scale = world, viewport, scale
        radii = world.units.radius[(world.units.serial >= 0) & ~world.units.building]
        radii = np.sort(radii[:: len(radii) // 200 + 1])
        self._radius = float(radii[len(radii) // 2]) if len(radii) else DEFAULT_RADIUS  # about the median
        self._lift = np.array([0, 0, LIFT * self._radius])

    def footprints(
        self, feet: Floats, radii: Floats, colours: ArrayLike, half_axes: Points | None = None
    ) -> GroundMarkers:
        """Build rings round `feet`, whose heights have to be known."""
        if self._world.ground.surface.is_level:
            feet, drape = feet + self._lift, None
        else:
            drape = self._rims
        return GroundMarkers.of(self._viewport, feet, radii, colours, self._scale, drape, half_axes)

    def on_floors(self, points: Floats) -> Floats:
        """Put points [N, 3] on the floors that are nearest to them."""
        return self._world.on_ground(points[:, :2], points[:, 2])

    def in_view(self, segments: Floats) -> Floats:
        """Cull segments [E, 2, 3] to the view, and subsample them evenly if too many remain."""
        shown = np.flatnonzero(
            self._viewport.may_show(self.on_floors(segments[:, 0]), self.on_floors(segments[:, 1]))
        )
        step = 2 ** (len(shown) // MAX_FRAME_SEGMENTS).bit_length()
        return segments[shown[shown % step == 0]]  # by index, so that the same ones stay as the view moves

    def draped(self, segments: Floats, most: int = 2 * MAX_FRAME_SEGMENTS) -> Floats:
        """Return segments [E, 2, 3] in pieces that lie just above the ground."""
        pieces = self._world.ground.lines_on_floors(segments, 2 * self._radius, most)
        return pieces + self._lift

    def walks(self, segments: Floats, colours: ArrayLike, width: float) -> None:
        """Draw segments [E, 2, 3] along the ground."""
        primitives.lines(self.draped(segments), colours, width * self._scale)

    def lines(self, segments: Floats, colours: ArrayLike, width: float) -> None:
        """Draw segments [E, 2, 3] straight through the air. Their heights have to be known."""
        primitives.lines(segments + self._lift, colours, width * self._scale)

    def circles(self, centres: Floats, radii: ArrayLike, colours: ArrayLike, width: float) -> None:
        centres = self.on_floors(centres)
        rims = self._rims(centres, primitives.rims(centres[:, :2], radii))
        primitives.lines(primitives.joined(rims), colours, width * self._scale)

    def disc(self, centre: Floats, radius: float, colour: primitives.Colour, fill: float = 0.15) -> None:
        centres = self.on_floors(centre[None])
        fan = self._rims(centres, (centre[:2] + to_pairs(np.append(0, radius * _UNIT_CIRCLE)))[None])
        primitives.fans(fan, primitives.faded(colour, fill))
        primitives.lines(primitives.joined(fan[:, 1:]), colour, 2 * self._scale)

    def _rims(self, centres: Floats, rims: Floats) -> Floats:
        return self._world.ground.rims_on_floors(centres, rims) + self._lift
