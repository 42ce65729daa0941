"""Perception: which units a unit sees, and its nearest visible enemy. Nothing is stored between queries."""

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import least_of_each, spread
from ..navigation.navigator import Navigator
from ..scenario.perception import PerceptionSettings
from .units import NOBODY, Units

SIGHT_TRIES = 3  # where obstacles block sight, so many of the nearest enemies are tried one by one, then all
NEAR_PASS_RANGE = 6.0  # radii; in a fight some enemy is this near, so those further off need no measuring
MANY_PAIRS = 12_000  # with fewer candidate pairs, the near pass is skipped
SHUNNED_PENALTY = 3.0  # factor on the distance
_COLUMNS = np.array([-1, 0, 1], np.int64) << 32


class Perception:
    """Answers visibility queries from the units' vision ranges and, optionally, their lines of sight."""

    def __init__(self, units: Units, navigator: Navigator, settings: PerceptionSettings) -> None:
        self._units, self._navigator, self.settings = units, navigator, settings

    def seen_by(self, row: int) -> tuple[Ints, Ints]:
        """Return the friends and the enemies that a unit sees, the nearest first."""
        units = self._units
        distance = np.maximum(np.abs(units.point - units.point[row]) - units.radius, 0)
        others = np.flatnonzero(units.alive & (distance < units.vision[row]) & units.alive[row])
        others = others[others != row]
        others = others[self.unobstructed(np.full(len(others), row), others)]
        others = others[np.argsort(distance[others], kind="stable")]
        friendly = units.team[others] == units.team[row]
        return others[friendly], others[~friendly]

    def unobstructed(self, rows: Ints, others: Ints) -> Bools:
        """Whether each unit has a line of sight to its counterpart.

        Always so unless obstacles block sight.
        """
        if not (self.settings.obstacles_block_sight and len(rows)):
            return np.ones(len(rows), bool)
        return self._navigator.has_line_of_sight(self._units.position[rows], self._units.position[others])

    def nearest_enemies(
        self, rows: Ints, within: Floats | float = np.inf, shunned: Bools | None = None
    ) -> Ints:
        """Return the nearest enemy that each unit sees, or NOBODY.

        Those marked `shunned` count as further off.
        """
        units, found = self._units, np.full(len(rows), NOBODY)
        reach = np.minimum(units.vision[rows], within)
        for team in np.flatnonzero(np.bincount(units.team[rows])):
            among = np.flatnonzero(units.team[rows] == team)
            enemies = np.flatnonzero(units.alive & (units.team != team))
            if len(enemies):
                found[among] = self._nearest(rows[among], enemies, reach[among], shunned)
        return found

    def _nearest(self, seekers: Ints, others: Ints, reach: Floats, shunned: Bools | None) -> Ints:
        """Return the nearest of the others that each seeker sees within its reach, or NOBODY.

        Candidates come from a sorted spatial hash with cells as wide as the longest reach, so distant armies
        cost nothing. It is not `pairs_between`, because the hash counts the candidates before it measures
        any, and a dense fight is then searched at short range first. Its cell order also breaks ties.
        """
        units = self._units
        side = reach.max() + units.radius[others].max()

        def cell_of(rows: Ints) -> Ints:
            point = units.point[rows] / side
            return (np.floor(point.real).astype(np.int64) << 32) + np.floor(point.imag).astype(np.int64)

        cells = cell_of(others)
        by_cell = np.argsort(cells, kind="stable")
        cells, others = cells[by_cell], others[by_cell]
        columns = (cell_of(seekers)[:, None] + _COLUMNS).ravel()
        first = cells.searchsorted(columns - 1)
        counts = cells.searchsorted(columns + 1, "right") - first
        found = np.full(len(seekers), NOBODY)
        close = np.minimum(reach, NEAR_PASS_RANGE * units.radius[seekers])
        if counts.sum() > MANY_PAIRS and close.max() < reach.max() / 2:
            found = self._nearest(seekers, others, close, shunned)
            counts *= ((found == NOBODY) & (close < reach)).repeat(len(_COLUMNS))
        asked, nth = spread(counts)
        seeker, other = asked // len(_COLUMNS), others[first[asked] + nth]
        distance = np.maximum(
            np.abs(units.point[other] - units.point[seekers][seeker]) - units.radius[other], 0
        )
        near = np.flatnonzero(distance < reach[seeker])
        seeker, other, distance = seeker[near], other[near], distance[near]
        if shunned is not None:
            distance = distance * np.where(shunned[other], SHUNNED_PENALTY, 1)
        self._pick_visible(found, seekers, seeker, other, distance)
        return found

    def _pick_visible(self, found: Ints, seekers: Ints, seeker: Ints, other: Ints, distance: Floats) -> None:
        """Write into `found` each seeker's nearest candidate that no obstacle hides.

        The candidates are `other` at `distance`, each for the seeker whose index is in the sorted `seeker`.
        """
        for attempt in range(SIGHT_TRIES + 1):
            tried = least_of_each(seeker, distance) if attempt < SIGHT_TRIES else np.arange(len(seeker))
            seen = tried[self.unobstructed(seekers[seeker[tried]], other[tried])]
            seen = seen[least_of_each(seeker[seen], distance[seen])] if attempt == SIGHT_TRIES else seen
            found[seeker[seen]] = other[seen]
            if len(seen) == len(tried):
                break
            left = found[seeker] == NOBODY
            left[tried] = False
            seeker, other, distance = seeker[left], other[left], distance[left]
