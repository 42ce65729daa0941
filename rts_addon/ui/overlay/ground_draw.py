"""Draws lines, discs and rings on the ground, each draped over the floor that its z names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.clock import DT
from ...core.base.geometry2d import Points, capsule_outlines, to_pairs
from ...core.navigation.ground.ground import DEFAULT_RADIUS
from ...core.render_state import RenderState
from ...core.state.units import Units
from ...core.view import decluttering
from ...core.view.held_choices import HOLD_TICKS
from ...core.world import World
from ..common.viewport import Viewport
from ..drawing import primitives
from ..drawing.flat_rings import FlatRings
from ..drawing.view_cache import ViewCache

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
MAX_DRAPED_RINGS = 150  # up to this many units all get rings that follow the ground, however small they look
MAX_RINGS = 250  # with more, only the nearest get rings, and those are flat
# In pixels at an interface scale of 1.
MIN_RING_RADIUS, DOT_SIZE, DOT_CELL = 5, 3, 5


Drape = Callable[[Floats, Floats], Floats]  # gives heights to the outlines [R, K, 2] round some feet


class _DrapedRings:
    """Rings as polylines, every corner of which lies on the ground."""

    def __init__(self, rims: Floats, colours: Floats) -> None:
        self._segments, self._colours = primitives.joined(rims), colours

    def draw(self, width: float, opacity: float) -> None:
        primitives.lines(self._segments, self._colours * (1, 1, 1, opacity), width)


class MarkerChoice(NamedTuple):
    """Which units get a marker in one view, by index: near ones a ring, and some far ones a dot."""

    ringed: Ints
    dotted: Ints
    are_few: bool  # so that the rings can follow the ground

    @classmethod
    def of(
        cls, viewport: Viewport, feet: Floats, radii: Floats, reach: Floats, scale: float, margin: float = 0
    ) -> "MarkerChoice":
        """A unit counts as in view up to `reach` beyond its edge. Those in a further `margin` come last."""
        pixels, outside, zoom = viewport.projection().locate(feet)
        outside -= reach
        sizes, is_near = radii * zoom, outside <= margin
        are_few = int(np.count_nonzero(outside <= 0)) <= MAX_DRAPED_RINGS
        is_large = is_near if are_few else is_near & (sizes >= MIN_RING_RADIUS * scale)
        most = MAX_DRAPED_RINGS if are_few else MAX_RINGS
        ringed = decluttering.largest_in_view(is_large, sizes, outside, most)
        is_near[ringed] = False
        rest = (is_near & (sizes < viewport.region.width)).nonzero()[0]
        return cls(
            ringed, rest[decluttering.one_a_cell(pixels.T.take(rest, axis=1).T, DOT_CELL * scale)], are_few
        )

    def among(self, rows: Ints) -> "MarkerChoice":
        """Turn indices into `rows` into the rows themselves."""
        return MarkerChoice(rows[self.ringed], rows[self.dotted], self.are_few)

    def only(self, kept: Bools) -> "MarkerChoice":
        return MarkerChoice(self.ringed[kept[self.ringed]], self.dotted[kept[self.dotted]], self.are_few)


@dataclass(frozen=True, eq=False)
class GroundMarkers:
    """Markers under any number of units, for one view: rings for the near ones, and dots for the far ones."""

    rings: _DrapedRings | FlatRings | None
    is_crowd: bool  # the units would hide most of the rings
    dots: Floats  # [P, 3]
    dot_colours: Floats  # [P, 4], or [4] for all
    scale: float

    @classmethod
    def of(
        cls, viewport: Viewport, feet: Floats, radii: Floats, colours: ArrayLike, scale: float
    ) -> "GroundMarkers":
        """Build level markers at those of `feet` that are in view."""
        return cls.chosen(MarkerChoice.of(viewport, feet, radii, radii, scale), feet, radii, colours, scale)

    @classmethod
    def chosen(
        cls,
        choice: MarkerChoice,
        feet: Floats,
        radii: Floats,
        colours: ArrayLike,
        scale: float,
        half_axes: Points | None = None,
        drape: Drape | None = None,
        lift: float = 0,
    ) -> "GroundMarkers":
        """Build the chosen markers, `lift` above `feet` [N, 3], with one colour or N.

        Without `drape`, each ring is level. `half_axes` stretch the rings of long bodies into capsules.
        """
        ringed, dotted, are_few = choice
        table = np.asarray(colours)
        ring_colours, dot_colours = (table if table.ndim == 1 else table.take(each, 0) for each in choice[:2])
        centres, dots = feet.take(ringed, axis=0), feet.take(dotted, axis=0)
        centres[:, 2] += lift
        dots[:, 2] += lift
        axes = None if half_axes is None else half_axes[ringed]
        build = _draped_rings if are_few else _flat_rings
        rings = build(centres, radii[ringed], axes, ring_colours, drape) if len(ringed) else None
        return cls(rings, len(ringed) > MAX_DRAPED_RINGS, dots, dot_colours, scale)

    def draw_rings(self, width: float, opacity: float = 1) -> None:
        if self.rings:
            self.rings.draw(width * self.scale, opacity)

    def draw_dots(self) -> None:
        primitives.specks(self.dots, self.dot_colours, DOT_SIZE * self.scale)

    def draw(self, width: float) -> None:
        self.draw_rings(width)
        self.draw_dots()


def _draped_rings(
    centres: Floats, radii: Floats, half_axes: Points | None, colours: Floats, drape: Drape | None
) -> _DrapedRings:
    axes = np.zeros(len(radii), complex) if half_axes is None else half_axes
    flat = centres[:, None, :2] + to_pairs(capsule_outlines(radii, axes, primitives.SIDES))
    rims = drape(centres, flat) if drape else np.dstack([flat, centres[:, 2:].repeat(flat.shape[1], axis=1)])
    return _DrapedRings(rims, colours)


def _flat_rings(
    centres: Floats, radii: Floats, half_axes: Points | None, colours: Floats, drape: Drape | None
) -> FlatRings:
    if half_axes is None and not drape:  # level circles, which need no planes fitted
        return FlatRings.circles(centres, radii, colours)
    axes = np.zeros(len(radii), complex) if half_axes is None else half_axes
    return FlatRings.on_planes(*_ring_planes(centres, radii, axes, drape), np.abs(axes) / radii, colours)


def _ring_planes(
    centres: Floats, radii: Floats, half_axes: Points, drape: Drape | None
) -> tuple[Floats, Floats, Floats]:
    """Fit a plane to the ground at each ring's nose, tail and sides.

    Returns its centre, and a vector of one radius to the nose and one to the left.
    """
    forward = radii * np.exp(1j * np.angle(half_axes)) if half_axes.any() else radii
    ahead, left = np.zeros((2, len(centres), 3))
    ahead[:, 0], ahead[:, 1], left[:, 0], left[:, 1] = forward.real, forward.imag, -forward.imag, forward.real
    if drape and len(centres):
        reach = np.column_stack([forward + half_axes, 1j * forward])
        z = drape(centres, centres[:, None, :2] + to_pairs(np.hstack([reach, -reach])))[..., 2]
        ahead[:, 2], left[:, 2] = ((z[:, :2] - z[:, 2:]) / (2 * np.abs(reach))).T * radii
        centres = np.column_stack([centres[:, :2], z.mean(axis=1)])
    return centres, ahead, left


def _usual_radius(units: Units) -> float:
    """About the median radius of the units."""
    some = slice(None, None, len(units) // 200 + 1)
    radii = np.sort(units.radius[some][(units.serial[some] >= 0) & ~units.building[some]])
    return float(radii[len(radii) // 2]) if len(radii) else DEFAULT_RADIUS


class MarkedUnits:
    """The units that have a ring for one purpose, with all that depends on neither the frame nor the view.

    It serves for a few ticks, in which a moving view has only to choose among them again.
    """

    def __init__(self, units: Units, marked: Bools, size: float, team_colours: ArrayLike) -> None:
        """The rings are `size` times as large as their units."""
        self._rows = rows = marked.nonzero()[0]
        half_lengths = np.fmax(units.stats["length"][rows] / 2, 0)
        table, teams = np.asarray(team_colours, np.float32), units.team[rows]
        is_one_team = len(rows) and teams.min() == teams.max()
        self.colours = table[teams[0]] if is_one_team else table.take(units.team, axis=0)
        self.radii, self.usual_radius = size * units.radius, _usual_radius(units)
        self.are_long = bool(half_lengths.any())
        self._sizes = self.radii[rows]
        self._reach = self._sizes + half_lengths + HOLD_TICKS * DT * units.speed[rows]  # some walk into view
        self._choices: ViewCache[MarkerChoice] = ViewCache()

    def choice(self, viewport: Viewport, position: Floats, scale: float) -> MarkerChoice:
        """Return the rows that get a ring or a dot."""

        def choose(margin: float) -> MarkerChoice:
            feet = position.take(self._rows, axis=0)
            return MarkerChoice.of(viewport, feet, self._sizes, self._reach, scale, margin).among(self._rows)

        return self._choices.get(viewport, scale, choose)


class GroundDraw:
    """Draws shapes on the ground into one viewport, for one frame. Points are [..., 3]; a z may be NaN."""

    def __init__(self, world: World, viewport: Viewport, scale: float) -> None:
        self._world, self._viewport, self._scale = world, viewport, scale

    @cached_property
    def _radius(self) -> float:
        return _usual_radius(self._world.units)

    @property
    def _lift(self) -> Floats:
        return np.array([0, 0, LIFT * self._radius])

    def footprints(self, feet: Floats, radii: Floats, colours: ArrayLike) -> GroundMarkers:
        """Build rings round `feet`, whose heights have to be known."""
        choice = MarkerChoice.of(self._viewport, feet, radii, radii, self._scale)
        return self._markers(choice, feet, radii, colours, None, self._radius)

    def under_units(self, marked: MarkedUnits, state: RenderState, kept: Bools) -> GroundMarkers:
        """Build rings round the marked units, for those that are still in the mask `kept`."""
        choice = marked.choice(self._viewport, state.position, self._scale).only(kept)
        half_axes = state.half_axes(self._world.units) if marked.are_long else None
        return self._markers(
            choice, state.position, marked.radii, marked.colours, half_axes, marked.usual_radius
        )

    def _markers(
        self,
        choice: MarkerChoice,
        feet: Floats,
        radii: Floats,
        colours: ArrayLike,
        half_axes: Points | None,
        usual_radius: float,
    ) -> GroundMarkers:
        drape, lift = (None, LIFT * usual_radius) if self._world.ground.surface.is_level else (self._rims, 0)
        return GroundMarkers.chosen(choice, feet, radii, colours, self._scale, half_axes, drape, lift)

    def on_floors(self, points: Floats) -> Floats:
        """Put points [N, 3] on the floors that are nearest to them."""
        return self._world.on_ground(points[:, :2], points[:, 2])

    def in_view(self, segments: Floats) -> Floats:
        """Cull segments [E, 2, 3] to the view, and subsample them evenly if too many remain."""
        starts, ends = self.on_floors(segments[:, 0]), self.on_floors(segments[:, 1])
        shown = np.flatnonzero(self._viewport.projection().may_show(starts, ends))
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
