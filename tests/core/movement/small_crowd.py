"""A crowd on a small map, without the rest of the game."""

import math

import numpy as np

from rts_addon.core.base.clock import to_ticks
from rts_addon.core.base.teams import TeamRelations
from rts_addon.core.base.unit_table import UnitTable
from rts_addon.core.movement.common.bodies import EVERYONE, Bodies
from rts_addon.core.movement.common.mobility import Mobility
from rts_addon.core.movement.common.settings import MovementSettings
from rts_addon.core.movement.crowd import Crowd
from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.navigator import Navigator


class Stage:
    def __init__(self, position, obstacles=(), radius=0.5, speed=3.0, team=0, edge=60.0, **settings):
        self.position = np.array(position, float).reshape(-1, 2)
        count = len(self.position)
        self.all = np.arange(count)
        self.bodies = Bodies(
            position=self.position,
            z=np.zeros(count),
            height=4 * np.full(count, radius, float),
            velocity=np.zeros((count, 2)),
            heading=np.zeros(count),
            radius=np.full(count, radius, float),
            speed=np.full(count, speed, float),
            team=np.full(count, team),
            solid=np.ones(count, bool),
            rooted=np.zeros(count, bool),
            speed_factor=np.ones(count),
            priority=np.zeros(count, int),
            collides_with=np.full(count, EVERYONE),
            yields_to=np.full(count, EVERYONE),
            patient=np.zeros(count, bool),
            relations=TeamRelations(),
            mobility=Mobility(table := UnitTable(count)),
            table=table,
        )
        terrain = Terrain(bounds=((-edge, -edge), (edge, edge)))
        named = {str(number): obstacle for number, obstacle in enumerate(obstacles)}
        self.navigator = Navigator(terrain, named, NavigationSettings(), self.bodies.radius)
        self.crowd = Crowd(self.bodies, self.navigator, MovementSettings(**settings))
        self._frames = [self.position.copy()]

    @property
    def track(self):
        """[ticks + 1, N, 2]"""
        return np.array(self._frames)

    def send(self, row, target, **how):
        self.crowd.march(np.array([row]), target, **how)

    def step(self):
        self.crowd.budget.renew(len(self.position))
        self.navigator.step()
        self.crowd.step()
        self._frames.append(self.position.copy())

    def run(self, seconds):
        for _ in range(to_ticks(seconds)):
            self.step()

    def settle(self, within):
        """Run until nobody has had a goal or moved for a second, which must begin within the time."""
        still = 0
        for _ in range(to_ticks(within + 1)):
            self.step()
            still = 0 if self.crowd.travelling.any() or self.bodies.velocity.any() else still + 1
            if still == to_ticks(1):
                return
        raise AssertionError(f"not at rest after {within} s; {self.crowd.travelling.sum()} still travel")

    def worst_overlap(self, frames=slice(None)):
        """As a share of the two radii added."""
        touch = self.bodies.radius[:, None] + self.bodies.radius
        return max((1 - distances(frame) / touch).max() for frame in self._frames[frames])

    def least_clearance(self):
        """From any obstacle over the whole run, in radii."""
        radius = np.tile(self.bodies.radius, len(self._frames))
        return (self.navigator.clearance(self.track.reshape(-1, 2), 2 * radius)[0] / radius).min()


def distances(points):
    """[N, N], infinite from a point to itself."""
    table = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(table, np.inf)
    return table


def block(count, centre=(0, 0), gap=1.5):
    side = math.ceil(math.sqrt(count))
    points = np.stack(np.divmod(np.arange(count), side), axis=1) * gap
    return points - points.mean(axis=0) + centre


def wall_with_gap(gap, x=0.0, y=0.0):
    return [Obstacle((x, y + way * (50 + gap / 2)), size=(1, 100)) for way in (-1, 1)]


def pen(half, angle=0.0):
    sides = angle + np.arange(4) * math.pi / 2
    return [
        Obstacle((half * math.cos(side), half * math.sin(side)), size=(0.04, 2 * half + 0.04), angle=side)
        for side in sides
    ]
