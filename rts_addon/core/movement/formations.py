"""The shapes in which a group stands."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats


def _ranks(count: int, files: int) -> Floats:
    rank, file = np.divmod(np.arange(count), files)
    length = np.minimum(files, count - rank * files)
    return np.stack([-rank, file - (length - 1) / 2], axis=1)


def _wedge(count: int, files: int | None) -> Floats:
    rank = np.sqrt(np.arange(count)).astype(int)
    return np.stack([-rank, np.arange(count) - rank * (rank + 1.0)], axis=1)


def _circle(count: int, files: int | None) -> Floats:
    angle = np.arange(count) * math.tau / count
    return np.stack([np.cos(angle), np.sin(angle)], axis=1) * (count + 1) / math.tau


FORMATIONS: dict[str, Callable[[int, int | None], Floats]] = {
    "square": lambda count, files: _ranks(count, files or math.ceil(math.sqrt(count))),
    "line": lambda count, files: _ranks(count, files or count),
    "column": lambda count, files: _ranks(count, files or 2),
    "wedge": _wedge,
    "circle": _circle,
}
