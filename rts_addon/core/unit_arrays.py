"""The units of a world as parallel sequences and arrays, for scripts. `World` inherits these queries."""

from dataclasses import dataclass

import numpy as np

from .base.arrays import Floats, Ints
from .scenario.entities import Unit
from .state.units import Units


@dataclass(frozen=True)
class _Listing:
    """Who is in play, as of one `Units.authored`."""

    authored: tuple[Unit, ...]
    rows: Ints
    ids: tuple[str, ...]
    teams: tuple[str, ...]
    types: tuple[str | None, ...]


class UnitArrays:
    """Lists the units in the order in which they came into play, without the buildings.

    The dead are listed with a health of 0. One that came after the start leaves the list when a new unit
    takes its row. The arrays are read-only snapshots.
    """

    units: Units
    _listing: _Listing | None = None

    @property
    def ids(self) -> tuple[str, ...]:
        return self._listed().ids

    @property
    def teams(self) -> tuple[str, ...]:
        """The team of each unit."""
        return self._listed().teams

    @property
    def types(self) -> tuple[str | None, ...]:
        """The name of each unit's type, or None if it has none."""
        return self._listed().types

    @property
    def positions(self) -> Floats:
        """[N, 3]"""
        return self._snapshot(np.column_stack([self.units.position, self.units.z]))

    @property
    def headings(self) -> Floats:
        """[N], in radians from +X towards +Y."""
        return self._snapshot(self.units.heading)

    @property
    def healths(self) -> Floats:
        """[N]"""
        return self._snapshot(self.units.health)

    def _snapshot(self, by_row: Floats) -> Floats:
        values = by_row[self._listed().rows]
        values.flags.writeable = False
        return values

    def _listed(self) -> _Listing:
        units = self.units
        if self._listing is None or self._listing.authored is not units.authored:
            rows = units.in_play()
            rows = rows[~units.building[rows]]
            listed = list(map(units.authored.__getitem__, rows.tolist()))
            self._listing = _Listing(
                units.authored,
                rows,
                tuple(unit.id for unit in listed),
                tuple(unit.team for unit in listed),
                tuple(unit.type for unit in listed),
            )
        return self._listing
