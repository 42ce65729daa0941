"""Reports that a unit cannot reach something, with the place at which its way is cut and the reason."""

import math

import numpy as np

from ..base.clock import to_ticks
from ..base.events import EventLog
from ..base.schema import Place, z_of
from ..navigation.navigator import Navigator
from ..navigation.way_cut import Reason, WayCut, find_cut
from .units import Units

KEPT_TICKS = to_ticks(2)  # for how long a diagnosis serves other units with the same goal
MAX_KEPT = 4  # so at most this many are made in that time, however many units are stranded
SAME_GOAL = 4  # radii by which a goal may have moved


class UnreachableReporter:
    """Logs "cannot reach" problems. The units of one order share a diagnosis, if they are of one size."""

    def __init__(self, units: Units, navigator: Navigator, log: EventLog) -> None:
        self._units, self._navigator, self._log = units, navigator, log
        self._recent: list[tuple[int, tuple[float, ...], complex, WayCut | None]] = []  # tick, query, goal

    def report(self, row: int, fault: str, goal: Place, goal_radius: float = 0) -> None:
        """Log the fault for a unit. `goal_radius` is that of the site or the unit at the goal."""
        name = self._units.ids[row]
        if not (found := self._cut(row, goal, goal_radius)):
            self._log.report_problem(name, fault)
            return
        # An obstacle is plain to see, so it is only marked.
        text = fault if found.reason is Reason.OBSTACLE else f"{fault}: {found}"
        self._log.report_problem_at(name, text, found.position, found.label)

    def report_unit(self, row: int, fault: str, other: int) -> None:
        """The same, where the goal is another unit."""
        units = self._units
        self.report(
            row, fault, (*units.position[other].tolist(), units.z.item(other)), units.radius.item(other)
        )

    def _cut(self, row: int, goal: Place, goal_radius: float) -> WayCut | None:
        units, tick, point, z = self._units, self._log.tick, complex(*goal[:2]), z_of(goal)
        radius, height = units.radius.item(row), units.height.item(row)
        navigator = self._navigator.within(units.medium[row])
        query = (
            self._navigator.version,
            navigator.medium,
            radius,
            height,
            math.inf if math.isnan(z) else z // height,
        )
        if self._recent and tick - self._recent[0][0] >= KEPT_TICKS:
            self._recent = [entry for entry in self._recent if tick - entry[0] < KEPT_TICKS]
        for _, known, known_point, found in self._recent:
            if known == query and abs(known_point - point) <= SAME_GOAL * radius:
                return found
        if len(self._recent) == MAX_KEPT:
            return None
        start, end = np.append(units.position[row], units.z[row]), np.array([*goal[:2], z])
        is_in_range = navigator.in_range(np.array([units.point[row], point])).all()
        found = find_cut(navigator, start, end, radius, height, goal_radius) if is_in_range else None
        self._recent.append((tick, query, point, found))
        return found
