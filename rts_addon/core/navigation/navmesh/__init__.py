"""The navigation mesh: a Delaunay triangulation of the walls, updated a tile at a time."""
