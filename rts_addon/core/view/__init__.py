"""The logic of the interface that needs no Blender: picking, frame pacing, damage numbers and dwell."""
