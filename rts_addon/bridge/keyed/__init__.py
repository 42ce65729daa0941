"""Finds the objects that the timeline moves, and the moments at which that matters to the game."""
