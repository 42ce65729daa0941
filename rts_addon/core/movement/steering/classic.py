"""Classic, the simple steering model: a weighted sum of seek, separation and wall repulsion."""

import numpy as np

from ...base.clock import DT
from ...base.geometry2d import Points
from ..common.agent_state import AgentState
from ..common.settings import MovementSettings
from ..common.vectors import clamp_length, normalize_or_zero


def classic_velocity(agents: AgentState, separation: Points, settings: MovementSettings) -> Points:
    """Return each unit's velocity. Only the last step of a walk is slower, so that it ends on the goal."""
    offset = agents.steer_target - agents.position
    separation = separation * settings.classic_separation_weight
    to_target = normalize_or_zero(offset) * settings.classic_target_weight
    off_wall = agents.wall_normal * settings.classic_obstacle_weight
    pace = agents.pace * agents.bodies.speed_factor
    walk = normalize_or_zero(np.add(to_target + separation, off_wall)) * pace
    arrives = np.abs(offset) + agents.distance_beyond <= pace * DT
    return np.where(
        agents.walking, np.where(arrives, offset / DT, walk), clamp_length(separation, 1) * agents.pace
    )
