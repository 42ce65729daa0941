"""Local planning for vehicles: tries a fan of courses, and takes the best on which the hull stays clear.

As in VFH+, a course is an arc at full lock up to some change of heading, and then a straight line. The hull
is tested at a few poses along each, against the walls and against where the other units will be by then.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, dot, to_pairs
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.avoidance_priority import has_priority
from ..common.bodies import FRIENDS
from ..common.capsules import between_spines
from ..common.vectors import length
from ..steering.neighbour_list import NeighbourList
from ..steering.wall_collision import WallCollider

FAN = np.array([0, -0.2, 0.2, -0.45, 0.45, -0.8, 0.8, -1.3, 1.3])  # radians off the wanted course
GENTLE_TURN = 0.25  # radians; a course that only begins the turn, for where the whole of it is blocked
POSES = np.array([0.06, 0.22, 0.45, 0.7, 1])  # shares of the horizon
FEW_POSES = 3  # for more, it pays to ask first whether any wall is near
MANY_POSES = 300  # of all hulls; for more, it pays to ask that of each pose
MAX_DISCS = 7  # that stand in for a hull at a wall
TAIL_SLACK = 0.3  # share of its radius by which the trailing end may swing over a wall
COMFORT = 1.3  # the room from which on a pose costs nothing
NUDGE = 0.8  # share of the contact distance at which a vehicle stops for a friend that makes way
FORESIGHT = 1.5  # seconds for which another unit is taken to keep its velocity
STRAIGHT_COST, LAST_RESORT = 0.8, 1.9  # added for not turning at all; the most that it then costs
IN_LINE = 1.8  # factor on the distance at which two hulls touch end to end
IN_LINE_COST = 4.0  # factor on the cost of deviating, for a vehicle that had better wait its turn
ROUNDING = 1e-6
# The costs of a course, next to up to 1 for the share that is blocked, and 2 for being blocked at once.
DEVIATION_COST, CHANGE_COST, TIGHTNESS_COST = 0.35, 0.08, 0.3  # per radian, per radian, and at most


@dataclass(frozen=True, eq=False)
class CourseQuery:
    """What some vehicles want to do. Every array is [V]."""

    rows: Ints
    gear: Floats  # 1 forwards, -1 in reverse
    turn: Floats  # the change of heading that it wants
    last_turn: Floats  # what is left of the one that it chose before
    circle: Floats  # the radius on which it turns
    horizon: Floats  # the distance that has to be clear
    speed: Floats  # at which it will about drive
    in_line: Bools  # see `ArcPlanner.is_in_line`

    def pick(self, chosen: Bools) -> "CourseQuery":
        return CourseQuery(*(values[chosen] for values in vars(self).values()))


class ArcPlanner:
    """Measures the room round a hull, and chooses courses by it. It keeps no state.

    Room is the distance from the spine to the nearest thing, over that at which they touch.
    """

    def __init__(
        self, agents: AgentState, neighbours: NeighbourList, walls: WallCollider, navigator: Navigator
    ) -> None:
        self._agents, self._neighbours, self._walls, self._navigator = agents, neighbours, walls, navigator

    def choose(self, query: CourseQuery) -> tuple[Floats, Floats]:
        """Return each vehicle's change of heading, and how far it can drive so, which may be infinite."""
        turn = query.turn.copy()
        free, tightness = (each[:, 0] for each in self._try(query, turn[:, None]))
        if (hindered := (free < 1) | (tightness > 0)).any():
            some = query.pick(hindered)
            wanted, side = some.turn[:, None], np.sign(some.turn[:, None])
            gentle, other_way = wanted.clip(-GENTLE_TURN, GENTLE_TURN), wanted - side * 2 * np.pi
            fan = np.hstack(
                [0 * wanted, wanted + FAN, gentle, np.where(np.abs(wanted) > 2, other_way, wanted)]
            )
            shares, tightness = self._try(some, fan)
            deviation = np.abs(fan - wanted)
            deviation[:, -2] = deviation[:, -2].clip(0, 1)
            deviation[:, -1] = np.abs(fan[:, -1]) - np.abs(some.turn)
            deviation *= np.where(some.in_line, IN_LINE_COST, 1)[:, None]
            cost = 1 - shares + (shares == 0) + DEVIATION_COST * deviation + TIGHTNESS_COST * tightness
            cost += CHANGE_COST * np.abs(fan - some.last_turn[:, None]).clip(0, 2)
            # Hulls that lie side by side cannot turn at all, and have to drive straight on until they part.
            cost[:, 0] = np.where(
                shares[:, 0] > 0, np.minimum(cost[:, 0] + STRAIGHT_COST, LAST_RESORT), np.inf
            )
            best = np.arange(len(fan)), cost.argmin(axis=1)
            turn[hindered], free[hindered] = fan[best], shares[best]
        return turn, np.where(free < 1, free * query.horizon, np.inf)

    def _try(self, query: CourseQuery, turns: Floats) -> tuple[Floats, Floats]:
        """Return [V, courses]: the share of the horizon that is clear, and how tight that is, from 0 to 1."""
        rows, circle = query.rows, query.circle[:, None, None]
        distance = query.horizon[:, None, None] * POSES * np.ones_like(turns)[..., None]
        angle = np.minimum(distance / circle, np.abs(turns)[..., None])
        turned = np.exp(1j * angle * np.sign(turns)[..., None])
        arc = circle * (np.sin(angle) + 1j * np.sign(turns)[..., None] * (1 - np.cos(angle)))
        ahead = np.exp(1j * self._agents.bodies.heading[rows]) * query.gear
        moved = ahead[:, None, None] * (arc + (distance - circle * angle) * turned)
        seconds = np.minimum(distance / query.speed[:, None, None], FORESIGHT)

        def after_start(start: float, values: np.ndarray) -> np.ndarray:
            return np.hstack([np.full((len(rows), 1), start), values.reshape(len(rows), -1)])

        poses = after_start(0, moved), after_start(1, turned)
        walls = self.room_at_walls(rows, query.gear, *poses)
        units = self.room_at_units(rows, query.gear, *poses, after_start(0, seconds))
        clear = np.ones(distance.shape, bool)
        for room in walls, units:
            clear &= (room[:, 1:] >= np.minimum(room[:, :1], 1) - ROUNDING).reshape(distance.shape)
        clear = np.logical_and.accumulate(clear, axis=2)
        tightness = ((COMFORT - np.minimum(walls, units)[:, 1:]) / (COMFORT - 1)).clip(0, 1)
        return (clear * POSES).max(axis=2), np.where(clear, tightness.reshape(clear.shape), 1).mean(axis=2)

    def room_at_walls(self, rows: Ints, gear: Floats, moved: Points, turned: Points) -> Floats:
        """Return the room [V, poses] of hulls that have `moved`, and have `turned` by a unit vector."""
        agents, room = self._agents, np.full(moved.shape, COMFORT)
        spine = agents.spine[rows] * gear.astype(complex)
        radius = agents.bodies.radius[rows]
        reach = length(moved).max(axis=1) + length(spine) + COMFORT * radius
        near = np.flatnonzero(~(self._walls.least_distance(rows) >= reach))
        if moved.shape[1] > FEW_POSES and len(near):
            near = near[self._clearance(rows[near], agents.position[rows[near]], reach[near]) < reach[near]]
        if not len(near):
            return room
        rows, spine, radius = rows[near], spine[near], radius[near]
        count = min(2 * int(np.ceil((length(spine) / radius).max())) + 1, MAX_DISCS)
        shares = np.linspace(1, -1, count)
        centres, spines = agents.position[rows, None] + moved[near], spine[:, None] * turned[near]
        vehicle, pose = np.divmod(np.arange(centres.size), moved.shape[1])
        if centres.size > MANY_POSES:
            bound = (length(spine) + COMFORT * radius)[vehicle]
            close = self._clearance(rows[vehicle], centres.ravel(), bound) < bound
            vehicle, pose = vehicle[close], pose[close]
        discs = centres[vehicle, pose] + spines[vehicle, pose] * shares[:, None]  # [discs, poses]
        each = np.tile(vehicle, count)
        distance = self._clearance(rows[each], discs.ravel(), COMFORT * radius[each])
        sizes = radius[vehicle] * (1 + TAIL_SLACK * np.minimum(shares, 0))[:, None]
        room[near[vehicle], pose] = (distance.reshape(discs.shape) / sizes).min(axis=0)
        return np.minimum(room, COMFORT) + ROUNDING

    def room_at_units(
        self, rows: Ints, gear: Floats, moved: Points, turned: Points, seconds: Floats | None = None
    ) -> Floats:
        """Return the same for the other units, after so many `seconds`. Beyond `COMFORT` it may be infinite.

        Friends that make way are not planned round, and count only once the hull is well into them.
        """
        agents, bodies, room = self._agents, self._agents.bodies, np.full(moved.shape, np.inf)
        index, own, other = self._pairs(rows)
        if not len(own):
            return room
        offset, touch = (
            agents.position[other] - agents.position[own],
            bodies.radius[own] + bodies.radius[other],
        )
        soft = ~agents.mobility.is_vehicle[other] & ~has_priority(agents, other, own)
        soft &= bodies.relation(own, other) == FRIENDS
        kept = bodies.collide(own, other)
        reach = length(agents.spine[own]) + length(agents.spine[other]) + COMFORT * touch
        drift, furthest = np.zeros(len(own), complex), length(moved).max(axis=1)[index[own]]
        if seconds is not None:  # those behind have to look out for themselves
            is_ahead = dot(offset, np.exp(1j * bodies.heading[own]) * gear[index[own]]) > 0
            kept, drift = kept & ~soft, agents.velocity[other] * is_ahead
        pairs = (kept & (length(offset) < reach + furthest + length(drift) * FORESIGHT)).nonzero()[0]
        if not len(vehicle := index[own[pairs]]):
            return room
        offsets = offset[pairs, None] - moved[vehicle]
        if seconds is not None:
            offsets += drift[pairs, None] * seconds[vehicle]
        # Only where their bounding circles come close are the hulls themselves measured.
        close = (dot(offsets, offsets) < reach[pairs, None] ** 2).ravel().nonzero()[0]
        pair, pose = np.divmod(close, moved.shape[1])
        places, pairs = vehicle[pair] * moved.shape[1] + pose, pairs[pair]
        spines = agents.spine[own][pairs] * turned.take(places), agents.spine[other][pairs]
        apart = length(between_spines(offsets.take(close), *spines))
        np.minimum.at(room.reshape(-1), places, apart / (touch * np.where(soft, NUDGE, 1))[pairs])
        return room

    def is_in_line(self, rows: Ints) -> Bools:
        """Whether each has a friendly vehicle close ahead, that goes its way and is nearer to its goal."""
        agents, (index, own, other) = self._agents, self._pairs(rows)
        offset, to_goal = agents.position[other] - agents.position[own], agents.goal - agents.position
        leads = agents.mobility.is_vehicle[other] & agents.walking[other] & agents.bodies.friends(own, other)
        leads &= (dot(to_goal[own], to_goal[other]) > 0) & (dot(offset, to_goal[own] + to_goal[other]) > 0)
        leads &= dot(offset, np.exp(1j * agents.bodies.heading[own])) > 0
        size = agents.mobility.half_length + agents.bodies.radius
        leads &= length(offset) < IN_LINE * (size[own] + size[other])
        return np.bincount(index[own[leads]], minlength=len(rows)) > 0

    def _pairs(self, rows: Ints) -> tuple[Ints, Ints, Ints]:
        """Return each unit's index in `rows`, and the pairs of one of those and a neighbour."""
        index = np.full(self._agents.count, -1)
        index[rows] = np.arange(len(rows))
        first, second = self._neighbours.first, self._neighbours.second
        own, other = np.concatenate([first, second]), np.concatenate([second, first])
        kept = (index[own] >= 0) & self._agents.bodies.solid[other]
        return index, own[kept], other[kept]

    def is_cramped(self, rows: Ints) -> Bools:
        """Whether walls on both sides, at its middle or its nose, leave each vehicle no room to turn."""
        agents, each = self._agents, np.tile(rows, 4)
        units, ahead = agents.bodies.cylinders(each), np.exp(1j * agents.bodies.heading[each])
        reach = (agents.mobility.half_length[each] + units.radius) * ahead
        start = agents.position[each] + reach * np.repeat([0, 0, 0.8, 0.8], len(rows))
        end = start + reach * np.repeat([1j, -1j, 1j, -1j], len(rows))
        is_open = self._navigator.among(units.medium).in_sight(
            to_pairs(start), to_pairs(end), 0, units.z, units.height
        )
        sides = is_open.reshape(4, -1)
        return ~((sides[0] | sides[1]) & (sides[2] | sides[3]))

    def _clearance(self, rows: Ints, points: Points, reach: Floats) -> Floats:
        units = self._agents.bodies.cylinders(rows)
        return self._navigator.among(units.medium).clearance(to_pairs(points), reach, units.z, units.height)[
            0
        ]
