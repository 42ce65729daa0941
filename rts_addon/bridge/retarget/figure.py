"""A skeleton together with its humanoid roles, and the measurements that follow from those."""

from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats
from .bone_names import SIDES
from .skeleton import Skeleton, SkeletonMotion


@dataclass(frozen=True, eq=False)
class Figure:
    """A skeleton with its bones by humanoid role. Another creature has no roles."""

    skeleton: Skeleton
    roles: dict[str, int]

    @property
    def leg_length(self) -> float:
        ends = (("upper_leg", "lower_leg"), ("lower_leg", "foot"))
        spans = [self.between(f"{a}.{side}", f"{b}.{side}") for a, b in ends for side in SIDES]
        return float(np.linalg.norm(spans, axis=1).sum() / 2) or 1.0

    def between(self, start: str, end: str) -> Floats:
        return self.skeleton.heads[self.roles[end]] - self.skeleton.heads[self.roles[start]]

    def middle(self, part: str, heads: Floats | None = None) -> Floats:
        """The point between the left and the right bone of a pair, at rest or in poses [..., B, 3]."""
        heads = self.skeleton.heads if heads is None else heads
        return heads[..., [self.roles[f"{part}.{side}"] for side in SIDES], :].mean(axis=-2)

    def direction(self, role: str, after: str) -> Floats:
        """A limb bone's span at rest. It ends at the next joint, since importers only guess at tails."""
        skeleton, bone, joint = self.skeleton, self.roles[role], self._joint(role, after)
        return (skeleton.tails[bone] if joint is None else skeleton.heads[joint]) - skeleton.heads[bone]

    def directions(self, motion: SkeletonMotion, role: str, after: str) -> Floats:
        """A limb bone's span [F, 3] in a clip."""
        bone, joint = self.roles[role], self._joint(role, after)
        if joint is not None and self.skeleton.parents[joint] == bone:
            return motion.heads[:, joint] - motion.heads[:, bone]
        return motion.turns[:, bone] @ self.direction(role, after)

    def _joint(self, role: str, after: str) -> int | None:
        skeleton, bone = self.skeleton, self.roles[role]
        if after not in self.roles:  # the other skeleton has no hands
            return max(skeleton.children(bone), key=lambda b: skeleton.distance(b, bone), default=None)
        end = self.roles[after]
        on_the_way = [b for b in skeleton.lineage(end) if skeleton.parents[b] == bone]
        is_a_wrist = on_the_way and skeleton.distance(on_the_way[0], bone) > 0.6 * skeleton.distance(
            end, bone
        )
        return on_the_way[0] if is_a_wrist else end
