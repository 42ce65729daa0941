"""Separation: each neighbour at a distance d below D pushes by (D - d) / D."""

import numpy as np

from .neighbours import Pairs
from .plane import Points
from .settings import MovementSettings
from .walkers import Walkers
from .yielding import stands_firm

FADE = 3.0  # radii from its goal within which a unit accepts closer neighbours
FAINT = 0.02  # a standing unit ignores a weaker push, so that a crowd comes to rest


def separation(walkers: Walkers, pairs: Pairs, settings: MovementSettings) -> Points:
    """The push on each unit, as a factor on its pace."""
    apart = pairs.touch * settings.separation_distance
    within = pairs.distance < apart
    pairs = pairs.where(within)
    push = 1 - pairs.distance / apart[within]
    on_first = push * ~stands_firm(walkers, pairs.first, pairs.second)
    on_second = push * ~stands_firm(walkers, pairs.second, pairs.first)
    total = pairs.push_apart(on_first, on_second, walkers.count)
    to_goal = np.abs(walkers.goal - walkers.position) / (FADE * walkers.bodies.radius)
    standing = ~walkers.at_work & (np.abs(total) > FAINT)
    return total * (
        settings.separation_strength * np.where(walkers.walking, np.minimum(to_goal**2, 1), standing)
    )
