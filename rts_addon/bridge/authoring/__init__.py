"""Tools that set a scene up for play: tagging, Auto Wire, presets and Set Up Scene."""
