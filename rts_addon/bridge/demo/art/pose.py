"""Turns a pose in an animator's terms into bone rotations, by analytic two-bone IK.

Hands and feet are placed, and the limbs are solved to reach them. Keying joint angles instead would let
planted feet drift whenever the hips move.
"""

import math
from typing import Any, NamedTuple, cast

from mathutils import Matrix, Quaternion, Vector

from .skeleton import ANKLE_HEIGHT, BONES, SIDES, TOOL_PITCH

Triple = tuple[float, float, float]

X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))
SECOND_GRIP = -0.14  # metres along the handle from the right hand to the left


class Pose(NamedTuple):
    """A character's pose, given by the turns of its body and the IK targets of its hands and feet.

    Places are (left, forward, up) in metres. Turns are (bow, tilt left, turn left) in degrees.
    """

    shift: Triple = (0, 0, -0.015)  # of the hips, from rest
    hips: Triple = (0, 0, 0)
    chest: Triple = (0, 0, 0)
    head: Triple = (0, 0, 0)
    # Hands and the tool move with the chest: they are given as if it stood at rest.
    left_hand: Triple = (0.42, 0.04, 0.71)
    right_hand: Triple = (-0.42, 0.08, 0.72)
    tool: Triple = (35, 0, 0)  # degrees: raised from straight ahead, turned left, rolled about the handle
    tool_size: float = 1.0
    load_size: float = 1.0
    two_handed: float = 0.0  # at 1 the left hand holds the handle too
    # Feet stay where they are put: up is the sole's height above the ground.
    left_foot: Triple = (0.17, 0, 0)
    right_foot: Triple = (-0.17, 0, 0)
    left_toe: float = 0.0  # degrees that the foot points down
    right_toe: float = 0.0


def blend(start: Pose, end: Pose, share: float) -> Pose:
    def mix(a: Any, b: Any) -> Any:
        return tuple(map(mix, a, b)) if isinstance(a, tuple) else a + (b - a) * share

    return Pose(*mix(start, end))


def to_armature_axes(place: Triple) -> Vector:
    left, forward, up = place
    return Vector((left, -forward, up))


def solve(pose: Pose) -> dict[str, Quaternion]:
    """Returns each bone's rotation from rest, relative to its parent, about the armature's axes."""
    turns = {"hips": _turn(pose.hips), "chest": _turn(pose.chest), "head": _turn(pose.head)}
    turns["load"] = Quaternion()
    turns |= _leg("L", pose, pose.left_foot, pose.left_toe)
    turns |= _leg("R", pose, pose.right_foot, pose.right_toe)
    return turns | _arms(pose)


def _about(axis: Vector, degrees: float) -> Quaternion:
    return Quaternion(axis, math.radians(degrees))


def _turn(angles: Triple) -> Quaternion:
    bow, tilt, turn = angles
    return _about(Z, turn) @ _about(Y, tilt) @ _about(X, bow)


def _leg(side: str, pose: Pose, foot: Triple, toe: float) -> dict[str, Quaternion]:
    undo_hips = _turn(pose.hips).inverted()
    pelvis = BONES["hips"].head
    ankle = to_armature_axes(foot) + Z * ANKLE_HEIGHT - to_armature_axes(pose.shift)
    thigh, shin = _reach(f"thigh.{side}", f"shin.{side}", pelvis + undo_hips @ (ankle - pelvis), -X)
    return {
        f"thigh.{side}": thigh,
        f"shin.{side}": thigh.inverted() @ shin,
        f"foot.{side}": shin.inverted() @ undo_hips @ _about(X, toe),
    }


def _arms(pose: Pose) -> dict[str, Quaternion]:
    raised, turned, rolled = pose.tool
    tool = _about(Z, turned) @ _about(X, 90 - raised) @ _about(Z, rolled)
    right = to_armature_axes(pose.right_hand)
    left = to_armature_axes(pose.left_hand).lerp(right + tool @ Z * SECOND_GRIP, pose.two_handed)
    turns: dict[str, Quaternion] = {}
    for side, hand in (("L", left), ("R", right)):
        elbow_out = _about(Z, -25 * SIDES[side]) @ X
        upper, lower = _reach(f"upper_arm.{side}", f"forearm.{side}", hand, elbow_out)
        turns |= {f"upper_arm.{side}": upper, f"forearm.{side}": upper.inverted() @ lower}
    right_forearm = turns["upper_arm.R"] @ turns["forearm.R"]
    return turns | {"tool": right_forearm.inverted() @ tool @ _about(X, TOOL_PITCH - 90)}


def _reach(upper_name: str, lower_name: str, target: Vector, hinge: Vector) -> tuple[Quaternion, Quaternion]:
    """Solve two-bone IK. Returns both bones' rotations from rest, for a joint whose axis is near `hinge`."""
    upper, lower = BONES[upper_name], BONES[lower_name]
    first, second = upper.span.length, lower.span.length
    towards = (target - upper.head).normalized()
    distance = min((target - upper.head).length, (first + second) * 0.999)
    along = (first**2 - second**2 + distance**2) / (2 * distance)
    bend = _normal(hinge, towards)
    joint = towards * along + bend * math.sqrt(max(first**2 - along**2, 0))
    axis = _normal(towards, bend)
    return (
        _frame(joint, axis) @ _frame(upper.span, hinge).inverted(),
        _frame(towards * distance - joint, axis) @ _frame(lower.span, hinge).inverted(),
    )


def _frame(direction: Vector, hinge: Vector) -> Quaternion:
    along = direction.normalized()
    across = _normal(hinge, along)
    rows = _normal(along, across), along, across
    return Matrix([tuple(row) for row in rows]).transposed().to_quaternion()


def _normal(first: Vector, second: Vector) -> Vector:
    return cast(Vector, first.cross(second)).normalized()  # only 2D vectors give a number
