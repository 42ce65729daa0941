"""Units that roll along a route, as a Caravan does along its curve. Each chases a point a little ahead."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints
from .events import Journal
from .movement.crowd import Crowd
from .plane import Points, nearest_on, to_pairs, to_points
from .schema import Point
from .units import Units

UPDATE_TICKS = 5
AHEAD_SECONDS, AHEAD_RADII = 0.7, 1.2
PATIENCE = 6  # updates for which it is held up before it aims a step further on
BERTH = 1.15  # factor on touching
SKIPS = 24  # steps of that length that are tried, to get past something that stands on the route


@dataclass
class _Progress:
    route: tuple[Point, ...]
    points: Points
    along: Floats  # the length up to each point
    done: float = 0.0
    under_way: bool = False
    held_up: int = 0  # updates in a row at which it was all but standing

    @property
    def loops(self) -> bool:
        return self.route[0] == self.route[-1]

    def at(self, lengths: Floats) -> Points:
        return np.interp(lengths % self.along[-1] if self.loops else lengths, self.along, self.points)


class Rolling:
    def __init__(self, units: Units, crowd: Crowd, journal: Journal) -> None:
        self._units, self._crowd, self._journal = units, crowd, journal
        self.on_route = np.zeros(len(units), bool)
        self._progress: dict[int, _Progress] = {}
        self.resume(np.array([row for row, unit in enumerate(units.authored) if unit.route], int))

    def resume(self, rows: Ints) -> None:
        """From the nearest point of its route."""
        for row in rows.tolist():
            route, point = self._units.authored[row].route, self._units.point[row]
            assert route
            points = to_points(route)
            along = np.append(0, np.abs(np.diff(points)).cumsum())
            nearest = nearest_on(points[:-1], points[1:], point)
            leg = np.abs(nearest - point).argmin()
            self._progress[row] = _Progress(
                route, points, along, along[leg] + abs(nearest[leg] - points[leg])
            )
        self.on_route[rows] = True

    def dismiss(self, rows: Ints) -> None:
        for row in rows[self.on_route[rows]].tolist():
            del self._progress[row]
        self.on_route[rows] = False

    def step(self) -> None:
        for row, progress in list(self._progress.items()):
            if self._units.speed[row] and (self._journal.tick + row) % UPDATE_TICKS == 0:
                self._roll(row, progress)

    def _roll(self, row: int, progress: _Progress) -> None:
        units, crowd, rows = self._units, self._crowd, np.array([row])
        ahead = max(AHEAD_SECONDS * units.speed[row], AHEAD_RADII * units.radius[row])
        given_up = crowd.stranded[row] or progress.held_up >= PATIENCE * SKIPS
        if progress.under_way and given_up and not crowd.travelling[row]:
            self._journal.complain(units.ids[row], "its route is blocked, and there is no way round")
            self.dismiss(rows)
            return
        lengths = progress.done + np.linspace(0, ahead, 16)
        progress.done = lengths[np.abs(progress.at(lengths) - units.point[row]).argmin()]
        progress.held_up = (progress.held_up + 1) * (
            units.velocity[row] @ units.velocity[row] < (units.speed[row] * units.haste[row] / 4) ** 2
            and not units.rooted[row]
        )
        if progress.held_up % PATIENCE == PATIENCE - 1 and progress.held_up < PATIENCE * SKIPS:
            progress.done += ahead
        lengths = progress.done + ahead * np.arange(1, SKIPS)
        goal = lengths[self._are_free(row, progress.at(lengths)).argmax()]
        progress.done = goal - ahead
        # Left to its walk, it goes as far as it can, and then gives up.
        if not (progress.under_way and crowd.stranded[row]) and progress.held_up < PATIENCE * SKIPS:
            crowd.approach(rows, to_pairs(progress.at(np.array([goal]))))
        progress.under_way = True
        if goal >= progress.along[-1] and not progress.loops:
            self.dismiss(rows)

    def _are_free(self, row: int, points: Points) -> Bools:
        """Of obstacles, and of the units that will not make way."""
        units, radius = self._units, self._units.radius[row]
        firm = (
            units.rooted
            | (units.speed == 0)
            | ((units.team != units.team[row]) & ~units.velocity.any(axis=1))
        )
        firm &= units.alive & (
            np.abs(units.point - points[0]) < np.abs(points - points[0]).max() + radius + units.radius
        )
        firm[row] = False
        clear = (np.abs(points[:, None] - units.point[firm]) > BERTH * (radius + units.radius[firm])).all(
            axis=1
        )
        return clear & self._crowd.navigator.fits(to_pairs(points), radius)
