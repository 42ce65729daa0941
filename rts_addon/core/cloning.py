"""Deep copies of a running game, which the timeline keeps as checkpoints to seek from.

`copy.deepcopy` is several times slower, separates arrays that share memory, and cannot say how large its copy
is.
"""

import copy
import sys
import weakref
from collections import deque
from collections.abc import Collection, Mapping
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

import numpy as np

LARGE_BYTES = 4096  # the size from which an array is worth comparing with an earlier copy

_IMMUTABLE = frozenset({int, float, complex, bool, str, bytes, type(None), slice, frozenset, FunctionType})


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
        self._self_copying: set[type] = set()  # those of them that have a quicker `__copy__`
        self._copies = {id(original): substitute for original, substitute in substitutes}
        self._earlier = earlier or {}

    def clone(self, value: Any) -> Any:
        kind: Any = type(value)
        if id(value) in self._copies:
            return self._copies[id(value)]
        if kind not in self._copied and self._is_shared(kind):
            return value
        if isinstance(value, tuple):
            if self._is_flat(value):
                return value
            return kind(map(self.clone, value)) if kind is tuple else kind(*map(self.clone, value))
        self.objects += 1
        if kind in self._self_copying:
            self.size += value.nbytes
            return self._copies.setdefault(id(value), copy.copy(value))
        if isinstance(value, (dict, list, deque, set)):
            self.size += sys.getsizeof(value)
            return self._container(value)
        if kind is MethodType:
            return MethodType(value.__func__, self.clone(value.__self__))
        if kind is weakref.ref:
            return value if (referent := value()) is None else weakref.ref(self.clone(referent))
        if kind is np.ndarray or kind is np.random.Generator:
            duplicate = self._array(value) if kind is np.ndarray else copy.deepcopy(value)
            self._copies[id(value)] = duplicate
            return duplicate
        duplicate = self._copies[id(value)] = object.__new__(kind)
        fields = vars(duplicate)
        fields.update(vars(value))
        self.size += 48 + sys.getsizeof(fields)
        self._clone_values(fields)
        return duplicate

    def _is_shared(self, kind: Any) -> bool:
        """Whether objects of this type are left uncopied.

        That includes frozen dataclasses that are compared by their fields, such as orders.
        """
        if kind not in self._shared_types and kind not in self._copied:
            declared = getattr(kind, "__dataclass_params__", None)
            is_value = (declared and declared.frozen and declared.eq) or issubclass(kind, self._shared)
            (self._shared_types if is_value else self._copied).add(kind)
            if hasattr(kind, "__copy__") and hasattr(kind, "nbytes") and kind is not np.ndarray:
                self._self_copying.add(kind)
        return kind in self._shared_types

    def _is_flat(self, items: Collection[Any]) -> bool:
        return self._shared_types.issuperset(map(type, items))

    def _clone_values(self, table: dict[Any, Any]) -> None:
        shared_types = self._shared_types
        for key, value in table.items():
            if type(value) not in shared_types:
                table[key] = self.clone(value)

    def _container(self, value: Any) -> Any:
        duplicate = self._copies[id(value)] = value.copy()
        if not value:
            return duplicate
        if self._is_flat(value):
            if isinstance(value, dict):
                self._clone_values(duplicate)
            return duplicate
        duplicate.clear()
        if isinstance(value, dict):
            dict.update(duplicate, zip(map(self.clone, value), map(self.clone, value.values()), strict=True))
        else:
            add_all = duplicate.update if isinstance(value, set) else duplicate.extend
            add_all(map(self.clone, value))
        return duplicate

    def _array(self, array: np.ndarray) -> np.ndarray:
        """Copy an array. A view becomes a view of its base's copy, so that they still share memory."""
        base = array.base
        is_copied = array.flags.writeable
        if is_copied and isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size:
            offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            return np.ndarray(array.shape, array.dtype, self.clone(base), offset, array.strides)
        if array.nbytes < LARGE_BYTES or not is_copied:
            self.size += array.nbytes + 112
            return array.copy(order="K") if is_copied else array
        duplicate = self._earlier.get(id(array))
        if duplicate is None or not _bitwise_equal(array, duplicate):
            duplicate = array.copy(order="K")
        self.large[id(array)] = duplicate
        return duplicate


def _bitwise_equal(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two arrays have the same layout and the same bytes."""
    if (one.shape, one.dtype, one.strides) != (other.shape, other.dtype, other.strides):
        return False
    return np.array_equal(one.ravel().view(np.uint8), other.ravel().view(np.uint8))
