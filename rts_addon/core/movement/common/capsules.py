"""The geometry of capsules. A spine is given by its centre and the vector from there to its front end."""

import numpy as np

from ...base.geometry2d import Points, dot
from .vectors import TINY

PARALLEL = 1e-9  # keeps the equations for parallel spines solvable
TOWARDS_CENTRES = 1e-3  # share of the offset that is kept, so that spines which cross part by their centres


def between_spines(offset: Points, first: Points, second: Points) -> Points:
    """Return the shortest vector from each first spine to the second, whose centre is at `offset` from it."""
    aa, ab, bb = dot(first, first), dot(first, second), dot(second, second)
    along_first, along_second = dot(first, offset), dot(second, offset)
    on_first = (along_first * bb - ab * along_second) / (aa * bb * (1 + PARALLEL) - ab * ab + TINY)
    on_second = ((ab * on_first.clip(-1, 1) - along_second) / (bb + TINY)).clip(-1, 1)
    on_first = ((along_first + ab * on_second) / (aa + TINY)).clip(-1, 1)
    shortest = offset + on_second * second - on_first * first
    return shortest + (offset - shortest) * TOWARDS_CENTRES


def from_spine(offset: Points, spine: Points) -> Points:
    """Return the shortest vector from each spine to the point at `offset` from its centre."""
    return offset - spine * np.clip(dot(offset, spine) / (dot(spine, spine) + TINY), -1, 1)
