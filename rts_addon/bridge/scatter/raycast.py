"""Ray casts against scattered instances: a bounding-sphere broad phase, and then the triangles."""

from collections.abc import Iterator

import numpy as np

from ...core.base.arrays import Floats
from ..blender.surface import passes_near
from .classification import ClassifiedBatch


class InstanceRaycaster:
    """Casts rays at batches of instances, whose bounding spheres it keeps in one array."""

    def __init__(self, batches: list[ClassifiedBatch]) -> None:
        self._batches = [classified for classified in batches if len(classified.batch.surface.corners)]
        boxes = [(np.zeros((0, 3)),) * 2, *(classified.batch.boxes for classified in self._batches)]
        self._centres, half = map(np.concatenate, zip(*boxes, strict=True))
        self._radii = np.sqrt(np.einsum("ij,ij->i", half, half))
        self._batch_starts = np.cumsum([len(middle) for middle, _ in boxes])

    def hits(
        self, origin: Floats, direction: Floats, most: int
    ) -> Iterator[tuple[float, ClassifiedBatch, int]]:
        """Yield the distance, batch and row of each hit. Only the nearest `most` spheres are tested."""
        for index in passes_near(origin, direction, self._centres, self._radii)[:most].tolist():
            number = int(self._batch_starts.searchsorted(index, "right")) - 1
            classified, row = self._batches[number], index - int(self._batch_starts[number])
            distance = classified.batch.surface.distance(origin, direction, classified.batch.matrix[row])
            if distance is not None:
                yield distance, classified, row
