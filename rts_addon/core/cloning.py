"""Deep copies of a running game, which the timeline keeps as checkpoints to seek from.

`copy.deepcopy` is several times slower, separates arrays that share memory, and cannot say how large its copy
is.

The copy is made breadth first and in batches. Objects are first copied shallowly, and a queue then replaces
what they refer to. A batch is all objects of one type that one field or one container holds, such as the jobs
of all workers, so the loops over objects run inside `map` and `zip` and not in Python.

A class of which there are thousands can spare the copy from looking at every field. It has a method
`relink(copy_of)`, which is called on each shallow copy and replaces the fields that must not be shared.
"""

import copy
import sys
import weakref
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum
from itertools import chain, compress, islice, repeat
from operator import is_, is_not, methodcaller, setitem
from types import FunctionType, MethodType
from typing import Any

import numpy as np

LARGE_BYTES = 4096  # the size from which an array is worth comparing with an earlier copy
BY_FIELD_FROM = 8  # objects of one class; fewer have all their fields copied as one batch
INSTANCE_BYTES = 48  # besides its dict

_IMMUTABLE = frozenset({int, float, complex, bool, str, bytes, type(None), slice, frozenset, FunctionType})


class _Memo(dict[Any, Any]):
    """Calls a function once for each key. A key that is known costs no Python call."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self._function(key)
        return value


class Cloner:
    """Makes one deep copy of an object graph, shares what never changes, and measures the rest."""

    def __init__(
        self,
        shared: tuple[type, ...] = (),
        substitutes: Collection[tuple[Any, Any]] = (),
        earlier: Mapping[int, np.ndarray] | None = None,
    ) -> None:
        """Objects of the `shared` types are not copied, nor are read-only arrays.

        `substitutes` are pairs of an original and what takes its place in the copy. `earlier` is the `large`
        of a former copy. Those of its arrays that are still right are used again, so neither copy may be
        changed.
        """
        self.size = 0  # bytes, roughly, without the large arrays
        self.large: dict[int, np.ndarray] = {}  # their copies, by the id of the original
        self.objects = 0
        self._shared = (*shared, np.generic, Enum, type)
        self._shared_types: set[Any] = set(_IMMUTABLE)  # those of the types met so far that are not copied
        self._copied: set[type] = set()
        self._unfinished: deque[tuple[Callable[[list[Any]], None], list[Any]]] = deque()  # shallow copies
        self._copies = {id(original): substitute for original, substitute in substitutes}
        self._earlier = earlier or {}

    def clone(self, value: Any) -> Any:
        (duplicate,) = self._copies_of([value])
        while self._unfinished:
            finish, batch = self._unfinished.popleft()
            finish(batch)
        return duplicate

    def _copies_of(self, values: list[Any]) -> list[Any]:
        """Return the copy of each value, which may still be shallow. If all are shared, it is `values`."""
        kinds = set(map(type, values))
        copied = [kind for kind in kinds - self._shared_types if not self._is_shared(kind)]
        if not copied or (copied == [tuple] and self._is_flat(chain.from_iterable(_of_type(tuple, values)))):
            return values
        ids = list(map(id, values))
        if len(copied) == len(kinds) and all(map(self._copies.__contains__, ids)):
            return list(map(self._copies.__getitem__, ids))
        fresh = dict(zip(ids, values, strict=True))
        for key in fresh.keys() & self._copies.keys():
            del fresh[key]
        for kind in copied:
            batch = list(fresh.values() if len(kinds) == 1 else _of_type(kind, fresh.values()))
            if len(copied) > 1:  # a tuple, a method or a view of an earlier batch may have led to some
                batch = [each for each in batch if id(each) not in self._copies]
            if batch:
                self._copies.update(zip(map(id, batch), self._copy_batch(kind, batch), strict=True))
        return list(map(self._copies.get, ids, values))

    def _copy_batch(self, kind: Any, batch: list[Any]) -> Iterable[Any]:
        """Return shallow copies of objects of one type, and queue those that have yet to be finished."""
        self.objects += len(batch)
        if kind is np.ndarray:  # one by one, since one may be the base of another
            return [
                self._copies.get(id(each)) if id(each) in self._copies else self._array(each)
                for each in batch
            ]
        if issubclass(kind, tuple):
            return [self._tuple(each) for each in batch]
        if kind is MethodType:
            return map(
                MethodType,
                [each.__func__ for each in batch],
                self._copies_of([each.__self__ for each in batch]),
            )
        if kind is weakref.ref:
            referents = self._copies_of([each() for each in batch])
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
            self._unfinished.append((finish, list(filter(None, duplicates))))
            return duplicates
        duplicates = list(map(object.__new__, repeat(kind, len(batch))))
        fields = [each.__dict__.copy() for each in batch]
        _run(map(object.__setattr__, duplicates, repeat("__dict__"), fields))
        self.size += INSTANCE_BYTES * len(batch) + _size_of(fields)
        if hasattr(kind, "relink"):
            self._unfinished.append((self._relink, duplicates))
        else:
            self._unfinished.append((self._finish_fields, fields))
        return duplicates

    def _relink(self, duplicates: list[Any]) -> None:
        copy_of = _Memo(self._copy_of).__getitem__
        for each in duplicates:
            each.relink(copy_of)

    def _copy_of(self, value: Any) -> Any:
        if type(value) in self._shared_types:
            return value
        return self._copies[id(value)] if id(value) in self._copies else self._copies_of([value])[0]

    def _tuple(self, value: Any) -> Any:
        items = list(value)
        copies = self._copies_of(items)
        if not any(map(is_not, copies, items)):
            return value
        return tuple(copies) if type(value) is tuple else type(value)(*copies)

    def _finish_fields(self, tables: list[dict[str, Any]]) -> None:
        """Replace what instances of one class refer to, a field at a time if all have the same fields."""
        names = list(tables[0])
        if len(tables) < BY_FIELD_FROM or not all(map(names.__eq__, map(list, tables))):
            self._finish_dicts(tables)
            return
        values = list(chain.from_iterable(map(dict.values, tables)))
        for index, name in enumerate(names):
            column = values[index :: len(names)]
            if (copies := self._copies_of(column)) is not column:
                _run(map(setitem, tables, repeat(name), copies))

    def _finish_dicts(self, tables: list[dict[Any, Any]]) -> None:
        keys, values = list(chain.from_iterable(tables)), list(chain.from_iterable(map(dict.values, tables)))
        new_keys, new_values = self._copies_of(keys), self._copies_of(values)
        if new_keys is keys and new_values is values:
            return
        owners = list(chain.from_iterable(map(repeat, tables, map(len, tables))))
        if new_keys is not keys:
            _run(map(dict.clear, tables))
        _run(map(dict.__setitem__, owners, new_keys, new_values))

    def _finish_collections(self, collections: list[Any]) -> None:
        items = list(chain.from_iterable(collections))
        if (copies := self._copies_of(items)) is not items:
            remaining = iter(copies)
            for each in collections:
                own = islice(remaining, len(each))
                each.clear()
                (each.update if isinstance(each, set) else each.extend)(own)

    def _is_shared(self, kind: Any) -> bool:
        """Whether objects of this type are left uncopied.

        That includes frozen dataclasses that are compared by their fields, such as orders.
        """
        if kind not in self._shared_types and kind not in self._copied:
            declared = getattr(kind, "__dataclass_params__", None)
            is_value = (declared and declared.frozen and declared.eq) or issubclass(kind, self._shared)
            (self._shared_types if is_value else self._copied).add(kind)
        return kind in self._shared_types

    def _is_flat(self, items: Iterable[Any]) -> bool:
        return all(map(self._is_shared, set(map(type, items))))

    def _array(self, array: np.ndarray) -> np.ndarray:
        """Copy an array. A view becomes a view of its base's copy, so that they still share memory."""
        base, is_copied = array.base, array.flags.writeable
        if is_copied and isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size:
            offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            duplicate = np.ndarray(
                array.shape, array.dtype, self._copies_of([base])[0], offset, array.strides
            )
        elif (
            not is_copied
            or array.nbytes < LARGE_BYTES
            or not array.flags.c_contiguous
            or array.dtype.hasobject
        ):
            self.size += array.nbytes + 112
            duplicate = array.copy(order="K") if is_copied else array
        else:
            duplicate = self.large[id(array)] = _snapshot(array, self._earlier.get(id(array)))
        self._copies[id(array)] = duplicate
        return duplicate


def _of_type(kind: type, values: Collection[Any]) -> Iterable[Any]:
    return compress(values, map(is_, map(type, values), repeat(kind)))


def _size_of(containers: list[Any]) -> int:
    """Estimate the bytes of some containers from a sample of them."""
    sample = containers[:: len(containers) // 32 + 1]
    return sum(map(sys.getsizeof, sample)) * len(containers) // len(sample)


def _run(calls: Iterable[object]) -> None:
    """Exhaust a `map` whose function is called for its effect."""
    deque(calls, maxlen=0)


def _snapshot(array: np.ndarray, earlier: Any) -> Any:
    """Return an earlier snapshot if the contiguous array still equals it, or else a new one.

    A snapshot's memory is a `bytearray`, which compares by `memcmp` and stops at the first difference.
    """
    is_alike = earlier is not None and (earlier.shape, earlier.dtype) == (array.shape, array.dtype)
    if is_alike and earlier.base == array.data:
        return earlier
    return np.ndarray(array.shape, array.dtype, bytearray(array.data))
