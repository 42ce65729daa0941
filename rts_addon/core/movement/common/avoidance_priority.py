"""Avoidance priority: decides which unit of a pair makes room for the other, and by how much."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from .agent_state import AgentState
from .bodies import ENEMIES
from .vectors import TINY

GIVING_WAY = 3.0  # a unit that gives way does so many times more of the avoiding


def has_priority(agents: AgentState, rows: Ints, against: Ints) -> Bools:
    """Whether each unit in `rows` leaves all the avoiding to its counterpart in `against`."""
    if agents.all_yield:
        return np.zeros(len(rows), bool)
    bodies, friends = agents.bodies, agents.bodies.friends(rows, against)
    priority = ~agents.movable[rows]
    if agents.has_priorities and len(
        above := (bodies.priority[rows] > bodies.priority[against]).nonzero()[0]
    ):
        own, other = rows[above], against[above]
        outranks = friends[above] & agents.movable[other]
        priority[above] |= outranks & ~(agents.holds_passage[other] | agents.giving_way[own])
    idle = ~agents.travelling[rows]
    if len(contested := (idle & ~friends if agents.friends_yield else idle).nonzero()[0]):
        priority[contested] = _stands_firm(agents, rows[contested], against[contested], priority[contested])
    if len(agents.mobility.vehicles):  # nobody shoves a parked vehicle, though it may be asked to give way
        priority |= idle & agents.mobility.is_vehicle[rows] & ~agents.giving_way[rows]
    return priority


def _stands_firm(agents: AgentState, own: Ints, other: Ints, outranks: Bools) -> Bools:
    """Whether each unit without a goal keeps its ground against the other. The masks count before rank."""
    bodies, relation = agents.bodies, agents.bodies.relation(own, other)
    firm = (bodies.yields_to[own] & relation) == 0
    other_firm = ((bodies.yields_to[other] & relation) == 0) & ~agents.travelling[other]
    # A standing unit blocks an enemy that walks. Of two standing enemies, the one that arrived last yields.
    newcomer = agents.displaced | agents.at_work
    blocks = (relation == ENEMIES) & ~agents.walking[own]
    blocks &= agents.walking[other] | (newcomer[other] & ~newcomer[own])
    return np.where(firm == other_firm, outranks | blocks, firm | ~agents.movable[own])


def avoidance_shares(agents: AgentState, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Return each side's share of the avoiding. Small, fast units do more. Both are 0 if neither yields."""
    agility = agents.pace / agents.bodies.radius
    if any_of(agents.giving_way):
        agility[agents.giving_way] *= 1 + GIVING_WAY
    of_first, of_second = agility[first], agility[second]
    if not agents.all_yield:
        yields = ~has_priority(agents, np.concatenate([first, second]), np.concatenate([second, first]))
        of_first *= yields[: len(first)]
        of_second *= yields[len(first) :]
    total = of_first + of_second + TINY
    return of_first / total, of_second / total
