"""Chooses units by team, type, area and group, for triggers and for `World.select`."""

import cmath
from collections.abc import Callable

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.spelling import reference_key
from ...navigation.navigator import Navigator
from ...scenario.entities import split_member_id
from ...scenario.triggers import Area, UnitFilter
from ...state.units import Units


def group_of(unit_id: str) -> str:
    """Return the ID of `ID#k`, which is a member of a spawn or an army. Any other id is its own group."""
    return member[0] if (member := split_member_id(unit_id)) else unit_id


class UnitSelector:
    """Finds the rows of the units that a `UnitFilter` chooses."""

    def __init__(self, units: Units, navigator: Navigator, idle: Callable[[], Bools]) -> None:
        self._units, self._navigator, self._idle = units, navigator, idle
        self._members: dict[str, Ints] = {}  # a cache by group
        self._newest = -1  # the serial number of the last unit that had come when it was filled

    def rows(self, wanted: UnitFilter) -> Ints:
        """Return the living units that match, in the order in which they came into play."""
        units = self._units
        chosen = units.solid.copy()
        if wanted.team is not None:
            chosen &= units.team == _index(units.teams, wanted.team)
        if wanted.type is not None:
            chosen &= units.type == _index(units.type_names, wanted.type)
        if wanted.idle:
            chosen &= self._idle() & ~units.fighting
        if wanted.group is None:
            rows: Ints = np.flatnonzero(chosen)
        else:
            rows = self.members(wanted.group)
            rows = rows[chosen[rows]]
        if wanted.area:
            rows = self._inside(rows, wanted.area)
        return rows[units.serial[rows].argsort()]

    def members(self, group: str) -> Ints:
        """Return the rows, dead or alive, that have this id or are numbered after it, in any spelling."""
        if (newest := int(self._units.serial.max(initial=-1))) != self._newest:
            self._newest, self._members = newest, {}
        if group not in self._members:
            self._members[group] = np.array(self._find(group, str) or self._find(group, reference_key), int)
        return self._members[group]

    def _find(self, group: str, key_of: Callable[[str], str]) -> list[int]:
        wanted, keys = key_of(group), enumerate(map(key_of, self._units.ids))
        return [row for row, key in keys if key and key.startswith(wanted) and wanted in (key, group_of(key))]

    def _inside(self, rows: Ints, area: Area) -> Ints:
        units = self._units
        offset = (units.point[rows] - complex(*area.position[:2])) * cmath.rect(1, -area.angle)
        if area.size:
            rows = rows[(np.abs(offset.real) <= area.size[0] / 2) & (np.abs(offset.imag) <= area.size[1] / 2)]
        else:
            rows = rows[np.abs(offset) <= area.radius]
        if len(area.position) > 2 and len(rows) and self._navigator.has_floors:
            own = self._navigator.height_at(units.position[rows], units.z[rows])
            rows = rows[np.isclose(own, self._navigator.height_at(units.position[rows], area.position[2]))]
        return rows


def _index(names: list[str] | list[str | None], name: str) -> int:
    return names.index(name) if name in names else -1
