"""Formation shapes: square, line, column, wedge and circle.

A shape is a function of the units' positions (with the front towards +x), their slot widths and an optional
overall width. It returns a slot for each unit, about any origin. Ranks are filled in the order in which the
units already stand, each taking its own slot width, so mixed sizes fit and no unit has to cross the group.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points
from ...base.known_names import require_known
from ...base.schema import Range

Formation = Callable[[Points, Floats, float | None], Points]

LINE_ASPECT = 30  # a line that would be longer than this many times its depth gets another rank
COLUMN_ASPECT = 8
RING_ASPECT = 40


def square(position: Points, slot_width: Floats, width: float | None) -> Points:
    if width is None:
        width = _square_width(position, slot_width)
    return _layout_ranks(position, slot_width, lambda rank: width)


def line(position: Points, slot_width: Floats, width: float | None) -> Points:
    ranks = math.ceil(math.sqrt(len(slot_width) / LINE_ASPECT))
    return square(
        position, slot_width, width or math.ceil(len(slot_width) / ranks) * float(slot_width.mean())
    )


def column(position: Points, slot_width: Floats, width: float | None) -> Points:
    files = math.ceil(math.sqrt(len(slot_width) / COLUMN_ASPECT))
    return square(position, slot_width, width or files * float(slot_width.mean()))


def wedge(position: Points, slot_width: Floats, width: float | None) -> Points:
    step = float(slot_width.mean())
    return _layout_ranks(position, slot_width, lambda rank: min((rank + 1) * step, width or math.inf))


def circle(position: Points, slot_width: Floats, width: float | None) -> Points:
    """Lay out one ring, or concentric rings for many units. `width` is the innermost ring's diameter."""
    offset = position - position.mean()
    rings = math.ceil(math.sqrt(len(slot_width) / RING_ASPECT))
    weights = np.cumsum(np.arange(rings) * math.tau + max(len(slot_width) / rings - math.pi * (rings - 1), 1))
    cuts = np.rint(weights[:-1] / weights[-1] * len(slot_width)).astype(int)
    slots = np.zeros(len(slot_width), complex)
    inside = -math.inf  # the outer radius of the previous ring
    for ring in np.split(np.argsort(np.abs(offset), kind="stable"), cuts):
        ring = ring[np.argsort(np.angle(offset[ring]), kind="stable")]
        angle = (np.cumsum(slot_width[ring]) - slot_width[ring] / 2) * (
            math.tau / slot_width[ring].sum()
        ) - math.pi
        around = np.exp(1j * angle)
        chord = np.abs(around - np.roll(around, 1))
        fits = ((slot_width[ring] + np.roll(slot_width[ring], 1)) / 2 / chord).max() if len(ring) > 1 else 0
        radius = max(fits, inside + slot_width[ring].max() / 2, (width or 0) / 2)
        slots[ring] = radius * around
        inside = radius + slot_width[ring].max() / 2
    return slots


FORMATIONS: dict[str, Formation] = {
    "square": square,
    "line": line,
    "column": column,
    "wedge": wedge,
    "circle": circle,
}


@dataclass(frozen=True)
class FormationType:
    """A user-defined formation: a shape, and values that override those of the order and the scene."""

    shape: str = "square"
    files: Annotated[int, Range(1)] | None = None  # how many stand abreast
    spacing: Annotated[float, Range(1.1, 5)] | None = None

    def __post_init__(self) -> None:
        require_known("shape", self.shape, FORMATIONS, "shape")


def deepened(slots: Points, extra_depth: Floats) -> Points:
    """Draw the ranks apart, each by the most extra depth that one of its slots needs."""
    if not extra_depth.any():
        return slots
    fronts, rank = np.unique(slots.real, return_inverse=True)
    extra = np.zeros(len(fronts))
    np.maximum.at(extra, rank, extra_depth)
    return slots + (extra.cumsum() - extra / 2)[rank]


def _square_width(position: Points, slot_width: Floats) -> float:
    """Return the rank width that makes the formation about as deep as it is wide."""
    width = math.ceil(math.sqrt(len(slot_width))) * float(slot_width.mean())
    if slot_width.min() == slot_width.max():
        return width
    # A rank is as deep as its largest unit, so mixed ranks have to be longer.
    depth = sum(
        slot_width[rank].max() for rank in _split_into_ranks(position, slot_width, lambda rank: width)
    )
    return math.sqrt(width * depth)


def _split_into_ranks(position: Points, slot_width: Floats, width_of: Callable[[int], float]) -> list[Ints]:
    """Return the units of each rank, front first. `width_of` gives the width of a rank by its index."""
    order = np.argsort(-position.real, kind="stable")
    filled = np.cumsum(slot_width[order])
    middle = filled - slot_width[order] / 2  # a unit joins a rank if most of it fits
    ranks: list[Ints] = []
    start = 0
    while start < len(order):
        end = int(middle.searchsorted(filled[start] - slot_width[order[start]] + width_of(len(ranks))))
        end = max(end, start + 1)
        ranks.append(order[start:end])
        start = end
    return ranks


def _layout_ranks(position: Points, slot_width: Floats, width_of: Callable[[int], float]) -> Points:
    slots = np.zeros(len(slot_width), complex)
    front = 0.0
    for rank in _split_into_ranks(position, slot_width, width_of):
        rank = rank[np.argsort(position.imag[rank], kind="stable")]
        widths = slot_width[rank]
        edge, depth = widths.cumsum(), widths.max()
        slots[rank] = front - depth / 2 + 1j * (edge - widths / 2 - edge[-1] / 2)
        front -= depth
    return slots
