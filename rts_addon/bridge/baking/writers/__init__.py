"""The second half of a bake: writes the samples as Blender's objects, keys and NLA strips."""
