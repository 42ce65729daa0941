"""Classic, the simple steering model: a weighted sum of seek, separation and wall repulsion."""

import numpy as np

from ...base.arrays import Floats
from ...base.clock import DT
from ...base.geometry2d import Points, to_pairs
from ..common.vectors import clamp_length, normalize_or_zero
from .model import SteeringModel


class ClassicSteering(SteeringModel):
    """Steers at full pace. Only the last step of a walk is slower, so that it ends on the goal."""

    solves_contacts = False
    lets_units_sleep = True

    def velocity(self) -> Floats:
        agents, settings = self.agents.state, self.agents.settings
        offset = agents.steer_target - agents.position
        separation: Points = np.multiply(self.agents.push, settings.classic_separation_weight)
        to_target = normalize_or_zero(offset) * settings.classic_target_weight
        off_wall = agents.wall_normal * settings.classic_obstacle_weight
        pace = agents.pace * agents.slowing
        walk = normalize_or_zero(np.add(to_target + separation, off_wall)) * pace
        arrives = np.abs(offset) + agents.distance_beyond <= pace * DT
        pushed = clamp_length(separation, 1) * agents.pace
        return to_pairs(np.where(agents.walking, np.where(arrives, offset / DT, walk), pushed))
