"""A saved state of an object graph, which is quick to take and can be restored any number of times.

Most of a deep copy of a large game goes on its records: thousands of jobs and sites, each of
which has to be made anew and pointed at the copies of the others. Most checkpoints are never restored, so a
snapshot leaves that work to the restore. It writes down the records' fields, and copies the rest of the
graph, in which each record stands for itself. The game goes on changing those records, but the snapshot uses
only their identity. A restore makes a new record for each, and copies the rest again with those in place.

A snapshot is taken in two halves, the rest and then the records, so two frames can share the stall.

A record is a dataclass that is compared by identity. A field whose annotation allows
nothing that changes in place is not looked into. A `Mapping` counts as never changed, and a `dict` as the
record's own.

The fields that a class lists in `REVISED`, such as where a tree stands, are not even written down. They
change only through an undo log in the field `revisions`, so a restore reads them from the record itself, and
undoes what has been logged since. The values must be immutable.
"""

from collections.abc import Collection, Iterable
from dataclasses import fields
from functools import cache, partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, Generic, TypeVar, get_type_hints

import numpy as np

from .base.array_copies import ArrayCopies
from .cloning import Cloner, are_constant, dict_depth, run_all

RECORD_BYTES = 400  # of its fields, and of a record that only a snapshot still keeps alive

Saved = TypeVar("Saved")
Classes = tuple[type, ...]


class Snapshot(Generic[Saved]):
    """The state of an object graph at one moment."""

    def __init__(
        self,
        value: Saved,
        shared: Classes,
        record_classes: Classes,
        records: Iterable[Collection[Any]],
        substitutes: Collection[tuple[Any, Any]] = (),
        large: ArrayCopies | None = None,
    ) -> None:
        """`records` has batches of one class each. A record that is in none of them must never change again.

        Neither they nor the batches may change until `finish` has been called.
        The other arguments are as for `Cloner`. An object that is its own substitute is also shared with the
        restored graphs.
        """
        self._shared = shared
        self._unchanging = [(original, kept) for original, kept in substitutes if original is kept]
        cloner = Cloner(shared + record_classes, substitutes, large)
        self._rest: Saved = cloner.clone(value)
        batches = [batch for batch in records if batch]
        self._unread = [partial(_Table, batch, shared + record_classes, cloner) for batch in batches]
        self._tables: list[_Table] = []
        self.records = sum(map(len, batches))
        self.objects = cloner.objects  # that were copied, which the records are not
        self.size = cloner.size + RECORD_BYTES * self.records  # without the large arrays

    def finish(self) -> None:
        """Write down the records' fields."""
        self._tables += [read() for read in self._unread]
        self._unread = []

    def restore(self, substitutes: Iterable[tuple[Any, Any]] = ()) -> Saved:
        """Return a new graph in the saved state, which shares only what never changes."""
        assert not self._unread
        blanks = [table.blanks() for table in self._tables]
        originals = chain.from_iterable(table.records for table in self._tables)
        replaced = zip(originals, chain.from_iterable(blanks), strict=True)
        cloner = Cloner(self._shared, chain(substitutes, self._unchanging, replaced))
        for table, records in zip(self._tables, blanks, strict=True):
            table.fill(records, self._shared, cloner)
        restored: Saved = cloner.clone(self._rest)
        return restored


class _Table:
    """Records of one class, and what their fields held when the snapshot was taken."""

    def __init__(self, records: Collection[Any], uncopied: Classes, cloner: Cloner) -> None:
        self.records = _packed(records)
        self._class: type = type(self.records[0])
        self._revised: tuple[str, ...] = getattr(self._class, "REVISED", ())
        self._hints = hints = _saved_fields(self._class)  # type: ignore[arg-type]  # a class is hashable
        # One call reads all fields of a record, while it is in the processor's cache.
        rows = map(attrgetter(*hints), records)
        cells = _packed(chain.from_iterable(rows) if len(hints) > 1 else rows, len(records) * len(hints))
        self._columns = dict(zip(hints, cells.reshape(len(records), -1).T, strict=True))
        for name, column in self._columns.items():
            if dict_depth(hints[name], uncopied) == 1:
                column[:] = _packed(map(dict.copy, column), len(records))
            elif not are_constant([hints[name]], uncopied):
                column[:] = _packed(cloner.copies_of(column.tolist()))
        cloner.finish()

    def blanks(self) -> list[Any]:
        return list(map(object.__new__, repeat(self._class, len(self.records))))

    def fill(self, blanks: list[Any], shared: Classes, cloner: Cloner) -> None:
        """Set the fields of a new record for each of `records`."""
        for name, hint in self._hints.items():
            values = self._columns[name].tolist()
            if dict_depth(hint, shared) == 1:
                values = list(map(dict.copy, values))
            elif not are_constant([hint], shared):
                values = cloner.copies_of(values)
            run_all(map(setattr, blanks, repeat(name), values))
        if self._revised:
            self._fill_revised(blanks)

    def _fill_revised(self, blanks: list[Any]) -> None:
        for name in self._revised:
            run_all(map(setattr, blanks, repeat(name), map(attrgetter(name), self.records)))
        for blank, record in zip(blanks, self.records, strict=True):
            if record.revisions is not blank.revisions:
                for name, value in reversed(record.revisions[len(blank.revisions) :]):
                    setattr(blank, name, value)


def _packed(objects: Iterable[Any], count: int = -1) -> np.ndarray:
    """Return an array of objects. The garbage collector would scan a list of them again and again."""
    return np.fromiter(objects, object, count)


@cache
def _saved_fields(kind: type) -> dict[str, Any]:
    """Return the annotation of each field that a snapshot writes down. An undo log counts as a constant."""
    hints, revised = get_type_hints(kind) | {"revisions": tuple[()]}, getattr(kind, "REVISED", ())
    return {field.name: hints[field.name] for field in fields(kind) if field.name not in revised}
