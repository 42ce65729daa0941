"""Team colours, which the viewport and the command line's pictures share."""

import colorsys
import zlib

from .spelling import name_key

TEAM_COLOURS = {
    "blue": (0.3, 0.65, 1.0),
    "red": (1.0, 0.3, 0.25),
    "green": (0.35, 0.9, 0.35),
    "yellow": (1.0, 0.9, 0.25),
    "orange": (1.0, 0.6, 0.15),
    "purple": (0.7, 0.4, 1.0),
}


def team_colour(team: str) -> tuple[float, float, float]:
    """Return a team's RGB colour: the one that it is named after, or else a hue hashed from its name."""
    key = name_key(team)
    hue = zlib.crc32(key.encode()) % 360 / 360
    return TEAM_COLOURS.get(key, colorsys.hsv_to_rgb(hue, 0.65, 1))
