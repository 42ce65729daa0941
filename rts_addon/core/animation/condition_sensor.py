"""Keeps each unit's facts: the bits of the conditions that hold for it, and the state that is asked for.

In most ticks no condition changes for anybody. So each is compared with what it was as a whole, which is one
comparison of bytes, and only one that differs is written to the facts. One that no transition tests is not
even worked out.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.unit_table import UnitState, per_unit
from ..scenario.animation.conditions import BIT, WOUNDED_BELOW
from ..scenario.rules.effects import STATUS_KINDS
from ..state.units import Units
from .footwork import FOOTWORK_BITS, FootworkSensor
from .gaits import GaitTracker
from .transition_table import STROKE_SHIFT

_CONDITIONS = (1 << STROKE_SHIFT) - 1  # the mask of their bits
# The conditions that follow from the table of units and the tick.
_OF_UNITS: dict[str, Callable[[Units, int], Bools]] = {
    "loaded": lambda units, _: units.load.astype(bool),
    "working": lambda units, _: units.stroking,
    "fighting": lambda units, _: units.fighting,
    "wounded": lambda units, _: units.health < WOUNDED_BELOW * units.full_health,
    "flinching": lambda units, tick: np.maximum(units.flinching_until, units.reacting_until) > tick,
    "dead": lambda units, _: ~units.alive,
}
_OF_STATUSES = [kind.condition.name for kind in STATUS_KINDS.values() if kind.condition]


class ConditionSensor(UnitState):
    """Derives the facts from the game, for `StateMachines`."""

    stroke = per_unit(-1)  # the state of its last stroke
    _facts = per_unit(0, np.int64)

    def __init__(self, units: Units, gaits: GaitTracker) -> None:
        units.table.attach(self)
        self._units, self._gaits, self.footwork = units, gaits, FootworkSensor(units)
        self._written: dict[str, bytes] = {}  # by condition, for whom the facts say that it holds

    def on_enter(self, rows: Ints) -> None:
        self._written = {}

    def watch(self, watched: int) -> None:
        """From now on, derive the conditions that have these bits."""
        self._tests = [(name, test) for name, test in _OF_UNITS.items() if watched & BIT[name]]
        self._of_statuses = [name for name in _OF_STATUSES if watched & BIT[name]]
        self._watches_footwork, self._written = bool(watched & FOOTWORK_BITS), {}
        self._facts[:] = 0

    def note_strokes(self, rows: Ints, state: int) -> None:
        self.stroke[rows] = state
        self._written.pop("asked", None)

    def facts(self, speed: Floats, tick: int) -> Ints:
        """Bring the facts up to date, and return them. The array is reused."""
        units, gaits = self._units, self._gaits
        # The legs depend on the first two, whatever the transitions test.
        holds = {"moving": gaits.moving, "running": gaits.running, "asked": units.stroking}
        for name, test in self._tests:
            holds[name] = test(units, tick)
        for name in self._of_statuses:
            holds[name] = units.statuses.with_condition(name, tick)
        if self._watches_footwork:
            self.footwork.sense(speed, gaits.moving, tick)
            holds |= self.footwork.holds
        for name, held in holds.items():
            if (packed := held.tobytes()) != self._written.get(name):
                self._written[name] = packed
                self._write(name, held)
        return self._facts

    def requested_states(self) -> Ints:
        """Return the part of each unit's facts that says which state the game asks for."""
        bits, rows = np.zeros(len(self._facts), np.int64), self._units.stroking.nonzero()[0]
        bits[rows] = self.stroke[rows].astype(np.int64) + 1 << STROKE_SHIFT
        return bits

    def _write(self, name: str, held: Bools) -> None:
        if name == "asked":
            self._facts &= _CONDITIONS
            self._facts |= self.requested_states()
        else:
            self._facts &= ~BIT[name]
            self._facts[held.nonzero()[0]] |= BIT[name]
