"""Right of way: settles who goes first where units cannot sidestep, by priority inheritance (as in PIBT).

A unit that is jammed at a wall takes a ticket, and the earliest ticket goes first. Whoever stands or walks
against it leaves its line: aside if there is room, and else back along the passage. Those behind such a unit
give way to the same winner. Units that follow the winner share its ticket, so a gap for one passes a whole
convoy at a time, like a one-lane bridge. A ticket that is taken in the open, after a longer jam, clears only
the line of its holder, since a crowd there has room to flow round.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.clock import DT
from ...base.geometry2d import Points, dot
from ...base.unit_table import per_unit
from ...navigation.navigator import Navigator
from ..common.agent_state import JAMMED_AFTER, AgentState
from ..common.avoidance_priority import has_priority
from ..common.bodies import FRIENDS
from ..common.narrowing import NarrowState
from ..common.navigator_queries import can_walk_straight
from ..common.vectors import length, normalize_or_zero
from .blocker_avoidance import ADJACENT
from .collision_avoidance import MARGIN
from .neighbour_list import NeighbourList
from .traffic import AHEAD, OPPOSED

# Times are in seconds.
TICKET_TIME = 1.5  # for which a ticket outlasts its last use
FUTILE_AFTER = 4.0  # a ticket that leaves its holder jammed for this long is handed back
WAIT_TIME = 0.7  # for which a unit waits once it is out of the way, as more of the convoy may follow


class RightOfWay(NarrowState):
    """Decides which units give way in a narrow passage, and steers them clear. Every array is [N]."""

    _ticket = per_unit(np.inf)  # when it, or the head of its convoy, was jammed
    _expires = per_unit(0.0)
    _cornered = per_unit(False)  # that was at a wall, or at units that will not yield
    _winner_row = per_unit(0)  # the true row of the unit to which it gives way, if it does
    _winner = per_unit(0)  # that unit's index in this tick
    _waits_until = per_unit(0.0)
    has_ticket = per_unit(False)

    def __init__(self, agents: AgentState, neighbours: NeighbourList, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours, self._navigator = agents, neighbours, navigator
        self._now = 0.0

    def update(self, ticks: int) -> None:
        """Hand out tickets, pass them on, and steer those who give way. `ticks` have gone by."""
        agents = self._agents
        self._now += ticks * DT
        jammed = agents.jam_time >= JAMMED_AFTER
        if not any_of(jammed | self.has_ticket | agents.giving_way):
            return
        self._renew_tickets(jammed)
        self._end_waits()
        if any_of(self.has_ticket):
            heading = normalize_or_zero(agents.steer_target - agents.position) * agents.walking
            self._negotiate(heading, jammed)
            self._make_room(heading)

    def _negotiate(self, heading: Points, jammed: Bools) -> None:
        """Let convoys form, and find who has to give way to the holders of tickets."""
        passing_on = self._agents.giving_way & self._cornered[self._winner]
        holders = self._pairs_from(self.has_ticket)
        self._find_passages(heading)
        self._join_convoys(*holders, heading, jammed)
        self._challenge(*holders, heading, jammed)
        if any_of(passing_on):
            self._pass_on(*self._pairs_from(passing_on), heading)

    def _end_waits(self) -> None:
        """Find each winner among the units that are awake, and let those go on who need wait no longer."""
        agents = self._agents
        rows = agents.giving_way.nonzero()[0]
        winners = np.minimum(agents.row.searchsorted(self._winner_row[rows]), agents.count - 1)
        waits = (agents.row[winners] == self._winner_row[rows]) & self.has_ticket[winners]
        waits &= (self._waits_until[rows] > self._now) & agents.movable[rows]
        self._winner[:] = 0
        self._winner[rows], agents.giving_way[rows] = winners, waits
        agents.making_room[rows[~waits]] = 0

    def _pairs_from(self, chosen: Bools) -> tuple[Ints, Ints]:
        """Return each chosen unit with each neighbour that it can touch."""
        bodies, first, second = self._agents.bodies, self._neighbours.first, self._neighbours.second
        one, two = chosen[first].nonzero()[0], chosen[second].nonzero()[0]
        own, other = np.concatenate([first[one], second[two]]), np.concatenate([second[one], first[two]])
        kept = self._agents.movable[own] & self._agents.movable[other]
        if not self._agents.all_collide:
            kept &= bodies.collide(own, other)
        return own[kept], other[kept]

    def _renew_tickets(self, jammed: Bools) -> None:
        """Take back old tickets and issue new ones. Of those that come at once, the nearest goes first."""
        agents = self._agents
        futile = (agents.jam_time > FUTILE_AFTER) & (self._ticket < self._now - FUTILE_AFTER)
        self._ticket[(self._expires < self._now) | futile | ~agents.travelling] = np.inf
        cornered = (agents.wall_normal != 0) | (agents.bypass_angle != 0)
        claims = jammed & (cornered | (agents.jam_time > FUTILE_AFTER / 2))
        claims &= agents.travelling & ~(agents.bodies.patient & agents.at_work)
        if len(new := (claims & np.isinf(self._ticket) & ~agents.giving_way).nonzero()[0]):
            new = new[np.argsort(length(agents.steer_target[new] - agents.position[new]), kind="stable")]
            self._ticket[new] = self._now + np.arange(len(new)) * (DT / len(new))
        self._expires[claims] = self._now + TICKET_TIME
        self.has_ticket = self._ticket < np.inf
        self._cornered = self.has_ticket & (self._cornered | claims & cornered)
        agents.holds_passage &= self.has_ticket & ~agents.giving_way

    def _find_passages(self, heading: Points) -> None:
        """Mark the ticket holders that have no room on either side, so that no priority turns them back."""
        agents = self._agents
        rows = np.flatnonzero(self.has_ticket & ~agents.holds_passage & ~agents.giving_way)
        if len(rows) and (agents.has_priorities or agents.at_work[rows].any()):
            both, sides = np.tile(rows, 2), np.repeat([2j, -2j], len(rows))
            start, units = agents.position[both], agents.bodies.cylinders(both)
            room = can_walk_straight(
                self._navigator, start, start + sides * heading[both] * units.radius, units
            )
            agents.holds_passage[rows] = ~room.reshape(2, -1).any(axis=0)

    def _join_convoys(self, leader: Ints, follower: Ints, heading: Points, jammed: Bools) -> None:
        """Let each unit share the ticket of one that moves ahead of it and goes its way."""
        agents = self._agents
        joins = (self._cornered & ~jammed & ~agents.giving_way)[leader] & agents.travelling[follower]
        if not joins.any():
            return
        leader, follower = leader[joins], follower[joins]
        ahead = normalize_or_zero(agents.position[leader] - agents.position[follower])
        joins = (dot(ahead, heading[follower]) > AHEAD) & (dot(heading[leader], heading[follower]) > 0)
        joins &= self._bound_alike(leader, follower) & (self._ticket[leader] <= self._ticket[follower])
        self._cornered[follower[joins]] = True
        agents.holds_passage[follower[joins & agents.holds_passage[leader]]] = True
        np.minimum.at(self._ticket, follower[joins], self._ticket[leader[joins]])
        np.maximum.at(self._expires, follower[joins], self._expires[leader[joins]])
        self.has_ticket = self._ticket < np.inf

    def _bound_alike(self, first: Ints, second: Ints) -> Bools:
        to_goal = self._agents.goal - self._agents.position
        return dot(to_goal[first], to_goal[second]) > 0

    def _challenge(self, own: Ints, other: Ints, heading: Points, jammed: Bools) -> None:
        """Make the units give way that stand or walk against one with an earlier ticket."""
        agents, bodies = self._agents, self._agents.bodies
        blocks = ~agents.giving_way[own] & self._in_line(own, other, heading)
        own, other = own[blocks], other[blocks]
        if not len(own):
            return
        offset = agents.position[other] - agents.position[own]
        oncoming = (dot(heading[own], heading[other]) < OPPOSED) & ~self._bound_alike(own, other)
        wedged = jammed[own] & jammed[other] & (dot(heading[other], offset) < 0)
        wedged &= agents.apart(offset, own, other) < MARGIN * (bodies.radius[own] + bodies.radius[other])
        blocks = oncoming | wedged | ~agents.travelling[other] | agents.queueing[other]
        is_parked = agents.mobility.is_vehicle[other] & ~agents.at_work[other]
        blocks &= ~has_priority(agents, other, own) | is_parked & (bodies.relation(own, other) == FRIENDS)
        # On one ticket, the unit that is further from its goal gives way.
        left = length(agents.goal - agents.position)
        blocks &= (self._ticket[own] != self._ticket[other]) | (left[own] < left[other])
        self._yield(other[blocks], own[blocks], np.full(blocks.sum(), self._now + WAIT_TIME))
        self._expires[own[blocks & agents.travelling[other]]] = self._now + TICKET_TIME

    def _pass_on(self, own: Ints, other: Ints, heading: Points) -> None:
        """Have those give way too who are where a unit is making room, or are walking up behind it.

        For a winner at work, that holds only in a gap for one. Among trees it would stop half of the crowd.
        """
        agents, radius = self._agents, self._agents.bodies.radius
        kept = agents.giving_way[own] & (other != self._winner[own])
        kept &= (agents.holds_passage | ~agents.at_work)[self._winner[own]]
        if not kept.any():
            return
        own, other = own[kept], other[kept]
        offset, winner = agents.position[other] - agents.position[own], self._winner[own]
        close = agents.apart(offset, own, other) < ADJACENT * (radius[own] + radius[other])
        away = normalize_or_zero(offset)
        pushed = dot(away, agents.making_room[own]) > AHEAD
        behind = (dot(away, heading[other]) < -AHEAD) & ~agents.giving_way[other]
        chosen = close & (pushed | behind) & ~(self._bound_alike(winner, other) & agents.travelling[other])
        chosen &= ~has_priority(agents, other, winner) & (self._ticket[winner] < self._ticket[other])
        self._yield(
            other[chosen],
            winner[chosen],
            np.where(pushed, self._now + WAIT_TIME, self._waits_until[own])[chosen],
        )

    def _yield(self, rows: Ints, winners: Ints, until: Floats) -> None:
        """Let each unit give way to the earliest of its winners, unless it has an earlier ticket itself."""
        if not len(rows):
            return
        agents, bodies, ticket = self._agents, self._agents.bodies, self._ticket
        wins = (ticket[winners] <= ticket[rows]) | has_priority(agents, winners, rows)
        wins &= ~agents.giving_way[rows] | (ticket[winners] <= ticket[self._winner[rows]])
        # Nobody jumps a queue that it belongs in, or has the right of way over an enemy in a fight.
        waiting = (agents.queueing | agents.queue_head)[rows] & bodies.patient[winners]
        wins &= ~waiting & ~(bodies.patient[rows] & bodies.hostile(rows, winners))
        rows, winners, until = rows[wins], winners[wins], until[wins]
        order = np.lexsort((length(agents.position[rows] - agents.position[winners]), ticket[winners]))
        best = order[np.unique(rows[order], return_index=True)[1]]
        rows = rows[best]
        self._winner[rows], agents.giving_way[rows] = winners[best], True
        self._winner_row[rows] = agents.row[winners[best]]
        self._waits_until[rows] = np.maximum(self._waits_until[rows], until[best])

    def _in_line(self, winners: Ints, rows: Ints, heading: Points) -> Bools:
        """Whether each unit stands on the ground that its winner is about to walk over."""
        agents, radius = self._agents, self._agents.bodies.radius
        local = (agents.position[rows] - agents.position[winners]) * heading[winners].conj()
        touch = radius[rows] + radius[winners]
        if len(agents.mobility.capsules):
            touch += np.abs(dot(agents.spine[rows], 1j * heading[winners]))
        reach = length(agents.goal[winners] - agents.position[winners]) + touch
        return (local.real > 0) & (local.real < reach) & (np.abs(local.imag) < touch)

    def _make_room(self, heading: Points) -> None:
        """Send those in a winner's line aside, or away from it where a wall leaves no room. The rest wait."""
        agents, bodies = self._agents, self._agents.bodies
        rows = agents.giving_way.nonzero()[0]
        agents.making_room[:] = 0
        if not len(rows) or not len(rows := rows[self._in_line(self._winner[rows], rows, heading)]):
            return
        winners, position, wall = self._winner[rows], agents.position[rows], agents.wall_normal[rows]
        offset, left = position - agents.position[winners], 1j * heading[winners]
        aside = left * np.copysign(1, dot(offset, left))
        way_out = aside * (MARGIN * (bodies.radius[rows] + bodies.radius[winners]) - dot(offset, aside))
        has_room = can_walk_straight(self._navigator, position, position + way_out, bodies.cylinders(rows))
        # An idler with room to step aside renews no ticket, or a slow holder would herd it across the level.
        self._expires[winners[~has_room]] = self._now + TICKET_TIME
        away = normalize_or_zero(offset)
        along_wall = 1j * wall * np.copysign(1, dot(1j * wall, away))
        back = np.where(dot(away, wall) < 0, along_wall, away)
        agents.making_room[rows] = np.where(has_room, normalize_or_zero(aside + away / 2), back)
