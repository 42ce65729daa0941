"""All walking units, and the orders that the game gives them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from .bodies import Bodies
from .formations import FORMATIONS
from .settings import MovementSettings


@dataclass(frozen=True, eq=False)
class DebugView:
    paths: Floats  # [E, 2, 2], what is left of each path, as segments
    slots: Floats  # [S, 2]
    slot_radii: Floats  # [S]
    separation: Floats  # [N, 2], a second
    steering: Floats  # [N, 2], a second


class Crowd:
    def __init__(self, bodies: Bodies, navigator: Navigator, settings: MovementSettings) -> None:
        self.bodies, self.navigator, self.settings = bodies, navigator, settings
        count = len(bodies.radius)
        self.travelling = np.zeros(count, bool)
        self.stranded = np.zeros(count, bool)
        self._corners: dict[int, list[Floats]] = {}
        self._speed = np.zeros(count)
        self._facing = np.full(count, np.nan)

    def march(
        self,
        rows: Ints,
        target: ArrayLike,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
        speed: float | None = None,
        queue: bool = False,
    ) -> None:
        slots = self.plan_slots(rows, target, formation=formation, facing=facing, width=width)
        for row, slot in zip(rows, slots, strict=True):
            self._send(int(row), slot, queue)
        self._speed[rows] = speed or self.bodies.speed[rows].min(initial=np.inf)
        self._facing[rows] = np.nan if facing is None else facing

    def plan_slots(
        self,
        rows: Ints,
        target: ArrayLike,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
    ) -> Floats:
        if len(rows) == 0:
            return np.zeros((0, 2))
        point = np.asarray(target, float)
        if facing is None:
            facing = float(np.arctan2(*(point - self.bodies.position[rows].mean(axis=0))[::-1]))
        gap = 2 * self.bodies.radius[rows].max() * self.settings.formation_spacing
        slots = FORMATIONS[formation](len(rows), int(width / gap) + 1 if width else None) * gap
        cos, sin = np.cos(facing), np.sin(facing)
        return point + (slots - slots.mean(axis=0)) @ np.array([[cos, sin], [-sin, cos]])

    def approach(self, rows: Ints, points: Floats, pace: float | Floats = 1.0) -> None:
        for row, point in zip(rows, points, strict=True):
            self._send(int(row), point, False)
        self._speed[rows] = self.bodies.speed[rows] * pace
        self._facing[rows] = np.nan

    def halt(self, rows: Ints) -> None:
        self.travelling[rows] = False

    def face(self, rows: Ints, headings: float | Floats) -> None:
        self._facing[rows] = headings

    def refresh(self) -> None:
        self.travelling &= self.bodies.solid & (self.bodies.speed > 0)

    def step(self) -> None:
        bodies = self.bodies
        bodies.velocity[:] = 0
        wanted = np.where(np.isnan(self._facing), bodies.heading, self._facing)
        for row in np.flatnonzero(self.travelling & ~bodies.rooted):
            corners = self._corners[int(row)]
            offset = corners[0] - bodies.position[row]
            distance, stride = np.hypot(*offset), self._speed[row] * DT
            if distance <= stride:
                corners.pop(0)
                self.travelling[row] = bool(corners)
            if distance > 0:
                bodies.velocity[row] = offset * min(1, stride / distance) / DT
                wanted[row] = np.arctan2(offset[1], offset[0])
        bodies.position[:] += bodies.velocity * DT
        most = self.settings.turn_rate * DT
        bodies.heading[:] += np.clip((wanted - bodies.heading + np.pi) % (2 * np.pi) - np.pi, -most, most)

    def debug_view(self) -> DebugView:
        rows, bodies = np.flatnonzero(self.travelling), self.bodies
        lines = [[bodies.position[row], *self._corners[int(row)]] for row in rows]
        paths = np.array([line[k : k + 2] for line in lines for k in range(len(line) - 1)]).reshape(-1, 2, 2)
        slots = np.array([line[-1] for line in lines]).reshape(-1, 2)
        return DebugView(paths, slots, bodies.radius[rows], np.zeros_like(bodies.velocity), bodies.velocity)

    def _send(self, row: int, point: Floats, queue: bool) -> None:
        kept = self._corners[row] if queue and self.travelling[row] else []
        start = kept[-1] if kept else self.bodies.position[row]
        path = self.navigator.find_path(start, point, float(self.bodies.radius[row]))
        self._corners[row] = [*kept, *(path.corners[1:] if len(path.corners) > 1 else path.corners)]
        self.travelling[row] = self.bodies.solid[row] and self.bodies.speed[row] > 0
        self.stranded[row] = not path.complete
