"""Finds the joints that move a foot: its hip, knee and ankle, or the control that the rig's own IK follows.

Rigs hold a foot in three ways. It hangs from a chain of bones. Or it is a bone apart, at which a chain ends,
as after a rig with IK has been exported. Or constraints move it, after a control. Each way that may fit is
proposed here, and the finder tries them on the rig.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats
from ..posing.rotations import lengths, unit
from .feet import Foot, carries
from .survey import RigSurvey

MOST_CONTROLS = 10  # that are tried for one foot
# In heights of the unit.
FOLLOWS = 0.03  # a joint that carries a point with less error than this holds it
SHORTEST_BONE = 0.03
FOOT_SHARE = 0.35  # of a leg's length: an ankle is no further from the sole
SWINGS = 0.3  # of the most that a joint of the chain turns. One that turns less is a pelvis or a shoulder


@dataclass(frozen=True)
class Limb:
    """The joints of one leg, by their numbers in the survey. Any of them may be missing."""

    hip: int | None  # without one, the foot floats free of the body
    knee: int | None  # without one, the leg is stiff
    ankle: int | None  # without one, the leg ends in a point
    is_apart: bool = False  # the ankle does not hang from the leg, and has to be moved to its end
    has_own_ik: bool = False  # constraints bend the leg to reach the ankle


def propose_limbs(survey: RigSurvey, foot: Foot, feet: list[Foot]) -> Iterator[Limb]:
    """Yield the ways in which the foot may be held, the likeliest first."""
    others = [other for other in feet if other is not foot]
    trunk = {joint for other in others for joint in survey.lineage(other.joint)}
    trunk |= {joint for joint, parent in enumerate(survey.parents) if parent < 0}
    free = [joint for joint in np.flatnonzero(survey.is_free).tolist() if joint not in trunk]
    errors = survey.attach(foot.centre, free)[1] if free else np.zeros(0)
    controls = [free[index] for index in errors.argsort() if carries(survey, free[index], foot.centre)]
    ends = [foot.joint] * (foot.joint in free) + controls[:MOST_CONTROLS]
    tried = set()
    for end in ends:
        for limb in _limbs_ending_in(survey, foot, end, trunk, others):
            if limb not in tried:
                tried.add(limb)
                yield limb


def _limbs_ending_in(
    survey: RigSurvey, foot: Foot, end: int, trunk: set[int], others: list[Foot]
) -> Iterator[Limb]:
    chain = _swinging_chain(survey, end, trunk)
    swing = np.ptp(foot.centre[survey.walk, 0])
    if chain and np.ptp(survey.heads[survey.walk, chain[0], 0]) < 0.5 * swing:  # it pivots, as a hip does
        limb = _split(survey, chain, foot.track, None)
        if all(survey.is_free[joint] for joint in (limb.hip, limb.knee) if joint is not None):
            yield limb
    line = [joint for joint in survey.lineage(end) if joint not in trunk and survey.is_free[joint]]
    for ankle in reversed([joint for joint in line if carries(survey, joint, foot.centre)]):
        if chain := _chain_to(survey, ankle, foot, others):
            limb = _split(survey, chain, foot.track, ankle)
            is_free = all(survey.is_free[joint] for joint in chain)
            yield Limb(limb.hip, limb.knee, ankle, is_apart=True, has_own_ik=not is_free)
        else:
            yield Limb(None, None, ankle, is_apart=True)


def _swinging_chain(survey: RigSurvey, end: int, trunk: set[int]) -> list[int]:
    """Return the joints from the hip down to `end`, or none if nothing turns."""
    chain = [joint for joint in survey.lineage(end) if joint not in trunk][::-1]
    turning = np.array([_turning(survey, joint) for joint in chain])
    if not chain or turning.max() < 0.02:
        return []
    # A foot that flaps does not raise the bar for the hip.
    bar = min(SWINGS * turning.max(), 0.08)
    return chain[int((turning >= bar).argmax()) :]


def _chain_to(survey: RigSurvey, ankle: int, foot: Foot, others: list[Foot]) -> list[int]:
    """Return a chain of other joints whose end keeps to the ankle, or to the foot that follows it."""
    for end in dict.fromkeys([ankle, foot.joint]):
        if (shin := _shin_of(survey, end, ankle)) is not None:
            ends = [_shin_of(survey, other.joint, other.joint) for other in others]
            ends += [other.joint for other in others]
            trunk = {joint for end in ends if end is not None for joint in survey.lineage(end)}
            return _swinging_chain(survey, shin, trunk | {survey.lineage(shin)[-1]})
    return []


def _shin_of(survey: RigSurvey, end: int, ankle: int) -> int | None:
    """Return the joint, well away from `end` and unrelated to the ankle, that best carries it along."""
    track, above = survey.heads[:, end], survey.lineage(ankle)
    is_away = lengths(survey.heads[0] - track[0]) > 3 * SHORTEST_BONE
    is_away &= survey.heads[0, :, 2] > track[0, 2] + SHORTEST_BONE
    joints = [
        j for j in np.flatnonzero(is_away).tolist() if j not in above and ankle not in survey.lineage(j)
    ]
    if not joints:
        return None
    errors = survey.attach(track, joints)[1]
    best = joints[int(errors.argmin())]
    return best if errors.min() < min(FOLLOWS, 0.4 * track[survey.walk, 0].std()) else None


def _split(survey: RigSurvey, chain: list[int], sole: Floats, ankle: int | None) -> Limb:
    """Choose the ankle, unless it is given, and the knee among a chain's joints."""
    heads = survey.heads[0]
    if ankle is None:
        to_sole = lengths(heads[chain][:, None] - sole[0]).min(axis=1)
        length = lengths(np.diff(heads[chain], axis=0)).sum() + to_sole[-1]
        ankles = [index for index in range(1, len(chain)) if to_sole[index] < FOOT_SHARE * length]
        if ankles:
            ankle, chain = chain[ankles[0]], chain[: ankles[0]]
    end = sole[0].mean(axis=0) if ankle is None else heads[ankle]
    lever = {j: min(lengths(heads[j] - heads[chain[0]]), lengths(heads[j] - end)) for j in chain[1:]}
    knees = [joint for joint in lever if lever[joint] > SHORTEST_BONE]
    knee = max(knees, key=lambda joint: lever[joint] * (_turning(survey, joint) + 0.05), default=None)
    return Limb(chain[0], knee, ankle)


def _turning(survey: RigSurvey, joint: int) -> float:
    """Return about how many radians a joint turns from its mean during the walk, against its parent."""
    own, above = (
        unit(survey.matrices[survey.walk, j, :3, :3].swapaxes(1, 2)) for j in (joint, survey.parents[joint])
    )
    relative = own @ above.swapaxes(1, 2)
    return float(np.sqrt(relative.var(axis=0).sum() / 2))
