"""Finds rows for new units, so that the unit table is no larger than the play at its fullest needs."""

import numpy as np

from ...base.arrays import Ints
from ...base.clock import to_ticks
from ...state.units import Units

KEPT_TICKS = to_ticks(15)  # for which a dead unit keeps its row after its corpse has gone
# The table grows by at least this share and this many rows. A vacant row costs a little in every tick.
GROWTH, LEAST_GROWTH = 1 / 8, 8


class RowPool:
    """Hands out vacant rows, then those of units that are long dead, and grows the table for the rest.

    The units of the scenario's start and the buildings keep their rows.
    """

    def __init__(self, units: Units) -> None:
        self._units, self._starting_rows = units, len(units)

    def take(self, count: int, tick: int) -> Ints:
        """Return so many rows, with every column at its starting value."""
        units = self._units
        rows = np.flatnonzero(units.serial < 0)[:count]
        if len(rows) < count:
            rows = np.append(rows, self._expired(tick)[: count - len(rows)])
        if lacking := count - len(rows):
            size = len(units)
            units.table.grow(size + max(lacking, int(size * GROWTH), LEAST_GROWTH))
            rows = np.append(rows, np.arange(size, size + lacking))
        units.table.reset(rows)
        return rows

    def _expired(self, tick: int) -> Ints:
        """Return the rows of the long dead at which nothing points any more, the longest dead first."""
        units = self._units
        expired = (units.serial >= self._starting_rows) & ~units.alive & ~units.building
        expired &= units.shown_until + KEPT_TICKS <= tick
        if expired.any():
            expired[list(units.table.referenced_rows())] = False
        rows = np.flatnonzero(expired)
        return rows[units.shown_until[rows].argsort(kind="stable")]
