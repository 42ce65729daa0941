"""Finds what a ray from the viewport hits in a running game, and explains why."""
