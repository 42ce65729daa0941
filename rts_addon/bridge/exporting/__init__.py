"""Hands the work to a game engine: takes as glTF or FBX, the navigation mesh, and Godot projects."""
