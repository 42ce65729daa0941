"""Cruising: the units of a large crowd that nothing disturbs go straight on, without steering.

About once a second, a review gives each unit its velocity until the next, and looks ahead for that time.
Those who might meet a wall, a stranger or each other are steered as usual, and so is a band round them, which
takes up the disturbance. The others leave the neighbour list, and a tick only adds their velocities.

A stranger is a unit of another group: a formation, or those with orders of their own who head the same way.
"""

import numpy as np

from ..base.arrays import Bools, Floats, Ints, any_of
from ..base.clock import DT
from ..base.geometry2d import Points, dot, to_pairs, to_points, wrapped
from ..navigation.navigator import Navigator
from .common.agent_state import AgentState
from .common.broad_phase import overlapping_pairs
from .common.cell_hash import SLOTS, cells_of, cells_round, mark_round
from .common.settings import MovementSettings
from .common.vectors import TINY, length, sum_by_row
from .formations.group import FormationGroup
from .formations.group_moves import GroupMoves
from .locomotion.constraints import MotionConstraints
from .paths.path_follower import PathFollower
from .sleep import SleepScheduler
from .steering.neighbour_list import MAX_SPEED_FACTOR

# With fewer, the reviews and the copying of the other rows cost more than cruising saves.
FEWEST_CRUISERS = 600
LEAST_SHARE = 0.6  # of all units that move
REVIEW_DISTANCE = 5.0  # radii walked between two reviews
MIN_REVIEW_TICKS, MAX_REVIEW_TICKS = 10, 30
EASING_TICKS = 8  # in which a new velocity and heading are taken up
MAX_CHANGE = 0.25  # of the velocity at a review, as a share of the pace; and of the heading, in radians
MAX_DRIFT = 0.35  # share of its pace by which a unit's velocity may differ from the mean of those round it
SECTORS = 16  # of the compass, each of which makes one group of the units with orders of their own
LAST_LEG = 3 * REVIEW_DISTANCE  # radii from its goal within which such a unit steers
PAIR_SLACK = 0.14  # share of the way to the next review by which a member's reach is extended to find pairs
MOST_NEIGHBOURS = 16  # that are tried in each strip; a heap has a conflict among any so many
WALL_ROOM, BAND = 2.0, 8.0  # radii


class CruiseControl:
    """Chooses the units that cruise, and moves them."""

    def __init__(
        self,
        agents: AgentState,
        navigator: Navigator,
        moves: GroupMoves,
        follower: PathFollower,
        constraints: MotionConstraints,
        sleep: SleepScheduler,
    ) -> None:
        self._agents, self._navigator, self._constraints, self._sleep = agents, navigator, constraints, sleep
        self._moves, self._follower = moves, follower
        self.next_review = 0  # a tick
        self._rows: Ints = np.zeros(0, np.intp)
        # For each of those rows.
        self._position: Points = np.zeros(0, complex)
        self._velocity = self._acceleration = self._position  # the latter per tick, while it eases
        self._turn: Floats = np.zeros(0)
        self._easing_ticks = 0
        self._top_pace = 0.0  # that the last review has reckoned with

    @property
    def is_on(self) -> bool:
        return len(self._rows) > 0

    def stop(self) -> None:
        """Have everybody steer again until the next review."""
        if self.is_on:
            self._take(self._rows[:0])

    def step(self, tick: int, settings: MovementSettings, allowed: bool) -> bool:
        """Move the cruisers by one tick. Return whether that leaves nobody who has to be steered."""
        if self.is_on and self._is_disturbed():
            self.stop()
        if allowed and tick >= self.next_review:
            self._review(list(self._moves.groups.values()), tick, settings)
        if not self.is_on:
            return False
        self._advance()
        return not self._sleep.is_anybody_restless()

    def _is_disturbed(self) -> bool:
        """Whether a cruiser has been woken or has another order, or anybody is faster than was foreseen."""
        agents = self._agents
        changed = self._sleep.woken() | agents.redirected | ~agents.walking
        return bool(any_of(agents.cruising & changed) or agents.pace.max() > self._top_pace)

    def _advance(self) -> None:
        agents, rows = self._agents, self._rows
        if self._easing_ticks:
            self._easing_ticks -= 1
            self._velocity = self._velocity + self._acceleration
            agents.velocity[rows] = to_points(agents.bodies.velocity)[rows] = self._velocity
            agents.bodies.heading[rows] = wrapped(agents.bodies.heading[rows] + self._turn)
        self._position = self._position + self._velocity * DT
        agents.position[rows] = to_points(agents.bodies.position)[rows] = self._position
        self._constraints.elevation.follow_ground(agents.cruising)

    def _review(self, groups: list[FormationGroup], tick: int, settings: MovementSettings) -> None:
        """Choose who cruises until the next review."""
        agents, self.next_review = self._agents, tick + MAX_REVIEW_TICKS
        enough = max(FEWEST_CRUISERS, LEAST_SHARE * np.count_nonzero(agents.walking))
        marching = np.count_nonzero(agents.travelling & ~agents.at_work)
        if marching < enough or self._navigator.ground.has_speeds:
            self.stop()
            return
        wanted = agents.desired_motion()[0]
        turn = wrapped(np.angle(wanted) - agents.bodies.heading)
        group_of = self._steady_members(groups, wanted, turn)
        rows: Ints = (group_of > 0).nonzero()[0]
        if len(rows) >= enough:
            radii_per_tick = (agents.pace[rows] / agents.bodies.radius[rows]).max() * DT
            ticks = min(int(REVIEW_DISTANCE / radii_per_tick), MAX_REVIEW_TICKS)
            too_fast = ticks < MIN_REVIEW_TICKS
            rows = rows[:0] if too_fast else self._undisturbed(group_of, wanted, ticks * DT, settings)
        if len(rows) < enough:
            self.stop()
            return
        self._take(rows)
        self.next_review, self._easing_ticks = tick + ticks, EASING_TICKS
        self._acceleration = (wanted[rows] - self._velocity) * (1 / EASING_TICKS)
        self._turn = turn[rows] * (1 / EASING_TICKS)

    def _take(self, rows: Ints) -> None:
        agents, before = self._agents, self._rows
        agents.cruising[before], agents.cruising[rows] = False, True
        agents.redirected[:] = False
        self._constraints.facing.resume(before[~agents.cruising[before]])
        self._sleep.note_cruisers(rows)
        self._rows, self._position, self._velocity = rows, agents.position[rows], agents.velocity[rows]

    def _steady_members(self, groups: list[FormationGroup], wanted: Points, turn: Floats) -> Ints:
        """[N]: a number above 0 for the group of each member that already walks about as it should."""
        agents, mobility = self._agents, self._agents.mobility
        steady = agents.walking & agents.movable & ~(agents.queueing | agents.giving_way)
        steady &= np.isnan(mobility.acceleration) & np.isnan(mobility.turn_rate)
        steady &= (mobility.half_length == 0) & ~mobility.flies
        steady &= (length(wanted - agents.velocity) < MAX_CHANGE * agents.pace) & (np.abs(turn) < MAX_CHANGE)
        group_of = np.zeros(agents.count, np.int32)
        for number, group in enumerate(groups, 1):
            rows = group.rows_in_open_lanes()
            group_of[rows[steady[rows]]] = number
        rows = self._on_last_leg(steady)
        sector = np.rint(np.angle(wanted[rows]) * (SECTORS / (2 * np.pi))).astype(np.intp) % SECTORS
        group_of[rows] = len(groups) + 1 + sector
        if len(rows := group_of.nonzero()[0]) >= FEWEST_CRUISERS:
            cells = cells_of(agents.position[rows], BAND * float(agents.bodies.radius[rows].max()))
            mean = sum_by_row(cells, wanted[rows], SLOTS)[cells] / np.bincount(cells)[cells]
            group_of[rows[length(wanted[rows] - mean) > MAX_DRIFT * agents.pace[rows]]] = 0
        return group_of

    def _on_last_leg(self, among: Bools) -> Ints:
        """Return those of the units that walk straight at distant goals of their own."""
        agents = self._agents
        rows = (among & self._follower.independent & agents.travelling & ~agents.at_work).nonzero()[0]
        far = length(agents.goal[rows] - agents.position[rows]) > LAST_LEG * agents.bodies.radius[rows]
        return rows[far & (agents.steer_target[rows] == agents.goal[rows])]

    def _undisturbed(
        self, group_of: Ints, wanted: Points, seconds: float, settings: MovementSettings
    ) -> Ints:
        """Return the steady members that are well away from whatever may happen in so many seconds."""
        agents, bodies = self._agents, self._agents.bodies
        rows = (group_of > 0).nonzero()[0]
        self._top_pace = float(max(agents.pace.max(), bodies.speed.max()))
        radius, way = bodies.radius[rows], length(wanted[rows]) * seconds
        size = float((bodies.radius + agents.mobility.half_length).max(where=bodies.solid, initial=0))
        side = size * (2 + settings.look_ahead) + way.max() + self._top_pace * MAX_SPEED_FACTOR * seconds
        cells = cells_of(agents.position, side)
        own, units = cells[rows], bodies.cylinders(rows)
        room = way + WALL_ROOM * radius
        navigator, points = self._navigator.among(units.medium), to_pairs(agents.position[rows])
        at_wall = navigator.clearance(points, 1.01 * room, units.z, units.height)[0] < room
        sources = cells[bodies.solid & (group_of == 0)], own[at_wall], _borders(own, group_of[rows])
        is_calm = ~mark_round(np.concatenate(sources), 1)[own]
        if np.count_nonzero(is_calm) < FEWEST_CRUISERS:
            return rows[:0]
        # The velocity is eased in, which puts a member where it would be with this one throughout.
        velocity = wanted[rows] + (agents.velocity[rows] - wanted[rows]) * (EASING_TICKS * DT / 2 / seconds)
        ways: Points = velocity * complex(seconds)
        meeting = _meetings(agents.position[rows], ways, radius, settings.separation_distance)
        own = cells_of(agents.position[rows], BAND * float(radius.max()))
        return rows[is_calm & ~mark_round(own[meeting], 1)[own]]


def _borders(cells: Ints, group: Ints) -> Ints:
    """Return the cells in which members of one group are among those of another, or next to them."""
    owner = np.zeros(SLOTS, np.int32)
    owner[cells] = group
    held = (owner > 0).nonzero()[0]
    beside = owner[cells_round(held, 1)]
    meets = ((beside > 0) & (beside != owner[held, None])).any(axis=1)
    return np.concatenate([cells[owner[cells] != group], held[meets]])


def _meetings(position: Points, way: Points, radius: Floats, separation: float) -> Ints:
    """Return the indices of the units that come too near each other as each goes its straight `way`."""
    middle = position + way * 0.5
    reach = radius * separation + PAIR_SLACK * length(way)
    first, second, _ = overlapping_pairs(middle, reach, MOST_NEIGHBOURS)
    offset, shift = middle[second] - middle[first], way[second] - way[first]
    when = (-dot(offset, shift) / (dot(shift, shift) + TINY)).clip(-0.5, 0.5)
    meets = length(offset + shift * when) < (radius[first] + radius[second]) * ((1 + separation) / 2)
    return np.concatenate([first[meets], second[meets]])
