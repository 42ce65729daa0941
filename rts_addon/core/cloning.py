"""A copy of a running game.

`copy.deepcopy` is several times slower, parts arrays that share memory, and cannot say how large its copy is.
"""

import copy
import functools
import sys
from collections import deque
from collections.abc import Collection
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

import numpy as np

_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None), slice, frozenset, FunctionType})


class Cloner:
    def __init__(self, shared: tuple[type, ...] = (), substitutes: Collection[tuple[Any, Any]] = ()) -> None:
        """What is of a shared type is not copied, and each substitute's second stands in for its first."""
        self.size = 0  # bytes, roughly
        self.objects = 0
        self._shared = (*shared, np.generic, Enum, type)
        self._copies = {id(original): stand_in for original, stand_in in substitutes}

    def clone(self, thing: Any) -> Any:
        kind: Any = type(thing)
        if kind in _ATOMS:
            return thing
        if id(thing) in self._copies:
            return self._copies[id(thing)]
        if isinstance(thing, tuple):
            if _flat(thing):
                return thing
            return kind(map(self.clone, thing)) if kind is tuple else kind(*map(self.clone, thing))
        if _is_value(kind) or isinstance(thing, self._shared):
            return thing
        self.objects += 1
        if isinstance(thing, dict | list | deque | set):
            self.size += sys.getsizeof(thing)
            return self._container(thing)
        if kind is MethodType:
            return MethodType(thing.__func__, self.clone(thing.__self__))
        if kind is np.ndarray or kind is np.random.Generator:
            twin = self._copies[id(thing)] = (
                self._array(thing) if kind is np.ndarray else copy.deepcopy(thing)
            )
            return twin
        twin = self._copies[id(thing)] = object.__new__(kind)
        self.size += 48 + sys.getsizeof(vars(thing))
        vars(twin).update({name: self.clone(value) for name, value in vars(thing).items()})
        return twin

    def _container(self, thing: Any) -> Any:
        twin = self._copies[id(thing)] = thing.copy()
        if isinstance(thing, dict):
            if not (_flat(thing) and _flat(thing.values())):
                twin.clear()
                dict.update(twin, zip(map(self.clone, thing), map(self.clone, thing.values()), strict=True))
        elif not _flat(thing):
            twin.clear()
            (twin.update if isinstance(thing, set) else twin.extend)(map(self.clone, thing))
        return twin

    def _array(self, array: np.ndarray) -> np.ndarray:
        base = array.base
        if not (isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size):
            self.size += array.nbytes + 112
            return array.copy(order="K")
        offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
        return np.ndarray(array.shape, array.dtype, self.clone(base), offset, array.strides)


def _flat(items: Collection[Any]) -> bool:
    return _ATOMS.issuperset(map(type, items))


@functools.cache
def _is_value(kind: Any) -> bool:
    """A frozen dataclass that is compared by its fields, such as an order."""
    declared = getattr(kind, "__dataclass_params__", None)
    return bool(declared and declared.frozen and declared.eq)
