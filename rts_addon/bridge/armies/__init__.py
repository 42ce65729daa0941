"""Draws armies: most units as Geometry Nodes instances of cached poses, and the nearest as real rigs."""
