"""Type aliases for numpy arrays, by element type. Shapes and units are given where an array is declared."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

NO_ROWS: Ints = np.zeros(0, int)


def same(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Whether two arrays of one type and shape are equal. Small ones compare far quicker as bytes."""
    return one.tobytes() == other.tobytes() if one.nbytes < 16384 else all_of(one == other)


def any_of(mask: Bools) -> bool:
    """Whether any is true. For a few, `any` takes ten times as long as this search of their bytes."""
    return 1 in mask.tobytes()


def all_of(mask: Bools) -> bool:
    """Whether all are true, in the same way."""
    return 0 not in mask.tobytes()


def largest(values: Floats) -> float:
    """Return the largest value, or 0 if there is none. For a few, `max` takes four times as long."""
    return float(values.item(values.argmax())) if len(values) else 0.0


def distinct(values: Ints) -> list[int]:
    """Return the different values in rising order. For a few, `np.unique` takes ten times as long."""
    return sorted(set(values.tolist()))
