"""Fields to find paths on, and measures that owe nothing to the navigator."""

import numpy as np

from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.navigator import Navigator

HALF = 20


def field(*obstacles, radii=(0.5,), half=HALF):
    named = {str(number): obstacle for number, obstacle in enumerate(obstacles)}
    return Navigator(Terrain(((-half, -half), (half, half))), named, NavigationSettings(), np.array(radii))


def pair(point):
    return float(point.real), float(point.imag)


def length(path):
    return np.linalg.norm(np.diff(path.corners, axis=0), axis=1).sum()


def along(path):
    corners = path.corners @ [1, 1j]
    return np.linspace(corners[:-1], corners[1:], 150).ravel()


def true_distance(obstacles, points, half=HALF):
    """From the shapes' own formulas, with none of the navigator's geometry."""
    distance = half - np.maximum(abs(points.real), abs(points.imag))
    for obstacle in obstacles:
        local = (points - complex(*obstacle.position)) * np.exp(-1j * obstacle.angle)
        if obstacle.radius:
            gap = abs(local) - obstacle.radius
        else:
            x, y = abs(local.real) - obstacle.size[0] / 2, abs(local.imag) - obstacle.size[1] / 2
            gap = np.hypot(np.maximum(x, 0), np.maximum(y, 0)) + np.minimum(np.maximum(x, y), 0)
        distance = np.minimum(distance, gap)
    return distance


def clutter(rng, count):
    """Discs from pebbles to ponds and boxes from wires to houses, overlapping as they fall."""
    return [
        Obstacle(tuple(rng.uniform(-21, 21, 2)), radius=np.exp(rng.uniform(-2.5, 1.4)))
        if rng.random() < 0.7
        else Obstacle(
            tuple(rng.uniform(-21, 21, 2)),
            size=(np.exp(rng.uniform(-4, 1.3)), rng.uniform(0.3, 14)),
            angle=rng.uniform(0, 7),
        )
        for _ in range(count)
    ]


def flood(free, first):
    reached = np.zeros_like(free)
    reached[first] = True
    while True:
        around = np.pad(reached, 1)
        grown = free & (reached | around[2:, 1:-1] | around[:-2, 1:-1] | around[1:-1, 2:] | around[1:-1, :-2])
        if (grown == reached).all():
            return reached
        reached = grown


def pen(angle, thickness=0.02):
    turns = [angle + quarter * np.pi / 2 for quarter in range(4)]
    return [Obstacle(pair(8 * np.exp(1j * turn)), size=(thickness, 16), angle=turn) for turn in turns]
