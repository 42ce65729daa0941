"""A take as ordinary animation. `samples`, `runs` and `sparse` make arrays, and know nothing of Blender."""
