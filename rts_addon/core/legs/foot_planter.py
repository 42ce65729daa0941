"""Foot locking: keeps planted feet still on the ground, and takes steps when the body moves off them.

A foot that its clip has down is locked by its lowest point, so it still rolls from heel to toe. It drifts
from where the clip would have it, and makes that up in its next swing. A body that turns, is jostled or has
stopped has no swing to wait for, so its feet also take steps of their own, in two groups that take turns.

Those turns follow the clock, and a standing foot takes each of them, as high as it has far to go, which is
mostly not at all. So every foot is put down afresh within `MEMORY` ticks, and a planter that starts that long
before a tick gives the same footing as one that has run all along. A seek and a bake rely on this.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points, dot, wrapped
from .ground_fit import CLEARANCE, GroundFit
from .ground_probe import GroundHeights
from .motion import BodyPlaces, ClipFeet, Footing, RowArrays, StandingPose, tilted

LONGEST_STANCE = 45  # ticks, after which a foot no longer waits for its clip to lift it
BIPED_STEP, QUICK_STEP = 6, 4  # ticks. The feet of a long body have further to go in a turn
MEMORY = LONGEST_STANCE + 3 * BIPED_STEP + 12  # the rest lets the body's easing run out

# In lengths of a leg.
STRAINED = 0.42  # the drift at which a foot does not wait for its swing
MOST_DRIFT = 0.7  # beyond this it is pulled along, and skips
MOST_LEAD = 0.3  # how far ahead of a moving body a step may land
HIGHEST_HOP = 0.1
NEGLIGIBLE = 1e-3  # a shorter way takes no step, or rounding would decide whether a foot is lifted
LIFTED = 0.01  # a step that is no higher yet is called off, if the foot is needed after all
TELEPORT = 2.5  # in one tick

STRAINED_YAW, MOST_YAW = 0.6, 1.2  # radians
UNBEARABLE = 2.5  # times that strain, at which even the only foot that is down takes a step
STALLS_BELOW = 0.75  # of the speed at which a turn moves the feet
STALL_RATE = 0.25  # in a tick
EASING = 0.35  # the share of the way to the feet's plane that the body covers in a tick
INCLINE_EASING = 0.18
FOLLOWS_FEET = 0.6  # the share of their mean drift
BIPED_LEAN, LONG_BODY_LEAN = 0.45, 0.8  # of the legs: 0 is upright, and 1 is square to the slope
MOST_OUTRUN = 1.6  # a body's speed over that of its clip's planted feet


@dataclass(eq=False)
class PlanterState(RowArrays):
    """What the planter keeps from one tick to the next, besides the footing."""

    position: Points  # [n]
    heading: Floats  # [n]
    points: Points  # [n, L, Q]: as in `ClipFeet`
    centre: Points  # [n, L]
    rise: Floats  # [n, L, Q]
    travel: Floats  # [n, L]
    was_down: Bools  # [n, L]
    was_single: Bools  # [n]
    ticks_down: Ints  # [n, L]: since a gait last lifted it
    is_stepping: Bools  # [n, L]
    hop_height: Floats  # [n, L]
    incline: Points  # [n]: the ground's gradient along the body's way, evened out over stairs


class FootPlanter:
    """Plants the feet of n units of one rig, tick by tick. A shallow copy is a snapshot."""

    def __init__(
        self, standing: StandingPose, bodies: BodyPlaces, clip: ClipFeet, ground: GroundHeights
    ) -> None:
        """Start with each foot where its clip has it."""
        self._standing = standing
        rank = np.zeros(len(standing.home), int)  # along its side of the body
        is_left = standing.home.imag > standing.home.imag.mean()
        for side in (is_left, ~is_left):
            rank[side] = standing.home.real[side].argsort().argsort()
        self._group = (rank + is_left) % 2  # diagonal pairs, or an insect's tripods
        self.state, self.footing = self._fresh(bodies, clip, ground)
        self.earlier = self.footing  # of the tick before

    def step(
        self, bodies: BodyPlaces, clip: ClipFeet, ground: GroundHeights, is_new: Bools | bool = False
    ) -> None:
        """Advance by one tick. The units that are new [n] start afresh, as do those that have teleported."""
        standing, old, was = self._standing, self.state, self.footing
        size, reach = bodies.size[:, None], standing.reach * bodies.size[:, None]
        facing, faced = size * np.exp(1j * bodies.heading)[:, None], size * np.exp(1j * old.heading)[:, None]
        moved, turn = bodies.position - old.position, wrapped(bodies.heading - old.heading)[:, None]
        in_clip = bodies.position[:, None] + facing * clip.centre
        # On a body that is still, a foot that the animator slides or pivots is left to do so.
        is_still = (clip.gait == 0) | ((moved == 0) & (turn[:, 0] == 0))
        as_keyed = (clip.is_single & old.was_single & is_still)[:, None]
        stall = self._stall(clip, turn)
        clip = clip.stalled(stall)
        gait = clip.gait[:, None]

        is_locked = clip.is_down & old.was_down
        yaw = np.clip(was.yaw - turn * is_locked, -MOST_YAW, MOST_YAW)
        rolled = self._roll(clip, as_keyed, faced * np.exp(1j * was.yaw), facing * np.exp(1j * yaw))
        slid = as_keyed * facing * (clip.centre - old.centre)
        drift = np.where(is_locked, was.spot + rolled + slid - in_clip, was.drift)

        # A swing makes up the drift in step with the distance that it covers.
        to_go = facing * clip.to_go
        covered = np.abs(in_clip - was.spot + was.drift) + 1e-9 * size
        swing = ~is_locked * gait**2 * np.where(clip.is_down, 1, covered / (covered + np.abs(to_go)))
        # How the foot's place under the body moves in a tick, apart from the walking that a gait shows.
        carried = (facing - faced) * standing.home + moved[:, None] * (1 - gait)
        ticks_down = np.where(clip.is_down | (gait < 0.5), old.ticks_down + 1, 0)
        strain = np.maximum(
            np.abs(drift - 1.5 * standing.step_ticks * carried) / (STRAINED * reach),
            np.abs(yaw - standing.step_ticks * turn) / STRAINED_YAW,
        )
        has_support = clip.is_down @ (self._group[:, None] != self._group)  # from a foot of the other group
        is_due = np.where(gait < 0.5, has_support | (gait == 0), ticks_down > LONGEST_STANCE)
        is_due |= clip.is_down & (strain > np.where(has_support, 1, UNBEARABLE))
        is_stepping, progress, stride = self._take_turns(bodies.tick, is_due, LIFTED * reach)
        lead = _at_most(carried * standing.step_ticks / 2, MOST_LEAD * reach)
        turn_lead = np.clip(turn * standing.step_ticks / 2, -STRAINED_YAW, STRAINED_YAW)
        distance = np.abs(lead - drift) + np.abs(turn_lead - yaw) * standing.half_size.real * size
        distance *= distance > NEGLIGIBLE * reach
        hop_height = np.maximum(old.hop_height, np.minimum(distance / 2, HIGHEST_HOP * reach))
        hop_height = hop_height * (is_stepping & (progress < 1))

        share = np.maximum(swing, stride * is_stepping)
        is_leading = is_stepping & (swing < 1)
        drift = drift + (lead * is_leading - drift) * share
        is_pulled = np.abs(drift) > (MOST_DRIFT + NEGLIGIBLE) * reach
        drift = _at_most(drift, MOST_DRIFT * reach)
        yaw = yaw + (turn_lead * is_leading - yaw) * share
        spot, hop = in_clip + drift, hop_height * np.sin(math.pi * progress)
        is_locked &= ((share == 0) | (hop_height == 0)) & ~is_pulled
        is_up = ~clip.is_down | (hop_height > 0) | is_pulled
        hop = _clear_of_the_ground(hop, clip.lift * size, np.abs(spot - was.spot), size, is_up, is_locked)
        share = np.where(to_go == 0, share, swing)  # from here on, of the way to the next landing
        landing = np.where(
            share < 1, in_clip + to_go + self._overshoot(clip, moved, size) + lead * is_leading, spot
        )
        fit = GroundFit(standing, bodies, clip, ground, yaw)
        planes = fit.follow(was, spot, landing, share, hop)
        fit.settle(planes, was, spot, is_locked)

        body_level, body_slope = fit.body_plane(spot, planes)
        expected = was.body_level + dot(planes.slope.mean(axis=1), moved)
        body_level = expected + (body_level - expected) * EASING
        body_slope = was.body_slope + (body_slope - was.body_slope) * EASING
        incline = old.incline + (fit.incline(moved) - old.incline) * INCLINE_EASING
        body_shift = (
            was.body_shift + (self._body_shift(bodies, clip, drift, incline) - was.body_shift) * EASING
        )
        tail_rise = was.tail_rise + (fit.tail_rise() - was.tail_rise) * INCLINE_EASING
        self.earlier = was
        self.footing = Footing(
            spot,
            drift,
            is_locked,
            yaw,
            hop,
            stall,
            body_level,
            body_slope,
            body_shift,
            tail_rise,
            **vars(planes),
        )
        self.state = self._state_of(
            bodies, clip, ticks_down, is_stepping & (progress < 1), hop_height, incline
        )
        has_jumped = np.hypot(np.abs(moved), bodies.z - body_level) > TELEPORT * reach[:, 0]
        if (is_new := is_new | has_jumped).any():
            state, footing = self._fresh(bodies, clip, ground)
            self.earlier = was[np.arange(len(is_new))]
            self.state[is_new] = state[is_new]
            self.footing[is_new] = self.earlier[is_new] = footing[is_new]

    def take_over(self, at: Ints, other: "FootPlanter", its_own: Ints) -> None:
        """Have some units of a new planter go on from where they are in another."""
        self.earlier = self.earlier[np.arange(len(self.state.heading))]
        self.state[at], self.footing[at] = other.state[its_own], other.footing[its_own]
        self.earlier[at] = other.earlier[its_own]

    def _stall(self, clip: ClipFeet, turn: Floats) -> Floats:
        """Return how far each gait has stalled, from 0 to 1. It does where turning moves the feet more."""
        by_gait = np.abs(clip.centre - self.state.centre).max(axis=1)
        by_turning = np.abs(turn * self._standing.home).max(axis=1)
        stalls = (clip.gait > 0) & (by_gait < STALLS_BELOW * by_turning)
        return np.clip(self.footing.stall + np.where(stalls, STALL_RATE, -STALL_RATE), 0, 1)

    def _overshoot(self, clip: ClipFeet, moved: Points, size: Floats) -> Points:
        """Return how much further [n, L] each swing goes, where the body outruns its clip's feet."""
        speed, by_clip = np.abs(moved)[:, None] + 1e-9 * size, (self.state.travel - clip.travel) * size
        excess = np.where(by_clip > 0, speed / np.maximum(by_clip, speed / MOST_OUTRUN) - 1, 0)
        return moved[:, None] / speed * excess * clip.travel * size

    def _body_shift(self, bodies: BodyPlaces, clip: ClipFeet, drift: Points, incline: Points) -> Points:
        """Return how far the hips move in plan [n], so that they need not crouch for a foot to reach.

        They follow the feet's drift. They also move downhill, which swings the legs square to the slope.
        """
        standing = self._standing
        lean = (LONG_BODY_LEAN if standing.pitches else BIPED_LEAN) * standing.hip_height
        return FOLLOWS_FEET * drift.mean(axis=1) - incline * (lean * bodies.size * clip.gait)

    def _roll(self, clip: ClipFeet, as_keyed: Bools, before: Points, now: Points) -> Points:
        """Return how far the middle of each sole moves if its lowest point stays still.

        `before` and `now` [n, L] turn and scale a sole into the world.
        """
        old, slope = self.state, self.footing.slope
        units, legs = np.ogrid[: len(slope), : slope.shape[1]]
        pivot = units, legs, (clip.rise + old.rise).argmin(axis=2)
        point, rise = clip.points[pivot], clip.rise[pivot]
        moved = before * np.where(as_keyed, point, old.points[pivot]) - now * point
        return tilted(slope, moved, ~as_keyed * (old.rise[pivot] - rise) * np.abs(now))

    def _take_turns(self, tick: Ints, is_due: Bools, lifted: Floats) -> tuple[Bools, Floats, Floats]:
        """Return which feet step [n, L], how far they have come, and the share of the rest to cover now."""
        ticks = self._standing.step_ticks
        turn, done = np.divmod(tick[:, None], ticks)
        goes_on = self.state.is_stepping & (is_due | (self.state.hop_height > lifted))
        is_stepping = np.where(done == 0, is_due & (turn % 2 == self._group), goes_on)
        before, after = (1 - np.cos(math.pi * each / ticks) for each in (done, done + 1))
        return (
            is_stepping,
            (done + 1) / ticks,
            np.where(done + 1 == ticks, 1, (after - before) / (2 - before)),
        )

    def _fresh(
        self, bodies: BodyPlaces, clip: ClipFeet, ground: GroundHeights
    ) -> tuple[PlanterState, Footing]:
        shape = clip.centre.shape
        spot = bodies.position[:, None] + (bodies.size * np.exp(1j * bodies.heading))[:, None] * clip.centre
        fit = GroundFit(self._standing, bodies, clip, ground, yaw=np.zeros(shape))
        planes = fit.under(spot)
        drift, is_locked, hop = np.zeros(shape, complex), np.zeros(shape, bool), np.zeros(shape)
        body = np.zeros(shape[0]), *fit.body_plane(spot, planes), np.zeros(shape[0], complex), fit.tail_rise()
        footing = Footing(spot, drift, is_locked, fit.yaw, hop, *body, **vars(planes))
        return self._state_of(
            bodies, clip, np.zeros(shape, int), is_locked.copy(), np.zeros(shape), np.zeros(shape[0], complex)
        ), footing

    @staticmethod
    def _state_of(
        bodies: BodyPlaces,
        clip: ClipFeet,
        ticks_down: Ints,
        is_stepping: Bools,
        hop_height: Floats,
        incline: Points,
    ) -> PlanterState:
        return PlanterState(
            bodies.position.copy(),
            bodies.heading.copy(),
            clip.points.copy(),
            clip.centre.copy(),
            clip.rise.copy(),
            clip.travel.copy(),
            clip.is_down.copy(),
            clip.is_single.copy(),
            ticks_down,
            is_stepping,
            hop_height,
            incline,
        )


def _clear_of_the_ground(
    hop: Floats, lift: Floats, travel: Floats, size: Floats, is_up: Bools, is_locked: Bools
) -> Floats:
    """Raise the hops of feet that would skim the ground. While another bears the body, they rise gently."""
    gentle = np.where(is_locked.any(axis=1, keepdims=True), 2 * np.maximum(hop, lift), np.inf)
    return np.maximum(hop, is_up * np.minimum(np.minimum(travel, CLEARANCE * size), gentle))


def _at_most(vectors: Points, length: Floats) -> Points:
    return vectors * (length / np.maximum(np.abs(vectors), length))
