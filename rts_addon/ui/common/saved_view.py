"""Saves a viewport's view before the game moves it, so that it can be restored."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import SpaceView3D

_OF_VIEW = ("view_rotation", "view_location", "view_distance", "view_perspective")
_OF_SPACE = ("lens", "clip_start", "clip_end")


def space_at(address: int) -> SpaceView3D | None:
    """Return the 3D Viewport with this address, or None once it is closed.

    A space keeps its address while its area is maximised or shows another editor.
    """
    screens = bpy.data.screens
    spaces = (space for screen in screens for area in screen.areas for space in area.spaces)
    return next(
        (space for space in spaces if space.as_pointer() == address and isinstance(space, SpaceView3D)), None
    )


@dataclass(frozen=True)
class SavedView:
    """The view, lens and clipping of one 3D Viewport, without any reference to Blender's data."""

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
