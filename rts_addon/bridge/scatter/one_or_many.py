"""Guesses whether a scatterer's instances are many entities (a forest) or the pieces of one (a house).

The heuristic looks at whether they grow on a sheet, how large they are, and whether their bases touch.
"""

from itertools import groupby

import numpy as np

from ...core.base.arrays import Bools, Floats
from ..blender.hierarchy import instanced_collection
from ..blender.surface import Surface
from .classification import ClassifiedBatch
from .grouping import Pieces, group

SHEET_FRACTION = 0.65  # a ground shows this much of its area from above, not counting its underside
DETAIL_SIZE = 1 / 3  # instances below this fraction of a body's size decorate it, like berries
BASE_HEIGHT = 0.25  # the fraction of a mesh's height that counts as its base
# In widths of the entities.
TOUCH_GAP = 0.1  # bases with a smaller gap are touching
PATCH_SPREAD = 2  # spread this far both ways, touching pieces are many if they stand side by side
THICKET_SPREAD = 6  # spread this far, they are many even if they rest on each other
STACK_STEP = 0.35  # of the taller one's height: a piece that starts so much higher rests on the other
MAX_SAMPLES = 200  # entities whose neighbours are tested


def are_many(batches: list[ClassifiedBatch], own_faces: Floats, is_used_up: bool) -> bool:
    """Whether the instances are separate entities.

    `own_faces` [T, 3, 3] is the scatterer's own visible geometry. `is_used_up` says that jobs consume the
    instances, so that a row of them is not taken for a fence.
    """
    batches = [classified for classified in batches if len(classified.batch.surface.corners)]
    if not batches:
        return False
    is_procedural = not any(instanced_collection(classified.scatterer) for classified in batches)
    if is_procedural and is_a_sheet(own_faces):
        return True
    if (boxes := _lowest_boxes(batches)) is not None and len(own_faces):
        body = np.ptp(own_faces.reshape(-1, 3), axis=0).max()
        if is_procedural and np.median(2 * boxes[1].max(axis=1)) < DETAIL_SIZE * body:
            return False
    return boxes is None or _are_free_standing(*boxes, is_procedural and is_used_up)


def is_a_sheet(triangles: Floats) -> bool:
    """Whether a mesh is a ground or an emitter rather than a solid body. Its normals may point either way."""
    first, second, third = triangles.transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    under, over = sorted(np.maximum(side * normals[:, 2], 0).sum() for side in (1, -1))
    return bool(over > SHEET_FRACTION * (np.linalg.norm(normals, axis=1).sum() - under))


def _lowest_boxes(batches: list[ClassifiedBatch]) -> tuple[Floats, Floats, Floats] | None:
    """Measure each entity's lowest piece: its centre and half size [n, 3], and its relative base width [n].

    Returns None if there are too many entities.
    """
    found = []
    for scatterer, own in groupby(batches, lambda classified: classified.scatterer):
        pieces = [Pieces.held_by(scatterer, classified.batch) for classified in own]
        if not (grouping := group(pieces)):
            return None
        which, rows = np.array([lowest for lowest, *_ in grouping.pieces]).T
        for index, each in enumerate(pieces):
            middle, half = (array[rows[which == index]] for array in each.batch.boxes)
            found.append(
                (middle, half, np.full(len(half), _base_width(each.batch.surface, each.batch.matrix[0])))
            )
    middle, half, foot = map(np.concatenate, zip(*found, strict=True))
    return middle, half, foot


def _base_width(surface: Surface, matrix: Floats) -> float:
    """The width of a mesh's base as a fraction of its full width. Crowns touch where trunks do not."""
    points = surface.points @ matrix[:3, :3].T
    low = points[points[:, 2] <= points[:, 2].min() + BASE_HEIGHT * np.ptp(points[:, 2])]
    return float(np.ptp(low[:, :2], axis=0).max() / max(np.ptp(points[:, :2], axis=0).max(), 1e-9))


def _are_free_standing(middle: Floats, half: Floats, foot: Floats, a_row_counts: bool) -> bool:
    """Whether the boxes are free-standing. A house's walls and a fence's posts touch, or nearly do."""
    radius, height, bottom = half[:, :2].max(axis=1), 2 * half[:, 2], middle[:, 2] - half[:, 2]
    if len(middle) < 2 or (len(middle) == 2 and height.max() > 2 * height.min()):  # a mine and its sign
        return False
    some = np.arange(0, len(middle), len(middle) // MAX_SAMPLES + 1)
    distance = np.abs(middle[some, None, :2] - middle[:, :2]).max(axis=2)
    distance[np.arange(len(some)), some] = np.inf

    def touch(reach: Floats) -> Bools:
        return distance - reach[some, None] - reach <= TOUCH_GAP * 2 * radius[some, None]

    def mostly(pairs: Bools) -> bool:
        return bool(pairs.any(axis=1).mean() > 0.5)

    spread = np.ptp(middle[:, :2], axis=0).min() / max(2 * np.median(radius), 1e-9)
    step = np.abs(bottom[some, None] - bottom) > STACK_STEP * np.maximum(height[some, None], height)
    if mostly(touch(radius) & step):
        return bool(spread > THICKET_SPREAD)
    return bool(a_row_counts or spread > PATCH_SPREAD or not mostly(touch(radius * foot)))
