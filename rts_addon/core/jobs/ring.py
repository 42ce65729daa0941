"""The places on a circle round something. The circle is cut into sectors, and a set of them is an integer."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools

SECTORS = 192
ALL_SECTORS = (1 << SECTORS) - 1
SLOT_MARGIN = 1.08  # factor on its radius that a unit takes up
SECTORS_PER_PROBE = 4  # sectors for each point of a ring that is tested against the walls
PROBE_DIRECTIONS = np.exp(1j * np.arange(0, SECTORS, SECTORS_PER_PROBE) * math.tau / SECTORS)


def sector_of(angle: float) -> int:
    return round(angle * SECTORS / math.tau) % SECTORS


def angle_of(sector: int) -> float:
    return sector * math.tau / SECTORS


def half_arc(unit_radius: float, ring_radius: float) -> int:
    """The sectors that a unit covers to each side of its own."""
    return int(math.asin(min(SLOT_MARGIN * unit_radius / ring_radius, 1)) * SECTORS / math.tau)


def nearest_sector(allowed: int, wanted: int) -> int | None:
    if not allowed:
        return None
    rotated = _rotate(allowed, -wanted)
    forwards, backwards = (rotated & -rotated).bit_length() - 1, SECTORS + 1 - rotated.bit_length()
    return (wanted + (forwards if forwards <= backwards else -backwards)) % SECTORS


def sectors_without(good: Bools) -> int:
    """All but the sectors of the good points of a survey."""
    return ALL_SECTORS & ~sum(1 << SECTORS_PER_PROBE * index for index in np.flatnonzero(good).tolist())


class SlotRing:
    def __init__(self) -> None:
        self.holders: dict[int, int] = {}  # a unit's row -> its sectors, in the order in which they came

    def hold(self, row: int, sector: int, half: int) -> None:
        self.holders[row] = _dilate(1 << sector, half)

    def find(self, wanted: int, half: int, barred: int, places: int | None = None) -> int | None:
        """The nearest sector with room. A limited number of places are spread evenly, where that can be."""
        if places is not None and len(self.holders) >= places:
            return None
        taken = 0
        for sectors in self.holders.values():
            taken |= sectors
        for room in (max(SECTORS // (places + 1) - half, half), half) if places else (half,):
            if (found := nearest_sector(ALL_SECTORS & ~_dilate(taken, room) & ~barred, wanted)) is not None:
                return found
        return None


@dataclass
class ApproachSlots:
    """Something that units are bound for, and the places round it."""

    queue_group: int = 0  # its number, once more have come than can even wait round it
    working: SlotRing = field(default_factory=SlotRing)
    waiting: SlotRing = field(default_factory=SlotRing)
    approaching: dict[int, None] = field(default_factory=dict)
    walled: dict[float, tuple[int, int]] = field(default_factory=dict)  # radius -> ground's version, sectors


def _rotate(sectors: int, by: int) -> int:
    by %= SECTORS
    return (sectors << by | sectors >> SECTORS - by) & ALL_SECTORS


def _dilate(sectors: int, by: int) -> int:
    done = 0
    while sectors and done < by:
        step = min(2 * done + 1, by - done)
        sectors |= _rotate(sectors, step) | _rotate(sectors, -step)
        done += step
    return sectors
