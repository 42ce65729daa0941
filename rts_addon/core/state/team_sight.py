"""What a team and its allies see together, by the rules of `Perception`. It is for drawing a fog of war."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, least_of_each, to_points
from ..movement.common.broad_phase import pairs_between
from ..navigation.navigator import Navigator
from .footprints import nearest_points, to_footprints
from .perception import Perception
from .units import Units

FEW_OBSERVERS = 64  # of more, those that stand apart are asked first, which settles most of an army's view
APART = 0.25  # in vision ranges

_Test = Callable[[Ints, Ints], Bools]  # takes the rows of observers, and the index of a target for each


class TeamSight:
    """Answers for one tick. It changes nothing in the game."""

    def __init__(self, units: Units, perception: Perception, navigator: Navigator, team: str) -> None:
        self._units, self._perception, self._navigator = units, perception, navigator
        friendly = [units.relations.between(team, other) == "friend" for other in units.teams]
        self._allied = np.array([*friendly, False])[units.team]
        self.observers: Ints = np.flatnonzero(self._allied & units.alive & (units.vision > 0))

    def hidden(self) -> Bools:
        """[N]: the units and buildings of other sides, alive or dead, that no observer sees."""
        units = self._units
        others = np.flatnonzero(~self._allied & (units.serial >= 0))

        def sees(observers: Ints, targets: Ints) -> Bools:
            rows, eyes = others[targets], units.point[observers]
            gaps = to_footprints(units, np.abs(units.point[rows] - eyes) - units.radius[rows], eyes, rows)
            passed = gaps < units.vision[observers]
            passed[passed] = self._perception.unobstructed(observers[passed], rows[passed])
            return passed

        hidden = np.zeros(len(units), bool)
        hidden[others] = ~self._seen(units.point[others], units.radius[others], sees, self._rounds())
        return hidden

    def sees_ground(self, places: Floats) -> Bools:
        """[K, 3] -> [K]: whether the shortest unit would be seen at each place, were it a mere point.

        Of a crowd only the observers that stand apart are asked, so its rim may fall a little short.
        """
        units, points = self._units, to_points(places[:, :2].copy())

        def sees(observers: Ints, targets: Ints) -> Bools:
            if not (self._perception.settings.obstacles_block_sight and len(observers)):
                return np.ones(len(observers), bool)
            eyes = nearest_points(units, observers, points[targets])
            return self._navigator.has_line_of_sight(
                np.column_stack([eyes.real, eyes.imag]),
                places[targets, :2],
                units.z[observers],
                places[targets, 2],
                units.height[observers],
            )

        return self._seen(points, np.zeros(len(points)), sees, self._rounds()[:1])

    def _rounds(self) -> list[Ints]:
        """Return the observers to ask, round by round. The last round has all of them."""
        units, rows = self._units, self.observers
        if len(rows) <= FEW_OBSERVERS:
            return [rows]
        size = np.ceil(np.log2(units.vision[rows]) * 4)
        cells = np.floor(units.position[rows] / (APART * 2 ** (size[:, None] / 4)))
        keys = cells[:, 0] + 1j * (cells[:, 1] + size / 1024)
        return [rows[np.unique(keys, return_index=True)[1]], rows]

    def _seen(self, points: Points, radii: Floats, sees: _Test, rounds: list[Ints]) -> Bools:
        """Whether any observer sees each disc. The nearest is asked first, since a line of sight is slow."""
        units, seen = self._units, np.zeros(len(points), bool)
        for rows in rounds:
            if not (len(left := np.flatnonzero(~seen)) and len(rows)):
                break
            targets, observers = pairs_between(
                points[left], radii[left], units.point[rows], units.vision[rows]
            )
            order = targets.argsort(kind="stable")
            targets, observers = left[targets[order]], rows[observers[order]]
            nearest = least_of_each(targets, np.abs(points[targets] - units.point[observers]))
            seen[targets[nearest]] = sees(observers[nearest], targets[nearest])
            rest = np.flatnonzero(~seen[targets])
            seen[targets[rest[sees(observers[rest], targets[rest])]]] = True
        return seen
