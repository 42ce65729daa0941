"""Turns a location in space, such as a click's or a marker's, into the `Place` that an order is aimed at.

A place gets a z only where floors overlap, so that the orders on plain ground stay two numbers.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...base.schema import Place
from .ground import Ground
from .mesh_ground import MeshGround

_AROUND = np.append(0, np.exp(2j * np.pi * np.arange(8) / 8))  # a point, and a ring round it


def floor_under(ground: Ground, location: Sequence[float]) -> float:
    """Return the height of the highest floor at or below a location, or else of the nearest surface."""
    point, z = np.array([complex(*location[:2])]), location[2]
    if isinstance(ground, MeshGround):
        floors = ground.floors_at(point).z
        if len(below := floors[floors <= z + ground.step_height]):
            return float(below[-1])
    return float(ground.height_at(point, np.array([z]))[0])


def place_on(ground: Ground, point: complex, z: float) -> Place:
    """Return the place for a point on the floor nearest to `z`. NaN stands for any floor."""
    x, y = float(point.real), float(point.imag)
    if math.isnan(z) or not isinstance(ground, MeshGround):
        return x, y
    # The ring counts too, since a unit that is sent to a floor's very edge stops a little way from it.
    if ground.floors_at(point + _AROUND * ground.least_height / 2).is_lowest().all():
        return x, y
    return x, y, float(ground.height_at(np.array([complex(point)]), np.array([z]))[0])


def place_under(ground: Ground, location: Sequence[float]) -> Place:
    """Return the place on the floor that a location in space is on or above."""
    return place_on(ground, complex(*location[:2]), floor_under(ground, location))
