"""Finds a rig's feet without any names: the patches of low vertices that swing back and forth in its walk."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...core.base.arrays import Floats, Ints
from ..posing.rotations import dot, unit
from .survey import RigSurvey

SOLE_POINTS = 10
# In heights of the unit.
LEAST_SWING = 0.04
TOUCHING = 0.03  # patches this near, which also move alike, are one foot
SOLE = 0.02  # its thickness
# Shares of the widest swing: what swings less is a tail, a belly or a hem.
SWINGS = 0.35


@dataclass(frozen=True, eq=False)
class Foot:
    """A sole, as a few of its vertices, and the joint that moves it."""

    vertices: Ints  # [Q], of the survey's
    track: Floats  # [P, Q, 3]
    joint: int

    @property
    def centre(self) -> Floats:
        return self.track.mean(axis=1)


def find_feet(survey: RigSurvey) -> list[Foot]:
    """Return the feet from front to back."""
    swing = np.ptp(survey.points[survey.walk, :, 0], axis=0)
    swinging = swing > max(LEAST_SWING, SWINGS * swing.max(initial=0))
    patches = {
        joint: np.flatnonzero(swinging & (survey.owner == joint))
        for joint in np.unique(survey.owner[swinging]).tolist()
        if survey.parents[joint] >= 0 and not _spins(survey, joint)
    }
    foot_of = {joint: joint for joint in patches}
    for first, second in combinations(patches, 2):
        if foot_of[first] != foot_of[second] and _belong_together(survey, patches[first], patches[second]):
            foot_of |= {joint: foot_of[first] for joint, foot in foot_of.items() if foot == foot_of[second]}
    feet = [
        _foot_of(survey, np.concatenate([patches[joint] for joint in patches if foot_of[joint] == foot]))
        for foot in dict.fromkeys(foot_of.values())
    ]
    return sorted(feet, key=lambda foot: -foot.centre[0, 0])


def carries(survey: RigSurvey, joint: int | None, track: Floats) -> bool:
    """Whether the joint accounts for most of the swing of a point [P, 3]."""
    return joint is not None and survey.swing_of(track, joint) > 0.6 * float(np.ptp(track[survey.walk, 0]))


def _spins(survey: RigSurvey, joint: int) -> bool:
    """Whether it turns right round in the walk, as a wheel does."""
    axes = unit(survey.matrices[survey.walk, joint, :3, :3].swapaxes(1, 2))
    return bool((dot(axes, unit(axes.mean(axis=0))) < -0.8).any())


def _belong_together(survey: RigSurvey, first: Ints, second: Ints) -> bool:
    one, other = survey.points[:, first], survey.points[:, second]
    tracks = one.mean(axis=1), other.mean(axis=1)
    along = [track[survey.walk, 0] for track in tracks]
    if (along[0] - along[1]).std() > 0.5 * max(along[0].std(), along[1].std()):
        return False
    gap = np.maximum(one[0].min(axis=0) - other[0].max(axis=0), other[0].min(axis=0) - one[0].max(axis=0))
    if gap[0] < TOUCHING and gap[1] < 0:  # feet that hop side by side have a gap between them
        return True
    shared = survey.common_ancestor([int(survey.owner[first[0]]), int(survey.owner[second[0]])])
    return all(carries(survey, shared, track) for track in tracks)


def _foot_of(survey: RigSurvey, vertices: Ints) -> Foot:
    """Choose the sole's outline, and the vertices that are most often the lowest."""
    points = survey.points[:, vertices]
    z = points[..., 2]
    sole = np.flatnonzero(z[0] < z[0].min() + SOLE)
    outline = [sole[(points[0, sole, :2] @ way).argmax()] for way in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    chosen = list(dict.fromkeys([z[0].argmin(), *outline]))
    while len(chosen) < SOLE_POINTS:  # greedily, whichever brings the lowest point nearest to the true one
        lowest = z[:, chosen].min(axis=1, keepdims=True)
        chosen.append(np.minimum(z, lowest).sum(axis=0).argmin())
    track = points[:, chosen]
    owners = Counter(survey.owner[vertices[sole]].tolist())
    above = {joint for owner in owners for joint in survey.lineage(owner)[1:]}
    shared = survey.common_ancestor([owner for owner in owners if owner not in above])
    is_one_limb = shared is not None and carries(survey, shared, track.mean(axis=1))
    return Foot(vertices[chosen], track, shared if shared and is_one_limb else owners.most_common(1)[0][0])
