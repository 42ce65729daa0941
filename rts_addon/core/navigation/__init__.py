"""Navigation: where a unit can stand, and the path from one point to another.

The game uses only `Navigator`, in `navigator.py`. `geometry/` has walls and the exact queries about them,
`ground/` turns the terrain into floors and walls, `navmesh/` triangulates the walls, `pathfinding/` finds
paths on one mesh, and `layers/` joins the meshes of floors that lie above each other.
"""
