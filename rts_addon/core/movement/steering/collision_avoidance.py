"""Time-to-collision avoidance between moving units.

For each pair on a collision course, it finds the sideways change in relative velocity that makes a near miss.
That change grows as the collision nears, and the two units share it by avoidance priority.
"""

import numpy as np

from ...base.arrays import Floats, Ints, largest
from ...base.geometry2d import Points, dot
from ..common.agent_state import AgentState
from ..common.avoidance_priority import avoidance_shares
from ..common.vectors import TINY, length, normalize_or_zero, sum_by_row
from .neighbour_list import NeighbourList

BATCH = 24576  # pairs handled at once, so that the arrays stay in the cache
MARGIN = 1.15  # the planned passing distance, as a factor on the contact distance
KEEP_RIGHT = 0.5  # share of the contact distance by which oncoming units favour passing on the right
GAIN = 4.0  # multiplies the smallest sufficient sidestep, so that it is made early
MIN_CLOSING_SPEED = 0.03  # share of the pace


def avoidance_velocities(
    agents: AgentState, neighbours: NeighbourList, desired: Points, look_ahead: float
) -> Points:
    """Return, for each unit, the sideways velocity that turns its predicted collisions into near misses."""
    if not len(neighbours.first):
        return np.zeros(agents.count, complex)
    course = (agents.velocity + desired) * (agents.walking / 2)
    remaining = agents.goal_distance * agents.bodies.radius * agents.walking
    threats = [
        _pair_avoidance(
            agents, neighbours.first[batch], neighbours.second[batch], course, remaining, look_ahead
        )
        for batch in (slice(start, start + BATCH) for start in range(0, len(neighbours.first), BATCH))
    ]
    one, other, step = threats[0] if len(threats) == 1 else map(np.concatenate, zip(*threats, strict=True))
    if not len(one):
        return np.zeros(agents.count, complex)
    of_first, of_second = avoidance_shares(agents, one, other)
    applies = of_first * of_second > 0  # a unit that will not yield is left to blocker avoidance
    if agents.has_priorities:  # unless it walks
        ahead = np.where(of_first > 0, other, one)
        applies |= (
            (agents.walking & agents.movable)[ahead] & agents.bodies.solid[one] & agents.bodies.solid[other]
        )
    if not agents.all_collide:
        applies &= agents.bodies.collide(one, other)
    step *= applies & ~agents.seek_each_other(one, other)
    steps = np.concatenate([step * of_first, step * -of_second])
    return sum_by_row(np.concatenate([one, other]), steps, agents.count)


def _pair_avoidance(
    agents: AgentState, first: Ints, second: Ints, course: Points, remaining: Floats, look_ahead: float
) -> tuple[Ints, Ints, Points]:
    """Return the pairs that would collide, and the change needed in the first's relative velocity."""
    radius, mirrored, relative = agents.bodies.radius, course.conj(), agents.position[second]
    relative -= agents.position[first]
    closing = mirrored[first]
    closing -= mirrored[second]
    relative *= closing  # now measured along the way that they close
    speed = length(closing)
    # Most pairs move apart, or would miss each other even if both had the largest size.
    widest = 2 * MARGIN * largest(radius + agents.mobility.half_length)
    if not len(near := (np.abs(relative.imag) < np.copysign(widest * speed, relative.real)).nonzero()[0]):
        return near, near, closing[:0]
    first, second, speed, relative = first[near], second[near], speed[near], relative[near]
    closing = closing[near].conj()
    contact_distance = radius[first] + radius[second]
    if len(agents.mobility.capsules):  # a capsule is as wide as it looks from the way that the two close
        across = normalize_or_zero(closing) * 1j
        contact_distance += np.abs(dot(agents.spine[first], across)) + np.abs(
            dot(agents.spine[second], across)
        )
    relative *= 1 / (speed * contact_distance + TINY)
    threatens = (np.abs(relative.imag) < MARGIN) & (speed > MIN_CLOSING_SPEED * agents.pace[first])
    ahead, aside = relative.real, relative.imag  # in contact distances
    if len(agents.mobility.capsules):  # and they meet sooner, by as much as they reach along that way
        along = normalize_or_zero(closing) / contact_distance
        ends = np.abs(dot(agents.spine[first], along)) + np.abs(dot(agents.spine[second], along))
        ahead = np.maximum(ahead - ends, np.minimum(ahead, 1))
        relative = ahead + 1j * aside
    oncoming = (course[first] * course[second].conj()).real < 0
    correction = np.copysign(MARGIN, aside + KEEP_RIGHT * oncoming) - aside
    urgency = np.maximum(1 - (length(relative) - 1) * (2 / look_ahead), 0)
    # Or they stop before they meet.
    urgency *= threatens & ((ahead - 0.5) * contact_distance < remaining[first] + remaining[second])
    kept, size = (urgency > 0).nonzero()[0], correction * urgency / np.maximum(ahead, 1)
    return first[kept], second[kept], closing[kept] * size[kept] * (-1j * GAIN)
