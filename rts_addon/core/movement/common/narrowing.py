"""Narrows per-unit arrays to some of their rows, so that code which reads whole arrays pays only for those.

While they are narrowed, a row is an index into the chosen rows. `AgentState.row` gives a unit's true row, and
only that may be kept from one tick to the next.
"""

from collections.abc import Iterable

import numpy as np

from ...base.arrays import Ints
from ...base.unit_table import Column, UnitState, UnitTable


class NarrowState(UnitState):
    """The base of the per-unit state that steering uses, which shows only the awake units while it runs."""

    def narrow(self, rows: Ints) -> dict[str, Column]:
        """Return, by name, what its arrays would be if there were only these rows, which are sorted."""
        return {name: getattr(self, name).take(rows, axis=0) for name in self.declared}

    def is_in_use(self) -> bool:
        """Whether steering looks at its arrays at all. If not, they are left whole."""
        return True

    def inputs(self) -> Iterable[str]:
        """Return the arrays that steering reads, and that others write between two of its ticks."""
        return ()

    def outputs(self) -> Iterable[str]:
        """Return the arrays that steering writes."""
        return self.declared


class WorkingSet:
    """Compact copies of some rows of a table's narrow state, which can stand in for the whole arrays.

    Copying all of those rows in each tick would cost more than steering them, so only the changed ones are.
    """

    def __init__(self, table: UnitTable, rows: Ints) -> None:
        self._rows = rows
        owners = [each for each in table.attached if isinstance(each, NarrowState) and each.is_in_use()]
        self._spare = [(owner, owner.narrow(rows)) for owner in owners]

    def swap(self) -> None:
        """Put the copies in the place of the whole arrays, or the other way round."""
        for owner, spare in self._spare:
            fields = vars(owner)
            for name, array in spare.items():
                spare[name], fields[name] = fields[name], array

    def read(self, indices: Ints) -> None:
        """Bring the copies of these rows up to date."""
        rows, chosen = self._choose(indices)
        for owner, copies in self._spare:
            fields = vars(owner)
            for name in owner.inputs():
                copies[name][chosen] = fields[name][rows]

    def write(self, indices: Ints) -> None:
        """Write the copies of these rows back."""
        rows, chosen = self._choose(indices)
        for owner, copies in self._spare:
            fields = vars(owner)
            for name in owner.outputs():
                fields[name][rows] = copies[name][chosen]

    def _choose(self, indices: Ints) -> tuple[Ints, Ints | slice]:
        return (
            (self._rows, slice(None)) if len(indices) == len(self._rows) else (self._rows[indices], indices)
        )


def positions_in(rows: Ints, listed: Ints) -> Ints:
    """Return the indices of those rows that are listed."""
    return np.flatnonzero(np.isin(rows, listed)) if len(listed) else listed
