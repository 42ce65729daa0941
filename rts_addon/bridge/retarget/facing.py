"""Turns a source clip into the target's axes: the same way up, and facing the same way."""

import numpy as np

from ...core.base.arrays import Floats
from .figure import Figure
from .skeleton import UP, SkeletonMotion, about_z, degrees_between, nearest_axis, shortest_arc

SQUARE = np.radians(20)  # a body that faces this nearly along an axis is meant to face along it
ASKEW = np.radians(60)  # a capture that starts turned farther than this is not just in a fighting stance
QUARTER = np.pi / 2


def stand_up(figure: Figure) -> tuple[Figure, Floats]:
    """Return the figure with its rest pose upright, and the rotation that took."""
    turn = shortest_arc(nearest_axis(figure.middle("upper_arm") - figure.middle("foot")), UP)
    return Figure(figure.skeleton.turned(turn), figure.roles), turn


def face_alike(
    source: Figure, motion: SkeletonMotion, target: Figure, is_capture: bool
) -> tuple[Figure, SkeletonMotion]:
    """Rotate a humanoid and its clip to stand and face as the upright target does."""
    source, raised = stand_up(source)
    back = source.middle("upper_arm", motion.heads[0]) - source.middle("foot", motion.heads[0])
    stands_already = degrees_between(back, UP) < degrees_between(raised @ back, UP)
    motion = motion.turned(np.eye(3) if stands_already else raised, raised)
    own, wanted = (_squared(_heading(each, each.skeleton.heads)) for each in (source, target))
    played = own
    if is_capture:
        played = _captured_heading(source, motion, own)
    elif stands_already:
        played = QUARTER * round(_heading(source, motion.heads[0]) / QUARTER)
    rest_turn = about_z(wanted - own)
    turned = Figure(source.skeleton.turned(rest_turn), source.roles)
    return turned, motion.turned(about_z(wanted - played), rest_turn)


def fit_axes(source: Floats, target: Floats) -> tuple[Floats, float]:
    """The swap of axes and the scale that best lay matching joints [n, 3] on others (Kabsch algorithm)."""
    source, target = source - source.mean(axis=0), target - target.mean(axis=0)
    spreads = float(np.linalg.norm(source)), float(np.linalg.norm(target))
    if not all(spreads):
        return np.eye(3), 1.0
    # The bias settles the roll of a skeleton that is one straight line.
    left, _, right = np.linalg.svd(target.T @ source / np.prod(spreads) + np.diag([1e-3, 1e-3, 1e-2]))
    turn = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    swap = np.array([nearest_axis(row) for row in turn])
    return swap if np.linalg.det(swap) > 0.5 else turn, spreads[1] / spreads[0]


def _heading(figure: Figure, heads: Floats) -> float:
    """The angle from +X at which the hips face, in one pose [B, 3] or on average over several."""
    left = heads[..., figure.roles["upper_leg.L"], :] - heads[..., figure.roles["upper_leg.R"], :]
    x, y, _ = left.reshape(-1, 3).mean(axis=0)
    return float(np.arctan2(-x, y))


def _squared(angle: float) -> float:
    nearest = QUARTER * round(angle / QUARTER)
    return nearest if abs(angle - nearest) < SQUARE else angle


def _captured_heading(figure: Figure, motion: SkeletonMotion, at_rest: float) -> float:
    """The way that an actor went, if that was ahead, or else the way that the actor stood."""
    x, y, _ = figure.middle("upper_leg", motion.heads[-1]) - figure.middle("upper_leg", motion.heads[0])
    course, start = float(np.arctan2(y, x)), _heading(figure, motion.heads[0])
    if np.hypot(x, y) > figure.leg_length / 2:
        faced = _heading(figure, motion.heads)
        return course if np.cos(course - faced) > np.cos(SQUARE) else faced
    return start if np.cos(start - at_rest) < np.cos(ASKEW) else at_rest
