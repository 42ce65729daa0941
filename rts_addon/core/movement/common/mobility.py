"""What sets a unit's body and motion apart from those of a disc on legs, with the defaults for its size."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.unit_table import Column, UnitTable, per_unit
from ...navigation.geometry.level import Medium
from .narrowing import NarrowState, positions_in

# Seconds from standing to full speed.
ACCELERATION_TIME = 0.2  # of a disc on legs. A long body takes longer, by its length over its width
VEHICLE_ACCELERATION_TIME = 1.2  # which is also the most for legs
FLYER_ACCELERATION_TIME = 0.6
# Radians a second.
LEGGED_TURN_RATE = 9.0  # divided by the length over the width
FLYER_TURN_RATE = 4.0
VEHICLE_TURN_RATES = (0.6, 2.0)  # the limits of its speed over its length
ALTITUDE_IN_RADII = 6.0


class Mobility(NarrowState):
    """Each unit's medium, shape and limits of motion.

    A long body is a capsule: a spine along its heading, thickened by its radius. A vehicle is any unit that
    moves only along its heading. The lists of rows let a crowd of discs skip all that concerns the others.
    """

    medium = per_unit(Medium.LAND, np.int8)
    half_length = per_unit(0.0)  # of the spine; 0 for a disc
    turn_rate = per_unit(np.nan)  # NaN leaves it to the scene's settings
    acceleration = per_unit(np.nan)  # NaN takes it to any pace in ACCELERATION_TIME
    turning_radius = per_unit(0.0)  # 0 if it can pivot
    is_vehicle = per_unit(False)
    flies = per_unit(False)
    cruising_altitude = per_unit(0.0)
    diving_to = per_unit(np.inf)  # a lower altitude that the game asks for, such as to strike at the ground
    altitude = per_unit(0.0)  # how far its z is over the ground now

    def __init__(self, table: UnitTable) -> None:
        table.attach(self)
        # The rows of long bodies, vehicles, flyers, units on water, and those with their own acceleration.
        self.capsules = self.vehicles = self.flyers = self.afloat = self.heavy = np.zeros(0, np.intp)
        self.all_on_land = self.all_plain = True  # a plain unit is a disc on legs, with no limits of its own
        self.has_turn_rates = False

    def narrow(self, rows: Ints) -> dict[str, Column]:
        lists = "capsules", "vehicles", "flyers", "afloat", "heavy"
        return super().narrow(rows) | {name: positions_in(rows, getattr(self, name)) for name in lists}

    def outputs(self) -> tuple[str, ...]:
        return ()

    def configure(self, locomotion: np.ndarray, stats: Mapping[str, Floats]) -> None:
        """Take in each unit's locomotion, by name, and its stats. A stat that is left out is NaN."""
        radius, speed = stats["radius"], stats["speed"]
        length = np.fmax(stats["length"], 2 * radius)
        slenderness, is_long = length / (2 * radius), length > 2 * radius
        wheels, tracks, flies, swims = (locomotion == name for name in ("wheels", "tracks", "air", "water"))
        self.medium[:] = Medium.AIR * flies + Medium.WATER * swims
        self.half_length[:], self.flies[:] = length / 2 - radius, flies
        circle = _or_else(stats["turning_radius"], np.where(wheels, length, np.nan))
        self.turning_radius[:] = np.where(flies, 0, np.nan_to_num(circle))
        self.is_vehicle[:] = vehicle = ((self.turning_radius > 0) | tracks | swims & is_long) & (speed > 0)

        kinds = [circle > 0, vehicle, flies, is_long]
        turn_rates = [
            speed / circle,
            np.clip(speed / length, *VEHICLE_TURN_RATES),
            np.minimum(FLYER_TURN_RATE, LEGGED_TURN_RATE / slenderness),
            LEGGED_TURN_RATE / slenderness,
        ]
        self.turn_rate[:] = _or_else(stats["turn_rate"], np.select(kinds, turn_rates, np.nan))
        self.turn_rate[speed == 0] = 0
        legged_time = np.minimum(ACCELERATION_TIME * slenderness, VEHICLE_ACCELERATION_TIME)
        times = np.select(
            kinds[1:], [VEHICLE_ACCELERATION_TIME, FLYER_ACCELERATION_TIME, legged_time], np.nan
        )
        self.acceleration[:] = _or_else(stats["acceleration"], speed / times)
        self.cruising_altitude[:] = _or_else(stats["altitude"], ALTITUDE_IN_RADII * radius) * flies

        self.capsules, self.vehicles = np.flatnonzero(is_long), np.flatnonzero(vehicle)
        self.flyers, self.afloat = np.flatnonzero(flies), np.flatnonzero(swims)
        self.heavy = np.flatnonzero(self.acceleration > 0)
        self.all_on_land = not self.medium.any()
        self.has_turn_rates = not np.isnan(self.turn_rate).all()
        self.all_plain = self.all_on_land and not (len(self.capsules) or len(self.heavy))

    def room_to_react(self, rows: Ints, speed: Floats) -> Floats:
        """Return how far off a goal has to be, for a unit at this speed not to brake or reverse."""
        stopping = speed**2 / self.acceleration[rows]
        return np.fmax(stopping, 1.5 * self.turning_radius[rows])


def _or_else(given: Floats, usual: Floats) -> Floats:
    return np.where(np.isnan(given), usual, given)
