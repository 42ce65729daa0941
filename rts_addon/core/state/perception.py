"""Perception: which units a unit sees, and its nearest visible enemy. Nothing is stored between queries."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Bools, Floats, Ints, distinct
from ..base.geometry2d import least_of_each, spread, to_pairs, to_points
from ..navigation.level_queries import EYE_LEVEL
from ..navigation.navigator import Navigator
from ..scenario.perception import PerceptionSettings
from .footprints import nearest_points, off_footprints, to_footprints
from .units import NOBODY, Units

SINGLE_TRIES = 2  # so many of the nearest candidates are tested one by one, and then all the rest at once
NEAR_PASS_RANGE = 6.0  # radii; in a fight some enemy is this near, so those further off need no measuring
FEW_PAIRS = 2000  # up to so many pairs are all measured, which is quicker than a spatial hash
MANY_PAIRS = 12_000  # with fewer candidate pairs, the near pass is skipped
SHUNNED_PENALTY = 3.0  # factor on the distance
TIE = 1e-9  # in radii; distances that differ by less are told apart by the units' lots
_COLUMNS = np.array([-1, 0, 1], np.int64) << 32

PairTest = Callable[[Ints, Ints], Bools]  # takes the rows of seekers, and of a candidate for each


class Perception:
    """Answers visibility queries from the units' vision ranges and, optionally, their lines of sight."""

    def __init__(self, units: Units, navigator: Navigator, settings: PerceptionSettings) -> None:
        self._units, self._navigator, self.settings = units, navigator, settings

    def seen_by(self, row: int) -> tuple[Ints, Ints]:
        """Return the friends and the enemies that a unit sees, the nearest first."""
        units = self._units
        distance, here = np.abs(units.point - units.point[row]) - units.radius, units.point[row]
        distance = to_footprints(units, distance, np.full(len(units), here), np.arange(len(units))).clip(0)
        others = np.flatnonzero(units.alive & (distance < units.vision[row]) & units.alive[row])
        others = others[others != row]
        others = others[self.unobstructed(np.full(len(others), row), others)]
        others = others[np.argsort(distance[others], kind="stable")]
        return others[units.friends(others, row)], others[units.hostile(others, row)]

    def unobstructed(self, rows: Ints, others: Ints) -> Bools:
        """Whether each unit has a line of sight to its counterpart.

        Always so unless obstacles block sight.
        """
        if not (self.settings.obstacles_block_sight and len(rows)):
            return np.ones(len(rows), bool)
        return self.visible_from(self._units.position[rows], self._units.z[rows], rows, others)

    def visible_from(self, points: Floats, z: Floats, rows: Ints, others: Ints) -> Bools:
        """Whether no obstacle or landscape would hide its counterpart from each unit, at these points."""
        units = self._units
        starts = off_footprints(units, to_points(points).copy(), rows, units.point[others], 0.0)
        ends = nearest_points(units, others, starts)
        clear = self._navigator.has_line_of_sight(
            to_pairs(starts), to_pairs(ends), z, units.z[others], units.height[rows], units.height[others]
        )
        flies = units.mobility.flies
        if len(aloft := np.flatnonzero(flies[rows] | flies[others])):
            eyes = [  # only the terrain hides a flyer, or anything from one
                np.column_stack([to_pairs(point), floor + EYE_LEVEL * units.height[own]])[aloft]
                for point, floor, own in (
                    (starts, np.where(flies[rows], units.z[rows], z), rows),
                    (ends, units.z[others], others),
                )
            ]
            clear[aloft] = ~self._navigator.ground.blocks_sight(*eyes)
        return clear

    def nearest_enemies(
        self,
        rows: Ints,
        within: Floats | float = np.inf,
        shunned: Bools | None = None,
        accept: PairTest | None = None,
        buildings: bool = False,
    ) -> Ints:
        """Return the nearest enemy that each unit sees and that passes the test `accept`, or NOBODY.

        Those marked `shunned` count as further off. It looks either for units or for `buildings`.
        """

        def test(seekers: Ints, others: Ints) -> Bools:
            passed = accept(seekers, others) if accept else np.ones(len(seekers), bool)
            if self.settings.obstacles_block_sight:
                passed[passed] = self.unobstructed(seekers[passed], others[passed])
            return passed

        units, found = self._units, np.full(len(rows), NOBODY)
        reach = np.minimum(units.vision[rows], within)
        candidates = units.alive & units.building if buildings else units.solid
        if len(rows) * len(units) <= FEW_PAIRS:
            seeker, other = (units.hostile(rows[:, None], slice(None)) & candidates).nonzero()
            self._choose_among(found, rows, seeker, other, reach, shunned, test)
            return found
        for team in np.bincount(units.team[rows]).nonzero()[0].tolist():
            among = np.flatnonzero(units.team[rows] == team)
            if len(enemies := np.flatnonzero(candidates & units.relations.hostile(units.team, team))):
                found[among] = self._nearest(rows[among], enemies, reach[among], shunned, test)
        return found

    def nearest_friends(self, rows: Ints, friends: Ints) -> Ints:
        """Return the nearest of these units that is a friend and in sight, itself included, or NOBODY."""
        units, found = self._units, np.full(len(rows), NOBODY)
        reach = np.maximum(units.vision[rows], units.radius[rows])
        if len(rows) * len(friends) <= FEW_PAIRS:
            seeker, other = units.friends(rows[:, None], friends).nonzero()
            self._choose_among(found, rows, seeker, friends[other], reach, None, self.unobstructed)
            return found
        for team in distinct(units.team[rows]):
            if len(own := friends[units.relations.friends(units.team[friends], team)]):
                among = np.flatnonzero(units.team[rows] == team)
                found[among] = self._nearest(rows[among], own, reach[among], None, self.unobstructed)
        return found

    def _nearest(
        self, seekers: Ints, others: Ints, reach: Floats, shunned: Bools | None, test: PairTest
    ) -> Ints:
        """Return the nearest of the others within each seeker's reach that passes the test, or NOBODY.

        Candidates come from a sorted spatial hash with cells as wide as the longest reach, so distant armies
        cost nothing. It is not `pairs_between`, because the hash counts the candidates before it measures
        any, and a dense fight is then searched at short range first.
        """
        units = self._units
        side = reach.max() + (units.radius[others] + units.half_length[others]).max()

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
            found = self._nearest(seekers, others, close, shunned, test)
            counts *= ((found == NOBODY) & (close < reach)).repeat(len(_COLUMNS))
        asked, nth = spread(counts)
        pairs = asked // len(_COLUMNS), others[first[asked] + nth]
        self._choose_among(found, seekers, *pairs, reach, shunned, test)
        return found

    def _choose_among(
        self,
        found: Ints,
        seekers: Ints,
        seeker: Ints,
        other: Ints,
        reach: Floats,
        shunned: Bools | None,
        test: PairTest,
    ) -> None:
        """Measure the candidates, which are as for `_pick_nearest`, and pick from those within reach."""
        units = self._units
        eyes = units.point[seekers][seeker]
        distance = to_footprints(units, np.abs(units.point[other] - eyes) - units.radius[other], eyes, other)
        distance = np.maximum(distance, 0)
        near = (distance < reach[seeker]).nonzero()[0]
        seeker, other, distance = seeker[near], other[near], distance[near]
        if shunned is not None:
            distance = distance * np.where(shunned[other], SHUNNED_PENALTY, 1)
        distance += TIE * units.radius[other] * units.lot[other]
        _pick_nearest(found, seekers, seeker, other, distance, test)


def _pick_nearest(
    found: Ints, seekers: Ints, seeker: Ints, other: Ints, distance: Floats, test: PairTest
) -> None:
    """Write into `found` each seeker's nearest candidate that passes the test.

    The candidates are `other` at `distance`, each for the seeker whose index is in the sorted `seeker`.
    """
    for attempt in range(SINGLE_TRIES + 1):
        if not len(seeker):
            break
        tried = least_of_each(seeker, distance) if attempt < SINGLE_TRIES else np.arange(len(seeker))
        passed = tried[test(seekers[seeker[tried]], other[tried])]
        if attempt == SINGLE_TRIES:
            passed = passed[least_of_each(seeker[passed], distance[passed])]
        found[seeker[passed]] = other[passed]
        left = found[seeker] == NOBODY
        left[tried] = False
        seeker, other, distance = seeker[left], other[left], distance[left]
