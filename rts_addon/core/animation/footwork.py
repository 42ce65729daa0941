"""Tells from each unit's motion whether it turns on the spot, backs or strafes."""

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.clock import DT
from ..base.geometry2d import to_points, wrapped
from ..base.unit_table import UnitState, per_unit, per_unit_arrays, rows_to_update
from ..scenario.animation.conditions import bits
from ..scenario.animation.states import OPTIONAL_STATES
from ..state.units import Units

CONDITIONS = tuple(OPTIONAL_STATES.values())
FOOTWORK_BITS = bits(CONDITIONS)
STARTS_TURNING, STOPS_TURNING = 1.0, 0.2  # radians a second
ON_THE_SPOT = 0.3  # share of its natural speed below which a unit that turns is not walking a curve
SIDEWAYS, BACKWARDS = np.radians(55), np.radians(125)  # between the heading and the velocity
HYSTERESIS = np.radians(10)


class FootworkSensor(UnitState):
    """Derives the conditions of the optional states, with hysteresis. At most one holds for a unit."""

    _heading = per_unit(0.0)
    holds = per_unit_arrays(False, CONDITIONS)
    _any_holds = per_unit(False)

    def __init__(self, units: Units) -> None:
        units.table.attach(self)
        self._units = units
        self._tick = 0
        self.on_enter(np.arange(len(units)))

    def on_enter(self, rows: Ints) -> None:
        self._heading[rows] = self._units.heading[rows]

    def sense(self, speed: Floats, moving: Bools, tick: int) -> None:
        units = self._units
        rows = rows_to_update((units.heading != self._heading) | moving | self._any_holds)
        heading, held = units.heading[rows], {name: holds[rows] for name, holds in self.holds.items()}
        rate = wrapped(heading - self._heading[rows]) / (max(tick - self._tick, 1) * DT)
        self._heading[rows], self._tick = heading, tick
        on_the_spot = speed[rows] <= ON_THE_SPOT * units.speed[rows]
        left, right = (
            on_the_spot & (sign * rate > np.where(held[name], STOPS_TURNING, STARTS_TURNING))
            for sign, name in ((1, "turning_left"), (-1, "turning_right"))
        )
        course = wrapped(np.angle(to_points(units.velocity)[rows]) - heading)
        off, steps = np.abs(course), moving[rows] & ~left & ~right
        backing = steps & (off > BACKWARDS - HYSTERESIS * held["backing"])
        strafed = held["strafing_left"] | held["strafing_right"]
        strafing = steps & ~backing & (off > SIDEWAYS - HYSTERESIS * strafed)
        for name, holds in (
            ("turning_left", left),
            ("turning_right", right),
            ("backing", backing),
            ("strafing_left", strafing & (course > 0)),
            ("strafing_right", strafing & (course < 0)),
        ):
            self.holds[name][rows] = holds
        self._any_holds[rows] = left | right | backing | strafing
