"""Finds a tail that hangs near the ground, and lifts it at its base where it would dip in."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats
from ..posing.rotations import dot, lengths, unit
from .feet import Foot
from .survey import RigSurvey

TAIL_POINTS = 5
# In heights of the unit.
BEHIND_THE_FEET = 0.2
KEPT_CLEAR = 0.04  # a tail that its clip holds higher may come down to this
HIGHEST_LIFT = math.radians(45)


@dataclass(frozen=True, eq=False)
class Tail:
    """The joint at a tail's base, and some points along its underside."""

    base: int
    points: list[tuple[int, Floats]]  # each as a joint, and a place [4] in its axes
    length: float  # how far behind the origin the last point is, in the standing pose


def find_tail(survey: RigSurvey, feet: list[Foot]) -> Tail | None:
    """Return the branch of joints that trails behind the feet and near the ground, if there is one."""
    x, heels = survey.points[0, :, 0], min(foot.track[0, :, 0].min() for foot in feet)
    trailing = np.flatnonzero(x < min(heels, 0) - BEHIND_THE_FEET)
    if not len(trailing):
        return None
    lineages = [survey.lineage(joint) for joint in range(len(survey.joints))]
    bears_a_foot = {joint for foot in feet for joint in lineages[foot.joint]}
    ahead = survey.heads[0, :, 0]
    for base in reversed(lineages[survey.owner[x.argmin()]]):
        branch = [joint for joint, lineage in enumerate(lineages) if base in lineage]
        is_own = base not in bears_a_foot and survey.parents[base] >= 0 and survey.is_free[branch].all()
        # A spine that holds a trailing spear has joints ahead of it, or level with it.
        if is_own and np.count_nonzero(ahead[branch] > ahead[base] - 1e-3) == 1:
            break
    else:
        return None
    trailing = trailing[np.isin(survey.owner[trailing], branch)]
    points = []
    for piece in np.array_split(trailing[x[trailing].argsort()], min(TAIL_POINTS, len(trailing))):
        track = survey.points[:, piece[survey.points[0, piece, 2].argmin()]]
        places, errors = survey.attach(track, branch)
        points.append((branch[errors.argmin()], places[errors.argmin()]))
    return Tail(base, points, -float(x.min()))


def lift_clear(tail: Floats, clearance: Floats, gradient: Floats) -> Floats:
    """Return the angles [n] by which tails [n, 1 + T, 3], base first, have to rise to clear the ground.

    That rises along X by `gradient` [n]. `clearance` [n, T] is how high the clips have each point.
    """
    normal = unit(np.column_stack([-gradient, np.zeros(len(tail)), np.ones(len(tail))]))
    heights = dot(tail, normal[:, None])
    arms = np.maximum(lengths((tail[:, 1:] - tail[:, :1])[..., ::2]), 1e-9)
    wanted, now = (
        np.arcsin(np.clip((each - heights[:, :1]) / arms, -1, 1))
        for each in (np.minimum(clearance, KEPT_CLEAR), heights[:, 1:])
    )
    return np.clip((wanted - now).max(axis=1), 0, HIGHEST_LIFT)
