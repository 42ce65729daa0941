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


def find_corridor(
    mesh: NavMesh, start: complex, goal: complex, radius: float
) -> tuple[list[Portal] | None, int]:
    """Return the portals from start to goal, or None if there is no path, and the number of edges crossed."""
    first, last = mesh.locate(start), mesh.locate(goal)
    if first == last:
        return [], 1
    arrivals = {(last[corner - 1], last[corner]) for corner in range(3)}
    position, radii, width = mesh.position, mesh.radius, mesh.width_needed(radius)
    came_from: dict[Portal, Portal | None] = {}
    queue: list[tuple[float, int, Portal, Portal | None, View]] = []
    portal: Portal | None = None
    onward = [(first[corner], first[corner - 1]) for corner in range(3)]
    view, order = (start, 0.0, start, start, start, start), 0
    while True:
        for left, right in onward:
            if (right, left) in came_from or not mesh.is_open(left, right, width):
                continue
            across = position[right] - position[left]
            direction = across / abs(across)
            left_end = position[left] + direction * (radii[left] + radius)
            through = _look_through(view, left_end, position[right] - direction * (radii[right] + radius))
            order -= 1  # among equals the newest goes first, which follows a straight line to its end
            heappush(queue, (_estimate(through, goal, direction), order, (left, right), portal, through))
        while queue:
            _, _, portal, before, view = heappop(queue)
            left, right = portal
            if portal not in came_from and (right, left) not in came_from:
                break
        else:
            return None, len(came_from)
        came_from[portal] = before
        if portal in arrivals:
            return _trace_back(came_from, portal), len(came_from)
        ahead = mesh.fan[left][right]
        onward = [(left, ahead), (ahead, right)]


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
