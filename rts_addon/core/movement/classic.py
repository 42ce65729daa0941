"""Classic steering: a weighted sum of directions, at full speed."""

import numpy as np

from ..clock import DT
from ..plane import Points
from .settings import MovementSettings
from .vectors import direction, shorten
from .walkers import Walkers


def classic_velocity(walkers: Walkers, apart: Points, settings: MovementSettings) -> Points:
    """`apart` is separation. Only the last step of a walk is shorter, to end on the goal."""
    offset = walkers.aim - walkers.position
    apart = apart * settings.classic_separation_weight
    to_target = direction(offset) * settings.classic_target_weight
    off_wall = walkers.off_wall * settings.classic_obstacle_weight
    pace = walkers.pace * walkers.bodies.haste
    walk = direction(np.add(to_target + apart, off_wall)) * pace
    lands = np.abs(offset) + walkers.beyond <= pace * DT
    return np.where(walkers.walking, np.where(lands, offset / DT, walk), shorten(apart, 1) * walkers.pace)
