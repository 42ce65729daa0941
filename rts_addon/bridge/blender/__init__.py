"""Helpers for Blender's own data, which know nothing of the game: meshes, hierarchies, nodes, versions."""
