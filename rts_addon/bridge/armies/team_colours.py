"""Writes the team colour that materials read with an Attribute node of type Instancer.

On an instance that node finds the point's attribute, and on any other object its custom property.
"""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from ...core.base.teams import team_colour
from ..blender.materials import to_linear
from ..scene.scene_unit import SceneUnit

TEAM_COLOUR = "team_colour"


def linear_colour(team: str) -> tuple[float, ...]:
    return to_linear(team_colour(team))


def object_colour(scene_unit: SceneUnit) -> Any:
    """Return the viewport colour of the unit's largest mesh, since all its instances are one object."""
    skins = [part.obj for part in scene_unit.parts if part.obj.type == "MESH"]
    return max(skins, key=lambda obj: len(obj.data.vertices), default=scene_unit.obj).color


def paint(objects: Iterable[Object], team: str) -> None:
    colour = linear_colour(team)
    for obj in objects:
        obj[TEAM_COLOUR] = colour
        obj.update_tag(refresh={"OBJECT"})
