"""Copies of large arrays for a series of checkpoints, shared for as long as they stay equal.

Writing to memory for the first time costs a page fault every few kilobytes, which takes several times as long
as the copy itself. So the memory for the next checkpoint is set aside bit by bit, in the ticks before it.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping

import numpy as np

MAX_SLACK = 1.25  # a buffer serves an array that is smaller by up to this factor


class SpareBuffers:
    """Buffers whose pages are already mapped."""

    def __init__(self, sizes: Iterable[int] = (), steps: int = 1) -> None:
        """After `steps` calls of `prepare`, there is a buffer of each of the sizes, in bytes."""
        self._wanted = list(sizes)
        self._bytes_a_step = sum(self._wanted) / steps
        self._ready: list[bytearray] = []  # the smallest first

    def __len__(self) -> int:
        return len(self._ready)

    def prepare(self) -> None:
        made = 0
        while self._wanted and made < self._bytes_a_step:
            made += (size := self._wanted.pop())
            insort(self._ready, bytearray(size), key=len)  # filling it with zeros maps its pages

    def copy_of(self, array: np.ndarray) -> np.ndarray:
        """Return a copy of a contiguous array in a `bytearray`, which is a spare one if any fits."""
        ready, size = self._ready, array.nbytes
        at = bisect_left(ready, size, key=len)
        if at == len(ready) or len(ready[at]) > MAX_SLACK * size:
            return np.ndarray(array.shape, array.dtype, bytearray(array.data))
        buffer = ready.pop(at)
        del buffer[size:]
        duplicate: np.ndarray = np.ndarray(array.shape, array.dtype, buffer)
        duplicate[...] = array
        return duplicate


class ArrayCopies:
    """The copies of the large arrays of one object graph."""

    def __init__(
        self, earlier: Mapping[int, np.ndarray] | None = None, spares: SpareBuffers | None = None
    ) -> None:
        """`earlier` is a former `by_id`. Those of its arrays that are still right are used again.

        Neither graph's copy may then be changed.
        """
        self.by_id: dict[int, np.ndarray] = {}  # of the original
        self._earlier, self._spares = earlier or {}, spares or SpareBuffers()

    def copy(self, array: np.ndarray) -> np.ndarray:
        """Return the earlier copy if the contiguous array still equals it, or else a new one."""
        kept = self._earlier.get(id(array))
        if kept is None or not _is_equal(kept, array):
            kept = self._spares.copy_of(array)
        self.by_id[id(array)] = kept
        return kept


def _is_equal(kept: np.ndarray, array: np.ndarray) -> bool:
    """A copy's memory is a `bytearray`, which compares by `memcmp` and stops at the first difference."""
    return kept.shape == array.shape and kept.dtype == array.dtype and bool(kept.base == array)
