"""A copy of a running game.

`copy.deepcopy` is several times slower, parts arrays that share memory, and cannot say how large its copy is.
"""

import copy
import sys
from collections import deque
from collections.abc import Collection, Mapping
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

import numpy as np

LARGE = 4096  # bytes, from which an array is worth comparing with an earlier copy

_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None), slice, frozenset, FunctionType})


class Cloner:
    def __init__(
        self,
        shared: tuple[type, ...] = (),
        substitutes: Collection[tuple[Any, Any]] = (),
        earlier: Mapping[int, np.ndarray] | None = None,
    ) -> None:
        """What is of a shared type is not copied, nor is a read-only array.

        Each substitute's second stands in for its first. `earlier` is the `large` of a former copy. Those of
        its arrays that are still right are used again, so neither copy may be changed.
        """
        self.size = 0  # bytes, roughly, without the large arrays
        self.large: dict[int, np.ndarray] = {}  # their copies, by the id of the original
        self.objects = 0
        self._shared = (*shared, np.generic, Enum, type)
        self._left_alone: set[Any] = set(_ATOMS)  # of the types met so far
        self._copied: set[type] = set()
        self._self_copying: set[type] = set()  # those of them that know a quicker way
        self._copies = {id(original): stand_in for original, stand_in in substitutes}
        self._earlier = earlier or {}

    def clone(self, thing: Any) -> Any:
        kind: Any = type(thing)
        if id(thing) in self._copies:
            return self._copies[id(thing)]
        if kind not in self._copied and self._leaves_alone(kind):
            return thing
        if isinstance(thing, tuple):
            if self._is_flat(thing):
                return thing
            return kind(map(self.clone, thing)) if kind is tuple else kind(*map(self.clone, thing))
        self.objects += 1
        if kind in self._self_copying:
            self.size += thing.nbytes
            return self._copies.setdefault(id(thing), copy.copy(thing))
        if isinstance(thing, (dict, list, deque, set)):
            self.size += sys.getsizeof(thing)
            return self._container(thing)
        if kind is MethodType:
            return MethodType(thing.__func__, self.clone(thing.__self__))
        if kind is np.ndarray or kind is np.random.Generator:
            twin = self._array(thing) if kind is np.ndarray else copy.deepcopy(thing)
            self._copies[id(thing)] = twin
            return twin
        twin = self._copies[id(thing)] = object.__new__(kind)
        (fields := vars(twin)).update(vars(thing))
        self.size += 48 + sys.getsizeof(fields)
        self._clone_values(fields)
        return twin

    def _leaves_alone(self, kind: Any) -> bool:
        """Also a frozen dataclass that is compared by its fields, such as an order."""
        if kind not in self._left_alone and kind not in self._copied:
            declared = getattr(kind, "__dataclass_params__", None)
            is_value = (declared and declared.frozen and declared.eq) or issubclass(kind, self._shared)
            (self._left_alone if is_value else self._copied).add(kind)
            if hasattr(kind, "__copy__") and hasattr(kind, "nbytes") and kind is not np.ndarray:
                self._self_copying.add(kind)
        return kind in self._left_alone

    def _is_flat(self, items: Collection[Any]) -> bool:
        return self._left_alone.issuperset(map(type, items))

    def _clone_values(self, table: dict[Any, Any]) -> None:
        left_alone = self._left_alone
        for key, value in table.items():
            if type(value) not in left_alone:
                table[key] = self.clone(value)

    def _container(self, thing: Any) -> Any:
        twin = self._copies[id(thing)] = thing.copy()
        if not thing:
            return twin
        if self._is_flat(thing):
            if isinstance(thing, dict):
                self._clone_values(twin)
            return twin
        twin.clear()
        if isinstance(thing, dict):
            dict.update(twin, zip(map(self.clone, thing), map(self.clone, thing.values()), strict=True))
        else:
            (twin.update if isinstance(thing, set) else twin.extend)(map(self.clone, thing))
        return twin

    def _array(self, array: np.ndarray) -> np.ndarray:
        base = array.base
        is_copied = array.flags.writeable
        if is_copied and isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size:
            offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
            return np.ndarray(array.shape, array.dtype, self.clone(base), offset, array.strides)
        if array.nbytes < LARGE or not is_copied:
            self.size += array.nbytes + 112
            return array.copy(order="K") if is_copied else array
        twin = self._earlier.get(id(array))
        if twin is None or not _are_alike(array, twin):
            twin = array.copy(order="K")
        self.large[id(array)] = twin
        return twin


def _are_alike(one: np.ndarray, other: np.ndarray) -> bool:
    """Bit for bit."""
    if (one.shape, one.dtype, one.strides) != (other.shape, other.dtype, other.strides):
        return False
    return np.array_equal(one.ravel().view(np.uint8), other.ravel().view(np.uint8))
