"""The vector arithmetic of a tick, on the complex points of `plane`.

One array then holds both coordinates, which halves the numpy calls and the gathers of a tick. A product
turns a vector, and `vector * axis.conj()` splits it into its parts along and to the left of a unit axis.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..plane import Points

TINY = 1e-30  # keeps a divisor from zero
QUICK_ABS = np.lib.NumpyVersion(np.__version__) >= "1.25.0"  # before, it is five times as slow as a root
QUICK_AT = QUICK_ABS  # and `ufunc.at` thirty times as slow as now


def to_point(xy: ArrayLike) -> complex:
    return complex(*np.asarray(xy, float).tolist())


def length(vectors: Points) -> Floats:
    if QUICK_ABS:
        return np.abs(vectors)
    squared = vectors.real**2
    squared += vectors.imag**2
    return np.sqrt(squared)


def direction(vectors: Points) -> Points:
    """Unit vectors; zero stays zero."""
    return vectors * (1 / (length(vectors) + TINY))


def shorten(vectors: Points, longest: Floats | float) -> Points:
    return vectors * np.minimum(1, longest / (length(vectors) + TINY))


def median(values: Floats) -> float:
    """Not `np.median`, whose first use imports `numpy.ma` and so holds up a tick, as does `np.unique`."""
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def sum_by_row(rows: Ints, vectors: Points, count: int) -> Points:
    total = np.empty(count, complex)
    total.real = np.bincount(rows, vectors.real, count)
    total.imag = np.bincount(rows, vectors.imag, count)
    return total
