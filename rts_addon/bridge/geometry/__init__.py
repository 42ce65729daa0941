"""Measures static objects: the landscape, footprints and routes."""
