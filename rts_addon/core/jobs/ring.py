"""The places on a circle round something. The circle is cut into sectors, and a set of them is an integer."""

import math

SECTORS = 192
ALL = (1 << SECTORS) - 1
ELBOW_ROOM = 1.08  # factor on its radius that a unit takes up


def sector_of(angle: float) -> int:
    return round(angle * SECTORS / math.tau) % SECTORS


def angle_of(sector: int) -> float:
    return sector * math.tau / SECTORS


def half_arc(unit_radius: float, ring_radius: float) -> int:
    """The sectors that a unit covers to each side of its own."""
    return int(math.asin(min(ELBOW_ROOM * unit_radius / ring_radius, 1)) * SECTORS / math.tau)


def nearest_sector(allowed: int, wanted: int) -> int | None:
    if not allowed:
        return None
    turned = _turn(allowed, -wanted)
    forwards, backwards = (turned & -turned).bit_length() - 1, SECTORS + 1 - turned.bit_length()
    return (wanted + (forwards if forwards <= backwards else -backwards)) % SECTORS


class Ring:
    def __init__(self) -> None:
        self.holders: dict[int, int] = {}  # a unit's row -> its sectors, in the order in which they came

    def hold(self, row: int, sector: int, half: int) -> None:
        self.holders[row] = _widen(1 << sector, half)

    def find(self, wanted: int, half: int, barred: int, places: int | None = None) -> int | None:
        """The nearest sector with room. A limited number of places are spread evenly, where that can be."""
        if places is not None and len(self.holders) >= places:
            return None
        taken = 0
        for sectors in self.holders.values():
            taken |= sectors
        for room in (max(SECTORS // (places + 1) - half, half), half) if places else (half,):
            if (found := nearest_sector(ALL & ~_widen(taken, room) & ~barred, wanted)) is not None:
                return found
        return None


def _turn(sectors: int, by: int) -> int:
    by %= SECTORS
    return (sectors << by | sectors >> SECTORS - by) & ALL


def _widen(sectors: int, by: int) -> int:
    done = 0
    while sectors and done < by:
        step = min(2 * done + 1, by - done)
        sectors |= _turn(sectors, step) | _turn(sectors, -step)
        done += step
    return sectors
