"""Rotations on arrays of any leading shape: quaternions (w, x, y, z), matrices and Blender's channels."""

import math

import numpy as np

from ...core.base.arrays import Floats
from ..rig.channels import quaternion_product

IDENTITY = np.array([1.0, 0, 0, 0])
CONJUGATE = np.array([1.0, -1, -1, -1])


def _matrix_terms() -> Floats:
    """A rotation matrix is linear in the 16 products of its quaternion's components. Returns [16, 9]."""
    basis = np.eye(4)
    turned = quaternion_product(basis[:, None, None], basis[None, None, 1:])
    terms = quaternion_product(turned, (basis * CONJUGATE)[None, :, None])[..., 1:].swapaxes(-1, -2)
    return ((terms + terms.swapaxes(0, 1)) / 2).reshape(16, 9)


_TERMS = _matrix_terms()


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]


def cross(first: Floats, second: Floats) -> Floats:
    """The same as `np.cross`, at a fraction of its cost on small arrays."""
    ahead, behind = (1, 2, 0), (2, 0, 1)
    return first.take(ahead, -1) * second.take(behind, -1) - first.take(behind, -1) * second.take(ahead, -1)


def turned(matrices: Floats, vectors: Floats) -> Floats:
    """Multiply matrices [..., 3, 3] with vectors [..., 3]."""
    return np.einsum("...ij,...j->...i", matrices, vectors)


def to_matrices(quaternions: Floats) -> Floats:
    products = (quaternions[..., :, None] * quaternions[..., None, :]).reshape(*quaternions.shape[:-1], 16)
    return (products @ _TERMS).reshape(*quaternions.shape[:-1], 3, 3)


def to_quaternions(matrices: Floats) -> Floats:
    """Convert rotation matrices by Shepperd's method. The results have no negative w."""
    products = (matrices.reshape(-1, 9) @ _TERMS.T).reshape(-1, 4, 4) + np.eye(4)
    found = unit(products[np.arange(len(products)), products.diagonal(0, 1, 2).argmax(axis=1)])
    return (found * np.where(found[:, :1] < 0, -1, 1)).reshape(*matrices.shape[:-2], 4)


def about(axes: Floats, angles: Floats) -> Floats:
    """Return the quaternions that turn by the angles [...] about the unit axes [..., 3]."""
    half = angles[..., None] / 2
    return np.concatenate([np.cos(half), np.sin(half) * axes], axis=-1)


def between(starts: Floats, ends: Floats) -> Floats:
    """Return the quaternions that turn one direction into another by the shortest arc."""
    halfway = unit(starts) + unit(ends)
    return unit(np.concatenate([dot(starts, halfway)[..., None], cross(starts, halfway)], axis=-1))


def attribute_of(mode: str) -> str:
    """Return the property that holds the rotation in one of Blender's rotation modes."""
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        mode, "rotation_euler"
    )


def from_channels(mode: str, values: Floats) -> Floats:
    """Return the quaternions of a rotation mode's values."""
    if mode == "QUATERNION":
        return unit(values)
    if mode == "AXIS_ANGLE":
        return unit(about(unit(values[..., 1:]), values[..., 0]))
    first, second, third = (about(np.eye(3)[axis], values[..., axis]) for axis in map("XYZ".index, mode))
    return quaternion_product(third, quaternion_product(second, first))


def to_channels(mode: str, quaternions: Floats, near: Floats) -> Floats:
    """Return a rotation mode's values for the quaternions: of all that fit, those nearest to `near`."""
    if mode == "QUATERNION":
        return quaternions
    if mode == "AXIS_ANGLE":
        side = np.where(dot(quaternions[..., 1:], near[..., 1:]) < 0, -1, 1)[..., None]
        sine = lengths(quaternions[..., 1:])[..., None]
        angle = _wrapped_near(2 * np.arctan2(side * sine, quaternions[..., :1]), near[..., :1])
        axis = np.where(sine > 1e-9, side * unit(quaternions[..., 1:]), near[..., 1:])
        return np.concatenate([angle, axis], axis=-1)
    i, j, k = map("XYZ".index, mode)
    m, parity = to_matrices(quaternions), 1 if (j - i) % 3 == 1 else -1
    angles = np.empty(near.shape)
    angles[..., j] = np.arctan2(-parity * m[..., k, i], np.hypot(m[..., i, i], m[..., j, i]))
    is_locked = np.hypot(m[..., i, i], m[..., j, i]) < 1e-7  # gimbal lock: the last angle is free
    angles[..., k] = np.where(is_locked, near[..., k], np.arctan2(parity * m[..., j, i], m[..., i, i]))
    sine, cosine = parity * np.sin(angles[..., k]), np.cos(angles[..., k])
    angles[..., i] = np.arctan2(
        parity * (sine * m[..., i, k] - cosine * m[..., j, k]), cosine * m[..., j, j] - sine * m[..., i, j]
    )
    other = angles + math.pi
    other[..., j] = math.pi - angles[..., j]
    first, second = _wrapped_near(angles, near), _wrapped_near(other, near)
    return np.where((lengths(first - near) <= lengths(second - near))[..., None], first, second)


def along_one_branch(mode: str, angles: Floats) -> Floats:
    """Of the two sets of Euler angles that each sample [S, ..., 3] has, take that nearer to the one before.

    A wheel that spins about the middle axis would otherwise flip over between two keys, twice in each turn.
    """
    other, middle = angles + math.pi, "XYZ".index(mode[1])
    other[..., middle] = math.pi - angles[..., middle]
    same, flipped = (lengths(_wrapped_near(each[1:], angles[:-1]) - angles[:-1]) for each in (angles, other))
    is_flipped = np.cumsum(flipped < same, axis=0) % 2 == 1
    return np.concatenate([angles[:1], np.where(is_flipped[..., None], other[1:], angles[1:])])


def _wrapped_near(angles: Floats, near: Floats) -> Floats:
    return angles - math.tau * np.round((angles - near) / math.tau)
