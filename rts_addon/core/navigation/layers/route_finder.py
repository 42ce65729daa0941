"""Finds the quickest route for one radius, across the layers of a stack and over roads and mud.

The exact shortest path in one layer is tried first. If a link or a road lies near enough to beat it, the
Steiner graph is searched, and its route is pulled tight by exact paths between a few of its nodes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby
from math import inf

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points
from ..pathfinding.reachability import Region
from .layer_stack import LayerStack
from .nav_layer import NavLayer
from .route_graph import RouteGraph, RouteNode, Spot
from .waypoints import Waypoints

SLACK = 1.002  # a tight path is taken unless it is slower than this times what it replaces
ROUGH_EXCESS = 1.1  # a rough route can be this much slower than the tight one that it stands for
WORTH_A_SEARCH = 1.03  # no route is sought that could at best be quicker by less than this factor
SAME_DISTANCE = 1e-3  # radii


@dataclass(frozen=True)
class LayeredPath:
    """A path whose every corner has the layer of the walk that ends there."""

    spots: list[Spot]
    arrives: bool  # at the goal, or at the nearest free point to a goal that is blocked


class RouteFinder:
    """Answers one path or reachability query."""

    def __init__(self, stack: LayerStack, radius: float, waypoints: Callable[[], Waypoints]) -> None:
        self._stack, self._layers, self._radius, self._find_waypoints = stack, stack.layers, radius, waypoints
        self._is_plain = len(stack.layers) == 1 and not stack.ground.has_speeds

    @cached_property
    def _waypoints(self) -> Waypoints:
        return self._find_waypoints()

    def route(self, start: complex, z: float, goal: complex, goal_z: float) -> LayeredPath:
        """Return the route to the goal, or else to the nearest reachable point."""
        starts, goals = self.free_spots(start, z), self.free_spots(goal, goal_z)
        if not starts:
            return LayeredPath([Spot(0, start)] * 2, False)
        if len(self._layers) > 1:  # a search in vain would visit every node
            reach = self.reach(starts)
            goals = [each for each in goals if any(self._holds(*part, each) for part in reach)]
        spots = self._quickest(starts, goals) if goals else None
        if not (arrives := spots is not None):
            spots = self._quickest(starts, [self._nearest_reachable(starts, goal, goal_z)])
        spots = spots or starts[:1] * 2
        lead_in = [] if spots[0].point == start else [Spot(spots[0].layer, start)]
        return LayeredPath(lead_in + spots, arrives)

    def reachable(self, start: complex, z: float, points: Points, heights: Floats) -> Bools:
        """Whether the unit can get to each point, and stand there."""
        found, held = np.zeros(len(points), bool), self._stack.holding(points, heights)
        for entry, _ in self.reach(self.free_spots(start, z)):
            rows = np.flatnonzero(held[entry.layer] & ~found)
            found[rows] = self._layers[entry.layer].connected(entry.point, points[rows], self._radius)
        return found

    def free_spots(self, point: complex, z: float) -> list[Spot]:
        """Return the nearest free point, in each layer that has it and whose mesh covers it."""
        points, heights, radius = np.array([point]), np.array([z]), self._radius
        held = list(compress(self._layers, self._stack.holding(points, heights)[:, 0]))
        held = [layer for layer in held if layer.tiles.covers(points, radius)[0]] or held
        found: list[tuple[NavLayer, Points, Floats]]
        found = [(layer, points, np.zeros(1)) for layer in held if layer.fits(points, radius)[0]]
        if not found:
            found = [
                (layer, *self._stack.free_in(layer, points, np.array([radius]), heights)) for layer in held
            ]
        least = min(distance[0] for _, _, distance in found) + SAME_DISTANCE * radius
        return [
            Spot(layer.number, free.item())
            for layer, free, distance in found
            if distance <= least < inf and layer.tiles.covers(free, radius)[0]
        ]

    def reach(self, starts: list[Spot]) -> list[tuple[Spot, Region]]:
        """Return each region that the unit can get to, with a point in it, by flood fill over the links."""
        found: list[tuple[Spot, Region]] = []
        regions: list[list[Region]] = [[] for _ in self._layers]
        pending = {
            (each.layer, self._layers[each.layer].mesh.locate(each.point)): each.point for each in starts
        }
        while pending:
            (layer, triangle), point = pending.popitem()
            if any(triangle in region.triangles for region in regions[layer]):
                continue
            regions[layer].append(region := self._layers[layer].region(point, self._radius))
            found.append((Spot(layer, point), region))
            for inside, beyond in self._waypoints.linked[layer].items() if len(self._layers) > 1 else ():
                if inside in region.triangles:
                    pending |= beyond
        return found

    def is_fenced_in(self, point: complex, z: float) -> bool:
        """Whether the ground that can be reached from here goes on where the mesh ends."""
        return any(
            self._layers[entry.layer].tiles.on_fence(region.boundary_sites(self._layers[entry.layer].mesh))
            for entry, region in self.reach(self.free_spots(point, z))
        )

    def _holds(self, entry: Spot, region: Region, spot: Spot) -> bool:
        return (
            entry.layer == spot.layer and self._layers[spot.layer].mesh.locate(spot.point) in region.triangles
        )

    def _are_connected(self, one: Spot, other: Spot) -> bool:
        """Whether two spots of a layer are joined within it."""
        return self._holds(one, self._layers[one.layer].region(one.point, self._radius), other)

    def _is_straight(self, layer: int, start: complex, goal: complex) -> bool:
        return bool(self._layers[layer].in_sight(np.array([start]), np.array([goal]), self._radius)[0])

    def _nearest_reachable(self, starts: list[Spot], goal: complex, z: float) -> Spot:
        candidates = []
        for entry, region in self.reach(starts):
            layer = self._layers[entry.layer]
            spot = Spot(entry.layer, layer.nearest_covered(goal, self._radius))
            if not (self._holds(entry, region, spot) and layer.fits(np.array([spot.point]), self._radius)[0]):
                spot = Spot(entry.layer, layer.nearest_reachable(entry.point, goal, self._radius))
            rise = np.nan_to_num(self._stack.floor_heights(spot.layer, np.array([spot.point]))[0] - z)
            candidates.append((abs(complex(abs(spot.point - goal), rise)), spot))
        return min(candidates, key=lambda candidate: candidate[0])[1]

    def _quickest(self, starts: list[Spot], goals: list[Spot]) -> list[Spot] | None:
        pairs = [(start, goal) for start in starts for goal in goals if start.layer == goal.layer]
        if len(self._layers) > 1:
            pairs = [pair for pair in pairs if self._are_connected(*pair)]
            pairs.sort(key=lambda pair: not self._is_straight(pair[0].layer, pair[0].point, pair[1].point))
        planar = self._planar(pairs[0][0].layer, pairs[0][0].point, pairs[0][1].point) if pairs else None
        if self._is_plain or (not planar and len(self._layers) == 1):
            return planar
        time = self._time(planar) if planar else inf
        if not self._may_be_beaten(starts[0].point, goals[0].point, time):
            return planar
        rough = RouteGraph(self._stack, self._waypoints, self._radius).search(
            starts, goals, time * ROUGH_EXCESS
        )
        tight = self._tighten(rough) if rough else None
        return tight if tight and self._time(tight) * SLACK < time else planar

    def _may_be_beaten(self, start: complex, goal: complex, time: float) -> bool:
        """Whether a route by way of some waypoint could be quicker: the ellipse test."""
        maps = [self._stack.ground.speed_map(layer.number) for layer in self._layers]
        top_speed = max(speeds.top_speed if speeds else 1 for speeds in maps)
        by_way_of = np.abs(self._waypoints.point - start) + np.abs(self._waypoints.point - goal)
        return time == inf or bool((by_way_of * WORTH_A_SEARCH < time * top_speed).any())

    def _planar(self, layer: int, start: complex, goal: complex) -> list[Spot] | None:
        is_straight = not self._is_plain and self._is_straight(layer, start, goal)
        corners = (
            [start, goal] if is_straight else self._layers[layer].corners_between(start, goal, self._radius)
        )
        return [Spot(layer, corner) for corner in corners] if corners else None

    def _time(self, spots: list[Spot]) -> float:
        """Return how long the walk takes at a speed of 1."""
        points, layers = (
            np.array([spot.point for spot in spots]),
            np.array([spot.layer for spot in spots[1:]]),
        )
        times = np.abs(np.diff(points))
        for layer in set(layers.tolist()):
            if speeds := self._stack.ground.speed_map(layer):
                times[layers == layer] = speeds.times(
                    points[:-1][layers == layer], points[1:][layers == layer]
                )
        return float(times.sum())

    def _tighten(self, rough: list[RouteNode]) -> list[Spot]:
        """Pull each layer's stretch tight, and then the joints between the pieces."""
        spots, joints, first = [Spot(rough[1].layer, rough[0].point)], [], 0
        for layer, nodes in groupby(rough[1:], lambda node: node.layer):
            last = first + len(list(nodes))
            for piece in self._pieces(layer, rough[first : last + 1]):
                spots += piece[1:]
                joints.append(len(spots) - 1)
            first = last
        for joint in reversed(joints[:-1]):
            if shortcut := self._shortcut(spots[joint - 1 : joint + 2]):
                spots[joint : joint + 2] = shortcut[1:]
        return spots

    def _pieces(self, layer: int, nodes: list[RouteNode]) -> list[list[Spot]]:
        """Return the shortest path between the ends, unless it is slower. Then each half is tried."""
        path = self._planar(layer, nodes[0].point, nodes[-1].point)
        if len(nodes) == 2:
            return [path or [Spot(layer, node.point) for node in nodes]]
        has_speeds = self._stack.ground.has_speeds
        if path and (not has_speeds or self._time(path) <= (nodes[-1].time - nodes[0].time) * SLACK):
            return [path]
        middle = len(nodes) // 2
        return self._pieces(layer, nodes[: middle + 1]) + self._pieces(layer, nodes[middle:])

    def _shortcut(self, bend: list[Spot]) -> list[Spot] | None:
        """Return a quicker way past the middle of three corners, in a layer that holds the other two."""
        ends = np.array([bend[0].point, bend[2].point])
        z = [self._stack.floor_heights(bend[1 + end].layer, ends[end : end + 1])[0] for end in (0, 1)]
        for layer in np.flatnonzero(self._stack.holding(ends, np.array(z)).all(axis=1)).tolist():
            own = self._layers[layer]
            if not (own.fits(ends, self._radius) & own.tiles.covers(ends, self._radius)).all():
                continue
            if self._are_connected(Spot(layer, bend[0].point), Spot(layer, bend[2].point)):
                path = self._planar(layer, bend[0].point, bend[2].point)
                if path and self._time(path) <= self._time(bend):
                    return path
        return None
