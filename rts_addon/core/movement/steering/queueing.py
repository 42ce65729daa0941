"""Queueing: units behind a fight or a crowded work site wait, instead of running on the spot.

A unit stops behind a member of its queue group that is a queue head or is already waiting, so the halt
spreads back along each file. It walks on when the ground ahead is clear.
"""

import numpy as np

from ...base.geometry2d import dot
from ..common.agent_state import AgentState
from ..common.vectors import normalize_or_zero
from .pairs import NeighbourPairs

AHEAD = 0.6  # cosine of the angle within which a neighbour counts as ahead


def update_queueing(agents: AgentState, pairs: NeighbourPairs) -> None:
    """Set each unit's `queueing` and `clear_ahead`."""
    queue_group, queue_head = agents.bodies.queue_group, agents.bodies.queue_head
    if not (queue_head.any() or agents.queueing.any()):
        return
    can_queue = (queue_group != 0) & agents.walking & ~queue_head
    stopped = queue_head | (agents.queueing & can_queue)
    heading = normalize_or_zero(agents.steer_target - agents.position) * agents.walking
    heading[queue_head] = np.exp(1j * agents.bodies.heading[queue_head])
    own, other, bearing, _ = pairs.ahead(heading, AHEAD)
    agents.queueing[:], agents.clear_ahead[:] = False, queue_head
    agents.clear_ahead[own] = False
    # Two units that face each other do not both wait, and one right behind the front looks for a gap.
    is_ahead = queue_head[other] | (dot(heading[other], bearing * heading[own]) > 0)
    waits = is_ahead & (stopped[own] | stopped[other]) & (queue_group[own] == queue_group[other])
    agents.queueing[own[waits]] = True
    agents.queueing &= can_queue
