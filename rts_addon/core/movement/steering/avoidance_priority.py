"""Avoidance priority: decides which unit of a pair makes room for the other, and by how much."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ..common.agent_state import AgentState
from ..common.vectors import TINY


def has_priority(agents: AgentState, rows: Ints, against: Ints) -> Bools:
    """Whether each unit in `rows` leaves all the avoiding to its counterpart in `against`."""
    if agents.all_yield:
        return np.zeros(len(rows), bool)
    priority = ~agents.movable[rows]
    if agents.has_leaders:
        leading, team = agents.bodies.leading, agents.bodies.team
        priority |= (
            leading[rows] & ~leading[against] & agents.movable[against] & (team[rows] == team[against])
        )
    idle = (~agents.walking[rows]).nonzero()[0]
    enemies = idle[agents.bodies.team[rows[idle]] != agents.bodies.team[against[idle]]]
    if len(enemies):
        own, other = rows[enemies], against[enemies]
        # Of two standing enemies, the one that arrived last yields.
        newcomer = agents.displaced | agents.at_work
        priority[enemies] |= agents.walking[other] | (newcomer[other] & ~newcomer[own])
    return priority


def pass_through_each_other(agents: AgentState, first: Ints, second: Ints) -> Bools:
    """Whether each pair ignores collisions.

    Jammed workers do, or two-way traffic between trees would lock.
    """
    bodies = agents.bodies
    friends = bodies.team[first] == bodies.team[second]
    hauling = bodies.haul_direction[first] * bodies.haul_direction[second] * friends  # -1 if opposite ways
    pass_through = np.maximum(bodies.pass_through[first], bodies.pass_through[second])
    oncoming = (hauling < 0) & agents.movable[first] & agents.movable[second]
    return (hauling != 0) & (pass_through + oncoming >= 2)


def avoidance_shares(agents: AgentState, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Return each side's share of the avoiding. Small, fast units do more. Both are 0 if neither yields."""
    agility = agents.pace / agents.bodies.radius
    of_first = agility[first] * ~has_priority(agents, first, second)
    of_second = agility[second] * ~has_priority(agents, second, first)
    scale = 1 / (of_first + of_second + TINY)
    return of_first * scale, of_second * scale
