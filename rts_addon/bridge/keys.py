"""Writes sampled values as an ordinary action."""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from .hierarchy import BAKED
from .versions import assign_action, new_action

_INTERPOLATIONS: Any = bpy.types.Keyframe.bl_rna.properties["interpolation"]
_LINEAR, _CONSTANT = (_INTERPOLATIONS.enum_items[name].value for name in ("LINEAR", "CONSTANT"))


def animate(obj: Any, first_frame: int, curves: dict[tuple[str, int], Floats], stepped: str = "") -> None:
    """`curves` has a value a frame for each (data path, index). Those of the `stepped` path jump."""
    action, fcurves = new_action(obj.name, obj.name)
    action[BAKED] = True
    for (path, index), values in curves.items():
        frames = _frames_of_change(values)
        curve = fcurves.new(path, index=index)
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set(
            "co", np.column_stack([frames + first_frame, values[frames]]).astype(np.float32).ravel()
        )
        curve.keyframe_points.foreach_set(
            "interpolation", np.full(len(frames), _CONSTANT if path == stepped else _LINEAR, np.int32)
        )
        curve.update()
    assign_action(obj, action)


def _frames_of_change(values: Floats) -> np.ndarray:
    """Where a value holds still, only the ends of the stretch need keys."""
    changes = np.diff(values) != 0
    return np.flatnonzero(np.r_[True, changes] | np.r_[changes, False])
