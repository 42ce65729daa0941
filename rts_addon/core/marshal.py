"""Turns a Move into a march in its formation, and tells of those who cannot get there."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .arrays import Bools, Floats, Ints
from .events import Journal
from .movement.crowd import Crowd
from .movement.orders import March
from .movement.slots import spacing
from .orders import Move
from .rules import Rules
from .units import Units


class Marshal:
    def __init__(self, units: Units, rules: Rules, crowd: Crowd, journal: Journal) -> None:
        self._units, self._rules, self._crowd, self._journal = units, rules, crowd, journal
        self._marching = np.zeros(len(units), bool)  # ordered to move, and not yet reported as stranded

    def march(self, rows: Ints, move: Move) -> None:
        self._marching[rows] = True
        self._crowd.march(rows, move.move, speed=move.speed, queue=move.queue, **self._shape(rows, move))

    def send_apart(self, rows: Ints, moves: Iterable[Move]) -> None:
        """Each on a move of its own."""
        self._marching[rows] = True
        for row, move in zip(rows.tolist(), moves, strict=True):
            self._crowd.march_alone(row, March(complex(*move.move), facing=move.facing, speed=move.speed))

    def plan_slots(self, rows: Ints, move: Move) -> Floats:
        return self._crowd.plan_slots(rows, move.move, **self._shape(rows, move))

    def dismiss(self, rows: Ints) -> None:
        self._marching[rows] = False

    def report_stranded(self, broken_off: Bools) -> None:
        self._marching &= ~broken_off
        stranded = np.flatnonzero(self._marching & self._crowd.stranded)
        self._marching[stranded] = False
        for row in stranded.tolist():
            self._journal.complain(
                self._units.ids[row], "cannot reach that point, and goes as near as it can"
            )

    def _shape(self, rows: Ints, move: Move) -> dict[str, Any]:
        formation, width = self._rules.formations[move.formation], move.width
        if formation.files and not width and len(rows):
            room = formation.spacing or spacing(self._crowd.settings)
            width = formation.files * 2 * room * float(self._units.radius[rows].mean())
        return {
            "formation": formation.shape,
            "facing": move.facing,
            "width": width,
            "spacing": formation.spacing,
        }
