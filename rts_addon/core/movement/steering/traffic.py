"""Steering rules for dense crowds, with no room to sidestep: slow down, keep right, and form lanes."""

import numpy as np

from ...base.arrays import Floats, any_of
from ...base.geometry2d import Points, dot
from ..common.agent_state import AgentState
from ..common.vectors import ONE, TINY, length, normalize_or_zero, saturate
from .collision_avoidance import KEEP_RIGHT
from .neighbour_list import NeighbourList
from .pairs import NeighbourPairs

AHEAD = 0.5  # cosine of the angle within which a neighbour is ahead
IN_LINE = 0.85  # a neighbour is in the way if it would be passed within this share of the contact distance
HEADWAY = 0.8  # gap to the unit ahead, in contact distances, that allows full speed
CREEP_SPEED = 0.45  # share of its speed that a unit keeps in a jam, so that jams loosen
MAX_OVERLAP = 0.04  # overlap at which it stops pressing forward, so that no pressure builds up
OPPOSED = -0.3  # cosine of the angle beyond which two headings are head on
HELD_UP = 0.5  # share of its speed that a unit must lose to get the full bias
GOAL_FADE = 10.0  # radii from its goal within which a unit causes no bias, and gets less of it
MAX_LANE_TURN = 0.7  # radians


def following_speed_share(agents: AgentState, velocity: Points, pairs: NeighbourPairs) -> Floats:
    """Return the share of its velocity that each unit can keep without running into the one ahead."""
    if not len(pairs):
        return np.ones(agents.count)
    speed = length(velocity) + TINY
    heading = velocity * ((agents.walking | agents.giving_way) / speed)
    own, other, bearing, pair = pairs.ahead(heading, 0)
    if not len(own):
        return np.ones(agents.count)
    spacing = (pairs.distance / pairs.contact_distance)[pair]
    in_line = (bearing.real > AHEAD) & (np.abs(bearing.imag) * spacing < IN_LINE)
    leaving = np.maximum((agents.velocity[other] * (heading.conj() * (1 / speed))[own]).real, 0)
    limit = np.minimum(
        np.where(in_line, leaving + (spacing - 1) / HEADWAY + CREEP_SPEED, 1), 1 + (spacing - 1) / MAX_OVERLAP
    )
    binding = (limit < 1).nonzero()[0]
    share = np.ones(agents.count)
    np.minimum.at(share, own[binding], limit[binding])
    return np.maximum(share, 0)


def keep_right_bias(
    agents: AgentState, desired: Points, speed: Floats, pairs: NeighbourPairs, bias: Floats
) -> Floats:
    """Return how strongly each unit veers right, from 0 to 1.

    The bias starts where crowds meet head on and spreads backwards, so that they wheel past each other.
    """
    if not len(pairs):
        return np.zeros(agents.count)
    scale = np.reciprocal(speed + TINY)
    heading = desired * scale
    lost = saturate((ONE - (agents.velocity * heading.conj()).real * scale) / HELD_UP)
    own, other, _, _ = pairs.ahead(heading * (lost > 0), AHEAD)
    if not len(own):
        return np.zeros(agents.count)
    to_goal, goal_distance = agents.goal - agents.position, agents.goal_distance / GOAL_FADE
    # Units that converge on one gap from both sides are bound the same way, and need only take turns.
    meet = ((heading[own] * heading[other].conj()).real < OPPOSED).nonzero()[0]
    opposed = (dot(to_goal[own[meet]], to_goal[other[meet]]) < 0) & (goal_distance[other[meet]] > 1)
    neighbour_bias = bias[other]
    neighbour_bias[meet[opposed]] = 1
    some = (neighbour_bias > 0).nonzero()[0]
    bias = np.zeros(agents.count)
    np.maximum.at(bias, own[some], neighbour_bias[some])
    return bias * lost * np.minimum(goal_distance, 1)


def lane_turn(agents: AgentState, neighbours: NeighbourList, desired: Points) -> Floats:
    """Return the angle by which each unit at work turns towards a lane that goes its way.

    Among oncoming traffic, it is drawn in behind those ahead who go its way, and away from those who do not.
    """
    commuting = agents.at_work & agents.walking & ~agents.bodies.patient
    if np.count_nonzero(commuting) < 2:
        return np.zeros(agents.count)
    both = (commuting[neighbours.first] & commuting[neighbours.second]).nonzero()[0]
    first, second = neighbours.first[both], neighbours.second[both]
    own, other = np.concatenate([first, second]), np.concatenate([second, first])
    radius, heading = agents.bodies.radius, normalize_or_zero(desired)
    alike = dot(heading[own], heading[other])
    if not any_of(oncoming := alike < OPPOSED):
        return np.zeros(agents.count)
    local = (
        (agents.position[other] - agents.position[own]) * heading[own].conj() / (radius[own] + radius[other])
    )
    oncoming &= agents.all_collide or agents.bodies.collide(own, other)
    oncoming &= ~agents.seek_each_other(own, other)
    pull = alike * np.tanh(local.imag + KEEP_RIGHT * oncoming) * (local.real > 0) / (1 + length(local))
    turn = np.bincount(own, pull * (oncoming | (alike > 0)), agents.count).astype(float)
    fade = np.minimum(length(agents.steer_target - agents.position) / (GOAL_FADE * radius), 1)
    return (
        np.clip(turn, -MAX_LANE_TURN, MAX_LANE_TURN) * fade * (np.bincount(own, oncoming, agents.count) > 0)
    )
