"""Joins the loose objects of one model, such as a car and its wheels or a horse and its rider."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part
from ..blender.meshes import SHAPED_TYPES, transformed

TOUCHING = 0.03  # of the larger's size
RAISED = 0.15  # of the larger's height: what starts higher than this does not stand on the ground
SMALL = 0.12  # of the larger's volume
MOST_BRANCHES = 200  # a larger selection is a crowd


@dataclass(frozen=True, eq=False)
class _Bounds:
    low: Floats
    high: Floats
    is_rigged: bool

    @property
    def volume(self) -> float:
        return float(np.prod(self.high - self.low))


def assemblies(branches: Sequence[list[Part]]) -> list[list[int]]:
    """Group branches of the hierarchy into models, by index. Each group starts with its main body.

    A branch is a part of a larger one that it touches, if it is held off the ground, or is small and has no
    rig. So two characters that stand in one spot stay two.
    """
    bounds = {index: found for index, parts in enumerate(branches) if (found := _bounds(parts))}
    if len(bounds) > MOST_BRANCHES:
        bounds = {}
    groups = [[index] for index in sorted(bounds, key=lambda index: -bounds[index].volume)]
    joined = True
    while joined:
        joined = False
        for group in groups:
            for other in [each for each in groups if each and group and each is not group]:
                if any(_is_part_of(bounds[other[0]], bounds[each], bounds[group[0]]) for each in group):
                    group += other
                    other.clear()
                    joined = True
    for group in groups:
        group.sort(key=lambda index: not bounds[index].is_rigged)
    return sorted([*filter(None, groups), *([i] for i in range(len(branches)) if i not in bounds)])


def attach(part: Object, body: Object) -> None:
    """Parent an object where it stands. Its own transform stays, so that its keys still hold."""
    before = part.parent.matrix_world @ part.matrix_parent_inverse if part.parent else None
    part.parent = body
    inverse = body.matrix_world.inverted_safe()
    part.matrix_parent_inverse = inverse if before is None else inverse @ before


def _bounds(parts: list[Part]) -> _Bounds | None:
    shaped = [part for part in parts if part.obj.type in SHAPED_TYPES]
    if not shaped:
        return None
    points = np.concatenate([transformed(np.array(part.obj.bound_box), part.matrix) for part in shaped])
    return _Bounds(points.min(axis=0), points.max(axis=0), any(part.obj.type == "ARMATURE" for part in parts))


def _is_part_of(part: _Bounds, neighbour: _Bounds, body: _Bounds) -> bool:
    extents = body.high - body.low
    overlap = np.minimum(part.high, neighbour.high) - np.maximum(part.low, neighbour.low)
    if (overlap < -TOUCHING * extents.max()).any():
        return False
    covered = np.prod(np.clip(overlap[:2], 0, None)) / (np.prod((part.high - part.low)[:2]) or 1)
    is_raised = part.low[2] > body.low[2] + RAISED * extents[2]
    is_small = part.volume < SMALL * body.volume
    if is_raised:  # but a neighbour may just stand higher up a slope
        return bool(covered > 0.5 or is_small)
    is_standing_by = part.high[2] - part.low[2] > 1.5 * (part.high - part.low)[:2].max()
    return is_small and not part.is_rigged and not (is_standing_by and covered < 0.5)
