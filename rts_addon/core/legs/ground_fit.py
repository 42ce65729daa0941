"""Terrain adaptation: finds the planes that the feet move over, and the one that carries the body."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, dot
from .ground_probe import STEEPEST, GroundHeights, probe_ground
from .motion import BodyPlaces, ClipFeet, Footing, RowArrays, StandingPose

# In lengths of a leg.
HIGHEST_STEP = 0.7  # of the ground, over what a slope explains
SETTLING = 0.06  # in one tick, of a planted foot that rolls over a stair's edge
FASTEST_CLIMB = 0.12  # in one tick, of a foot on its way, over what its slope explains
LOWEST_FOOT = 0.1  # under the body's plane
CHORD = 1.5  # from the body to each end of the line that gives its incline
CREEPING = 0.01  # in one tick. A slower body has less of an incline

CLEARANCE = 0.025  # in heights of the unit: a foot on its way is lifted at least this much, so as not to skim
CLIMBS_EARLY = 2.5  # a foot gains height this many times sooner than distance, to clear a stair's edge
_BOTH_WAYS = np.array([[1], [-1]])
_ALONG_A_TAIL = np.array([[0.5], [1]])

Feet = tuple[Ints, ...]  # the indices [k] of some feet's units, and of their legs


@dataclass(eq=False)
class FootPlanes(RowArrays):
    """The planes under some feet. The fields are as in `Footing`."""

    level: Floats
    slope: Points
    is_on_edge: Bools


@dataclass(frozen=True, eq=False)
class GroundFit:
    """Fits n units of one rig to the ground at one tick. `yaw` [n, L] is that of their feet."""

    standing: StandingPose
    bodies: BodyPlaces
    clip: ClipFeet
    ground: GroundHeights
    yaw: Floats

    def under(self, spot: Points) -> FootPlanes:
        """Return the planes [n, L] of feet that are put down at these spots."""
        feet = tuple(np.indices(spot.shape).reshape(2, -1))
        return self._probe(feet, spot.ravel())[np.arange(spot.size).reshape(spot.shape)]

    def follow(self, was: Footing, spot: Points, landing: Points, share: Floats, hop: Floats) -> FootPlanes:
        """Return each foot's plane. One that is on its way goes over to that of its landing, by `share`."""
        level, slope = was.level + dot(was.slope, spot - was.spot), was.slope.copy()
        planes, at = FootPlanes(level, slope, was.is_on_edge.copy()), np.nonzero(share)
        if not (count := len(at[0])):
            return planes
        to_go, share = landing[at] - spot[at], share[at]
        # A landing that is far off is uncertain, so a stair near it counts too.
        margin = np.concatenate([np.zeros(count), 0.1 * np.abs(to_go)])
        found = self._probe(tuple(np.tile(at, 2)), np.concatenate([spot[at], landing[at]]), margin)
        here, there = found[:count], found[count:]
        if (edge := there.is_on_edge).any():
            there.level[edge] = self._resting_level(
                (at[0][edge], at[1][edge]), landing[at][edge], there[edge]
            )
        before = level[at]
        slope[at] += (there.slope - slope[at]) * share
        climb = there.level - dot(slope[at], to_go) - level[at]
        level[at] += climb * np.where(climb > 0, np.minimum(CLIMBS_EARLY * share, 1), share)
        clearance = np.maximum(self.clip.lift[at] * self.bodies.size[at[0]], hop[at])
        # It clears the stairs on its way, but comes down on its landing.
        least = np.minimum(here.level, np.maximum(there.level, was.level[at]) + np.abs(to_go))
        wanted = np.maximum(level[at], least - np.maximum(clearance - CLEARANCE * self.bodies.size[at[0]], 0))
        most = FASTEST_CLIMB * self.standing.reach * self.bodies.size[at[0]]
        level[at] = np.clip(wanted, before - most, before + most)
        planes.is_on_edge[at] = edge | (level[at] != wanted)  # one that lands too soon goes on to settle
        return planes

    def settle(self, planes: FootPlanes, was: Footing, spot: Points, is_locked: Bools) -> None:
        """Keep the planted feet that lie across an edge in touch with the ground, as they roll."""
        if len((at := np.nonzero(is_locked & planes.is_on_edge))[0]):
            planes.level[at] = before = was.level[at]
            most = SETTLING * self.standing.reach * self.bodies.size[at[0]]
            planes.level[at] += np.clip(self._resting_level(at, spot[at], planes[at]) - before, -most, most)

    def body_plane(self, spot: Points, planes: FootPlanes) -> tuple[Floats, Points]:
        """Fit a plane to the ground at the feet's homes, by least squares. A biped's is level."""
        standing, bodies, facing = self.standing, self.bodies, np.exp(1j * self.bodies.heading)
        homes = standing.home * (facing * bodies.size)[:, None]
        levels = planes.level + dot(planes.slope, bodies.position[:, None] + homes - spot)
        spread, fitted = standing.home - standing.home.mean(), np.zeros(len(spot), complex)
        if standing.pitches:
            fitted += levels @ spread.real / (spread.real @ spread.real)
        if standing.rolls:
            fitted += 1j * (levels @ spread.imag) / (spread.imag @ spread.imag)
        fitted *= facing / bodies.size
        fitted += (planes.slope.mean(axis=1) - fitted) * self.clip.lying
        levels -= dot(fitted[:, None], homes)
        within_reach = levels.min(axis=1) + LOWEST_FOOT * standing.reach * bodies.size
        return np.minimum(levels.mean(axis=1), within_reach), fitted

    def incline(self, moved: Points) -> Points:
        """Return the gradient [n] of the chord from the ground behind each moving body to that ahead."""
        bodies, incline, units = self.bodies, np.zeros(len(moved), complex), np.flatnonzero(moved)
        if len(units):
            reach, z = self.standing.reach * bodies.size[units], np.tile(bodies.z[units], 2)
            way = moved[units] / np.maximum(np.abs(moved[units]), CREEPING * reach)
            ends = bodies.position[units] + _BOTH_WAYS * CHORD * reach * way
            rises = (self.ground(ends.ravel(), z, np.tile(units, 2)) - z).reshape(2, -1) / (CHORD * reach)
            ahead, behind = rises * (np.abs(rises) <= STEEPEST)  # any more is a wall or a cliff
            incline[units] = way * (ahead - behind) / 2
        return incline

    def tail_rise(self) -> Floats:
        """Return how steeply [n] the ground rises from each body to under its tail, at the most."""
        bodies, count = self.bodies, len(self.bodies.z)
        if not self.standing.tail_length:
            return np.zeros(count)
        runs, z = _ALONG_A_TAIL * self.standing.tail_length * bodies.size, np.tile(bodies.z, 2)
        places = bodies.position - runs * np.exp(1j * bodies.heading)
        rises = (self.ground(places.ravel(), z, np.tile(np.arange(count), 2)) - z).reshape(2, -1) / runs
        return np.where(rises > STEEPEST, 0, rises).max(axis=0)  # it is not lifted on to a wall

    def _probe(self, feet: Feet, places: Points, margin: Floats | float = 0.0) -> FootPlanes:
        (unit, leg), bodies = feet, self.bodies
        size, facing = bodies.size[unit], np.exp(1j * (bodies.heading[unit] + self.yaw[feet]))
        most_rise = HIGHEST_STEP * self.standing.reach * size + np.abs(places - bodies.position[unit])
        half_size = self.standing.half_size[leg] * size + margin
        found = probe_ground(self.ground, unit, places, facing, half_size, bodies.z[unit], most_rise)
        return FootPlanes(*found)

    def _resting_level(self, feet: Feet, places: Points, planes: FootPlanes) -> Floats:
        """Return the level at which each sole, as its clip tilts it, touches the ground with one point."""
        unit, level = feet[0], planes.level[:, None]
        size, facing = self.bodies.size[unit, None], np.exp(1j * (self.bodies.heading[unit] + self.yaw[feet]))
        offsets = self.clip.points[feet] * facing[:, None] * size
        count = offsets.shape[1]
        found = self.ground((places[:, None] + offsets).ravel(), level.repeat(count), unit.repeat(count))
        found = found.reshape(offsets.shape) - dot(planes.slope[:, None], offsets)
        bears = np.abs(found - level) <= HIGHEST_STEP * self.standing.reach * size
        return (np.where(bears, found, level) - self.clip.rise[feet] * size).max(axis=1)
