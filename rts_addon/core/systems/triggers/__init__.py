"""Triggers during play: their conditions, their actions, and the units that they choose."""
