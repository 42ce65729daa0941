"""Probes short straight lines across blocked ground, and tells what kind of barrier lies on each."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, to_pairs
from .geometry.walls import LANDSCAPE, obstacle_walls
from .ground.heightfield import Heightfield
from .ground.mesh_ground import MeshGround
from .ground.surfaces import FaceKind
from .layers.obstacle_layers import footprints_of
from .navigator import Navigator

SAMPLES, SPACING = 32, 0.5  # along a probe; radii between them
FIRST_SAMPLE = 2  # those before it lie within the unit's own radius
MAX_DROP = 100  # radii: what a missing surface counts as

BarrierKind = Literal["LOW", "STEEP", "GAP", "NO_GO", "OBSTACLE"]


@dataclass(frozen=True, eq=False)
class Probes:
    """Lines that start on free ground. Every array is [probes]."""

    origin: Points
    z: Floats  # of the floor there
    direction: Points

    def __getitem__(self, rows: Ints) -> "Probes":
        return Probes(self.origin[rows], self.z[rows], self.direction[rows])


@dataclass(frozen=True)
class Barrier:
    """What stops a unit on one probe."""

    kind: BarrierKind
    size: float  # a length that says how hard it would be to mend; 0 for a low ceiling
    point: complex
    z: float


class BarrierProbe:
    """Finds and classifies barriers for one size of unit."""

    def __init__(self, navigator: Navigator, radius: float, height: float) -> None:
        self._navigator, self._ground = navigator, navigator.ground
        self._radius, self._height = radius, height
        self._along = np.arange(SAMPLES) * (SPACING * radius)

    def before(self, probes: Probes, is_wanted: Callable[[Points, Floats], Bools]) -> list[Barrier]:
        """Return the barriers that have wanted ground right behind them."""
        points, z, fits = self._sample(probes)
        # A probe off a broken bridge meets the ground below first, and then the bridge's other end.
        is_level = np.abs(z - probes.z[:, None]) <= 2 * self._ground.step_height
        found: list[Barrier] = []
        pending = np.ones(len(points), bool)
        for landings in (fits & is_level, fits):
            rows = np.flatnonzero(pending & landings.any(axis=1))
            last = landings[rows].argmax(axis=1)
            wanted = is_wanted(points[rows, last], z[rows, last])
            rows, last = rows[wanted], last[wanted]
            found += self._classify(probes[rows], last, z[rows, last])
            pending[rows] = False
        return found

    def ahead(self, probes: Probes) -> list[Barrier]:
        """Return the first barrier on each probe. Where the level simply ends there is none."""
        _, z, fits = self._sample(probes)
        lands = fits.any(axis=1)
        last = np.where(lands, fits.argmax(axis=1), 3 * FIRST_SAMPLE)
        found = self._classify(probes, last, np.where(lands, z[np.arange(len(z)), last], probes.z))
        return [
            each for each, landed in zip(found, np.ravel(lands), strict=False) if landed or each.kind != "GAP"
        ]

    def _points(self, probes: Probes) -> Points:
        return probes.origin[:, None] + probes.direction[:, None] * self._along

    def _sample(self, probes: Probes) -> tuple[Points, Floats, Bools]:
        """Return [probes, samples]: the points, their floors' heights, and whether the unit fits there."""
        points = self._points(probes)
        flat = to_pairs(points.ravel())
        z = self._navigator.height_at(flat, probes.z.repeat(SAMPLES))
        fits = self._navigator.fits(flat, self._radius, z, self._height).reshape(points.shape)
        fits[:, :FIRST_SAMPLE] = False
        return points, z.reshape(points.shape), fits

    def _classify(self, probes: Probes, last: Ints, end_z: Floats) -> list[Barrier]:
        """Tell what lies on each probe up to its sample `last`, which is on a floor at `end_z`."""
        if not len(last) or self._ground.grid_cell < inf:  # a grid has only walls, which explain themselves
            return []
        radius, step, rows = self._radius, self._ground.step_height, np.arange(len(last))
        points = self._points(probes)
        points = np.where(np.arange(SAMPLES) <= last[:, None], points, points[rows, last, None])
        floor, ceiling, no_go = self._columns(points, np.maximum(probes.z, end_z) + step)
        knees = (
            np.column_stack([to_pairs(points[:, end]), z + step + 0.1 * radius])
            for end, z in ((0, probes.z), (-1, end_z))
        )
        is_walled = self._ground.blocks_sight(*knees)
        # A line over both floors clears any ledge between them, so what it meets is a wall.
        over_both = np.maximum(probes.z, end_z) + step + 0.1 * radius
        stands_between = self._ground.blocks_sight(
            *(np.column_stack([to_pairs(points[:, end]), over_both]) for end in (0, -1))
        )
        holes = floor < np.minimum(probes.z, end_z)[:, None] - step
        jump = np.abs(np.diff(np.maximum(floor, floor.max() - MAX_DROP * radius))).max(axis=1)
        is_covered = (ceiling - floor).min(axis=1) < self._height
        is_whole = (jump <= step) & ~(is_walled & (ceiling.min(axis=1) < inf))  # the ground leads across
        found = []
        for row in rows.tolist():
            edge, middle = points.item(row, FIRST_SAMPLE), complex(points[row, [0, -1]].mean())
            barrier: tuple[BarrierKind, float, complex]
            if is_whole[row] and (obstacle := self._obstacle_on(points[row], probes.z[row])):
                barrier = ("LOW", 0, middle) if obstacle == "LOW" else (obstacle, 2 * radius, edge)
            elif is_whole[row] and is_covered[row]:
                barrier = "LOW", 0, middle
            elif holes[row].any() and not is_walled[row]:
                barrier = "GAP", self._along[min(holes[row].sum(), SAMPLES - 1)] / 2, middle
            elif no_go[row].any() and not is_walled[row]:
                barrier = "NO_GO", 2 * radius, edge
            else:
                barrier = "STEEP", max(jump.item(row), self._height * stands_between[row]), edge
            found.append(Barrier(barrier[0], float(barrier[1]), barrier[2], probes.z.item(row)))
        return found

    def _columns(self, points: Points, limit: Floats) -> tuple[Floats, Floats, Bools]:
        """Return, for each point, the highest surface up to its probe's limit, and the lowest above that.

        The third array says whether the first is no-go. A surface that is missing is infinitely far.
        """
        ground, flat = self._ground, points.ravel()
        floor, ceiling, no_go = np.full(len(flat), -inf), np.full(len(flat), inf), np.zeros(len(flat), bool)
        if isinstance(ground, MeshGround):
            hits = ground.index.columns(flat)
            kind = ground.surfaces.kind[hits.triangle]
            below = hits.z <= limit[hits.row // SAMPLES]
            np.maximum.at(floor, hits.row[below], hits.z[below])
            np.minimum.at(ceiling, hits.row[~below], hits.z[~below])
            no_go[hits.row[below & (kind == FaceKind.NO_GO)]] = True
        elif isinstance(ground, Heightfield):
            floor = np.where(ground.has_ground(flat), ground.height_at(flat), -inf)
        return floor.reshape(points.shape), ceiling.reshape(points.shape), no_go.reshape(points.shape)

    def _obstacle_on(self, points: Points, z: float) -> BarrierKind | None:
        """Return LOW if a probe meets only lintels of obstacles, OBSTACLE if it meets more, or else None."""
        stack = self._navigator.layers_for(self._height)
        index = stack.layers[int(stack.holding(points[:1], np.array([z])).argmax())].wall_index()
        pieces = index.swept_hits(points[:1], points[-1:], np.array([0.9 * self._radius]))[1]
        walls = index.walls[index.wall[pieces]]
        walls = walls[walls["owner"] > LANDSCAPE]
        if not len(walls):
            return None
        met = set(walls[["start", "end"]].tolist())
        for owner in set(walls["owner"].tolist()):
            for part in footprints_of(self._navigator.obstacle_of(owner)):
                if part.clearance:
                    met -= set(obstacle_walls(part, owner)[["start", "end"]].tolist())
        return "OBSTACLE" if met else "LOW"
