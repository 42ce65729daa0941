"""A rig's wired actions, sampled into a table, and the blend of them that a unit shows.

Blending rows in numpy and writing them with `foreach_set` costs less than Blender's own playback, needs no
action or NLA track on a puppet, and gives the preview and the bake the very same poses.
"""

import math
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ..core.animation.spec import Clip
from ..core.animation.states import STATE_INDEX, STATES, Playback
from ..core.arrays import Floats, Ints
from .actions import curves_by_part
from .channels import AT_REST, ROOT_ATTRIBUTES, Channel, Channels
from .hierarchy import Part

SAMPLES_PER_FRAME = 2
MOST_SAMPLES = 2000


class Repertoire:
    def __init__(self, parts: list[Part], actions: dict[str, Any]) -> None:
        sampled = {action: _sample(action, parts) for action in dict.fromkeys(actions.values())}
        self.channels = Channels(parts, (channel for values in sampled.values() for channel in values))
        self._first = np.zeros(len(STATES), int)  # [state]: its rows in the table. Row 0 is the rest pose.
        self._last = np.zeros(len(STATES), int)
        tables = [self.channels.rest[None]]
        for state, action in actions.items():
            index = STATE_INDEX[state]
            self._first[index] = sum(map(len, tables))
            tables.append(self._tabulate(sampled[action], len(_frames(action)), STATES[index].playback))
            self._last[index] = self._first[index] + len(tables[-1]) - 1
        self._table = np.concatenate(tables)  # [samples, C]

    def samples(self, state: str) -> Floats:
        return self._table[self._first[STATE_INDEX[state]] : self._last[STATE_INDEX[state]] + 1]

    def poses(self, clip: Ints, progress: Floats, weight: Floats) -> Floats:
        """[n, C] from the layers [n, K] of n units or frames."""
        lead = self._at(clip[:, 0], progress[:, 0])
        total = lead * weight[:, :1].astype(np.float32)
        quaternions, eulers = self.channels.quaternions, self.channels.eulers
        for layer in range(1, clip.shape[1]):
            rows = np.flatnonzero(weight[:, layer] > 0)
            if len(rows):
                pose, near = self._at(clip[rows, layer], progress[rows, layer]), lead[rows]
                # Of the spellings of one rotation, take the nearest, or the bone would swing the long way.
                pose[:, quaternions] *= _agreement(pose[:, quaternions], near[:, quaternions])
                pose[:, eulers] -= math.tau * np.round((pose[:, eulers] - near[:, eulers]) / math.tau)
                total[rows] += pose * weight[rows, layer, None]
        total[:, quaternions] /= np.linalg.norm(total[:, quaternions], axis=2, keepdims=True).clip(1e-9)
        return total

    def _at(self, clip: Ints, progress: Floats) -> Floats:
        first, last = self._first[clip], self._last[clip]
        place = first + progress * (last - first)
        row = place.astype(int)
        share = (place - row)[:, None].astype(np.float32)
        return self._table[row] * (1 - share) + self._table[np.minimum(row + 1, last)] * share

    def _tabulate(self, values: dict[Channel, Floats], count: int, playback: Playback) -> Floats:
        channels = self.channels
        table = np.tile(channels.rest, (count, 1))
        for channel, samples in values.items():
            if channel in channels.column:
                table[:, channels.column[channel]] = samples
        keep_signs(table, channels.quaternions)
        if playback is Playback.GAIT:  # the game moves the unit, so the clip's own travel comes out
            drift = table[-1, channels.locations] - table[0, channels.locations]
            table[:, channels.locations] -= np.linspace(0, 1, count)[:, None] * drift
        return table


def keep_signs(poses: Floats, quaternions: Ints) -> None:
    """Flip quaternions so that each row's is on the same side as the one in the row before."""
    rotations = poses[:, quaternions]
    poses[1:, quaternions] = rotations[1:] * np.cumprod(_agreement(rotations[1:], rotations[:-1]), axis=0)


def clip_of(action: Any, fps: float) -> Clip:
    start, end = action.frame_range
    hit = next((marker.frame for marker in action.pose_markers if marker.name.lower() == "hit"), None)
    return Clip((end - start) / fps, None if hit is None else max(0, min(hit, end) - start) / fps)


def _agreement(first: Floats, second: Floats) -> Floats:
    return np.where((first * second).sum(axis=-1, keepdims=True) < 0, np.float32(-1), np.float32(1))


def _frames(action: Any) -> list[float]:
    start, end = action.frame_range
    return np.linspace(
        start, end, min(math.ceil((end - start) * SAMPLES_PER_FRAME), MOST_SAMPLES) + 1
    ).tolist()


def _sample(action: Any, parts: list[Part]) -> dict[Channel, Floats]:
    frames, found = _frames(action), {}
    for index, curves in curves_by_part(action, parts).items():
        values = {(curve.data_path, curve.array_index): _evaluate(curve, frames) for curve in curves}
        if parts[index].is_root:
            values = _with_relative_root(parts[index].obj, values, len(frames))
        found.update({(index, *key): samples for key, samples in values.items()})
    return found


def _evaluate(curve: Any, frames: list[float]) -> Floats:
    keys = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", keys)
    if len(keys) > 4 and not np.ptp(keys[1::2]) and not curve.modifiers:  # most imported curves are flat
        return np.full(len(frames), keys[1])
    return np.array(list(map(curve.evaluate, frames)))


def _with_relative_root(
    obj: Any, values: dict[tuple[str, int], Floats], count: int
) -> dict[tuple[str, int], Floats]:
    """Keys on the unit's top object say where it once stood. Only their change over the clip is motion."""
    own = {key: samples for key, samples in values.items() if key[0] in AT_REST}
    kept = {
        key: samples for key, samples in values.items() if key not in own and not key[0].startswith("delta_")
    }
    if not any(np.ptp(samples) > 1e-6 for samples in own.values()):
        return kept

    def matrix_at(sample: int) -> Matrix:
        def read(path: str) -> list[float]:
            return [own[path, i][sample] if (path, i) in own else v for i, v in enumerate(getattr(obj, path))]

        rotation: Quaternion
        if obj.rotation_mode == "QUATERNION":
            rotation = Quaternion(read("rotation_quaternion")).normalized()
        elif obj.rotation_mode == "AXIS_ANGLE":
            angle, *axis = read("rotation_axis_angle")
            rotation = Quaternion(axis, angle)
        else:
            rotation = Euler(read("rotation_euler"), obj.rotation_mode).to_quaternion()
        return Matrix.LocRotScale(read("location"), rotation, read("scale"))

    from_start = matrix_at(0).inverted_safe()
    pieces = zip(*((from_start @ matrix_at(sample)).decompose() for sample in range(count)), strict=True)
    for path, piece in zip(ROOT_ATTRIBUTES, pieces, strict=True):
        kept.update({(path, index): samples for index, samples in enumerate(np.array(piece).T)})
    return kept
