"""Formations: their shapes, the slots in them, and groups that move along a shared path."""
