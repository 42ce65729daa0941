"""Which instances a ray meets."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ..surface import passes_near
from .kinds import Kind


class Targets:
    """The bounding spheres of all of these instances, in one array."""

    def __init__(self, kinds: list[Kind]) -> None:
        self._kinds = [kind for kind in kinds if len(kind.batch.surface.corners)]
        boxes = [(np.zeros((0, 3)),) * 2, *(kind.batch.boxes for kind in self._kinds)]
        self._middle, half = map(np.concatenate, zip(*boxes, strict=True))
        self._radius = np.sqrt(np.einsum("ij,ij->i", half, half))
        self._first = np.cumsum([len(middle) for middle, _ in boxes])

    def met(self, origin: Floats, direction: Floats, most: int) -> Iterator[tuple[float, Kind, int]]:
        """The distance, kind and row of each. Only the nearest `most` that it comes near to are looked at."""
        for index in passes_near(origin, direction, self._middle, self._radius)[:most].tolist():
            number = int(self._first.searchsorted(index, "right")) - 1
            kind, row = self._kinds[number], index - int(self._first[number])
            if (
                distance := kind.batch.surface.distance(origin, direction, kind.batch.matrix[row])
            ) is not None:
                yield distance, kind, row
