"""Tests whether a building fits at a place, and says what is in the way if it does not."""

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points, cut, to_pairs, unit
from ...base.schema import Place, z_of
from ...navigation.geometry.outline import Outline
from ...navigation.navigator import Navigator
from ...scenario.buildings import BuildingType, footprint_of
from ...state.units import Units
from ..jobs.site_registry import SiteRegistry

SAMPLES = 16  # along each side of the grid that covers a footprint
INSET = 1e-3  # of the footprint's radius, by which it may overlap, so that two buildings can stand flush
RISE = 1.0  # the most that its floor may rise or fall for each unit of length


class PlacementTest:
    """Samples a footprint against the ground, the sites, the buildings and the units that cannot make way."""

    def __init__(self, units: Units, sites: SiteRegistry, navigator: Navigator) -> None:
        self._units, self._sites, self._navigator = units, sites, navigator

    def refusal(self, team: str, kind: BuildingType, at: Place, heading: float) -> str:
        """Say why this team's building does not fit there. Empty if it does."""
        outline = Outline(footprint_of(kind, at, heading))
        z = self._navigator.height_at(np.array([at[:2]], float), z_of(at)).item()
        starts, ends = _inset_edges(outline)
        inside, room = _interior(outline)
        points = np.append(inside, cut(starts, ends, np.full(len(starts), SAMPLES))[1])
        points = points[outline.nearest(points)[1] < 0]
        if name := self._site_in_the_way(outline, points, z) or self._row_in_the_way(
            team, outline, points, z
        ):
            return f"{name} is in the way"
        navigator, pairs = self._navigator, to_pairs(points)
        if not (
            navigator.fits(to_pairs(inside), room, z).all()
            and navigator.fits(pairs, 0, z).all()
            and navigator.in_sight(to_pairs(starts), to_pairs(ends), 0, z).all()
        ):
            return "the ground there is blocked"
        rise = np.abs(navigator.height_at(pairs, z) - z)
        if navigator.has_floors and (rise > RISE * np.abs(points - outline.centre) + kind.height / 10).any():
            return "it would jut out over the edge of its floor"
        return ""

    def _site_in_the_way(self, outline: Outline, points: Points, z: float) -> str:
        """Return the id of a Job Factory or store that it overlaps. A loose chunk would be buried."""
        for site in self._sites.near(outline.centre, z, outline.radius):
            if site.outline:
                overlaps = _overlap(outline, points, site.outline)
            else:
                overlaps = outline.nearest(np.array([site.centre]))[1].item() < site.radius
            if overlaps and self._share_floor(site.centre, site.z, z):
                return site.id
        return ""

    def _row_in_the_way(self, team: str, outline: Outline, points: Points, z: float) -> str:
        """Return the id of a building that it overlaps, or of a unit that will not walk out of its way."""
        units = self._units
        near = units.alive & (np.abs(units.point - outline.centre) < outline.radius + units.radius)
        for row in np.flatnonzero(near & ~units.mobility.flies).tolist():
            if units.building[row]:
                overlaps = _overlap(outline, points, units.outlines[row])
            else:
                stays = units.speed[row] == 0 or units.team_of(row) != team
                overlaps = stays and outline.nearest(units.point[[row]])[1].item() < units.radius[row]
            if overlaps and self._share_floor(units.point.item(row), units.z.item(row), z):
                return units.ids[row]
        return ""

    def _share_floor(self, point: complex, own_z: float, z: float) -> bool:
        """Whether both heights mean one floor at this point. NaN stands on every floor."""
        floors = self._navigator.height_at(to_pairs(np.full(2, point)), np.array([own_z, z]))
        return bool(np.isnan(own_z) or floors[0] == floors[1])


def _inset_edges(outline: Outline) -> tuple[Points, Points]:
    starts, ends = outline.edges()
    along = unit(ends - starts) * INSET * outline.radius
    return starts + along * (1 + 1j), ends + along * (-1 + 1j)


def _interior(outline: Outline) -> tuple[Points, Floats]:
    """Return the centres and radii of discs that lie inside an outline, and cover all but its very rim."""
    corners = to_pairs(outline.edges()[0])
    x, y = np.linspace(corners.min(axis=0), corners.max(axis=0), SAMPLES).T
    points = (x + 1j * y[:, None]).ravel()
    depth = -outline.nearest(points)[1] - INSET * outline.radius
    return points[depth > 0], np.minimum(depth[depth > 0], np.hypot(x[1] - x[0], y[1] - y[0]))


def _overlap(outline: Outline, points: Points, other: Outline) -> bool:
    """Whether the other outline holds one of the points that sample this one, or has a corner in it."""
    corners = outline.nearest(other.edges()[0])[1] < -INSET * outline.radius
    return bool(corners.any() or (other.nearest(points)[1] < 0).any())
