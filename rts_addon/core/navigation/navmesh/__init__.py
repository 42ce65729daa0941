"""The navigation mesh: a Delaunay triangulation of the walls, updated a tile at a time.

In this folder a site is a vertex of the mesh, as in a Voronoi diagram: a point, or a disc for a round
obstacle. It has nothing to do with the sites of jobs.
"""
