"""Whether what an object scatters is many things, as in a wood, or the pieces of one, as in a house."""

from itertools import groupby

import numpy as np

from ...core.arrays import Bools, Floats
from ..hierarchy import instanced_collection
from ..surface import Surface
from .grouping import Pieces, group
from .kinds import Kind

SHEET = 0.65  # of a surface, but for its underside: what shows from above if it is a ground
TRIM = 1 / 3  # of a body's size: what is smaller dresses it, as berries do a bush
FOOT = 0.25  # of a mesh's height
# In widths of the things.
APART = 0.1  # the usual gap between their feet
PATCH = 2  # so far each way, things that touch are many if they stand side by side
THICKET = 6  # and so far, however they lie
ABOVE = 0.35  # of the taller one's height: a piece that starts so much higher rests on the other
SAMPLE = 200


def are_many(kinds: list[Kind], own_faces: Floats, is_used_up: bool) -> bool:
    """`own_faces` [T, 3, 3] show beside the instances. What `is_used_up` is no fence, even in a row."""
    kinds = [kind for kind in kinds if len(kind.batch.surface.corners)]
    if not kinds:
        return False
    is_sown = not any(instanced_collection(kind.scatterer) for kind in kinds)
    if is_sown and is_a_sheet(own_faces):
        return True
    if (boxes := _boxes(kinds)) is not None and len(own_faces):
        body = np.ptp(own_faces.reshape(-1, 3), axis=0).max()
        if is_sown and np.median(2 * boxes[1].max(axis=1)) < TRIM * body:
            return False
    return boxes is None or _stand_by_themselves(*boxes, is_sown and is_used_up)


def is_a_sheet(triangles: Floats) -> bool:
    """A ground or an emitter, as opposed to a body. Its normals may point either way."""
    first, second, third = triangles.transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    under, over = sorted(np.maximum(side * normals[:, 2], 0).sum() for side in (1, -1))
    return bool(over > SHEET * (np.linalg.norm(normals, axis=1).sum() - under))


def _boxes(kinds: list[Kind]) -> tuple[Floats, Floats, Floats] | None:
    """Of each thing's lowest piece: the middle and half the size [n, 3], and its foot's share [n].

    None if there are too many.
    """
    found = []
    for scatterer, own in groupby(kinds, lambda kind: kind.scatterer):
        pieces = [Pieces.held_by(scatterer, kind.batch) for kind in own]
        if not (grouping := group(pieces)):
            return None
        which, rows = np.array([lowest for lowest, *_ in grouping.pieces]).T
        for index, each in enumerate(pieces):
            middle, half = (array[rows[which == index]] for array in each.batch.boxes)
            found.append((middle, half, np.full(len(half), _foot(each.batch.surface, each.batch.matrix[0]))))
    middle, half, foot = map(np.concatenate, zip(*found, strict=True))
    return middle, half, foot


def _foot(surface: Surface, matrix: Floats) -> float:
    """As a share of its width: crowns touch where trunks do not."""
    points = surface.points @ matrix[:3, :3].T
    low = points[points[:, 2] <= points[:, 2].min() + FOOT * np.ptp(points[:, 2])]
    return float(np.ptp(low[:, :2], axis=0).max() / max(np.ptp(points[:, :2], axis=0).max(), 1e-9))


def _stand_by_themselves(middle: Floats, half: Floats, foot: Floats, a_row_counts: bool) -> bool:
    """The walls of a house and the posts of a fence touch their neighbours, or all but do."""
    radius, height, bottom = half[:, :2].max(axis=1), 2 * half[:, 2], middle[:, 2] - half[:, 2]
    if len(middle) < 2 or (len(middle) == 2 and height.max() > 2 * height.min()):  # a mine and its sign
        return False
    some = np.arange(0, len(middle), len(middle) // SAMPLE + 1)
    distance = np.abs(middle[some, None, :2] - middle[:, :2]).max(axis=2)
    distance[np.arange(len(some)), some] = np.inf

    def touch(reach: Floats) -> Bools:
        return distance - reach[some, None] - reach <= APART * 2 * radius[some, None]

    def mostly(pairs: Bools) -> bool:
        return bool(pairs.any(axis=1).mean() > 0.5)

    spread = np.ptp(middle[:, :2], axis=0).min() / max(2 * np.median(radius), 1e-9)
    step = np.abs(bottom[some, None] - bottom) > ABOVE * np.maximum(height[some, None], height)
    if mostly(touch(radius) & step):
        return bool(spread > THICKET)
    return bool(a_row_counts or spread > PATCH or not mostly(touch(radius * foot)))
