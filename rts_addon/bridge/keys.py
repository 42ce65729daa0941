"""Writes sampled values as an ordinary action."""

from collections.abc import Container
from typing import Any

import numpy as np

from ..core.arrays import Floats
from .hierarchy import BAKED
from .rig.sampling import CONSTANT, LINEAR
from .versions import assign_action, new_action


def animate(
    block: Any, first_frame: int, curves: dict[tuple[str, int], Floats], stepped: Container[str] = ()
) -> None:
    """`curves` has a value a frame for each (data path, index). Those of the `stepped` paths jump."""
    name = block.user.name + " Shapes" if block.id_type == "KEY" else block.name
    action, fcurves = new_action(name, block.name, block.id_type)
    action[BAKED] = True
    for (path, index), values in curves.items():
        frames = _frames_of_change(values)
        curve = fcurves.new(path, index=index)
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set(
            "co", np.column_stack([frames + first_frame, values[frames]]).astype(np.float32).ravel()
        )
        curve.keyframe_points.foreach_set(
            "interpolation", np.full(len(frames), CONSTANT if path in stepped else LINEAR, np.int32)
        )
        curve.update()
    assign_action(block, action)


def _frames_of_change(values: Floats) -> np.ndarray:
    """Where a value holds still, only the ends of the stretch need keys."""
    changes = np.diff(values) != 0
    return np.flatnonzero(np.r_[True, changes] | np.r_[changes, False])
