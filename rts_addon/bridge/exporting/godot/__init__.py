"""Writes a scene as a Godot 4 project. Start at `project.py`."""
