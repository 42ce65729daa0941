"""Removes root motion from clips: where they stand and how far they travel, since the game places units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion, Vector

from ...core.base.arrays import Bools, Floats, Ints
from ..blender.hierarchy import Part
from .actions import Channel
from .channels import AT_REST, ROOT_ATTRIBUTES, TRANSFORM, Channels, quaternion_product
from .sampling import ActionSamples

ONE_WAY = 0.5  # a curve travels if it ends this share of its range from where it began
LEAST_TURN = np.radians(25)

_Keys = dict[tuple[str, int], Floats]  # by data path and index


def take_out_travel(table: Floats, progress: Floats, locations: Ints) -> bool:
    """Subtract a clip's travel from `table` in place, and return whether there was any.

    It is taken out at an even rate, so that the body's surge and sway stay. A cycle that merely lacks its
    last frame also ends off its start, but by little beside its swing.
    """
    paths = table[:, locations]  # [S, L, 3]
    drift, swing = paths[-1] - paths[0], np.ptp(paths, axis=0)
    least = np.maximum(0.05 * np.linalg.norm(swing, axis=1, keepdims=True), 1e-5)
    travels = (np.abs(drift) > np.maximum(ONE_WAY * swing, least)).any(axis=1)
    table[:, locations[travels]] -= (progress[:, None, None] * drift[travels]).astype(np.float32)
    return bool(travels.any())


def take_out_turn(table: Floats, progress: Floats, channels: Channels) -> Bools:
    """Undo in place each rotation that ends far from where it began. Returns the columns [C] that changed.

    The game turns the unit, so a clip that also turns its hips would turn twice, and then snap back. A
    quaternion loses its twist about the axis of that turn (swing-twist decomposition).
    """
    changed = np.zeros(table.shape[1], bool)
    rotations = table[:, channels.quaternions]  # [S, Q, 4]
    since_start = quaternion_product(rotations, rotations[:1] * (1, -1, -1, -1))
    sine = np.linalg.norm(since_start[-1, :, 1:], axis=1)
    turns = sine > np.sin(LEAST_TURN / 2)
    axis, columns = since_start[-1, turns, 1:] / sine[turns, None], channels.quaternions[turns]
    half = np.arctan2((since_start[:, turns, 1:] * axis).sum(axis=2), since_start[:, turns, 0])[..., None]
    untwist = np.concatenate([np.cos(half), -np.sin(half) * axis], axis=2)
    table[:, columns] = quaternion_product(untwist, rotations[:, turns])
    changed[columns] = True

    drift = table[-1, channels.eulers] - table[0, channels.eulers]
    turns = np.abs(drift) > LEAST_TURN
    table[:, channels.eulers[turns]] -= progress[:, None] * drift[turns]
    changed[channels.eulers[turns]] = True
    return changed


def relative_to_home(clips: Sequence[ActionSamples], parts: list[Part], height: float) -> list[ActionSamples]:
    """Make the keys on a unit's top object relative to its home, where it stood when they were made.

    The first clip that keys a channel decides that home.
    """
    found = [dict(clip.values) for clip in clips]
    for index, part in enumerate(parts):
        if part.obj.type == "ARMATURE":
            for values in found:
                _keep_size(part, index, values)
        if not part.is_root:
            continue
        keyed = [
            {key[1:]: values.pop(key) for key in list(values) if key[0] == index and key[1] in TRANSFORM}
            for values in found
        ]
        home = _home(part.obj, keyed)
        for clip, values, keys in zip(clips, found, keyed, strict=True):
            if any(np.abs(curve - home[key]).max() > 1e-5 for key, curve in keys.items()):
                motion = _motion(part, home, keys, len(clip.progress), height)
                values.update({(index, *key): curve for key, curve in motion.items()})
    return [replace(clip, values=values) for clip, values in zip(clips, found, strict=True)]


def _keep_size(part: Part, index: int, values: dict[Channel, Floats]) -> None:
    """Rebase a clip that holds an armature at another scale than its own.

    An animation file keys the transform that its own armature had. In the character's file that may belong to
    a parent, as the hundredth of an Unreal mannequin does.
    """
    scales = [values.get((index, "scale", axis)) for axis in range(3)]
    if any(curve is None or not curve[0] or np.ptp(curve) > 1e-3 * abs(curve[0]) for curve in scales):
        return
    ratio = np.divide(part.obj.scale, [values[index, "scale", axis][0] for axis in range(3)])
    if np.allclose(ratio, 1, atol=1e-3):
        return
    for axis in range(3):
        values[index, "scale", axis] = values[index, "scale", axis] * np.float32(ratio[axis])
        if (path := values.get((index, "location", axis))) is not None:
            values[index, "location", axis] = part.obj.location[axis] + (path - path[0]) * np.float32(
                ratio.mean()
            )
    for key, curve in values.items():
        if key[0] == index and key[1].startswith("rotation_") and not part.is_root and np.ptp(curve) < 1e-4:
            values[key] = np.full_like(curve, getattr(part.obj, key[1])[key[2]])


def _home(obj: Object, keyed: list[_Keys]) -> dict[tuple[str, int], float]:
    """Return the object's transform if the clip passes through it. If not, it was moved: use its keys."""
    home = {
        (path, i): v for path in TRANSFORM if hasattr(obj, path) for i, v in enumerate(getattr(obj, path))
    }
    first = {key: curve for keys in reversed(keyed) for key, curve in keys.items()}

    def passes(key: tuple[str, int]) -> bool:
        curve = first[key]
        comes_back = abs(curve[-1] - curve[0]) <= ONE_WAY * np.ptp(curve) or key[0] != "location"
        return bool(comes_back and curve.min() - 1e-3 <= home[key] <= curve.max() + 1e-3)

    moved = {key for key in first if not passes(key)}
    turned = {path for path, _ in moved if path == "rotation_quaternion"}
    return home | {key: float(curve[0]) for key, curve in first.items() if key in moved or key[0] in turned}


def _motion(part: Part, home: dict[tuple[str, int], float], keys: _Keys, count: int, height: float) -> _Keys:
    place, turn, size = _transform(part.obj, home)
    size = np.where(size, size, 1)
    back, unit = turn.inverted(), np.abs(size).mean()
    poses = [_transform(part.obj, home | {k: float(c[i]) for k, c in keys.items()}) for i in range(count)]
    locations = np.array([back @ (location - place) for location, _, _ in poses]) / unit
    if np.linalg.norm(locations[0]) * np.abs(part.matrix.to_scale()[:]).mean() > height:
        locations -= locations[0]  # this clip was keyed somewhere else
    pieces = locations, [back @ rotation for _, rotation, _ in poses], [scale / size for _, _, scale in poses]
    return {
        (path, index): curve
        for path, piece in zip(ROOT_ATTRIBUTES, pieces, strict=True)
        for index, curve in enumerate(np.array(piece, np.float32).T)
    }


def _transform(obj: Object, values: dict[tuple[str, int], float]) -> tuple[Vector, Quaternion, Floats]:
    def read(path: str) -> list[float]:
        return [values[path, index] for index in range(len(AT_REST[path.removeprefix("delta_")]))]

    if obj.rotation_mode == "AXIS_ANGLE":
        angle, *axis = read("rotation_axis_angle")
        rotation = Quaternion(axis, angle)
    elif obj.rotation_mode == "QUATERNION":
        delta, own = (Quaternion(read(f"{kind}rotation_quaternion")).normalized() for kind in ("delta_", ""))
        rotation = delta @ own
    else:
        delta, own = (
            Euler(read(f"{k}rotation_euler"), obj.rotation_mode).to_quaternion() for k in ("delta_", "")
        )
        rotation = delta @ own
    location = Vector(read("location")) + Vector(read("delta_location"))
    return location, rotation, np.multiply(read("scale"), read("delta_scale"))
