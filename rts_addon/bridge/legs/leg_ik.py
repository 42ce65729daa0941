"""Analytic two-bone IK for all legs of many units at once, with the result as offsets of their joints."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Floats
from ..posing.offsets import Joint, PoseOffsets
from ..posing.rotations import (
    CONJUGATE,
    IDENTITY,
    about,
    between,
    cross,
    dot,
    lengths,
    to_matrices,
    turned,
    unit,
)
from ..posing.skeleton import JointTree
from ..rig.channels import quaternion_product
from .feet import Foot
from .limbs import Limb
from .survey import RigSurvey
from .tail import Tail

SLACK = 0.6  # the share of what a clip's leg lacks to being straight, by which IK may lengthen it
SHORTEST = 0.35  # of the clip's distance from hip to ankle
TWIST = 0.6  # the share of a foot's yaw that the knee follows
LEFT, UP = np.eye(3)[1:]


@dataclass(frozen=True, eq=False)
class LegPose:
    """The legs of n units as their clips pose them, in heights of the unit."""

    spaces: Floats  # [n, N, 4, 4], as the skeleton gives them
    matrices: Floats
    hip: Floats  # [n, L, 3]
    knee: Floats
    end: Floats  # the ankle, or without one the middle of the sole
    sole: Floats  # [n, L, Q, 3]
    tail: Floats  # [n, 1 + T, 3]: its base and some points along it, or [n, 0, 3]


class LegGoals(NamedTuple):
    """What IK is to make of a pose. The goals of the feet are relative to the body."""

    pose: LegPose
    targets: Floats  # [n, L, 3]: for the legs' ends
    turns: Floats  # [n, L, 4]: of the feet
    yaw: Floats  # [n, L]: the part of that which is about the vertical
    body_turn: Floats  # [n, 4], about the origin
    body_shift: Floats  # [n, 3]
    tail_lift: Floats  # [n]: an angle

    def distance(self) -> Floats:
        """Estimate how far [n] the goals move the part of each unit that moves most."""
        soles = self.pose.sole - self.pose.end[:, :, None]
        moves = turned(to_matrices(self.turns)[:, :, None], soles) + self.targets[:, :, None] - self.pose.sole
        body = lengths(self.body_shift) + 2 * lengths(self.body_turn[:, 1:])
        return np.maximum(lengths(moves).max(axis=(1, 2)), self.tail_lift) + body

    def weighted(self, weights: Floats) -> "LegGoals":
        """Return the goals at these IK weights [n]. At 0 they leave the pose as it is."""
        body, legs = weights[:, None], weights[:, None, None]
        return LegGoals(
            self.pose,
            self.pose.end + (self.targets - self.pose.end) * legs,
            unit(IDENTITY + (self.turns - IDENTITY) * legs),
            self.yaw * body,
            unit(IDENTITY + (self.body_turn - IDENTITY) * body),
            self.body_shift * body,
            self.tail_lift * weights,
        )


class LegSolver:
    """The legs of one rig. It holds none of Blender's data."""

    def __init__(
        self,
        survey: RigSurvey,
        feet: list[Foot],
        limbs: list[Limb],
        make_skeleton: Callable[[list[Joint]], JointTree],
        tail: Tail | None = None,
    ) -> None:
        tops = [joint for joint, parent in enumerate(survey.parents) if parent < 0]
        fixed = [each for foot, limb in zip(feet, limbs, strict=True) for each in _points(survey, foot, limb)]
        bending = [limb for limb in limbs if not limb.has_own_ik]
        self._hips = [leg for leg, limb in enumerate(limbs) if limb in bending and limb.hip is not None]
        self._knees = [leg for leg, limb in enumerate(limbs) if limb in bending and limb.knee is not None]
        self._ankles = [leg for leg, limb in enumerate(limbs) if limb.ankle is not None]
        moved: list[int] = [*tops]
        for name, legs in (("hip", self._hips), ("knee", self._knees), ("ankle", self._ankles)):
            moved += [getattr(limbs[leg], name) for leg in legs]
        self._leg_points = len(fixed)
        if tail:
            moved.append(tail.base)
            fixed += [(tail.base, np.array([0.0, 0, 0, 1])), *tail.points]
        self.joints = tuple(survey.joints[joint] for joint in moved)
        self._skeleton = make_skeleton([*self.joints, *(survey.joints[joint] for joint, _ in fixed)])
        number = self._skeleton.index
        self._moved, self._tops = [number[joint] for joint in self.joints], len(tops)
        carriers = [number[survey.joints[joint]] for joint, _ in fixed[: self._leg_points]]
        self._carriers = np.reshape(carriers, (len(limbs), -1))
        self._places = np.zeros((len(number), 4, len(fixed)))  # a linear map from matrices to points
        for index, (joint, local) in enumerate(fixed):
            self._places[number[survey.joints[joint]], :, index] = local
        self.has_hip = np.array([limb.hip is not None for limb in limbs])
        self._has_knee = np.array([limb.knee is not None for limb in limbs])
        self._has_own_ik = np.array([limb.has_own_ik for limb in limbs])
        self._is_apart = np.array([limb.is_apart for limb in limbs])
        inherits = self._skeleton.inherits_rotation
        self._turns_with_leg = np.array(
            [
                not (limb.is_apart or limb.ankle is None) and inherits(number[survey.joints[limb.ankle]])
                for limb in limbs
            ]
        )
        pose = self.pose(survey.poses)
        hip, knee, end = (
            np.stack(
                [survey.heads[:, j] if j is not None else pose.end[:, leg] for leg, j in enumerate(each)], 1
            )
            for each in zip(*((limb.hip, limb.knee, limb.ankle) for limb in limbs), strict=True)
        )
        self._full_length = (lengths(knee - hip) + lengths(end - knee))[0]  # for legs with IK of their own
        self._hinges = self._find_hinges(pose)

    def pose(self, poses: Floats) -> LegPose:
        spaces, matrices = self._skeleton.spaces_and_matrices(poses)
        rows = matrices[:, :, :3].swapaxes(1, 2).reshape(len(poses), 3, -1)
        points = (rows @ self._places.reshape(rows.shape[2], -1)).swapaxes(1, 2)
        legs, tail = points[:, : self._leg_points], points[:, self._leg_points :]
        legs = legs.reshape(len(poses), *self._carriers.shape, 3)
        return LegPose(spaces, matrices, legs[:, :, 0], legs[:, :, 1], legs[:, :, 2], legs[:, :, 3:], tail)

    def reach(self, pose: LegPose) -> Floats:
        """Return how far [n, L] each leg may reach. It stops short of straight, where a knee would snap."""
        now = lengths(pose.end - pose.hip)
        full = np.where(
            self._has_own_ik, self._full_length, lengths(pose.knee - pose.hip) + lengths(pose.end - pose.knee)
        )
        return np.where(self.has_hip, now + SLACK * np.maximum(full - now, 0) * self._has_knee, np.inf)

    def solve(self, goals: LegGoals) -> PoseOffsets:
        """Return the offsets that take the legs and the body to their goals."""
        pose, targets, turns, yaw, body_turn, body_shift, tail_lift = goals
        way, upper, lower = targets - pose.hip, pose.knee - pose.hip, pose.end - pose.knee
        distance = np.clip(lengths(way), SHORTEST * lengths(upper + lower), self.reach(pose))
        hinges = unit(turned(pose.matrices[:, self._carriers[:, 1], :3, :3], self._hinges))
        knee = about(hinges, _bend(upper, lower, hinges, distance) * self._has_knee)
        twist = about(UP, TWIST * yaw)
        leg = turned(to_matrices(twist), upper + turned(to_matrices(knee), lower))
        hip = quaternion_product(between(leg, way), twist)
        # A stiff leg slides into the body by what it cannot bend.
        slide = unit(way) * (np.minimum(distance - lengths(leg), 0) * ~self._has_knee)[..., None]
        reached = np.where(self.has_hip[:, None], pose.hip + unit(way) * distance[..., None], targets)
        passed_on = np.where(self._turns_with_leg[:, None], quaternion_product(hip, knee), IDENTITY)
        ankle = quaternion_product(passed_on * CONJUGATE, turns)

        tops = pose.matrices[:, self._moved[: self._tops]][..., :3, 3]
        top_shift = turned(to_matrices(body_turn)[:, None], tops) + body_shift[:, None] - tops
        top_turn = body_turn[:, None].repeat(self._tops, axis=1)
        hips, knees, ankles = self._hips, self._knees, self._ankles
        ankle_shift = (reached - pose.end) * self._is_apart[:, None]
        rotation = np.concatenate([top_turn, hip[:, hips], knee[:, knees], ankle[:, ankles]], axis=1)
        shift = np.concatenate(
            [top_shift, slide[:, hips], 0 * slide[:, knees], ankle_shift[:, ankles]], axis=1
        )
        if pose.tail.size:
            rotation = np.concatenate([rotation, about(LEFT, tail_lift[:, None])], axis=1)
            shift = np.concatenate([shift, np.zeros((len(shift), 1, 3))], axis=1)
        return self._in_own_axes(pose, rotation, shift)

    def _in_own_axes(self, pose: LegPose, rotation: Floats, shift: Floats) -> PoseOffsets:
        axes = unit(pose.matrices[:, self._moved, :3, :3].swapaxes(2, 3))
        handedness = np.sign(dot(cross(axes[:, :, 0], axes[:, :, 1]), axes[:, :, 2]))
        rotation[..., 1:] = turned(axes, rotation[..., 1:]) * handedness[..., None]
        spaces = pose.spaces[:, self._moved, :3, :3].swapaxes(2, 3)
        duals = cross(spaces[:, :, [1, 2, 0]], spaces[:, :, [2, 0, 1]])  # the inverse, times the determinant
        volume = dot(spaces[:, :, 0], duals[:, :, 0])[..., None]
        return PoseOffsets(
            self.joints, unit(rotation), turned(duals, shift) / np.where(volume, volume, np.inf)
        )

    def _find_hinges(self, pose: LegPose) -> Floats:
        """Return the axis [L, 3] that each knee bends about in the clips, in the axes of its joint."""
        bends = cross(unit(pose.knee - pose.hip), unit(pose.end - pose.knee))
        bends[..., 1] += 1e-3  # a knee that is always straight bends forwards
        axes = unit(pose.matrices[:, self._carriers[:, 1], :3, :3].swapaxes(2, 3))
        return unit((turned(axes, bends) * lengths(bends)[..., None]).sum(axis=0))


def _bend(upper: Floats, lower: Floats, hinges: Floats, distance: Floats) -> Floats:
    """Return the angle about the hinge that makes a leg this long, by the law of cosines."""
    along = dot(upper, hinges) * dot(lower, hinges)
    cosine, sine = dot(upper, lower) - along, dot(cross(upper, lower), hinges)
    wanted = (distance**2 - dot(upper, upper) - dot(lower, lower)) / 2 - along
    now = np.arctan2(sine, cosine)
    angle = np.arccos(np.clip(wanted / np.maximum(np.hypot(sine, cosine), 1e-12), -1, 1))
    # A knee that the clip bends the wrong way stays so, until the leg has to be well shorter.
    return angle - 2 * np.clip(-now, 0, angle) * np.exp(-np.maximum(angle + now, 0) / 0.15) - now


def _points(survey: RigSurvey, foot: Foot, limb: Limb) -> list[tuple[int, Floats]]:
    """Fix the hip, the knee, the leg's end and the sole's points each to a joint that no constraint moves."""
    free = np.flatnonzero(survey.is_free).tolist()

    def fixed(track: Floats, joints: list[int]) -> tuple[int, Floats]:
        places, errors = survey.attach(track, joints)
        return joints[int(errors.argmin())], places[errors.argmin()]

    def head_of(joint: int) -> tuple[int, Floats]:
        return (joint, np.array([0.0, 0, 0, 1])) if joint in free else fixed(survey.heads[:, joint], free)

    last = next(joint for joint in (limb.ankle, limb.knee, limb.hip) if joint is not None)
    below = [joint for joint in free if last in survey.lineage(joint)]
    end = fixed(foot.centre, below) if limb.ankle is None else head_of(last)
    hip = end if limb.hip is None else head_of(limb.hip)
    knee = hip if limb.knee is None or limb.has_own_ik else head_of(limb.knee)
    return [hip, knee, end, *(fixed(track, below) for track in foot.track.swapaxes(0, 1))]
