"""The property group of a collection's tag, which reuses some of an object's properties."""

import bpy

from .tag import RTSTag

_SHARED = ("role", "job", "own_job", "team", "click_layer", "is_elder")


class RTSCollectionTag(bpy.types.PropertyGroup):
    """The part of a tag that a collection gives to its objects"""

    __annotations__ = {key: RTSTag.__annotations__[key] for key in _SHARED}


CLASSES = (RTSCollectionTag,)
