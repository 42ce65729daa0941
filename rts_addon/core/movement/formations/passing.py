"""Passing: formations that would meet head on shift sideways as wholes, and so keep their ranks.

Left to local avoidance, the front ranks would jam and the blocks would wheel round each other.
"""

import numpy as np

from ...base.geometry2d import dot
from ..common.agent_state import AgentState
from ..common.broad_phase import overlapping_pairs
from .group import FormationGroup

HEAD_ON = -0.8  # cosine of the angle beyond which two groups meet head on
NOTICE = 5.0  # half widths ahead of its front at which a group sees another come
KEEP_RIGHT = 0.25  # share of their half widths by which two groups favour passing on the right


def plan_passing(agents: AgentState, groups: list[FormationGroup]) -> None:
    """Set each group's `sidestep`. Each of two takes half of what they need to clear each other."""
    for group in groups:
        group.sidestep = 0.0
    groups = [group for group in groups if not group.closing_in]
    if len(groups) < 2:
        return
    centre, forward, half = np.array([group.footprint() for group in groups]).T
    first, second, _ = overlapping_pairs(
        centre, half.real + NOTICE * half.imag + 4 * agents.bodies.radius.max()
    )
    one, other = np.array([group.rows[0] for group in groups])[[first, second]]
    bodies = agents.bodies
    will_fight = bodies.hostile(one, other) & (bodies.patient[one] | bodies.patient[other])
    meet = (dot(forward[first], forward[second]) < HEAD_ON) & ~will_fight
    meet &= agents.mobility.medium[one] == agents.mobility.medium[other]
    if agents.has_floors:
        meet &= bodies.on_one_floor(one, other)
    first, second = first[meet], second[meet]
    axis = forward[first] - forward[second]
    local, both = (centre[second] - centre[first]) * axis.conj() / np.abs(axis), half[first] + half[second]
    in_the_way = (local.real > -both.real) & (np.abs(local.imag) < both.imag)
    shift = (local.imag - np.copysign(both.imag, local.imag + KEEP_RIGHT * both.imag)) / 2
    for pair in np.flatnonzero(in_the_way).tolist():
        for group in groups[first[pair]], groups[second[pair]]:
            group.sidestep = max(group.sidestep, float(shift[pair]), key=abs)
