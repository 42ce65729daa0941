"""The shapes in which a group stands.

A formation takes where the units are, with the front towards +x, the room that each needs, and a width if
one was asked for. It gives each a slot, about any origin. Ranks are filled in the order in which the units
already stand, each unit taking its own room, so mixed sizes fit and nobody has to cross the group.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points
from ..schema import Range, require_known

Formation = Callable[[Points, Floats, float | None], Points]

LINE_ASPECT = 30  # a line that would be longer than this many times its depth gets another rank
COLUMN_ASPECT = 8
RING_ASPECT = 40


def square(position: Points, room: Floats, width: float | None) -> Points:
    if width is None:
        width = _square_width(position, room)
    return _in_ranks(position, room, lambda rank: width)


def line(position: Points, room: Floats, width: float | None) -> Points:
    ranks = math.ceil(math.sqrt(len(room) / LINE_ASPECT))
    return square(position, room, width or math.ceil(len(room) / ranks) * float(room.mean()))


def column(position: Points, room: Floats, width: float | None) -> Points:
    files = math.ceil(math.sqrt(len(room) / COLUMN_ASPECT))
    return square(position, room, width or files * float(room.mean()))


def wedge(position: Points, room: Floats, width: float | None) -> Points:
    step = float(room.mean())
    return _in_ranks(position, room, lambda rank: min((rank + 1) * step, width or math.inf))


def circle(position: Points, room: Floats, width: float | None) -> Points:
    """One ring, or several round each other for many units. The width is that of the innermost."""
    offset = position - position.mean()
    rings = math.ceil(math.sqrt(len(room) / RING_ASPECT))
    weights = np.cumsum(np.arange(rings) * math.tau + max(len(room) / rings - math.pi * (rings - 1), 1))
    cuts = np.rint(weights[:-1] / weights[-1] * len(room)).astype(int)
    slots = np.zeros(len(room), complex)
    inside = -math.inf  # how far out the ring before reaches
    for ring in np.split(np.argsort(np.abs(offset), kind="stable"), cuts):
        ring = ring[np.argsort(np.angle(offset[ring]), kind="stable")]
        angle = (np.cumsum(room[ring]) - room[ring] / 2) * (math.tau / room[ring].sum()) - math.pi
        around = np.exp(1j * angle)
        chord = np.abs(around - np.roll(around, 1))
        fits = ((room[ring] + np.roll(room[ring], 1)) / 2 / chord).max() if len(ring) > 1 else 0
        radius = max(fits, inside + room[ring].max() / 2, (width or 0) / 2)
        slots[ring] = radius * around
        inside = radius + room[ring].max() / 2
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
    """A formation of one's own: a shape, and figures that override those of the order and the scene."""

    shape: str = "square"
    files: Annotated[int, Range(1)] | None = None  # how many stand abreast
    spacing: Annotated[float, Range(1.1, 5)] | None = None

    def __post_init__(self) -> None:
        require_known("shape", self.shape, FORMATIONS, "shape")


def _square_width(position: Points, room: Floats) -> float:
    width = math.ceil(math.sqrt(len(room))) * float(room.mean())
    if room.min() == room.max():
        return width
    # A rank is as deep as its largest unit, so mixed ranks have to be longer.
    depth = sum(room[rank].max() for rank in _cut_ranks(position, room, lambda rank: width))
    return math.sqrt(width * depth)


def _cut_ranks(position: Points, room: Floats, width_of: Callable[[int], float]) -> list[Ints]:
    order = np.argsort(-position.real, kind="stable")
    filled = np.cumsum(room[order])
    middle = filled - room[order] / 2  # a unit joins a rank if most of it fits
    ranks: list[Ints] = []
    start = 0
    while start < len(order):
        end = int(middle.searchsorted(filled[start] - room[order[start]] + width_of(len(ranks))))
        end = max(end, start + 1)
        ranks.append(order[start:end])
        start = end
    return ranks


def _in_ranks(position: Points, room: Floats, width_of: Callable[[int], float]) -> Points:
    slots = np.zeros(len(room), complex)
    front = 0.0
    for rank in _cut_ranks(position, room, width_of):
        rank = rank[np.argsort(position.imag[rank], kind="stable")]
        own = room[rank]
        edge, depth = own.cumsum(), own.max()
        slots[rank] = front - depth / 2 + 1j * (edge - own / 2 - edge[-1] / 2)
        front -= depth
    return slots
