"""Stepping aside for the collisions that are coming."""

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points, dot
from .neighbours import Neighbours
from .vectors import length, sum_by_row
from .walkers import Walkers
from .yielding import shares

BATCH = 8192  # pairs handled at once, so that the arrays stay in the cache
BERTH = 1.15  # the distance at which units plan to pass, as a factor on touching
KEEP_RIGHT = 0.5  # share of touching by which oncoming units favour passing on the right
GAIN = 4.0  # on the sidestep that would just do, so that it is made early
NO_CLOSING = 0.03  # share of the pace


def sidesteps(walkers: Walkers, neighbours: Neighbours, wanted: Points, look_ahead: float) -> Points:
    """For each unit, the sideways velocity that turns its coming collisions into near misses."""
    course = (walkers.velocity + wanted) * (walkers.walking / 2)
    left = length(walkers.goal - walkers.position) * walkers.walking
    least = NO_CLOSING * walkers.pace
    rows: list[Ints] = [np.zeros(0, np.intp)]
    steps: list[Points] = [np.zeros(0, complex)]
    for start in range(0, len(neighbours.first), BATCH):
        first, second = neighbours.first[start : start + BATCH], neighbours.second[start : start + BATCH]
        closing = course[first]
        closing -= course[second]
        if not len(moving := (length(closing) > least[first]).nonzero()[0]):
            continue
        one, other, step = _avoid(
            walkers, first[moving], second[moving], closing[moving], course, left, look_ahead
        )
        of_first, of_second = shares(walkers, one, other)
        both = of_first * of_second > 0  # those who stand firm are walked round instead
        if walkers.anyone_leads:
            strides = walkers.bodies.leading & walkers.walking
            solid = walkers.bodies.solid
            both |= (strides[one] | strides[other]) & solid[one] & solid[other]
        step *= both
        rows += [one, other]
        steps += [step * of_first, step * -of_second]
    return sum_by_row(np.concatenate(rows), np.concatenate(steps), walkers.count)


def _avoid(
    walkers: Walkers,
    first: Ints,
    second: Ints,
    closing: Points,
    course: Points,
    left: Floats,
    look_ahead: float,
) -> tuple[Ints, Ints, Points]:
    """The pairs that would collide, and the change in the velocity of the first as the second sees it."""
    touch = walkers.bodies.radius[first] + walkers.bodies.radius[second]
    scale = length(closing) * touch
    seen = (walkers.position[second] - walkers.position[first]) * closing.conj()
    threats = ((seen.real > 0) & (np.abs(seen.imag) < BERTH * scale)).nonzero()[0]
    first, second, closing, touch = first[threats], second[threats], closing[threats], touch[threats]
    seen = seen[threats] * (1 / scale[threats])
    ahead, aside = seen.real, seen.imag  # as factors on touching
    oncoming = dot(course[first], course[second]) < 0
    shortfall = np.copysign(BERTH, aside + KEEP_RIGHT * oncoming) - aside
    urgency = np.maximum(1 - (length(seen) - 1) * (2 / look_ahead), 0)
    urgency *= (ahead - 0.5) * touch < left[first] + left[second]  # or they stop before they meet
    return first, second, closing * (shortfall * urgency / np.maximum(ahead, 1)) * (-1j * GAIN)
