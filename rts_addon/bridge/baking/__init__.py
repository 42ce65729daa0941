"""A take as ordinary animation. `film`, `runs` and `sparse` make arrays, and know nothing of Blender."""
