"""A rough search for the quickest route across layers, roads and mud: A* on a Steiner graph.

The nodes are a few points on each edge of the layers' meshes, and the waypoints inside their triangles. All
nodes of one triangle are joined by straight walks. This is the usual approximation for the weighted region
problem. The route zigzags, and `route_finder.py` pulls it tight.
"""

from dataclasses import dataclass
from heapq import heappop, heappush
from math import inf

import numpy as np

from ..navmesh.triangulation import FRAME_SITES, canonical
from .layer_stack import LayerStack
from .waypoints import Cell, Waypoints

NODE_SPACING, MAX_NODES = 6, 6  # radii between the nodes on an edge; the most on one
WORK_PER_NODE = 2
GREED = 1.04  # weighted A*: about what the zigzag of a rough route adds to the straight line


@dataclass(frozen=True)
class Spot:
    """A free point in one layer."""

    layer: int
    point: complex


@dataclass(frozen=True)
class RouteNode:
    """A point of a rough route, with the layer of the walk that ends there and the time up to it."""

    layer: int
    point: complex
    time: float


class RouteGraph:
    """The graph for one search. It is made as far as the search gets."""

    def __init__(self, stack: LayerStack, waypoints: Waypoints, radius: float) -> None:
        self._stack, self._waypoints, self._radius = stack, waypoints, radius
        self._speed_maps = [stack.ground.speed_map(layer.number) for layer in stack.layers]
        self._point: list[complex] = waypoints.point.tolist()
        self._cells: list[list[Cell]] = list(waypoints.cells)
        self._on_edge: dict[tuple[int, int, int], range] = {}
        self._in_cell: dict[Cell, list[int]] = {}

    def search(self, starts: list[Spot], goals: list[Spot], limit: float) -> list[RouteNode] | None:
        """Return the quickest route from any start to any goal, or None if none takes less than `limit`."""
        point, pathfinder = self._point, self._stack.layers[0].pathfinder
        ends, goal = {self._add_spot(spot) for spot in goals}, goals[0].point
        slowness = GREED / max(speeds.top_speed if speeds else 1 for speeds in self._speed_maps)
        came_from = {self._add_spot(spot): (0.0, -1, spot.layer) for spot in starts}  # time, node, layer
        queue, done = [(0.0, node) for node in came_from], set()
        while queue:
            estimate, node = heappop(queue)
            if estimate > limit:
                return None
            if node in ends:
                return self._trace_back(came_from, node)
            if node in done:
                continue
            done.add(node)
            pathfinder.work += WORK_PER_NODE
            so_far = came_from[node][0]
            for cell in self._cells[node]:
                others = [other for other in self._nodes_in(cell) if other not in done]
                for other, time in zip(others, self._times(cell[0], node, others), strict=True):
                    if so_far + time < came_from.get(other, (inf,))[0]:
                        came_from[other] = so_far + time, node, cell[0]
                        heappush(queue, (so_far + time + abs(goal - point[other]) * slowness, other))
        return None

    def _times(self, layer: int, node: int, others: list[int]) -> list[float]:
        start, ends = self._point[node], [self._point[other] for other in others]
        if speeds := self._speed_maps[layer]:
            return speeds.times(np.array([start]), np.array(ends, complex)).tolist()
        return [abs(end - start) for end in ends]

    def _add_spot(self, spot: Spot) -> int:
        cell = spot.layer, self._stack.layers[spot.layer].mesh.locate(spot.point)
        nodes = self._nodes_in(cell)
        nodes.append(len(self._point))
        self._point.append(spot.point)
        self._cells.append([cell])
        return nodes[-1]

    def _nodes_in(self, cell: Cell) -> list[int]:
        if cell not in self._in_cell:
            layer, (a, b, c) = cell
            on_edges = (self._edge_nodes(layer, *sorted(edge)) for edge in ((a, b), (b, c), (c, a)))
            self._in_cell[cell] = [
                *self._waypoints.in_cell.get(cell, ()),
                *(n for own in on_edges for n in own),
            ]
        return self._in_cell[cell]

    def _edge_nodes(self, layer: int, a: int, b: int) -> range:
        """Return the nodes on an edge that the unit can cross. The outer two hug the edge's ends."""
        if (layer, a, b) not in self._on_edge:
            mesh, radius, first = self._stack.layers[layer].mesh, self._radius, len(self._point)
            if a >= FRAME_SITES and mesh.is_open(a, b, mesh.width_needed(radius)):
                across, room = mesh.position[b] - mesh.position[a], mesh.gap(a, b) - 2 * radius
                count = min(int(room / (NODE_SPACING * radius) + 1.7), MAX_NODES)
                shares = [number / (count - 1) for number in range(count)] if count > 1 else [0.5]
                offsets = [mesh.radius[a] + radius + room * share for share in shares]
                self._point += [mesh.position[a] + across / abs(across) * offset for offset in offsets]
                sides = [(layer, canonical(a, b, mesh.fan[a][b])), (layer, canonical(b, a, mesh.fan[b][a]))]
                self._cells += [sides] * len(offsets)
            self._on_edge[layer, a, b] = range(first, len(self._point))
        return self._on_edge[layer, a, b]

    def _trace_back(self, came_from: dict[int, tuple[float, int, int]], node: int) -> list[RouteNode]:
        route = []
        while node >= 0:
            time, before, layer = came_from[node]
            route.append(RouteNode(layer, self._point[node], time))
            node = before
        return route[::-1]
