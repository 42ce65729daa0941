"""`RenderState`, what there is to draw of a game at one moment, which may lie between two ticks."""

from dataclasses import dataclass

import numpy as np

from .animation.animator import Layers
from .base.arrays import Bools, Floats, Ints
from .base.clock import DT
from .base.geometry2d import Points, wrapped
from .game import Game
from .state.units import Units
from .systems.combat.projectiles import ProjectileSnapshot


@dataclass(frozen=True, eq=False)
class RenderState:
    """A snapshot of all that is drawn: the units' places and animation layers, and the projectiles."""

    position: Floats  # [N, 3]
    heading: Floats  # [N]
    shown: Bools  # [N]
    layers: Layers
    shots: ProjectileSnapshot
    altitude: Floats  # [N], how far a flyer's position is over the ground
    aim: Floats  # [N, 2], a turret's yaw from the heading, positive to the left, and its pitch, positive up
    lag: float  # how many ticks ago this was, from 0 to 1
    tilt: Floats  # [N, 2], roll and pitch. With the heading they are XYZ Euler angles, for +X ahead
    odometer: Floats  # [N, 2], how far a hull has driven, less its reversing, and turned to the left

    def half_axes(self, units: Units, rows: Ints | slice = slice(None)) -> Points:
        """Return the vector from each long body's middle to the centre of its nose, and 0 for a disc."""
        half = np.fmax(units.stats["length"][rows] / 2 - units.radius[rows], 0)
        return half * np.exp(1j * self.heading[rows]) if half.any() else half.astype(complex)

    def rotations(self, rows: Ints | list[int] | slice) -> Floats:
        """[n, 3]: the XYZ Euler angles of these units."""
        return np.column_stack([self.tilt[rows], self.heading[rows]])


def render_state(game: Game, lag: float) -> RenderState:
    """Interpolate the state of `lag` ticks ago, from 0 to 1."""
    units, tick = game.units, game.journal.tick
    lag = min(lag, tick)
    position, heading = np.empty((len(units), 3)), units.heading.copy()
    flat, z = units.position, units.z
    if lag:
        flat, z = flat - units.velocity * (lag * DT), z - (z - game.last_z) * lag
        heading -= wrapped(heading - game.last_heading) * lag
    position[:, 0], position[:, 1], position[:, 2] = *flat.T, z  # numpy copies short rows slowly
    tilt = game.posture.settle(position, heading, tick, lag)
    return RenderState(
        position=position,
        heading=heading,
        tilt=tilt,
        odometer=game.posture.odometer(lag),
        shown=units.shown_until > tick,
        layers=game.animator.layers(tick - lag),
        shots=game.weapons.projectiles.shots(lag),
        altitude=units.altitude.copy(),
        aim=game.posture.aim_on_hull(game.combat.aiming.aim_between(lag), tilt, lag),
        lag=lag,
    )
