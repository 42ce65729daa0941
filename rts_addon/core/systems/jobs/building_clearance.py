"""Lets a new building become an obstacle only once it would shut nobody in.

The navigation mesh knows no obstacle before it is there. So the ground round the site is sampled on a grid
and flood-filled twice, without the building and with it, to find the pockets that it cuts off.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import to_ticks
from ...base.geometry2d import Points, to_pairs
from ...movement.crowd import Crowd
from ...navigation.geometry.level import Medium
from ...state.units import Units
from .site_registry import SiteRegistry
from .sites import FactorySite

SURROUNDINGS = 48  # unit radii beyond the site that are sampled; a larger enclosure is taken to be meant
WINDOWS = 12, 24, SURROUNDINGS  # that are tried in turn, until the open ground in one hangs together
MAX_CELLS = 200  # a side
SIZE_STEP = 1.1  # radii are rounded up to a power of this, so that units of nearly one size share a map
CHECK_TICKS = 6
PATIENCE_TICKS = to_ticks(10)  # after which those who have not left are put outside
EXIT_CHOICES = 1000  # the open cells nearest to the site, among which a unit is given one
EXIT_SPACING = 3.0  # radii from the point to which a unit is sent to the pockets and to other units


@dataclass(frozen=True, eq=False)
class PocketMap:
    """The centres of the grid cells round a building site in which one size of unit can stand today."""

    trapped: Points  # those that will be built on or cut off
    open: Points  # those that stay in the open, the nearest to the site first

    def traps(self, point: complex, radius: float) -> bool:
        if not len(self.trapped) or not len(self.open):
            return False
        return bool(np.abs(self.trapped - point).min() < min(2 * radius, np.abs(self.open - point).min()))


class BuildingClearance:
    """Moves out the units that a new building would trap, and then makes it an obstacle."""

    def __init__(self, units: Units, sites: SiteRegistry, crowd: Crowd) -> None:
        self._units, self._sites, self._crowd, self._navigator = units, sites, crowd, crowd.navigator
        self._maps: dict[tuple[FactorySite, float, float], PocketMap] = {}  # also by radius and height

    def step(self, tick: int) -> list[int]:
        """Return the rows that have yet to get out of the way. They must not work until the next check."""
        units, crowd, leaving = self._units, self._crowd, []
        for site, since in list(self._sites.rising.items()):
            if (tick - since) % CHECK_TICKS:
                continue
            trapped = self._trapped(site)
            if trapped and tick - since < PATIENCE_TICKS:
                standing = {
                    row: pockets
                    for row, pockets in trapped.items()
                    if not (crowd.travelling[row] or units.fighting[row])
                }
                crowd.approach(*self._exits(site, standing), z=site.z)
                leaving += list(trapped)
                continue
            rows, exits = self._exits(site, trapped)
            units.position[rows], units.z[rows] = exits, self._navigator.height_at(exits, units.z[rows])
            self._sites.raise_building(site)
            self._maps = {}
        return leaving

    def _trapped(self, site: FactorySite) -> dict[int, PocketMap]:
        """Return the rows of the units that the building would trap, each with the map for its size."""
        units, found = self._units, {}
        for row in self._near(site).tolist():
            radius, height = units.radius.item(row), units.height.item(row)
            radius = SIZE_STEP ** math.ceil(math.log(radius, SIZE_STEP))
            height = self._navigator.layers_for(height).height
            if (site, radius, height) not in self._maps:
                self._maps[site, radius, height] = self._map(site, radius, height)
            if (pockets := self._maps[site, radius, height]).traps(units.point.item(row), radius):
                found[row] = pockets
        return found

    def _near(self, site: FactorySite) -> Ints:
        """Return the units round the site, and on its floor, that are able to walk."""
        units = self._units
        near = np.abs(units.point - site.centre) < site.radius + SURROUNDINGS * units.radius
        if self._navigator.has_floors and not np.isnan(site.z):
            near &= np.abs(self._navigator.height_at(units.position, site.z) - units.z) < units.height / 2
        return np.flatnonzero(near & units.alive & (units.speed > 0) & (units.medium == Medium.LAND))

    def _exits(self, site: FactorySite, trapped: dict[int, PocketMap]) -> tuple[Ints, Floats]:
        """Return these units' rows, and a separate point in the open for each."""
        taken, exits = self._units.point[self._near(site)], np.zeros(0, complex)
        for row, pockets in trapped.items():
            exits = np.append(exits, self._exit(row, site, pockets, np.append(taken, exits)))
        return np.array(list(trapped), int), to_pairs(exits)

    def _exit(self, row: int, site: FactorySite, pockets: PocketMap, taken: Points) -> complex:
        """Return a point in the open that is near, not beyond a wall, and leaves room for the others."""
        units, free = self._units, pockets.open[:EXIT_CHOICES]
        centres = to_pairs(np.full(len(free), site.centre))
        hidden = ~self._navigator.in_sight(centres, to_pairs(free), 0, site.z, units.height.item(row))
        shunned = np.append(taken, pockets.trapped[:: len(pockets.trapped) // EXIT_CHOICES + 1])
        cramped = np.abs(free - shunned[:, None]).min(axis=0) < EXIT_SPACING * units.radius[row]
        return free.item(np.lexsort((np.abs(free - units.point[row]), cramped, hidden))[0])

    def _sample(
        self, site: FactorySite, radius: float, height: float, radii: float
    ) -> tuple[Points, Floats, Bools, Bools]:
        """Return a grid's points, their gaps to the site, and the cells joined to it before and after."""
        half = site.radius + radii * radius
        line = np.linspace(-half, half, min(int(4 * half / radius), MAX_CELLS))
        points = (site.centre + line + 1j * line[:, None]).ravel()
        # A little wider, so that the fill does not slip between two cells through a gap that is too narrow.
        radius = 1.01 * float(np.hypot(radius, (line[1] - line[0]) / 2))
        gaps = np.abs(points - site.centre) - site.radius
        if site.outline:
            gaps[gaps < radius] = site.outline.nearest(points[gaps < radius])[1]
        free = self._navigator.fits(to_pairs(points), radius, site.z, height).reshape(len(line), -1)
        built_on = (gaps < radius).reshape(free.shape)
        before = _flood_fill(free, built_on)
        return points, gaps, before, before & ~built_on

    def _map(self, site: FactorySite, radius: float, height: float) -> PocketMap:
        for radii in WINDOWS:
            points, gaps, before, after = self._sample(site, radius, height, radii)
            border = np.pad(np.zeros((len(after) - 2,) * 2, bool), 1, constant_values=True)
            outside = _flood_fill(after, border)
            if outside.any() and (_first_part(outside) == outside).all():
                break
        if not outside.any():  # the whole level is smaller than the grid, and its largest part is the open
            rest = after.copy()
            while rest.sum() > outside.sum():
                part = _first_part(rest)
                outside, rest = max(outside, part, key=np.count_nonzero), rest & ~part
        in_open = points[outside.ravel()][np.argsort(gaps[outside.ravel()], kind="stable")]
        return PocketMap(points[(before & ~outside).ravel()], in_open)


def _first_part(free: Bools) -> Bools:
    """Return the free cells that are joined to the first of them."""
    return _flood_fill(free, np.arange(free.size).reshape(free.shape) == free.argmax())


def _flood_fill(free: Bools, seeds: Bools) -> Bools:
    """Return the free cells that are joined to a seed, by filling whole runs along each axis in turn."""
    filled, count = free & seeds, -1
    runs = [
        (~np.pad(cells, ((0, 0), (1, 0)))).cumsum().reshape(len(cells), -1)[:, 1:] for cells in (free, free.T)
    ]
    while count != (count := int(filled.sum())):
        for run in (runs[0], runs[1].T):
            filled = free & (np.bincount(run[filled], minlength=run.max() + 1) > 0)[run]
    return filled
