"""Finds what is wrong with a scene, its rules and its rigs, before Play. Start at `scene_check.py`."""
