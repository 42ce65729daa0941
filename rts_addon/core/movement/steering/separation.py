"""The separation steering behaviour, which keeps units a set distance apart.

Each neighbour at a distance d below the separation distance D pushes by (D - d) / D.
"""

import numpy as np

from ...base.clock import DT
from ...base.geometry2d import Points
from ..common.agent_state import AgentState
from ..common.avoidance_priority import has_priority
from ..common.settings import MovementSettings
from ..common.vectors import length
from .pairs import NeighbourPairs, PairForces

FADE_DISTANCE = 3.0  # radii from its goal within which a unit accepts closer neighbours
MIN_IDLE_PUSH = 0.02  # a standing unit ignores a weaker push, so that a crowd comes to rest
JOSTLE_LIMIT = 15.0  # radii of jostling after which an idle unit's push fades, to nothing at twice this


def separation(agents: AgentState, pairs: NeighbourPairs, settings: MovementSettings) -> Points:
    """Return the push on each unit, as a factor on its pace."""
    if len(pairs.first) == 0:
        return np.zeros(agents.count, complex)
    push = 1 - pairs.distance / (pairs.contact_distance * settings.separation_distance)
    push *= push > 0
    first_yields = ~has_priority(agents, pairs.first, pairs.second)
    second_yields = ~has_priority(agents, pairs.second, pairs.first)
    total = PairForces(pairs, first_yields, second_yields).add(push, np.zeros(agents.count, complex))
    to_goal = length(agents.goal - agents.position) / (FADE_DISTANCE * agents.bodies.radius)
    jostled = ~agents.walking & ~agents.at_work & (length(total) > MIN_IDLE_PUSH)
    jostled &= agents.jostle_distance < 2 * JOSTLE_LIMIT
    agents.jostle_distance += jostled * agents.pace * DT / agents.bodies.radius
    weight = np.where(
        agents.walking,
        np.minimum(to_goal**2, ~agents.queueing),
        jostled * np.clip(2 - agents.jostle_distance / JOSTLE_LIMIT, 0, 1),
    )
    return total * (settings.separation_strength * weight)
