"""The separation steering behaviour, which keeps units a set distance apart.

Each neighbour at a distance d below the separation distance D pushes by (D - d) / D.
"""

import numpy as np

from ...base.clock import DT
from ...base.geometry2d import Points
from ..common.agent_state import STILL, AgentState
from ..common.avoidance_priority import has_priority
from ..common.settings import MovementSettings
from ..common.vectors import length, saturate, sum_by_row
from .pairs import NeighbourPairs

GOAL_FOCUS = 3.0  # radii from its goal within which separation and avoidance fade out
JOSTLE_LIMIT = 15.0  # radii of jostling after which an idle unit's push fades, to nothing at twice this


def separation(agents: AgentState, pairs: NeighbourPairs, settings: MovementSettings) -> Points:
    """Return the push on each unit, as a factor on its pace."""
    depth = 1 - pairs.distance / (pairs.contact_distance * settings.separation_distance)
    if not len(close := (depth > 0).nonzero()[0]):
        return np.zeros(agents.count, complex)
    first, second, push = pairs.first[close], pairs.second[close], pairs.normal[close] * depth[close]
    rows, pushes = np.concatenate([first, second]), np.concatenate([-push, push])
    if not agents.all_yield:
        pushes *= ~has_priority(agents, rows, np.concatenate([second, first]))
    total = sum_by_row(rows, pushes, agents.count)
    weight = np.minimum(agents.goal_distance**2 * (1 / GOAL_FOCUS**2), agents.walking & ~agents.queueing)
    idle = (~(agents.walking | agents.at_work) & (length(total) > STILL)).nonzero()[0]
    if len(idle) and len(idle := idle[agents.jostle_distance[idle] < 2 * JOSTLE_LIMIT]):
        agents.jostle_distance[idle] += agents.pace[idle] * DT / agents.bodies.radius[idle]
        weight[idle] = saturate(2 - agents.jostle_distance[idle] / JOSTLE_LIMIT)
    return total * (settings.separation_strength * weight)
