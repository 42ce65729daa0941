"""The pages of the sidebar, one for each thing that the user may be doing. A panel lists its own."""

from typing import Literal

Page = Literal["LEVEL", "UNITS", "ANIMATION", "RULES", "PLAYING", "TAKES"]

PAGE_ITEMS = [
    ("LEVEL", "Level", "Say what each object is: ground, obstacle, tree, building or unit"),
    ("UNITS", "Units", "The selected unit's team, army and stats"),
    ("ANIMATION", "Animation", "Bring clips to the selected unit, wire them to its states, and try them"),
    ("RULES", "Rules", "Jobs, abilities, research, teams and triggers"),
    ("PLAYING", "Playing", "Steer, inspect and tune a running game, and choose what is drawn over it"),
    ("TAKES", "Takes", "Edit, compare, bake and export the plays that were kept"),
]
