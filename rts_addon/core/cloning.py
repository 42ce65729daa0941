"""Deep copies of a running game, from which `snapshot` makes the timeline's checkpoints.

`copy.deepcopy` is several times slower, separates arrays that share memory, and cannot say how large its copy
is.

The copy is made breadth first and in batches. Objects are first copied shallowly, and a queue then replaces
what they refer to. A batch is all objects of one type that one field or one container holds, such as the
paths of all groups, so the loops over objects run inside `map` and `zip` and not in Python. A batch has a
fixed cost too, so the fields of all one-of-a-kind objects at one depth of the graph make one batch.

A class can spare the copy a look at every item of a long dict, by annotating that attribute in its body.
"""

import copy
import inspect
import sys
import weakref
from collections import ChainMap, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum
from functools import cache
from itertools import chain, compress, filterfalse, islice, product, repeat
from operator import attrgetter, is_, is_not, methodcaller, setitem
from types import FunctionType, MethodType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np

from .base.array_copies import ArrayCopies

LARGE_BYTES = 4096  # the size from which an array is worth comparing with an earlier copy
# A container of so many items is a batch of its own, since all of them may be shared. So is each field of so
# many objects of one class. Fewer go into a mixed batch.
LONG = 64
INSTANCE_BYTES, ARRAY_BYTES = 48, 112  # besides its dict, or its data

_IMMUTABLE = frozenset({int, float, complex, bool, str, bytes, type(None), slice, FunctionType})
_FROZEN = frozenset({tuple, frozenset})  # shared if all that they hold is


class Cloner:
    """Makes one deep copy of an object graph, shares what never changes, and measures the rest."""

    def __init__(
        self,
        shared: tuple[type, ...] = (),
        substitutes: Iterable[tuple[Any, Any]] = (),
        large: ArrayCopies | None = None,
    ) -> None:
        """Objects of the `shared` types are not copied, nor are read-only arrays.

        `substitutes` are pairs of an original and what takes its place in the copy. `large` makes the
        copies of large arrays.
        """
        self.size = 0  # bytes, roughly, without the large arrays
        self.objects = 0
        self._shared = shared
        self._unfinished: deque[tuple[Callable[[list[Any]], None], list[Any]]] = deque()  # shallow copies
        self._mixed: list[dict[Any, Any]] = []  # unfinished too, and too few to be batches of their own
        self._copies = {id(original): substitute for original, substitute in substitutes}
        self._large = large or ArrayCopies()

    def clone(self, value: Any) -> Any:
        (duplicate,) = self.copies_of([value])
        self.finish()
        return duplicate

    def finish(self) -> None:
        """Make all shallow copies deep."""
        while self._unfinished or self._mixed:
            while self._unfinished:
                finish, batch = self._unfinished.popleft()
                finish(batch)
            mixed, self._mixed = self._mixed, []
            self._finish_dicts(mixed)

    def copies_of(self, values: list[Any]) -> list[Any]:
        """Return the copy of each value, shallow until `finish`. If all are shared, it is `values`."""
        if self._are_shared(values):
            return values
        copied, copies = set(filterfalse(self._is_shared, set(map(type, values)))), self._copies
        batches: dict[type, dict[int, Any]] = defaultdict(dict)
        for value in values:
            if type(value) in copied:
                batches[type(value)][id(value)] = value
        for kind, batch in batches.items():
            # Only now, since a tuple, a method or a view of an earlier batch may have led to some.
            if fresh := [value for key, value in batch.items() if key not in copies]:
                copies.update(zip(map(id, fresh), self._copy_batch(kind, fresh), strict=True))
        return list(map(copies.get, map(id, values), values))

    def _copy_batch(self, kind: Any, batch: list[Any]) -> Iterable[Any]:
        """Return shallow copies of objects of one type, and queue those that have yet to be finished."""
        self.objects += len(batch)
        if kind is np.ndarray:  # one by one, since one may be the base of another
            return [
                self._copies.get(id(each)) if id(each) in self._copies else self._array(each)
                for each in batch
            ]
        if issubclass(kind, (tuple, frozenset)):
            return [self._frozen(each) for each in batch]
        if kind is MethodType:
            return map(
                MethodType,
                [each.__func__ for each in batch],
                self.copies_of([each.__self__ for each in batch]),
            )
        if kind is weakref.ref:
            referents = self.copies_of([each() for each in batch])
            return [
                each if new is None else weakref.ref(new) for each, new in zip(batch, referents, strict=True)
            ]
        if kind is np.random.Generator:
            return map(copy.deepcopy, batch)
        if hasattr(kind, "__copy__") and hasattr(kind, "nbytes"):  # it has a quicker way of its own
            self.size += sum(each.nbytes for each in batch)
            return map(copy.copy, batch)
        if issubclass(kind, (dict, list, deque, set)):
            duplicates = list(map(methodcaller("copy"), batch))
            self.size += _size_of(duplicates)
            finish = self._finish_dicts if issubclass(kind, dict) else self._finish_collections
            if short := [each for each in duplicates if 0 < len(each) < LONG]:
                self._unfinished.append((finish, short))
            self._unfinished.extend((finish, [each]) for each in duplicates if len(each) >= LONG)
            return duplicates
        duplicates = list(map(object.__new__, repeat(kind, len(batch))))
        fields = [each.__dict__.copy() for each in batch]
        run_all(map(object.__setattr__, duplicates, repeat("__dict__"), fields))
        self.size += INSTANCE_BYTES * len(batch) + _size_of(fields)
        for (name, depth), table in product(_plain_dicts_of(kind, self._shared), fields):
            if table.get(name):
                self._plain_dict(table[name], depth)
        if len(fields) < LONG:
            self._mixed += fields
        else:
            self._unfinished.append((self._finish_fields, fields))
        return duplicates

    def _plain_dict(self, table: dict[Any, Any], depth: int) -> dict[Any, Any]:
        """Copy dicts that are nested so deep, without a look at their keys or the innermost values."""
        if id(table) not in self._copies:
            self.size += sys.getsizeof(table)
            self._copies[id(table)] = (
                {key: self._plain_dict(inner, depth - 1) for key, inner in table.items()}
                if depth > 1
                else table.copy()
            )
        duplicate: dict[Any, Any] = self._copies[id(table)]
        return duplicate

    def _frozen(self, value: Any) -> Any:
        """Copy a tuple, a named tuple or a frozen set, unless all that it holds is shared."""
        items = list(value)
        copies = self.copies_of(items)
        if not any(map(is_not, copies, items)):
            return value
        return type(value)(copies) if type(value) in _FROZEN else type(value)(*copies)

    def _finish_fields(self, tables: list[dict[str, Any]]) -> None:
        """Replace what instances of one class refer to, a field at a time if all have the same fields."""
        names = list(tables[0])
        if not all(map(names.__eq__, map(list, tables))):
            self._finish_dicts(tables)
            return
        values = list(chain.from_iterable(map(dict.values, tables)))
        for index, name in enumerate(names):
            column = values[index :: len(names)]
            if (copies := self.copies_of(column)) is not column:
                run_all(map(setitem, tables, repeat(name), copies))

    def _finish_dicts(self, tables: list[dict[Any, Any]]) -> None:
        if len(tables) == 1 and self._are_shared(tables[0]) and self._are_shared(tables[0].values()):
            return
        keys, values = list(chain.from_iterable(tables)), list(chain.from_iterable(map(dict.values, tables)))
        new_keys, new_values = self.copies_of(keys), self.copies_of(values)
        if new_keys is keys and new_values is values:
            return
        owners = list(chain.from_iterable(map(repeat, tables, map(len, tables))))
        if new_keys is not keys:
            run_all(map(dict.clear, tables))
        run_all(map(dict.__setitem__, owners, new_keys, new_values))

    def _finish_collections(self, collections: list[Any]) -> None:
        items = list(chain.from_iterable(collections))
        if (copies := self.copies_of(items)) is not items:
            remaining = iter(copies)
            for each in collections:
                own = islice(remaining, len(each))
                each.clear()
                (each.update if isinstance(each, set) else each.extend)(own)

    def _is_shared(self, kind: Any) -> bool:
        return is_shared(kind, self._shared)

    def _are_shared(self, values: Collection[Any]) -> bool:
        """Whether none of them has to be copied. Read-only arrays and tuples of shared objects do not."""
        kinds = set(map(type, values))
        for kind in filterfalse(self._is_shared, kinds):
            batch = values if len(kinds) == 1 else _of_type(kind, values)
            if kind is np.ndarray:
                is_frozen = not any(map(attrgetter("flags.writeable"), batch))
            else:
                is_frozen = kind in _FROZEN and self._are_shared(list(chain.from_iterable(batch)))
            if not is_frozen:
                return False
        return True

    def _array(self, array: np.ndarray) -> np.ndarray:
        """Copy an array. A view becomes a view of its base's copy, so that they still share memory."""
        base, flags = array.base, array.flags
        if not flags.writeable:
            self.size += array.nbytes + ARRAY_BYTES
            duplicate = array
        elif isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size:
            is_whole = array.nbytes == base.nbytes and flags.c_contiguous
            offset = 0 if is_whole else _address(array) - _address(base)
            memory = self._copies[id(base)] if id(base) in self._copies else self._array(base)
            duplicate = np.ndarray(array.shape, array.dtype, memory, offset, array.strides)
        elif array.nbytes < LARGE_BYTES or not flags.c_contiguous or array.dtype.hasobject:
            self.size += array.nbytes + ARRAY_BYTES
            duplicate = array.copy("K")
        else:
            duplicate = self._large.copy(array)
        self._copies[id(array)] = duplicate
        return duplicate


@cache
def is_shared(kind: Any, shared: tuple[type, ...]) -> bool:
    """Whether objects of this type are left uncopied.

    That includes frozen dataclasses that are compared by their fields, such as orders.
    """
    declared = getattr(kind, "__dataclass_params__", None)
    is_value = kind in _IMMUTABLE or bool(declared and declared.frozen and declared.eq)
    return is_value or issubclass(kind, (*shared, np.generic, Enum, type))


def are_constant(hints: Iterable[Any], shared: tuple[type, ...]) -> bool:
    """Whether values with these annotations hold nothing but immutable objects and those of `shared`."""
    return all(
        are_constant(get_args(hint), shared)
        if get_origin(hint) in (Union, UnionType, tuple, frozenset, Mapping)
        else hint in (None, Ellipsis)
        or (isinstance(kind := get_origin(hint) or hint, type) and is_shared(kind, shared))
        for hint in hints
    )


def dict_depth(hint: Any, shared: tuple[type, ...]) -> int:
    """Return 1 for the annotation of a dict of constants, 2 for a dict of those, and so on. Otherwise 0."""
    if get_origin(hint) is not dict or not are_constant(get_args(hint)[:1], shared):
        return 0
    values = get_args(hint)[1]
    inner = dict_depth(values, shared)
    return inner + 1 if inner or are_constant([values], shared) else 0


@cache
def _plain_dicts_of(kind: Any, shared: tuple[type, ...]) -> list[tuple[str, int]]:
    """Return the attributes that a class annotates as such dicts, each with its depth."""
    hints = ChainMap(*map(inspect.get_annotations, kind.__mro__))
    return [(name, depth) for name, hint in hints.items() if (depth := dict_depth(hint, shared))]


def _address(array: np.ndarray) -> int:
    return int(array.__array_interface__["data"][0])


def _of_type(kind: type, values: Collection[Any]) -> Iterable[Any]:
    return compress(values, map(is_, map(type, values), repeat(kind)))


def _size_of(containers: list[Any]) -> int:
    """Estimate the bytes of some containers from a sample of them."""
    sample = containers[:: len(containers) // 32 + 1]
    return sum(map(sys.getsizeof, sample)) * len(containers) // len(sample)


def run_all(calls: Iterable[object]) -> None:
    """Exhaust a `map` whose function is called for its effect."""
    deque(calls, maxlen=0)
