"""A* over the navigation mesh's edges, which finds the corridor of triangles that holds a short path.

Costs taken between the midpoints of edges zigzag, and pick the wrong side of a rock among large triangles. So
each search node carries the last corner of its path and the wedge that is still in view from there (a
funnel), and is costed by the straight line.
"""

from heapq import heappop, heappush
from math import inf

from ..navmesh.mesh import NavMesh

Portal = tuple[int, int]  # an edge's left and right site, as a unit that crosses it sees them
# A path's last corner and its length up to there, the points that bound the wedge on the left and the right,
# and the ends of the portal that it has reached.
View = tuple[complex, float, complex, complex, complex, complex]


class CorridorSearch:
    """One search, which can stop after any edge and go on later, as long as the mesh has not changed."""

    def __init__(self, mesh: NavMesh, start: complex, goal: complex, radius: float) -> None:
        self.mesh, self.changes, self._goal, self._radius = mesh, mesh.changes, goal, radius
        first, last = mesh.locate(start), mesh.locate(goal)
        self.is_done = first == last
        self.portals: list[Portal] | None = [] if self.is_done else None  # from start to goal, once found
        self._arrivals = {(last[corner - 1], last[corner]) for corner in range(3)}
        self._came_from: dict[Portal, Portal | None] = {}
        self._queue: list[tuple[float, int, Portal, Portal | None, View]] = []
        self._width, self._order = mesh.width_needed(radius), 0
        for corner in () if self.is_done else range(3):
            self._push(first[corner], first[corner - 1], None, (start, 0.0, start, start, start, start))

    def run(self, most: float = inf) -> int:
        """Search until it is done or has crossed so many edges, and return how many it has crossed."""
        came_from, queue, fan, crossed = self._came_from, self._queue, self.mesh.fan, 0
        while queue and crossed < most:
            _, _, portal, before, view = heappop(queue)
            left, right = portal
            if portal in came_from or (right, left) in came_from:
                continue
            came_from[portal], crossed = before, crossed + 1
            if portal in self._arrivals:
                self.portals = _trace_back(came_from, portal)
                queue.clear()
            else:
                self._push(left, ahead := fan[left][right], portal, view)
                self._push(ahead, right, portal, view)
        self.is_done = not queue
        return crossed

    def _push(self, left: int, right: int, before: Portal | None, view: View) -> None:
        """Queue an edge, if the unit fits through it."""
        mesh, radius = self.mesh, self._radius
        if (right, left) in self._came_from or not mesh.is_open(left, right, self._width):
            return
        position, radii = mesh.position, mesh.radius
        across = position[right] - position[left]
        direction = across / abs(across)
        left_end = position[left] + direction * (radii[left] + radius)
        through = _look_through(view, left_end, position[right] - direction * (radii[right] + radius))
        self._order -= 1  # among equals the newest goes first, which follows a straight line to its end
        estimate = _estimate(through, self._goal, direction)
        heappush(self._queue, (estimate, self._order, (left, right), before, through))


def _look_through(view: View, left_end: complex, right_end: complex) -> View:
    """Narrow the wedge to the next portal, turning corners until some of it is in view.

    (u / v).imag > 0 says that u points to the left of v.
    """
    corner, length, left, right, last_left, last_right = view
    for _ in range(2):  # round the wedge's bound, and then perhaps round an end of the last portal
        if left != corner and ((right_end - corner) / (left - corner)).imag > 0:
            corner, length = left, length + abs(left - corner)
        elif right != corner and ((left_end - corner) / (right - corner)).imag < 0:
            corner, length = right, length + abs(right - corner)
        else:
            break
        left, right = last_left, last_right
    if left == corner or ((left_end - corner) / (left - corner)).imag <= 0:
        left = left_end
    if right == corner or ((right_end - corner) / (right - corner)).imag >= 0:
        right = right_end
    return corner, length, left, right, left_end, right_end


def _estimate(view: View, goal: complex, direction: complex) -> float:
    """Return the A* priority: the length of a path through the wedge and the portal, then to the goal."""
    corner, length, left, right, left_end, right_end = view
    beyond = ((goal - left_end) / direction).imag
    if beyond < 0:  # the path has to come back, so mirror the goal in the portal
        goal -= 2j * beyond * direction
    to_goal = goal - corner
    by_left = by_right = inf
    if left != corner and (to_goal / (left - corner)).imag > 0:
        by_left = abs(left - corner) + _round_end(left, left_end, goal, 1)
    if right != corner and (to_goal / (right - corner)).imag < 0:
        by_right = abs(right - corner) + _round_end(right, right_end, goal, -1)
    return length + (abs(to_goal) if by_left == by_right == inf else min(by_left, by_right))


def _round_end(start: complex, end: complex, goal: complex, side: int) -> float:
    """Return the length from start to goal, round the portal's end on that side if it is in the way."""
    if end != start and ((goal - start) / (end - start)).imag * side > 0:
        return abs(end - start) + abs(goal - end)
    return abs(goal - start)


def _trace_back(came_from: dict[Portal, Portal | None], last: Portal) -> list[Portal]:
    portals = [last]
    while before := came_from[portals[-1]]:
        portals.append(before)
    return portals[::-1]
