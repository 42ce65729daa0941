"""Recognises bones by the shape of their skeleton, where their names say nothing."""

from itertools import pairwise

import numpy as np

from ...core.base.arrays import Floats
from .skeleton import UP, Skeleton, about_z, normalised

OFF_CENTRE = 0.015  # of the skeleton's size: a bone farther from the plane of symmetry is on one side
STEEP = 0.8  # the share of its length by which a leg's bone descends
SAME_SHAPE = 0.2  # of their spread: the mean distance between matching joints of two skeletons of one kind


def limbs_by_shape(skeleton: Skeleton) -> list[dict[str, int]]:
    """Return a guess at the arms and legs, by role, for each way up that shows two of each. Z is first."""
    guesses = []
    for up in (UP, *np.eye(3)[:2], *-np.eye(3)):
        across = min((axis for axis in np.eye(3) if not axis @ up), key=lambda a: _asymmetry(skeleton, a))
        sides = [_one_side(skeleton, up, across * sign) for sign in (1, -1)]
        if all(sides):
            is_left_first = np.cross(up, _ahead(skeleton, sides, np.cross(across, up))) @ across > 0
            shared = [part for part in sides[0] if part in sides[1]]
            named = zip("LR" if is_left_first else "RL", sides, strict=True)
            guesses.append({f"{part}.{side}": bones[part] for side, bones in named for part in shared})
    return guesses


def head_by_shape(skeleton: Skeleton, chest: int, up: Floats, limbs: set[int]) -> int | None:
    """Follow the neck up from the chest, to the bone where it branches or ends."""
    chain = [chest]
    while len(chain) == 1 or len(skeleton.children(chain[-1])) == 1:
        free = [bone for bone in skeleton.children(chain[-1]) if not limbs & set(skeleton.below(bone))]
        if not free:
            break
        chain.append(max(free, key=lambda bone: (skeleton.heads[skeleton.below(bone)] @ up).max()))
    if len(chain) > 2 and not skeleton.children(chain[-1]):
        is_bare = len(skeleton.skin) and not skeleton.weights[:, chain[-1]].any()
        steps = [skeleton.distance(*ends) for ends in pairwise(chain[1:])]
        if is_bare or (len(steps) > 1 and steps[-1] > 1.4 * steps[-2]):  # it only marks the top of the head
            chain.pop()
    return chain[-1] if len(chain) > 1 else None


def matching_trees(source: Skeleton, target: Skeleton) -> list[tuple[int, int]]:
    """Pair the bones of two skeletons of one kind of creature, branch by branch. Empty if they differ."""
    mine, best, least = _spread_out(target), [], SAME_SHAPE
    for quarter in range(4):
        theirs = _spread_out(source) @ about_z(quarter * np.pi / 2).T
        pairs = [(-1, -1)]
        for first, second in pairs:
            pairs += _nearest_branches(
                {bone: theirs[source.below(bone)].mean(axis=0) for bone in source.children(first)},
                {bone: mine[target.below(bone)].mean(axis=0) for bone in target.children(second)},
            )
        error = float(np.mean([np.linalg.norm(theirs[a] - mine[b]) for a, b in pairs[1:]]))
        if error < least and len(pairs) > max(4, 0.8 * max(len(mine), len(theirs))):
            best, least = pairs[1:], error
    return best


def _spread_out(skeleton: Skeleton) -> Floats:
    centred = skeleton.heads - skeleton.heads.mean(axis=0)
    return centred / (np.sqrt((centred**2).sum(axis=1).mean()) or 1)


def _nearest_branches(theirs: dict[int, Floats], mine: dict[int, Floats]) -> list[tuple[int, int]]:
    pairs: dict[int, int] = {}
    for _, a, b in sorted((float(np.linalg.norm(theirs[a] - mine[b])), a, b) for a in theirs for b in mine):
        if a not in pairs and b not in pairs.values():
            pairs[a] = b
    return list(pairs.items())


def _asymmetry(skeleton: Skeleton, axis: Floats) -> float:
    """How far the joints are from their mirror images, for the skeleton's width along the axis."""
    offsets = skeleton.heads @ axis - np.median(skeleton.heads @ axis)
    mirrored = skeleton.heads - 2 * offsets[:, None] * axis
    gaps = np.linalg.norm(mirrored[:, None] - skeleton.heads, axis=2).min(axis=1)
    return float((gaps.mean() + 1e-3 * skeleton.size) / (np.ptp(offsets) + 1e-9))


def _one_side(skeleton: Skeleton, up: Floats, outwards: Floats) -> dict[str, int]:
    heights, offsets = skeleton.heads @ up, skeleton.heads @ outwards
    aside = offsets - np.median(offsets) > OFF_CENTRE * skeleton.size
    leaves = [bone for bone in np.flatnonzero(aside).tolist() if not skeleton.children(bone)]
    chains = [[bone for bone in skeleton.lineage(leaf) if aside[bone]] for leaf in leaves]
    chains = [chain for chain in chains if len(chain) > 1]
    legs = [chain for chain in chains if heights[chain[-1]] < heights.min() + 0.2 * np.ptp(heights)]
    leg = max(legs, key=lambda chain: heights[chain[0]] - heights[chain[-1]], default=None)
    arms = [chain for chain in chains if leg and heights[chain[0]] > heights[leg[0]] + 0.1 * np.ptp(heights)]
    if not leg or not arms:
        return {}
    arm = max(arms, key=lambda chain: sum(skeleton.distance(*ends) for ends in pairwise(chain)))
    leg_parts = _leg(skeleton, leg, up)
    return leg_parts | _arm(skeleton, arm) if leg_parts else {}


def _leg(skeleton: Skeleton, chain: list[int], up: Floats) -> dict[str, int]:
    """The hip and the ankle are the ends of the stretch that descends steeply, and the knee is midway."""
    points = skeleton.heads[chain]
    steep = np.flatnonzero(normalised(np.diff(points, axis=0)) @ up < -STEEP)
    if len(steep) < 2:
        return {}
    hip, ankle = steep[0], steep[-1] + 1
    middle = (points[hip] + points[ankle]) / 2
    knee = hip + 1 + np.linalg.norm(points[hip + 1 : ankle] - middle, axis=1).argmin()
    parts = {"upper_leg": chain[hip], "lower_leg": chain[knee], "foot": chain[ankle]}
    if chain[ankle + 1 :]:
        return parts | {"toes": chain[ankle + 1]}
    near = 0.05 * skeleton.distance(chain[hip], chain[ankle])
    loose = [
        b for b in range(len(skeleton.names)) if b not in chain and skeleton.distance(b, chain[-1]) < near
    ]
    return parts | {"foot": loose[0]} if loose else parts  # an IK rig's foot hangs from the root


def _arm(skeleton: Skeleton, chain: list[int]) -> dict[str, int]:
    """The upper and the lower arm are the two longest bones in a row."""
    lengths = [skeleton.distance(*ends) for ends in pairwise(chain)]
    first = int(np.argmax([a * b for a, b in pairwise(lengths)])) if len(lengths) > 1 else 0
    parts = dict(zip(("upper_arm", "lower_arm", "hand"), chain[first:], strict=False))
    return parts | {"shoulder": chain[first - 1]} if first else parts


def _ahead(skeleton: Skeleton, sides: list[dict[str, int]], axis: Floats) -> Floats:
    """The way along the axis that the feet point, or else the knees."""
    feet = [skeleton.below(side["foot"]) for side in sides]
    toes = sum(skeleton.heads[foot[-1]] - skeleton.heads[foot[0]] for foot in feet)
    tails = sum(skeleton.tails[foot[0]] - skeleton.heads[foot[0]] for foot in feet)
    hip, knee, ankle = (skeleton.heads[sides[0][part]] for part in ("upper_leg", "lower_leg", "foot"))
    hints = [float(hint @ axis) for hint in (toes, tails, 2 * knee - hip - ankle)]
    usual = -axis[1] or 1.0
    return axis * np.sign(next((hint for hint in hints if abs(hint) > 0.01 * skeleton.size), usual))
