"""The paths that single units follow, corner by corner, like Detour's path corridor."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.clock import DT
from ...base.geometry2d import Points
from ...base.unit_table import UnitState, by_row, per_unit
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState, PathStatus
from ..common.navigator_queries import CORNER, Corners, can_walk_straight
from .roadblocks import Roadblocks

CORNER_REACHED = 0.3  # radii
SHORTCUT_SLACK = 1.01  # on roads and mud, a corner is cut unless that is slower by this factor


class PathCorridors(UnitState):
    """Holds each unit's remaining corners, and moves its steering target from one to the next."""

    _corners: dict[int, Corners] = by_row()  # by row, the corners after the steering target
    _has_corners = per_unit(False)
    _next_corner = per_unit(np.zeros((), CORNER))

    def __init__(self, agents: AgentState, navigator: Navigator, roadblocks: Roadblocks) -> None:
        agents.table.attach(self)
        self._agents, self._navigator, self._roadblocks = agents, navigator, roadblocks

    def clear(self, rows: Ints) -> None:
        self._has_corners[rows] = False

    def corners(self, row: int) -> Corners:
        """Return the corners of a unit's path after its steering target."""
        return self._corners[row] if self._has_corners[row] else np.zeros(0, CORNER)

    def can_walk_to(self, rows: Ints, points: Points, z: Floats) -> Bools:
        agents = self._agents
        starts, units = agents.position[rows], agents.bodies.cylinders(rows)
        clear = can_walk_straight(self._navigator, starts, points, units, z)
        return clear & ~self._roadblocks.cross(rows, starts, points) if self._roadblocks.exist else clear

    def head_straight_meanwhile(self, rows: Ints) -> None:
        """Let those who wait for a path, and have none to follow, walk straight at their targets."""
        is_complete = self._agents.path_status[rows] == PathStatus.COMPLETE
        self.head_straight(rows[is_complete & ~self._has_corners[rows]])

    def head_straight(self, rows: Ints) -> None:
        agents = self._agents
        agents.steer_target[rows] = agents.goal[rows] = agents.target[rows]
        agents.steer_z[rows] = agents.goal_z[rows] = agents.target_z[rows]
        agents.distance_beyond[rows] = 0
        self._has_corners[rows] = False

    def follow(self, rows: Ints, paths: list[Corners], status: PathStatus, is_new_target: bool) -> None:
        """Put each unit on its path, which is given by the corners after its start."""
        agents, before = self._agents, self._remaining_distance(rows)
        corners = (
            paths[0] if len(paths) == 1 else np.frombuffer(b"".join(map(np.ndarray.tobytes, paths)), CORNER)
        )
        counts = np.array(list(map(len, paths)))
        last = counts.cumsum() - 1
        first, points = last + 1 - counts, corners["point"]
        agents.goal[rows], agents.goal_z[rows] = points[last], corners["z"][last]
        agents.set_path_status(rows, status)
        legs = np.zeros(len(points))  # the one that ends at each corner
        legs[1:] = np.abs(points[1:] - points[:-1])
        legs[first] = 0
        agents.steer_target[rows], agents.distance_beyond[rows] = points[first], np.add.reduceat(legs, first)
        self._next_corner[rows] = corners[first]
        for path in paths:
            path.flags.writeable = False  # so that copies of the world share it
        self._corners.update(zip(rows.tolist(), paths, strict=True))
        self._turn_corners(rows)
        # A longer path round a new wall does not count as lost progress; being pushed off the old one does.
        agents.best_remaining[rows] += (self._remaining_distance(rows) - before) * is_new_target

    def advance(self, cuts: int) -> None:
        """Advance each steering target past corners that are reached, blocked or can be cut.

        Only so many `cuts` are tried, by the units that are nearest to their corners.
        """
        agents = self._agents
        rows = self._has_corners.nonzero()[0]
        while len(rows):
            radius = agents.bodies.radius[rows]
            near = np.minimum(np.maximum(agents.pace[rows] * DT, CORNER_REACHED * radius), radius)
            distance = np.abs(agents.steer_target[rows] - agents.position[rows])
            past = distance < near
            if agents.has_floors:
                past &= ~(
                    np.abs(agents.steer_z[rows] - agents.bodies.z[rows]) > agents.bodies.height[rows] / 2
                )
            past |= agents.steer_target_blocked[rows]
            agents.steer_target_blocked[rows] = False
            if cuts:
                trying = distance.argsort(kind="stable")[:cuts]
                past[trying] |= self._can_cut_corner(rows[trying])
                cuts -= len(trying)
            if not any_of(past):
                break
            self._turn_corners(rows[past])
            rows = rows[past & self._has_corners[rows]]

    def _remaining_distance(self, rows: Ints) -> Floats:
        agents = self._agents
        return np.abs(agents.steer_target[rows] - agents.position[rows]) + agents.distance_beyond[rows]

    def _turn_corners(self, rows: Ints) -> None:
        """Make the next corner of each unit's path its steering target."""
        agents, corner = self._agents, self._next_corner[rows]
        beyond = agents.distance_beyond[rows] - np.abs(corner["point"] - agents.steer_target[rows])
        agents.steer_target[rows], agents.steer_z[rows] = corner["point"], corner["z"]
        for row in rows.tolist():
            self._corners[row] = rest = self._corners[row][1:]
            self._has_corners[row] = goes_on = len(rest) > 0
            if goes_on:
                self._next_corner[row] = rest[0]
        agents.distance_beyond[rows] = np.maximum(beyond, 0) * self._has_corners[rows]

    def _can_cut_corner(self, rows: Ints) -> Bools:
        """Whether each unit can walk straight to the corner after its steering target, and lose no time."""
        agents, after = self._agents, self._next_corner[rows]
        can = self.can_walk_to(rows, after["point"], after["z"])
        if self._navigator.ground.has_speeds and can.any():
            here, corner, z = agents.position[rows], agents.steer_target[rows], agents.bodies.z[rows]
            times = self._navigator.walking_times
            by_corner = times(here, corner, z) + times(corner, after["point"], agents.steer_z[rows])
            can &= times(here, after["point"], z) <= by_corner * SHORTCUT_SLACK
        return can
