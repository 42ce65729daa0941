"""Shows a scene as it is at game time 0, which is its first frame, wherever the playhead is."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Scene, ViewLayer

from ..blender.change_tracker import changes
from ..stage import playhead
from .dependence import KeyedObjects


@contextmanager
def at_start(scene: Scene, view_layer: ViewLayer) -> Iterator[None]:
    """Whatever reads a scene for a game does so in this block. A scene without keys is not touched."""
    keyed = KeyedObjects(scene)
    if not scene.is_editable or not (
        keyed.scenery or (scene.frame_float != scene.frame_start and keyed.moves_a_unit)
    ):
        yield
        return
    with playhead.borrowed(view_layer):
        playhead.move(view_layer, scene.frame_start)
        changes.expire(keyed.scenery)
        yield
