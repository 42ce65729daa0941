"""A* over the mesh's edges, for the corridor that holds a short path.

Costs taken between the middles of edges zigzag, and pick the wrong side of a rock among large triangles. So
each step carries the last corner of its path and the wedge that is still in view from there, and is costed
by the straight line.
"""

from heapq import heappop, heappush

from .mesh import Mesh
from .triangulation import FRAME

Portal = tuple[int, int]  # an edge's left and right site, as a unit that crosses it sees them


def find_corridor(
    mesh: Mesh, start: complex, goal: complex, radius: float
) -> tuple[list[Portal] | None, int]:
    """The portals from start to goal, or None if there is no way, and the number of edges crossed."""
    first, (a, b, c) = mesh.locate(start), mesh.locate(goal)
    if first == (a, b, c):
        return [], 1
    arrivals = {(a, b), (b, c), (c, a)}
    position, radii, fan, closed = mesh.position, mesh.radius, mesh.fan, mesh.closed
    width = mesh.width_needed(radius)
    came_from: dict[Portal, Portal | None] = {}
    queue: list[tuple] = []
    portal = None
    onward: tuple[Portal, ...] = ((first[1], first[0]), (first[2], first[1]), (first[0], first[2]))
    corner, cost, view_left, view_right, pushes = start, 0.0, 0j, 0j, 0
    # One loop with no calls of our own: it runs thousands of times a search. (u / v).imag > 0 says that u
    # points to the left of v.
    while True:
        for step in onward:
            left, right = step
            if step in closed or step in came_from or (right, left) in came_from:
                continue
            across = position[right] - position[left]
            length = abs(across)
            if length - radii[left] - radii[right] < width or (left < FRAME and right < FRAME):
                continue
            to_left = position[left] + across * ((radii[left] + radius) / length) - corner
            to_right = position[right] - across * ((radii[right] + radius) / length) - corner
            new_corner, new_cost, new_left, new_right = corner, cost, to_left, to_right
            if view_left and (to_right / view_left).imag > 0:
                turn = view_left
            elif view_right and (to_left / view_right).imag < 0:
                turn = view_right
            else:
                turn = 0j
                if view_left and (to_left / view_left).imag > 0:
                    new_left = view_left
                if view_right and (to_right / view_right).imag < 0:
                    new_right = view_right
            if turn:
                new_corner, new_cost = corner + turn, cost + abs(turn)
                new_left, new_right = to_left - turn, to_right - turn
            to_goal = goal - new_corner
            beyond = ((goal - position[left]) / across).imag
            if beyond < 0:  # a path through the portal has to come back: mirror the goal in it
                to_goal -= 2j * beyond * across
            if new_left and (to_goal / new_left).imag > 0:
                rest = abs(new_left) + abs(to_goal - new_left)
                if new_right and (to_goal / new_right).imag < 0:
                    rest = min(rest, abs(new_right) + abs(to_goal - new_right))
            elif new_right and (to_goal / new_right).imag < 0:
                rest = abs(new_right) + abs(to_goal - new_right)
            else:
                rest = abs(to_goal)
            pushes -= 1  # among equals the newest goes first, which follows a straight line to its end
            heappush(
                queue, (new_cost + rest, pushes, step, portal, new_corner, new_cost, new_left, new_right)
            )
        while queue:
            _, _, portal, before, corner, cost, view_left, view_right = heappop(queue)
            left, right = portal
            if portal not in came_from and (right, left) not in came_from:
                break
        else:
            return None, len(came_from)
        came_from[portal] = before
        if portal in arrivals:
            return _trace_back(came_from, portal), len(came_from)
        ahead = fan[left][right]
        onward = (left, ahead), (ahead, right)


def _trace_back(came_from: dict[Portal, Portal | None], last: Portal) -> list[Portal]:
    portals = [last]
    while before := came_from[portals[-1]]:
        portals.append(before)
    return portals[::-1]
