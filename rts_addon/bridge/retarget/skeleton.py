"""Skeletons, their motion and bone maps as plain arrays, which the retargeting maths works on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Floats

UP = np.array([0.0, 0.0, 1.0])


class BonePair(NamedTuple):
    """A row of a bone map. The role is a humanoid's, such as `upper_arm.L`, or empty for any other bone."""

    role: str
    source: str
    target: str


@dataclass(frozen=True, eq=False)
class Skeleton:
    """An armature at rest, in its unit's frame. Parents come before their children."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root
    heads: Floats  # [B, 3]
    tails: Floats
    skin: Floats  # [V, 3]: a sample of the mesh's vertices, which is empty if there is no mesh
    weights: Floats  # [V, B]
    driven: frozenset[int] = frozenset()  # bones that constraints place, whatever their keys say
    followers: dict[int, int] = field(default_factory=dict)  # an IK target or pole -> the bone that it steers

    @property
    def size(self) -> float:
        return float(np.ptp(self.heads, axis=0).max()) or 1.0

    def children(self, bone: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == bone]

    def lineage(self, bone: int) -> list[int]:
        """The bone and its ancestors, from the root down."""
        return [*self.lineage(self.parents[bone]), bone] if bone >= 0 else []

    def below(self, bone: int) -> list[int]:
        """The bone and its descendants."""
        return [other for other in range(bone, len(self.names)) if bone in self.lineage(other)]

    def common_ancestor(self, *bones: int) -> int:
        shared = set.intersection(*(set(self.lineage(bone)) for bone in bones))
        return max(shared, default=-1)

    def distance(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self.heads[first] - self.heads[second]))

    def turned(self, turn: Floats) -> "Skeleton":
        return replace(self, heads=self.heads @ turn.T, tails=self.tails @ turn.T, skin=self.skin @ turn.T)


@dataclass(frozen=True, eq=False)
class SkeletonMotion:
    """A clip as each bone's rotation from rest, about the unit's axes, and the position of its head."""

    turns: Floats  # [F, B, 3, 3]
    heads: Floats  # [F, B, 3]

    def turned(self, turn: Floats, rest_turn: Floats) -> "SkeletonMotion":
        """The motion rotated by `turn`, for a skeleton whose rest pose has been rotated by `rest_turn`."""
        return SkeletonMotion(turn @ self.turns @ rest_turn.T, self.heads @ turn.T)

    def carry(self, skeleton: Skeleton, bone: int, points: Floats) -> Floats:
        """The paths [F, n, 3] of rest positions [n, 3] that move rigidly with a bone."""
        offsets = (points - skeleton.heads[bone]) @ self.turns[:, bone].transpose(0, 2, 1)
        return self.heads[:, bone, None] + offsets

    def deform(self, skeleton: Skeleton, points: Floats, weights: Floats) -> Floats:
        """The paths [F, V, 3] of rest positions, by linear blend skinning."""
        paths = np.zeros((len(self.heads), len(points), 3))
        for bone in np.flatnonzero(weights.any(axis=0)):
            held = weights[:, bone] > 0
            paths[:, held] += self.carry(skeleton, int(bone), points[held]) * weights[held, bone, None]
        return paths


def normalised(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def degrees_between(first: Floats, second: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip((normalised(first) * normalised(second)).sum(axis=-1), -1, 1)))


def shortest_arc(start: Floats, end: Floats) -> Floats:
    """The least rotations [..., 3, 3] that take directions to others, as the product of two reflections."""
    start, end = np.broadcast_arrays(normalised(start), normalised(end))
    across = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    is_opposite = np.linalg.norm(start + end, axis=-1, keepdims=True) < 1e-6
    halfway = normalised(np.where(is_opposite, across, start + end))
    first, second = (np.eye(3) - 2 * v[..., :, None] * v[..., None, :] for v in (start, halfway))
    return second @ first


def about_z(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def nearest_axis(direction: Floats) -> Floats:
    axis = np.abs(direction).argmax()
    return np.eye(3)[axis] * np.sign(direction[axis])
