"""Queueing: units behind a fight or a crowded work site wait, instead of running on the spot.

A patient unit stops behind a friend that was told to wait (a queue head) or is already queueing, so the halt
spreads back along each file. It walks on when the ground ahead is clear.
"""

import numpy as np

from ...base.arrays import any_of
from ...base.geometry2d import dot
from ..common.agent_state import AgentState
from ..common.vectors import normalize_or_zero
from .pairs import NeighbourPairs
from .traffic import AHEAD


def update_queueing(agents: AgentState, pairs: NeighbourPairs) -> None:
    """Set each unit's `queueing` and `clear_ahead`."""
    patient = agents.bodies.patient
    queue_head = agents.queue_head & patient
    if not any_of(queue_head | agents.queueing):
        return
    can_queue = patient & agents.walking & ~queue_head
    stopped = queue_head | (agents.queueing & can_queue)
    heading = normalize_or_zero(agents.steer_target - agents.position) * agents.walking
    heading[queue_head] = np.exp(1j * agents.bodies.heading[queue_head])
    own, other, bearing, _ = pairs.ahead(heading, AHEAD)
    agents.queueing[:], agents.clear_ahead[:] = False, queue_head
    agents.clear_ahead[own] = False
    # Two units that face each other do not both wait, and one right behind the front looks for a gap.
    is_ahead = queue_head[other] | (dot(heading[other], bearing * heading[own]) > 0)
    waits = is_ahead & (stopped[own] | stopped[other]) & patient[other] & agents.bodies.friends(own, other)
    agents.queueing[own[waits]] = True
    agents.queueing &= can_queue
