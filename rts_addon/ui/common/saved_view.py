"""A viewport's view, kept so that it can be given back."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import SpaceView3D

_OF_VIEW = ("view_rotation", "view_location", "view_distance", "view_perspective")
_OF_SPACE = ("lens", "clip_start", "clip_end")


def space_at(address: int) -> Any:
    """None once it is closed. It keeps its address while its area is maximised or shows another editor."""
    screens: Any = bpy.data.screens
    spaces = (space for screen in screens for area in screen.areas for space in area.spaces)
    return next(
        (space for space in spaces if space.as_pointer() == address and space.type == "VIEW_3D"), None
    )


@dataclass(frozen=True)
class SavedView:
    address: int  # of its space, which Blender may free at any time
    of_view: dict[str, Any]
    of_space: dict[str, Any]

    @classmethod
    def of(cls, space: SpaceView3D) -> "SavedView":
        values = {name: getattr(space.region_3d, name) for name in _OF_VIEW}
        of_view = {name: value.copy() if hasattr(value, "copy") else value for name, value in values.items()}
        return cls(space.as_pointer(), of_view, {name: getattr(space, name) for name in _OF_SPACE})

    def restore(self) -> None:
        if (space := space_at(self.address)) and space.region_3d:
            for owner, values in ((space.region_3d, self.of_view), (space, self.of_space)):
                for name, value in values.items():
                    setattr(owner, name, value)
