"""Sets of sites as arrays, for finding the nearest, and for grouping neighbours into clusters."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from ...base.arrays import Floats
from ..approach.targets import CLIMB_FACTOR, StaticTarget

MAX_CLUSTER = 1024  # sites; of a larger forest, a cluster holds the part nearest to where it was asked for

Site = TypeVar("Site", bound=StaticTarget)


class SiteGroup(Generic[Site]):
    """A fixed list of sites with their centres, radii and floors. Some may have closed since it was made."""

    def __init__(self, sites: Sequence[Site], has_floors: bool) -> None:
        self.sites, self._has_floors = list(sites), has_floors
        self._centres = np.array([site.centre for site in sites], complex)
        self._radii, self._z = np.array([site.radius for site in sites]), np.array([site.z for site in sites])
        self._outlined = np.flatnonzero([site.outline is not None for site in sites])

    def distances(self, point: complex, z: float) -> Floats:
        """Estimate the walk to each rim: the straight line, and more for a climb to another floor.

        An outline is measured only if it could be the nearest. The others count as their bounding circles.
        """
        gaps = np.abs(self._centres - point) - self._radii
        if len(outlined := self._outlined):
            for index in outlined[gaps[outlined] <= (gaps + 2 * self._radii).min()].tolist():
                if outline := self.sites[index].outline:
                    gaps[index] = outline.nearest(np.array([point]))[1].item()
        return gaps + CLIMB_FACTOR * np.nan_to_num(np.abs(self._z - z)) if self._has_floors else gaps

    def cluster_round(self, site: StaticTarget, link: float) -> "SiteGroup[Site]":
        """Return the sites that a chain of gaps no wider than `link` joins to this one, the nearest first.

        This is single-linkage clustering, by a breadth-first search.
        """
        gaps = np.abs(self._centres - site.centre) - self._radii
        near = np.argsort(gaps, kind="stable")[:MAX_CLUSTER]
        centres, radii = self._centres[near], self._radii[near]
        joined = front = gaps[near] <= link
        while front.any():
            rest = np.flatnonzero(~joined)
            front, last = np.zeros(len(near), bool), front
            front[rest] = (np.abs(centres[rest] - centres[last, None]) - radii[rest] <= link).any(axis=0)
            joined = joined | front
        return SiteGroup([self.sites[index] for index in near[joined].tolist()], self._has_floors)
