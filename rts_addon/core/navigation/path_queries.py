"""Path and reachability queries, for any size of unit and on any floor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from math import nan
from typing import TypeVar

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.geometry2d import Points, to_pairs, to_points
from .geometry.level import NavigationSettings, Terrain
from .ground.mesh_ground import MeshGround
from .ground.storeys import inside_solids
from .layers.layer_stack import LayerStack
from .layers.nav_layer import NavLayer, UnitSizes
from .layers.route_finder import LayeredPath, RouteFinder
from .layers.route_graph import Spot
from .layers.wall_queries import MIN_RADIUS
from .layers.waypoints import Waypoints, find_waypoints
from .level_queries import Each, LevelQueries
from .navmesh.tile_cache import WORK_PER_SITE
from .path_result import PathResult, path_of
from .pathfinding.cell_search import CellSearch
from .pathfinding.disc_bypass import bypass_discs

QUERY_WORK = 100  # what any path costs before its search begins, in mesh edges
KEPT_WAYPOINTS = 16  # radii
NEARLY = 0.98  # a straight walk at this share of the top speed cannot be beaten

T = TypeVar("T")


class PathQueries(LevelQueries):
    """Finds paths on the layers that `Navigator` builds, and counts the work that this takes."""

    version: int
    _terrain: Terrain
    _settings: NavigationSettings
    _sizes: UnitSizes
    _layers: list[NavLayer]  # of all stacks
    _disc: tuple[complex, float] | None = None  # the Caravan's range
    _in_game = True
    _waypoints: dict[tuple[float, float], tuple[object, Waypoints]] | None = None  # by size, with a stamp

    @property
    def work_done(self) -> int:
        """A running count of the mesh edges that searches have visited, and of other work in that measure."""
        return (
            self._only.pathfinder.work if self._only else sum(layer.pathfinder.work for layer in self._layers)
        )

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Run queries from outside the game, such as the interface's, without affecting the simulation."""
        self._swap_pathfinders()
        try:
            yield
        finally:
            self._swap_pathfinders()

    def layers_for(self, height: float) -> LayerStack:
        """Return the layers on which a unit of this height walks."""
        return self._stacks[int(self._stack_number(height))]

    def in_range(self, points: Points, radius: Each = 0) -> Bools:
        """Whether units may walk at each point. Only a Caravan's strict range leaves any out."""
        if self._disc and self._settings.strict_range:
            return self._layers[0].tiles.in_disc(points, radius)
        return np.ones(len(points), bool)

    def is_best_straight(
        self, starts: Points, ends: Points, radius: Floats, z: Each, height: Each, end_z: Each
    ) -> Bools:
        """Whether each straight walk is possible, and so quick that no search could do better."""
        best = self.in_sight(to_pairs(starts), to_pairs(ends), radius, z, height, end_z)
        if self._disc and self._settings.strict_range:
            best &= self.in_range(starts, radius) & self.in_range(ends, radius)
        if self.ground.has_speeds:
            maps = [self.ground.speed_map(layer) for layer in range(self.ground.layers)]
            distance, top_speed = np.abs(ends - starts), max(each.top_speed for each in maps if each)
            is_short = distance < 8 * radius
            best &= is_short | (self.walking_times(starts, ends, z) * NEARLY * top_speed <= distance)
        return best

    def find_path(self, start: Floats, goal: Floats, radius: float, height: float = 0) -> PathResult:
        """Find the quickest path for a unit, to the goal or else the nearest reachable point.

        Both points are [2] or [3]. Without a z, the start is on the highest floor and the goal on the one
        that is quickest to walk to. A start that is blocked first takes the nearest way out.
        """
        stack, radius = self.layers_for(height), max(float(radius), self._sizes.smallest * MIN_RADIUS)
        (origin, z), (wanted, goal_z) = self._located(start, True), self._located(goal, False)
        stack.layers[0].pathfinder.work += QUERY_WORK
        ends = np.array([origin, wanted])
        if not self.in_range(ends[:1], radius)[0]:
            route = LayeredPath(
                [Spot(int(stack.holding(ends[:1], np.array([z])).argmax()), origin)] * 2, False
            )
        elif (
            not self.has_floors
            and self.is_best_straight(ends[:1], ends[1:], np.array([radius]), z, height, goal_z)[0]
        ):
            route = LayeredPath([Spot(0, origin), Spot(0, wanted)], True)
        elif not stack.layers[0].has_mesh:
            route = self._path_by_cells(stack.layers[0], ends, radius)
        else:
            route = self._with_mesh(
                stack,
                radius,
                (origin, z),
                (wanted, goal_z),
                lambda finder: finder.route(origin, z, wanted, goal_z),
                lambda route: route.arrives,
            )
        complete = route.arrives and abs(route.spots[-1].point - wanted) <= radius * MIN_RADIUS
        return path_of(route, stack, radius, complete)

    def reachable(
        self, start: Floats, points: Floats, radius: float, z: Each = nan, height: float = 0
    ) -> Bools:
        """Return [N]: whether a path from `start` to each point would be complete."""
        places, radius = to_points(points), max(radius, self._sizes.smallest * MIN_RADIUS)
        heights, origin = np.broadcast_to(z, len(places)), self._located(start, True)
        free = self.fits(points, radius, z, height) & self.in_range(places, radius)
        if not (layer := self.layers_for(height).layers[0]).has_mesh:
            entry = layer.nearest_free(np.array([origin[0]]), radius).item()
            found, work = self._cell_search(layer, radius).reachable(entry, places)
            layer.pathfinder.work += work
            return free & found
        if free.any() and self.in_range(np.array([origin[0]]), radius)[0]:
            furthest = int(np.argmax(np.abs(places - origin[0]) * free))
            return free & self._with_mesh(
                self.layers_for(height),
                radius,
                origin,
                (places.item(furthest), heights.item(furthest)),
                lambda finder: finder.reachable(*origin, places, heights),
                lambda found: bool(found[free].all()),
            )
        return np.zeros(len(places), bool)

    def landing(self, origin: Floats, goal: complex, z: float, radius: float, height: float) -> Floats:
        """Return the free place [3] nearest to a goal, for a unit that is put there from `origin` [3].

        It may be on an island, but not on the ground inside a wall or a rock that is sunk into the terrain.
        For such a goal it is the nearest place that the unit could walk to.
        """
        point = self.nearest_walkable(to_pairs([goal]), radius, z, height)
        place, chest = np.append(point, self.height_at(point, z)), np.array([0, 0, height / 2])
        ground = self.ground
        if isinstance(ground, MeshGround) and inside_solids(ground, (place + chest)[None], origin + chest)[0]:
            path = self.find_path(origin, place, radius, height)
            return np.append(path.corners[-1], self.height_at(path.corners[-1:], path.z[-1]))
        return place

    def bypass_discs(
        self, starts: Points, goals: Points, radius: Floats, height: Floats
    ) -> dict[int, Points]:
        """Find, without the mesh, the paths that only have to pass a few discs. See `disc_bypass.py`.

        It finds none where a road or another floor could matter.
        """
        if self._only and not self.ground.has_speeds and not (self._disc and self._settings.strict_range):
            return bypass_discs(self._only.wall_index(), starts, goals, radius, self._only.pathfinder)
        found: dict[int, Points] = {}
        plain = self.ground.is_plain_between(starts, goals) & self.in_range(starts) & self.in_range(goals)
        for stack, rows, (*query, chosen) in self._by_stack(height, starts, goals, radius, plain):
            layer, (first, last, size) = stack.layers[0], (values[chosen] for values in query)
            paths = bypass_discs(layer.wall_index(), first, last, size, layer.pathfinder)
            found |= {rows[chosen].item(row): corners for row, corners in paths.items()}
        return found

    def _cell_search(self, layer: NavLayer, radius: float) -> CellSearch:
        return CellSearch(self._terrain.free_cells, self.ground.grid_cell, layer.wall_index(), radius)

    def _path_by_cells(self, layer: NavLayer, ends: Points, radius: float) -> LayeredPath:
        corners, arrives, work = self._cell_search(layer, radius).path(
            *layer.nearest_free(ends, radius).tolist()
        )
        layer.pathfinder.work += work
        lead_in = [] if corners[0] == ends[0] else [ends.item(0)]
        return LayeredPath([Spot(0, corner) for corner in lead_in + corners], arrives)

    def _with_mesh(
        self,
        stack: LayerStack,
        radius: float,
        start: tuple[complex, float],
        goal: tuple[complex, float],
        query: Callable[[RouteFinder], T],
        succeeded: Callable[[T], bool],
    ) -> T:
        """Run a query. Beyond a Caravan's range it gets a band of mesh, widened until that will do."""
        if not self._disc or self._settings.strict_range:
            return query(self.route_finder(stack, radius))
        inside = stack.layers[0].tiles.in_disc(np.array([start[0], goal[0]]), radius).all()
        for attempt in count(0 if inside else 1):
            can_grow = True
            if attempt:
                stack = stack if self._in_game else stack.scratch_copy()
                for layer in stack.layers:
                    before = layer.mesh.changes
                    can_grow = layer.tiles.cover_band(start[0], goal[0], 2**attempt)
                    layer.pathfinder.work += WORK_PER_SITE * (layer.mesh.changes - before)
            finder = self.route_finder(stack, radius)
            found = query(finder)
            if (
                succeeded(found)
                or not can_grow
                or not all(finder.is_fenced_in(*end) for end in (start, goal))
            ):
                break
        return found

    def route_finder(self, stack: LayerStack, radius: float) -> RouteFinder:
        """Return a finder of routes and islands on the meshes as they are now."""

        def waypoints() -> Waypoints:
            stamp = (
                self.version,
                [(layer.mesh, layer.mesh.changes, layer.tiles.coverings) for layer in stack.layers],
            )
            known, key = self._waypoints or {}, (stack.height, radius)
            if key not in known or known[key][0] != stamp:
                known = dict(list(known.items())[-KEPT_WAYPOINTS:]) | {
                    key: (stamp, find_waypoints(stack, radius))
                }
            self._waypoints = known
            return known[key][1]

        return RouteFinder(stack, radius, waypoints)

    def _located(self, point: Floats, is_start: bool) -> tuple[complex, float]:
        """Return a point in plan, and the height of the floor that it means."""
        place, z = complex(point[0], point[1]), float(point[2]) if len(point) > 2 else nan
        if self.has_floors and (is_start or not np.isnan(z)):
            z = self.ground.height_at(np.array([place]), np.array([z])).item()
        return place, z if self.has_floors else nan

    def _swap_pathfinders(self) -> None:
        self._in_game = not self._in_game
        for layer in self._layers:
            layer.pathfinder, layer.spare_pathfinder = layer.spare_pathfinder, layer.pathfinder
