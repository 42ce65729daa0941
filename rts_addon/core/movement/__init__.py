"""Crowd simulation: moves units along paths, alone or in formation, without collisions.

The game uses only `Crowd`, in `crowd.py`. It runs `formations/`, `paths/` and `steering/`, which share the
arrays in `common/`.
"""
