"""Navigation: where a unit can stand, and the path from one point to another.

The game uses only `Navigator`, in `navigator.py`. `geometry/` turns the level into walls and answers exact
queries about them, `navmesh/` triangulates the walls, and `pathfinding/` finds paths.
"""
