"""Vector arithmetic for movement, on 2D vectors held as complex numbers (see `geometry2d.py`).

One array then holds both coordinates, which halves the numpy calls and the gathers of a tick. A product
rotates a vector, and `vector * axis.conj()` splits it into its parts along and to the left of a unit axis.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points
from ...base.schema import Place

# numpy converts a Python number anew in each call, which takes nearly as long as a small array's arithmetic.
ZERO, ONE, NO_VECTOR = np.array(0.0), np.array(1.0), np.array(0j)
TINY = np.array(1e-30)  # keeps a divisor from zero
FAST_COMPLEX_ABS = np.lib.NumpyVersion(np.__version__) >= "1.25.0"  # older ones are 5 times slower than sqrt
FAST_UFUNC_AT = FAST_COMPLEX_ABS  # and their `ufunc.at` is 30 times slower than now


def to_point(place: Place) -> complex:
    return complex(place[0], place[1])


def _length_by_root(vectors: Points) -> Floats:
    squared = vectors.real**2
    squared += vectors.imag**2
    return np.sqrt(squared)


length: Callable[[Points], Floats] = np.abs if FAST_COMPLEX_ABS else _length_by_root


def normalize_or_zero(vectors: Points) -> Points:
    """Return unit vectors. A zero vector stays zero."""
    return vectors * np.reciprocal(length(vectors) + TINY)


def clamp_length(vectors: Points, max_length: Floats | float) -> Points:
    return vectors * np.minimum(ONE, max_length / (length(vectors) + TINY))


def saturate(values: Floats) -> Floats:
    """Clamp to the range from 0 to 1."""
    return np.minimum(np.maximum(values, ZERO), ONE)


def sum_by_row(rows: Ints, vectors: Points, count: int) -> Points:
    """Return [count]: the sum of the vectors that belong to each row."""
    total = np.zeros(count, complex)
    if FAST_UFUNC_AT:
        np.add.at(total, rows, vectors)
    else:
        total.real = np.bincount(rows, vectors.real, count)
        total.imag = np.bincount(rows, vectors.imag, count)
    return total
