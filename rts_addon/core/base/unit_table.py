"""Per-unit state that can grow: a structure of arrays whose columns are spread over many objects.

Each system declares its columns in its class body, with the value at which a unit starts:

    class Leash(UnitState):
        returning = per_unit(False)

        def __init__(self, units: Units) -> None:
            units.table.attach(self)

The table then knows every column, so adding rows and resetting a row for its next unit are written once, and
no system can forget a column. Growing replaces the arrays, so nothing may keep one from tick to tick except
as an attribute of an attached object.
"""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .arrays import Bools, Ints

SMALL_TABLE = 2000  # rows; a pass over so few costs no more than picking some

Column = NDArray[Any]  # with a row for each unit


@dataclass(frozen=True, eq=False)
class _Declaration:
    """Stands in a class body for an array, for a dict of arrays if it has `keys`, or for a dict by row."""

    start: Column | None  # one row. None for a dict by row
    keys: tuple[str, ...] | None = None

    def new_rows(self, count: int) -> Column:
        assert self.start is not None
        return np.full((count, *self.start.shape), self.start, self.start.dtype)

    def lengthened(self, array: Column, count: int) -> Column:
        longer = np.empty((count, *array.shape[1:]), array.dtype)
        longer[: len(array)], longer[len(array) :] = array, self.start
        return longer


def per_unit(start: ArrayLike, dtype: DTypeLike | None = None, shape: tuple[int, ...] = ()) -> Column:
    """Declare an array [N, *shape] in whose row a unit starts with `start`, which also gives its type."""
    row = np.array(start, dtype)
    return cast(Column, _Declaration(np.broadcast_to(row, shape or row.shape)))


def per_unit_arrays(start: float, keys: Iterable[str] = ()) -> dict[str, Column]:
    """Declare a dict of arrays [N], which has these keys at first."""
    return cast(dict[str, Column], _Declaration(np.array(start), tuple(keys)))


def by_row() -> dict[int, Any]:
    """Declare a dict whose keys are rows, and in which a unit starts with no entry."""
    return cast(dict[int, Any], _Declaration(None))


def rows_to_update(changing: Bools) -> Ints | slice:
    """Return the marked rows, or all where that is quicker. For work that leaves the others as they are."""
    if len(changing) < SMALL_TABLE or np.count_nonzero(changing) > len(changing) / 4:
        return slice(None)
    return changing.nonzero()[0]


class UnitState:
    """The base of every class that keeps something about units from one tick to the next."""

    declared: ClassVar[dict[str, _Declaration]] = {}  # by attribute

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, _Declaration)}
        cls.declared = cls.declared | own
        for name in own:  # Python finds an attribute sooner if the class has none of that name
            delattr(cls, name)

    def on_grow(self) -> None:
        """Called when the table has got more rows, and its arrays have been replaced."""

    def on_enter(self, rows: Ints) -> None:
        """Called when units come into play in these rows, to set starting values that depend on the unit."""

    def referenced_rows(self) -> Iterable[int]:
        """Return the rows of the units that this object still points at. Those are not given to others."""
        return ()


class UnitTable:
    """Allocates, grows and resets the columns of all objects that are attached to it."""

    def __init__(self, count: int) -> None:
        self.count = count  # of rows
        # Weak, since they refer to the table. A world that a seek drops is then freed at once.
        self._attached: list[weakref.ref[UnitState]] = []

    def __getstate__(self) -> tuple[int, list[UnitState]]:
        return self.count, self.attached

    def __setstate__(self, state: tuple[int, list[UnitState]]) -> None:
        self.count, self._attached = state[0], list(map(weakref.ref, state[1]))

    @property
    def attached(self) -> list[UnitState]:
        """The attached objects. Their hooks are called in this order."""
        return [owner for reference in self._attached if (owner := reference()) is not None]

    def attach(self, owner: UnitState) -> None:
        """Give an object the columns that its class declares."""
        self._attached = [*map(weakref.ref, self.attached), weakref.ref(owner)]
        for name, declared in owner.declared.items():
            if declared.start is None:
                setattr(owner, name, {})
            elif declared.keys is None:
                setattr(owner, name, declared.new_rows(self.count))
            else:
                setattr(owner, name, {key: declared.new_rows(self.count) for key in declared.keys})

    def grow(self, count: int) -> None:
        """Lengthen every column to so many rows. An attribute that is another name for one follows it."""
        grown = {id(array): (array, declared.lengthened(array, count)) for declared, array in self._columns()}
        for owner in self.attached:
            fields = vars(owner)
            dicts = [fields[name] for name, each in owner.declared.items() if each.keys is not None]
            for holder in (fields, *dicts):
                holder.update(
                    {key: grown[id(value)][1] for key, value in holder.items() if id(value) in grown}
                )
        self.count = count
        for owner in self.attached:
            owner.on_grow()

    def reset(self, rows: Ints) -> None:
        """Put these rows of every column back to their starting values."""
        for declared, array in self._columns():
            array[rows] = declared.start
        for owner in self.attached:
            for name, declared in owner.declared.items():
                if declared.start is None and (entries := getattr(owner, name)):
                    for row in rows.tolist():
                        entries.pop(row, None)

    def enter(self, rows: Ints) -> None:
        """Tell every attached object that units have come into play in these rows."""
        for owner in self.attached:
            owner.on_enter(rows)

    def referenced_rows(self) -> set[int]:
        return {row for owner in self.attached for row in owner.referenced_rows()}

    def _columns(self) -> list[tuple[_Declaration, Column]]:
        found: list[tuple[_Declaration, Column]] = []
        for owner in self.attached:
            for name, declared in owner.declared.items():
                if declared.start is not None:
                    value = getattr(owner, name)
                    found += [
                        (declared, each) for each in ([value] if declared.keys is None else value.values())
                    ]
        return found
