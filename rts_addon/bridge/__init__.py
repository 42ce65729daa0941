"""Blender data to and from core data."""
