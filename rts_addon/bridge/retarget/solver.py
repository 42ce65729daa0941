"""Transfers a clip from one skeleton to another.

Copying local rotations works only between equal rest poses and bone axes. So each bone gets its source's
rotation from rest in world space, after the target's rest pose has been swung on to the source's: arms that
hang down are first raised to a T. Limbs then point exactly as the source's do, and `footing` moves the body
so that the feet stay planted in spite of other proportions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from .bone_map import ARM, LEG, require_usable
from .bone_names import SIDES
from .facing import face_alike, fit_axes, stand_up
from .figure import Figure
from .footing import place_body
from .skeleton import BonePair, Skeleton, SkeletonMotion, degrees_between, shortest_arc

NATURAL = 15  # degrees by which legs or backs at rest may differ, with the feet flat and the head level
LIMB_BONES = {
    f"{part}.{side}": f"{after}.{side}"
    for side in SIDES
    for part, after in (ARM[1:3], ARM[2:4], LEG[0:2], LEG[1:3])
}  # role -> the role at its far end
_CHAINS = [
    chain
    for side in SIDES
    for chain in (
        ("hips", *(f"{part}.{side}" for part in LEG)),
        ("hips", "spine", "chest", *(f"{part}.{side}" for part in ARM)),
        ("chest", "neck", "head"),
    )
]


@dataclass(frozen=True, eq=False)
class Transfer:
    """A retargeted clip: the motion of all the target's bones, and those of them that need keys."""

    motion: SkeletonMotion
    keyed: frozenset[int]
    limbs: tuple[int, ...]  # the upper and lower arms and legs


def transfer(
    source: Skeleton, motion: SkeletonMotion, target: Skeleton, rows: Sequence[BonePair], is_capture: bool
) -> Transfer:
    """Retarget a clip. A capture is raw motion capture, which may start anywhere and face any way."""
    require_usable(rows, source, target)
    filled = [
        (row.role, source.names.index(row.source), target.names.index(row.target))
        for row in rows
        if row.source and row.target
    ]
    sources = {mine: theirs for _, theirs, mine in filled}
    theirs = Figure(source, {role: bone for role, bone, _ in filled if role})
    mine = Figure(target, {role: bone for role, _, bone in filled if role})
    raised: Floats = np.eye(3)
    if mine.roles:
        mine, raised = stand_up(mine)
        theirs, motion = face_alike(theirs, motion, mine, is_capture)
        scale = mine.leg_length / theirs.leg_length
    else:
        turn, scale = fit_axes(source.heads[list(sources.values())], target.heads[list(sources)])
        theirs, motion = Figure(source.turned(turn), {}), motion.turned(turn, turn)
    poser = _Poser(theirs, motion, mine, sources, scale)
    posed = poser.motion()
    moved = [bone for bone in range(len(target.names)) if poser.is_moved(bone)]
    place_body(theirs, motion, mine, posed, moved, scale, is_capture)
    if not (np.isfinite(posed.heads).all() and np.isfinite(posed.turns).all()):
        raise Problem("", "it has keys that are no numbers", "Export it again")
    keyed = frozenset(above for bone in (*sources, *target.followers) for above in target.lineage(bone))
    limbs = tuple(mine.roles[role] for role in LIMB_BONES if role in mine.roles)
    return Transfer(posed.turned(np.eye(3), raised.T), keyed, limbs)


class _Poser:
    """Poses the target's bones by forward kinematics, each after the bone that carries it."""

    def __init__(
        self, theirs: Figure, motion: SkeletonMotion, mine: Figure, sources: dict[int, int], scale: float
    ) -> None:
        self._theirs, self._source_motion, self._mine = theirs, motion, mine
        self._sources, self._scale = sources, scale
        self._role_of = {bone: role for role, bone in mine.roles.items()}
        self._carriers = _carriers(mine)
        frames, bones = len(motion.heads), len(self._carriers)
        self._posed = SkeletonMotion(
            np.tile(np.eye(3), (frames, bones, 1, 1)), np.tile(mine.skeleton.heads, (frames, 1, 1))
        )
        # By bone: the rotation from its rest pose to its source's.
        self._swings: dict[int, Floats] = {-1: np.eye(3)}

    def motion(self) -> SkeletonMotion:
        for bone in sorted(range(len(self._carriers)), key=lambda bone: len(self._chain(bone))):
            self._pose(bone)
        return self._posed

    def is_moved(self, bone: int) -> bool:
        return any(each in self._sources for each in self._chain(bone))

    def _chain(self, bone: int) -> list[int]:
        chain = [bone]
        while (bone := self._carriers[bone]) >= 0:
            if bone in chain:
                raise Problem("", "the bone map has a limb's bones out of order", "Correct it under Clips")
            chain.append(bone)
        return chain

    def _pose(self, bone: int) -> None:
        skeleton, posed, carrier = self._mine.skeleton, self._posed, self._carriers[bone]
        self._swings[bone] = self._swings[carrier]
        if carrier >= 0:
            posed.turns[:, bone] = posed.turns[:, carrier]
            posed.heads[:, bone] = posed.carry(skeleton, carrier, skeleton.heads[[bone]])[:, 0]
        if bone not in self._sources:
            return
        role = self._role_of.get(bone, "")
        self._swings[bone] = self._swing(bone, role, self._swings[carrier])
        turns = self._source_motion.turns[:, self._sources[bone]] @ self._swings[bone]
        if role in LIMB_BONES:
            pointing = turns @ self._mine.direction(role, LIMB_BONES[role])
            wanted = self._theirs.directions(self._source_motion, role, LIMB_BONES[role])
            turns = shortest_arc(pointing, wanted) @ turns
        posed.turns[:, bone] = turns
        if not role:
            posed.heads[:, bone] += self._scale * self._own_travel(bone)

    def _swing(self, bone: int, role: str, inherited: Floats) -> Floats:
        theirs, mine = self._theirs, self._mine
        if role in LIMB_BONES:
            own, wanted = (each.direction(role, LIMB_BONES[role]) for each in (mine, theirs))
            return shortest_arc(inherited @ own, wanted) @ inherited
        if role.startswith("foot"):  # flat on the ground in both, unless a leg is spread far
            own, wanted = (each.between(role.replace("foot", "upper_leg"), role) for each in (mine, theirs))
        elif role == "hips":
            own, wanted = (each.middle("upper_arm") - each.middle("upper_leg") for each in (mine, theirs))
        elif not mine.roles and len(children := mine.skeleton.children(bone)) == 1:
            if children[0] not in self._sources:
                return inherited
            own = inherited @ (mine.skeleton.heads[children[0]] - mine.skeleton.heads[bone])
            wanted = np.subtract(*theirs.skeleton.heads[[self._sources[children[0]], self._sources[bone]]])
            is_long = min(np.linalg.norm(own), self._scale * np.linalg.norm(wanted)) > mine.skeleton.size / 50
            return shortest_arc(own, wanted) @ inherited if is_long else inherited
        else:
            return inherited
        return shortest_arc(own, wanted) if degrees_between(own, wanted) > NATURAL else np.eye(3)

    def _own_travel(self, bone: int) -> Floats:
        """How far the source has moved [F, 3] from where the nearest paired bone above would carry it."""
        skeleton, motion, source = self._theirs.skeleton, self._source_motion, self._sources[bone]
        above = next((each for each in self._chain(bone)[1:] if each in self._sources), None)
        if above is None:
            return motion.heads[:, source] - skeleton.heads[source]
        return (
            motion.heads[:, source]
            - motion.carry(skeleton, self._sources[above], skeleton.heads[[source]])[:, 0]
        )


def _carriers(figure: Figure) -> list[int]:
    """Each bone's parent. A foot or an IK control that hangs from the root goes with its limb instead."""
    skeleton = figure.skeleton
    carriers = list(skeleton.parents)
    for bone, steered in skeleton.followers.items():
        if figure.roles and bone not in skeleton.lineage(steered) and bone not in figure.roles.values():
            carriers[bone] = steered
    for chain in _CHAINS:
        bones = [figure.roles[role] for role in chain if role in figure.roles]
        for above, bone in pairwise(bones):
            if above not in skeleton.lineage(bone):
                carriers[bone] = above
    return carriers
