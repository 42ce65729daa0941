"""Proposes a bone map between two skeletons: by humanoid roles, by equal names, or else by their shapes."""

from collections.abc import Sequence

import numpy as np

from ...core.base.problem import Problem
from .bone_names import FINGERS, SIDES, central_bone, fingers_by_name, limbs_by_name, plain_names
from .bone_shapes import head_by_shape, limbs_by_shape, matching_trees
from .skeleton import BonePair, Skeleton, degrees_between

TORSO = ("hips", "spine", "chest", "neck", "head")
ARM = ("shoulder", "upper_arm", "lower_arm", "hand")
LEG = ("upper_leg", "lower_leg", "foot", "toes")
BODY_ROLES = (*TORSO, *(f"{part}.{side}" for limb in (ARM, LEG) for side in SIDES for part in limb))
ROLES = (*BODY_ROLES, *(f"{f}_{n}.{side}" for side in SIDES for f in FINGERS for n in (1, 2, 3)))
_LIMB_ROLES = tuple(f"{part}.{side}" for part in (*ARM[1:3], *LEG[:3]) for side in SIDES)
NEEDED_ROLES = ("hips", *_LIMB_ROLES)
ENOUGH = 0.7  # of the smaller skeleton's bones have to be paired, unless both are humanoids
UPRIGHT = 50  # degrees between the legs and the back, above which it is no biped


def humanoid_roles(skeleton: Skeleton) -> dict[str, int]:
    """Return a humanoid's bones by role. For any other creature it is empty."""
    return _with_torso(skeleton, limbs_by_name(skeleton)) or next(
        filter(None, (_with_torso(skeleton, limbs) for limbs in limbs_by_shape(skeleton))), {}
    )


def propose(source: Skeleton, target: Skeleton) -> list[BonePair]:
    """Return the likeliest bone map. If either is a humanoid it has a row for each role, filled or not."""
    theirs, mine = humanoid_roles(source), humanoid_roles(target)
    by_name = {words: bone for bone, words in reversed(list(enumerate(plain_names(source.names))))}
    pairs = [(by_name[w], bone) for bone, w in enumerate(plain_names(target.names)) if w in by_name]
    pairs = [pair for pair in pairs if _keeps_its_parent(source, target, pair, pairs)]
    if not (theirs and mine):
        if not _are_enough(pairs, source, target):
            pairs = matching_trees(source, target)
        if pairs:
            return [BonePair("", source.names[a], target.names[b]) for a, b in pairs]
    if not (theirs or mine):
        return [BonePair("", "", name) for name in target.names]

    def name(skeleton: Skeleton, roles: dict[str, int], role: str) -> str:
        return skeleton.names[roles[role]] if role in roles else ""

    shown = [role for role in ROLES if role in BODY_ROLES or (role in theirs and role in mine)]
    rows = [BonePair(role, name(source, theirs, role), name(target, mine, role)) for role in shown]
    sources, targets = {row.source for row in rows}, {row.target for row in rows}
    body = set(target.below(mine["hips"])) if mine and _are_enough(pairs, source, target) else set()
    others = [BonePair("", source.names[a], target.names[b]) for a, b in pairs if b in body]
    return rows + [row for row in others if row.source not in sources and row.target not in targets]


def require_usable(rows: Sequence[BonePair], source: Skeleton, target: Skeleton) -> None:
    """Raise a Problem if the map would give a mangled clip."""
    remedy = "Correct that under Clips > Bone Map"
    for skeleton, names in ((source, [r.source for r in rows]), (target, [r.target for r in rows])):
        if unknown := [name for name in names if name and name not in skeleton.names]:
            raise Problem("", f"the bone map names {unknown[0]}, which is no bone", remedy)
    filled = [row for row in rows if row.source and row.target]
    targets = [row.target for row in filled]
    if twice := [name for name in targets if targets.count(name) > 1]:
        raise Problem("", f"the bone map has two sources for {twice[0]}", remedy)
    if any(row.role for row in rows):
        if missing := [role for role in NEEDED_ROLES if role not in {row.role for row in filled}]:
            fault = f"its skeleton does not match this one, for want of {role_label(missing[0])}"
            raise Problem("", fault, "If both are humanoids, pair the bones under Clips > Bone Map")
    elif not _are_enough(filled, source, target):
        fault = f"only {len(filled)} of its {len(source.names)} bones match this skeleton"
        raise Problem("", fault, "Pair more of them under Clips > Bone Map")


def role_label(role: str) -> str:
    part, _, side = role.partition(".")
    return f"{part.replace('_', ' ').title()} {side}".strip()


def _are_enough(pairs: Sequence[object], source: Skeleton, target: Skeleton) -> bool:
    counts = len(source.names), len(target.names)
    return len(pairs) >= max(ENOUGH * min(counts), 0.25 * max(counts))


def _keeps_its_parent(
    source: Skeleton, target: Skeleton, pair: tuple[int, int], pairs: list[tuple[int, int]]
) -> bool:
    """Whether equal names mean the same bone. Any two rigs may have a `Bone.004`."""
    above = [a for a, b in pairs if b == target.parents[pair[1]]]
    return not above or above[0] in source.lineage(pair[0])


def _with_torso(skeleton: Skeleton, limbs: dict[str, int]) -> dict[str, int]:
    """Add the bones that join the limbs. Their names vary too much to go by: `spine` may be the hips."""
    if not all(role in limbs for role in _LIMB_ROLES):
        return {}
    legs, arms, feet = ([limbs[f"{part}.{s}"] for s in SIDES] for part in ("upper_leg", "upper_arm", "foot"))
    waist, shoulders, ground = (skeleton.heads[bones].mean(axis=0) for bones in (legs, arms, feet))
    if degrees_between(shoulders - waist, waist - ground) > UPRIGHT:
        return {}
    leg = float(np.linalg.norm(waist - ground))
    hips: int | None = skeleton.common_ancestor(*legs, *arms)
    if hips is None or hips < 0 or np.linalg.norm(skeleton.heads[hips] - waist) > 0.6 * leg:
        hips = central_bone(skeleton, "torso", "hips", "pelvis", "hip", "spine")  # a flattened hierarchy
    if hips is None:
        return {}
    while hips in skeleton.driven and skeleton.parents[hips] >= 0:
        hips = skeleton.parents[hips]
    while (above := skeleton.parents[hips]) >= 0 and skeleton.distance(above, hips) < 0.15 * leg:
        if above in skeleton.driven:
            break
        hips = above
    roles = {"hips": hips, **limbs, **_back(skeleton, hips, skeleton.common_ancestor(*arms))}
    head = central_bone(skeleton, "head")
    if head is None and "chest" in roles:
        head = head_by_shape(skeleton, skeleton.common_ancestor(*arms), shoulders - waist, set(arms))
    if head is not None:
        roles["head"] = head
        neck = [bone for bone in skeleton.lineage(head)[:-1] if bone > roles.get("chest", head)]
        if neck := [bone for bone in neck if bone not in skeleton.driven]:
            roles["neck"] = neck[0]
    for side in SIDES:
        if f"hand.{side}" in roles:
            roles |= fingers_by_name(skeleton, roles[f"hand.{side}"], side)
    return roles


def _back(skeleton: Skeleton, hips: int, chest: int) -> dict[str, int]:
    if chest >= 0 and chest == central_bone(skeleton, "neck"):  # a Biped's arms hang from its neck
        chest = skeleton.parents[chest]
    if chest == hips or chest in skeleton.driven or hips not in skeleton.lineage(chest):
        named = central_bone(skeleton, "upperchest", "chest")
        return {} if named in (None, hips) else {"chest": named}
    between = [bone for bone in skeleton.lineage(chest)[:-1] if bone > hips]
    between.sort(key=lambda bone: max(skeleton.distance(bone, hips), skeleton.distance(bone, chest)))
    return {"chest": chest, "spine": between[0]} if between else {"chest": chest}
