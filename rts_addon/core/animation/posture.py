"""How each body is carried: hulls lie on the ground, flyers bank and hover, boats rock, and wheels roll.

It is all presentation. It reads the simulation and never writes to it, and is no part of the state hash. What
has a history, such as an odometer, is stepped with the game, so that a seek and a bake find it as it was.
"""

import math

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.clock import DT
from ..base.geometry2d import wrapped
from ..base.unit_table import UnitState, per_unit
from ..navigation.navigator import Navigator
from ..state.units import Units
from .ground_tilt import aim_from, fit_to_ground, tilt_on

FOOTPRINT = 0.7, 0.8  # the shares of a body's length and width that bear on the ground
FULL_BANK_RATE = 1.5  # radians a second: a turn this quick, at full speed, leans a body all the way
BANK, HEEL = math.radians(35), math.radians(-6)  # a flyer leans into a turn, and a boat out of it
NOSE_DOWN = math.radians(6)  # of a flyer at full speed
EASING = DT / 0.25  # the share of the way to the wanted lean that one tick covers
BOB, SWELL = 0.08, 0.015  # of a hovering flyer and of a boat, in radii
ROCKING = np.radians([1.5, 0.6])  # a boat's roll and pitch on the swell
WAVE_SECONDS = np.array([2.6, 3.4, 2.9])  # of the heave, the roll and the pitch


class Posture(UnitState):
    """Works out the tilt and the height at which units are drawn. Discs on legs cost it nothing."""

    # Each has its values for now, and those for a tick ago.
    _odometer = per_unit(0.0, shape=(2, 2))  # the signed distance driven, and the angle turned
    _lean = per_unit(0.0, shape=(2, 2))  # roll and pitch
    _aiming = per_unit(0.0, shape=(2, 1))  # from 0 to 1: how far a gun makes up for the tilt of its hull

    def __init__(self, units: Units, navigator: Navigator) -> None:
        self._units, self._navigator = units, navigator
        units.table.attach(self)
        self.refresh()

    def on_enter(self, rows: Ints) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit types and stats."""
        units = self._units

        def rows_with(*locomotions: str) -> Ints:
            return np.flatnonzero(
                np.array([kind.locomotion in locomotions for kind in units.types])[units.type]
            )

        self._hulls, self._flyers, self._boats = (
            rows_with("wheels", "tracks"),
            rows_with("air"),
            rows_with("water"),
        )
        walkers = rows_with("legs")
        is_long = units.stats["length"][walkers] > 2 * units.radius[walkers]
        self._grounded = np.concatenate([self._hulls, walkers[is_long & (units.speed[walkers] > 0)]])
        self._afloat = np.concatenate([self._flyers, self._boats])
        tilting = np.concatenate([self._grounded, self._afloat])
        turrets = [units.stats[f"turret_{key}"][tilting] for key in ("turn_rate", "arc", "elevation")]
        self._gunners = tilting[~np.isnan(turrets).all(axis=0) | (units.speed[tilting] == 0)]

    def step(self, last_heading: Floats, last_z: Floats) -> None:
        """Follow the movement of one tick."""
        units = self._units
        if len(rows := self._hulls):
            ahead, turn = self._motion(rows, last_heading)
            climb = np.minimum(np.abs(units.z[rows] - last_z[rows]), 2 * np.abs(ahead))  # not a teleport's
            self._odometer[rows, 1] = self._odometer[rows, 0]
            self._odometer[rows, 0] += np.column_stack([np.copysign(np.hypot(ahead, climb), ahead), turn])
        if len(rows := self._afloat):
            ahead, turn = self._motion(rows, last_heading)
            pace = np.clip(ahead / np.maximum(units.speed[rows] * DT, 1e-9), 0, 1) * units.alive[rows]
            flies = np.arange(len(rows)) < len(self._flyers)
            roll = -np.where(flies, BANK, HEEL) * pace * np.clip(turn / (FULL_BANK_RATE * DT), -1, 1)
            lean = self._lean[rows, 1] = self._lean[rows, 0]
            self._lean[rows, 0] += EASING * (np.column_stack([roll, NOSE_DOWN * pace * flies]) - lean)
        if len(rows := self._gunners):
            aiming = self._aiming[rows, 1] = self._aiming[rows, 0]
            self._aiming[rows, 0] += EASING * (units.aim[rows].any(axis=1, keepdims=True) - aiming)

    def aim_on_hull(self, aim: Floats, tilt: Floats, lag: float) -> Floats:
        """Convert the game's aim [N, 2], which is from the horizon, to the angles on each tilted body."""
        if len(rows := self._gunners):
            change = wrapped(aim_from(tilt[rows], aim[rows]) - aim[rows]) * _between(self._aiming[rows], lag)
            limits = np.column_stack(
                [self._units.stats[key][rows] for key in ("turret_arc", "turret_elevation")]
            )
            aim[rows] = np.fmax(np.fmin(aim[rows] + change, limits), -limits)
        return aim

    def odometer(self, lag: float) -> Floats:
        """[N, 2]: how far each hull had driven, less its reversing, and turned left, `lag` ticks ago."""
        values = np.zeros((len(self._odometer), 2))
        if len(rows := self._hulls):
            values[rows] = _between(self._odometer[rows], lag)
        return values

    def settle(self, position: Floats, heading: Floats, tick: int, lag: float) -> Floats:
        """Return the roll and pitch [N, 2] of `lag` ticks ago, and correct the z of `position` to suit."""
        units, tilt = self._units, np.zeros((len(position), 2))
        if len(rows := self._grounded) and not self._navigator.ground.is_level:
            width = 2 * units.radius[rows]
            size = np.column_stack([np.fmax(units.stats["length"][rows], width), width])
            half_size = size * FOOTPRINT / 2
            position[rows, 2], slope = fit_to_ground(
                position[rows], heading[rows], half_size, self._navigator.height_at
            )
            slope[len(self._hulls) :, 1] = 0  # legs keep a body from rolling
            tilt[rows] = tilt_on(slope)
        if len(rows := self._afloat):
            waves = np.sin(math.tau * ((tick - lag) * DT / WAVE_SECONDS + units.lot[rows, None]))
            tilt[rows] = _between(self._lean[rows], lag)
            tilt[self._boats] += ROCKING * waves[len(self._flyers) :, 1:]
            radius = units.radius[rows]
            heave = SWELL * radius
            heave[: len(self._flyers)] = BOB * np.minimum(
                radius[: len(self._flyers)], units.altitude[self._flyers]
            )
            position[rows, 2] += heave * waves[:, 0]
        return tilt

    def _motion(self, rows: Ints, last_heading: Floats) -> tuple[Floats, Floats]:
        """Return how far these units went along their headings in this tick, and how far they turned."""
        heading, (x, y) = self._units.heading[rows], self._units.velocity[rows].T
        return (x * np.cos(heading) + y * np.sin(heading)) * DT, wrapped(heading - last_heading[rows])


def _between(values: Floats, lag: float) -> Floats:
    now, before = values[:, 0], values[:, 1]
    return now + (before - now) * lag
