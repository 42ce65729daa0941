"""The team colour that materials read, with an Attribute node of type Instancer.

On an instance that node finds the point's attribute, and on any other object its custom property.
"""

from collections.abc import Iterable
from typing import Any

from mathutils import Color

from ...core.teams import team_colour

TEAM_COLOUR = "team_colour"


def linear_colour(team: str) -> tuple[float, ...]:
    return (*Color(team_colour(team)).from_srgb_to_scene_linear()[:], 1.0)


def paint(objects: Iterable[Any], team: str) -> None:
    colour = linear_colour(team)
    for obj in objects:
        obj[TEAM_COLOUR] = colour
        obj.update_tag(refresh={"OBJECT"})
