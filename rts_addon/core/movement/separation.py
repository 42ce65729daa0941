"""Separation: each neighbour at a distance d below D pushes by (D - d) / D."""

import numpy as np

from ..clock import DT
from ..plane import Points
from .pairs import Pairs, Pushes
from .settings import MovementSettings
from .vectors import length
from .walkers import Walkers
from .yielding import stands_firm

FADE = 3.0  # radii from its goal within which a unit accepts closer neighbours
FAINT = 0.02  # a standing unit ignores a weaker push, so that a crowd comes to rest
TIRING = 15.0  # and where there is no room to spread, it gives up after 2 times this many radii of trying


def separation(walkers: Walkers, pairs: Pairs, settings: MovementSettings) -> Points:
    """The push on each unit, as a factor on its pace."""
    if len(pairs.first) == 0:
        return np.zeros(walkers.count, complex)
    push = 1 - pairs.distance / (pairs.touch * settings.separation_distance)
    push *= push > 0
    first_yields = ~stands_firm(walkers, pairs.first, pairs.second)
    second_yields = ~stands_firm(walkers, pairs.second, pairs.first)
    total = Pushes(pairs, first_yields, second_yields).add(push, np.zeros(walkers.count, complex))
    to_goal = length(walkers.goal - walkers.position) / (FADE * walkers.bodies.radius)
    jostled = ~walkers.walking & ~walkers.at_work & (length(total) > FAINT)
    walkers.jostled += jostled * walkers.pace * DT / walkers.bodies.radius
    heeded = np.where(
        walkers.walking,
        np.minimum(to_goal**2, ~walkers.in_reserve),
        jostled * np.clip(2 - walkers.jostled / TIRING, 0, 1),
    )
    return total * (settings.separation_strength * heeded)
