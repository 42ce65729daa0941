"""Approach slots: the places on a ring round a target, which units claim so that they surround it.

A ring is a circle, or the offset contour of a polygon. It is cut into sectors of equal length, and a set of
sectors is a bit mask in one Python integer. Units of any radius can then share a ring, and finding a gap
takes a few bit operations.
"""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Bools
from ...base.geometry2d import TINY, Points

SECTORS = 192
ALL_SECTORS = (1 << SECTORS) - 1
SLOT_MARGIN = 1.08  # factor on its radius that a unit takes up
SECTORS_PER_PROBE = 4  # a ring is tested against the walls at one point in this many sectors
PROBE_DIRECTIONS = np.exp(1j * np.arange(0, SECTORS, SECTORS_PER_PROBE) * math.tau / SECTORS)


@dataclass
class CircleRing:
    """The ring round a unit or a round site. Round a capsule it is drawn out along the `spine`."""

    centre: complex
    radius: float
    spine: complex = 0j
    setback: float = 0.0  # how far behind its nose, which is on the ring, a long body has its centre

    def sector_near(self, point: complex) -> int:
        return round(cmath.phase(point - self.centre) * SECTORS / math.tau) % SECTORS

    def point(self, sector: int) -> complex:
        if self.spine:
            return self._points(np.exp([1j * sector * math.tau / SECTORS])).item()
        return self.centre + cmath.rect(self.radius + self.setback, sector * math.tau / SECTORS)

    def half_width(self, unit_radius: float) -> int:
        """Return how many sectors a unit covers to each side of its own."""
        mean_radius = self.radius + abs(self.spine) / 2
        return int(math.asin(min(SLOT_MARGIN * unit_radius / mean_radius, 1)) * SECTORS / math.tau)

    def probes(self) -> Points:
        return self._points(PROBE_DIRECTIONS)

    def _points(self, directions: Points) -> Points:
        local = self.spine * directions.conj()
        along, across = np.abs(local.real), np.abs(local.imag)
        # The share of the spine from which a ray leaves the ring is 1 at the ends, and less along the flanks.
        share = np.minimum(self.radius * along / (across * abs(self.spine) + TINY), 1)
        reach = share * along + np.sqrt(np.maximum(self.radius**2 - (share * across) ** 2, 0))
        return self.centre + directions * (reach + self.setback)


@dataclass
class ContourRing:
    """The ring round a site that has outlines, with the same methods."""

    points: Points  # one for each sector
    spacing: float

    def sector_near(self, point: complex) -> int:
        return int(np.abs(self.points - point).argmin())

    def point(self, sector: int) -> complex:
        return self.points.item(sector)

    def half_width(self, unit_radius: float) -> int:
        return math.ceil(SLOT_MARGIN * unit_radius / self.spacing - 0.5)

    def probes(self) -> Points:
        return self.points[::SECTORS_PER_PROBE]


Ring = CircleRing | ContourRing


def nearest_sector(allowed: int, wanted: int) -> int | None:
    """Return the sector in the mask `allowed` that is nearest to `wanted`, or None if it is empty."""
    if not allowed:
        return None
    rotated = _rotate(allowed, -wanted)
    forwards, backwards = (rotated & -rotated).bit_length() - 1, SECTORS + 1 - rotated.bit_length()
    return (wanted + (forwards if forwards <= backwards else -backwards)) % SECTORS


def sectors_without(good: Bools) -> int:
    """Return the mask of all sectors but those whose probe was good."""
    return ALL_SECTORS & ~sum(1 << SECTORS_PER_PROBE * index for index in np.flatnonzero(good).tolist())


Holders = dict[int, int]  # of one ring: a unit's row -> its sectors, in the order in which they came


def slot_at(sector: int, half: int) -> int:
    """Return the sectors that a unit holds there."""
    return _dilate(1 << sector, half)


def find_slot(holders: Holders, wanted: int, half: int, barred: int, places: int | None = None) -> int | None:
    """Return the nearest sector with room, if any.

    A limited number of places are spread evenly where they can be.
    """
    if places is not None and len(holders) >= places:
        return None
    taken = 0
    for sectors in holders.values():
        taken |= sectors
    for room in (max(SECTORS // (places + 1) - half, half), half) if places else (half,):
        if (found := nearest_sector(ALL_SECTORS & ~_dilate(taken, room) & ~barred, wanted)) is not None:
            return found
    return None


@dataclass(eq=False)
class ApproachSlots:
    """The two rings round one destination, and the units that are approaching it."""

    epoch: int = field(repr=False)  # that of the `SlotChooser` which may change it
    overfull: bool = False  # more units have come than can even wait round it
    working: Holders = field(default_factory=dict)
    waiting: Holders = field(default_factory=dict)
    approaching: dict[int, None] = field(default_factory=dict)  # rows, in the order in which they came
    room: int | None = None  # how many were working when a unit last found no slot
    # By a unit's shape and medium: the navigator's version, and the sectors that walls bar. It is replaced
    # and never changed.
    walled: Mapping[tuple[float, ...], tuple[int, int]] = field(default_factory=dict)

    def copy(self, epoch: int) -> "ApproachSlots":
        holders = self.working.copy(), self.waiting.copy(), self.approaching.copy()
        return ApproachSlots(epoch, self.overfull, *holders, self.room, self.walled)


def _rotate(sectors: int, by: int) -> int:
    by %= SECTORS
    return (sectors << by | sectors >> SECTORS - by) & ALL_SECTORS


def _dilate(sectors: int, by: int) -> int:
    """Grow each run of sectors by `by` on both sides, in a logarithmic number of steps."""
    done = 0
    while sectors and done < by:
        step = min(2 * done + 1, by - done)
        sectors |= _rotate(sectors, step) | _rotate(sectors, -step)
        done += step
    return sectors
