"""A* over the mesh's edges, for the corridor that holds a short path.

Costs taken between the middles of edges zigzag, and pick the wrong side of a rock among large triangles. So
each step carries the last corner of its path and the wedge that is still in view from there, and is costed
by the straight line.
"""

from heapq import heappop, heappush
from math import inf

from .mesh import Mesh

Portal = tuple[int, int]  # an edge's left and right site, as a unit that crosses it sees them
# A path's last corner, its length up to there, and the left and right limit of the wedge from there, or 0.
View = tuple[complex, float, complex, complex]


def find_corridor(
    mesh: Mesh, start: complex, goal: complex, radius: float
) -> tuple[list[Portal] | None, int]:
    """The portals from start to goal, or None if there is no way, and the number of edges crossed."""
    first, last = mesh.locate(start), mesh.locate(goal)
    if first == last:
        return [], 1
    arrivals = {(last[corner - 1], last[corner]) for corner in range(3)}
    position, radii, width = mesh.position, mesh.radius, mesh.width_needed(radius)
    came_from: dict[Portal, Portal | None] = {}
    queue: list[tuple[float, int, Portal, Portal | None, View]] = []
    portal: Portal | None = None
    onward = [(first[corner], first[corner - 1]) for corner in range(3)]
    view, order = (start, 0.0, 0j, 0j), 0
    while True:
        for left, right in onward:
            if (right, left) in came_from or not mesh.is_open(left, right, width):
                continue
            across = position[right] - position[left]
            way = across / abs(across)
            left_end = position[left] + way * (radii[left] + radius)
            through = _look_through(view, left_end, position[right] - way * (radii[right] + radius))
            order -= 1  # among equals the newest goes first, which follows a straight line to its end
            heappush(queue, (_estimate(through, goal, left_end, way), order, (left, right), portal, through))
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
    """Narrow the wedge to a portal, or turn a corner if none of the portal is in view.

    (u / v).imag > 0 says that u points to the left of v.
    """
    corner, length, left, right = view
    to_left, to_right = left_end - corner, right_end - corner
    if left and (to_right / left).imag > 0:
        return corner + left, length + abs(left), to_left - left, to_right - left
    if right and (to_left / right).imag < 0:
        return corner + right, length + abs(right), to_left - right, to_right - right
    if left and (to_left / left).imag > 0:
        to_left = left
    if right and (to_right / right).imag < 0:
        to_right = right
    return corner, length, to_left, to_right


def _estimate(view: View, goal: complex, on_portal: complex, way: complex) -> float:
    """The length of a path that goes on through the wedge and the portal, and then straight to the goal."""
    corner, length, left, right = view
    to_goal, beyond = goal - corner, ((goal - on_portal) / way).imag
    if beyond < 0:  # the path has to come back, so mirror the goal in the portal
        to_goal -= 2j * beyond * way
    past_left, past_right = left and (to_goal / left).imag > 0, right and (to_goal / right).imag < 0
    if not (past_left or past_right):
        return length + abs(to_goal)
    by_left = abs(left) + abs(to_goal - left) if past_left else inf
    by_right = abs(right) + abs(to_goal - right) if past_right else inf
    return length + min(by_left, by_right)


def _trace_back(came_from: dict[Portal, Portal | None], last: Portal) -> list[Portal]:
    portals = [last]
    while before := came_from[portals[-1]]:
        portals.append(before)
    return portals[::-1]
